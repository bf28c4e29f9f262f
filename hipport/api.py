"""The commands' work as typed functions. Each raises `HipportError` where its command would exit with 2.

`settings` defaults to those found above the path. The heavier layers load when a function that needs them is called.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from hipport.errors import HipportError
from hipport.porter.sources import Ported
from hipport.project.reach import port_alone
from hipport.project.settings_file import load_settings
from hipport.project.tree import TreePort, port_tree
from hipport.settings import Settings
from hipport.text.findings import Finding, Severity
from hipport.text.source import STDIN, Source

if TYPE_CHECKING:
    from hipport.driver.build.runner import BuildOutcome
    from hipport.execution.program import Program, RunOutcome
    from hipport.verify.results import Verdict

__all__ = [
    "Finding",
    "HipportError",
    "Ported",
    "Settings",
    "Severity",
    "TreePort",
    "build",
    "check",
    "port",
    "port_code",
    "record",
    "run",
    "verify",
]

AnyPath = str | PathLike[str]


def port_code(code: str | bytes, name: str = STDIN, *, settings: Settings | None = None) -> Ported:
    """The filter: `.data` is self-contained HIP, and `.findings` say what stands in the way."""
    return port_alone(Source(name, code.encode() if isinstance(code, str) else code), settings or Settings())


def port(path: AnyPath, output: AnyPath | None = None, *, settings: Settings | None = None) -> TreePort:
    """Port a file or a project. With `output`, write the ported copy there, as `port -o` does."""
    from hipport.project.output import write_copy

    result = port_tree(Path(path), settings or load_settings(Path(path)))
    if output is not None:
        write_copy(result, Path(output))
    return result


def check(path: AnyPath, *, settings: Settings | None = None) -> list[Finding]:
    """The errors and warnings of a file or a project. A baseline is not applied."""
    from hipport.project.checking import Checker

    checked = Checker(lambda folder: settings or load_settings(folder)).paths([Path(path)])
    return [finding for finding in checked.findings if finding.severity is not Severity.NOTE]


def build(
    path: AnyPath,
    output: AnyPath,
    arguments: Sequence[str] = (),
    *,
    settings: Settings | None = None,
    log: Callable[[str], None] = print,
) -> "BuildOutcome":
    """Port into `output` and build there, without hipify-perl. `.failure` is empty if `.made` lists the products."""
    from hipport.driver.build.runner import Build, run_build
    from hipport.driver.build.systems import Job, system_for
    from hipport.toolchain.rocm import require_rocm

    settings = settings or load_settings(Path(path))
    system = system_for(Path(path), None, arguments)
    job = Job(Path(output).absolute(), require_rocm(), settings.effective_targets, arguments)
    return run_build(Build(Path(path), port(path, output, settings=settings), settings, system, job), log)


def run(
    *files: AnyPath,
    on: str,
    options: Sequence[str] = (),
    arguments: Sequence[str] = (),
    settings: Settings | None = None,
) -> "RunOutcome":
    """Build and run a program, and collect its output. Raises `BuildError` if it does not compile."""
    from hipport.execution.engines import engine_for
    from hipport.execution.places import parse_place
    from hipport.execution.program import Extras, RunOptions

    engine = engine_for(parse_place(on))
    built = engine.build(_program(files, options, settings), Extras())
    return engine.run(built, RunOptions(tuple(arguments), capture=True))


def record(
    *files: AnyPath,
    on: str,
    trace: AnyPath,
    options: Sequence[str] = (),
    arguments: Sequence[str] = (),
    settings: Settings | None = None,
) -> None:
    """Save a program's launches, for `verify(against=trace)`."""
    from hipport.execution.places import parse_place
    from hipport.execution.program import RunOptions
    from hipport.verify.options import Options
    from hipport.verify.session import record_program

    choices = Options(RunOptions(tuple(arguments), capture=True))
    record_program(_program(files, options, settings), parse_place(on), Path(trace), choices)


def verify(
    *files: AnyPath,
    on: Sequence[str] = (),
    against: AnyPath | None = None,
    options: Sequence[str] = (),
    arguments: Sequence[str] = (),
    tolerances: Sequence[str] = (),
    settings: Settings | None = None,
) -> "Verdict":
    """Compare the port of a program with the original, or with a trace of it. `.passed` is the verdict."""
    from hipport.execution.places import parse_place
    from hipport.execution.program import RunOptions
    from hipport.verify.options import Options
    from hipport.verify.session import default_places, default_reference, verify_against, verify_program
    from hipport.verify.tolerances import parse_tolerances

    program = _program(files, options, settings)
    places = [parse_place(text) for text in ([on] if isinstance(on, str) else on)] or default_places(program.settings)
    choices = Options(RunOptions(tuple(arguments)), parse_tolerances(tolerances))
    if against is not None:
        return verify_against(Path(against), program, places, choices)
    return verify_program(program, program, default_reference(), places, choices)


def _program(files: Sequence[AnyPath], options: Sequence[str], settings: Settings | None) -> "Program":
    from hipport.execution.program import Program

    if not files:
        raise HipportError("no input files")
    sources = tuple(map(Path, files))
    return Program(sources, tuple(options), settings or load_settings(sources[0]))
