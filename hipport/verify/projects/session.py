"""The three jobs on a project's folder: verify, record, and verify against a recording."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hipport.errors import HipportError
from hipport.execution.places import Place
from hipport.execution.project.building import Project, project_build
from hipport.verify import session
from hipport.verify.against import replay_trace
from hipport.verify.names import Names
from hipport.verify.options import Options
from hipport.verify.pairing import candidates
from hipport.verify.projects.side import Loaded, ProjectSide, file_name
from hipport.verify.recording import Orders
from hipport.verify.results import PlaceResult, Verdict
from hipport.verify.tally import KernelTally, Tally
from hipport.verify.trace import Launch, Trace
from hipport.verify.trace_file import open_trace
from hipport.verify.wrapping import recorder_for


def with_port(project: Project, given: Sequence[Path], arguments: tuple[str, ...]) -> Project:
    """The port's side: hipport's own, or the folder that the user names."""
    if len(given) > 1 or not all(path.is_dir() for path in given):
        raise HipportError("the original is a folder, so --port takes one folder")
    port = project._replace(arguments=arguments or project.arguments)
    return port._replace(folder=given[0], is_ported=True, original=project.folder) if given else port


def verify_project(
    original: Project, port: Project, command: str | None, reference: Place, places: Sequence[Place], options: Options
) -> Verdict:
    session.require_amd(places)
    if original.folder == port.folder and not port.is_ported and reference in places:
        raise HipportError(
            f"the reference and the port would be the same build on {reference}; choose another with --on"
        )
    options, names = options.capturing(), Names()
    with _built(original, [reference], command, names, options) as (first,):
        # Whatever is wrong with the original or the call is said before the port is built.
        first.choose_command()
        session.require_chosen_kernels(first, options)
        with _built(port, places, command, names, options) as sides:
            return session.compare_sides(first, sides, options)


def record_project(
    project: Project, command: str | None, place: Place, path: Path, options: Options
) -> tuple[Trace, int]:
    session.require_writable(path)
    with _built(project, [place], command, Names(), options) as (side,):
        session.require_chosen_kernels(side, options)
        run = side.run(options, Orders("recording"))
    if run.gaps:
        raise HipportError(f"{run.gaps[0]}, so {path} would be incomplete and was not written")
    return session.save_run(run, path, options), run.outcome.status


def verify_against(path: Path, port: Project, places: Sequence[Place], options: Options) -> Verdict:
    session.require_amd(places)
    with open_trace(path) as trace:
        names, options = Names(), options.on_device(options.run.device or trace.device)
        session.require_matches(trace, names, options, f"in {path}")
        with _built(port, places, None, names, options) as sides:
            results = tuple(_compare_with_trace(trace, side, options) for side in sides)
    return session.replay_verdict(trace, path, results, options)


def _compare_with_trace(trace: Trace, side: ProjectSide, options: Options) -> PlaceResult:
    """Each launch is replayed by the binary that has its kernel: of several, by the one that has the recorded name."""
    holders: dict[tuple[str, str], Loaded] = {}
    shares: dict[Loaded, list[Launch]] = {}
    nothing = Loaded(side, ())
    for launch in trace.launches:
        if (key := (launch.kernel, launch.binary)) not in holders:
            kernel = trace.kernels[launch.kernel]
            fitting = [each for each in side.executables if candidates(launch.kernel, kernel, each.kernels, side.names)]
            namesakes = [each for each in fitting if file_name(each.binaries[0]) == launch.binary]
            holders[key] = next(iter([*namesakes, *fitting, nothing]))
        shares.setdefault(holders[key], []).append(launch)
    tally = Tally(side.place)
    for index, (holder, launches) in enumerate(shares.items()):
        share = trace._replace(launches=tuple(launches), skipped=() if index else trace.skipped)
        name = holder.binaries[0].path.name if holder.binaries and len(shares) > 1 else ""
        replay_trace(share, KernelTally(tally, holder, name), holder, options)
    return tally.result()


@contextmanager
def _built(
    project: Project, places: Sequence[Place], command: str | None, names: Names, options: Options
) -> Iterator[list[ProjectSide]]:
    """One after the other, since each build uses all cores."""
    with ExitStack() as stack:
        builds = (stack.enter_context(project_build(project, place, recorder_for(place))) for place in places)
        sides = [ProjectSide(build, command, names, options) for build in builds]
        options.show_findings({str(finding): finding for side in sides for finding in side.findings}.values())
        yield sides
