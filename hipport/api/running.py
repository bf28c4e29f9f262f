"""Build a program and run it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from hipport.api.defaults import AnyPath, listed, settings_for
from hipport.database.targets import parse_targets
from hipport.errors import HipportError, system_errors_named
from hipport.execution.device_size import device_name, place_of_card, place_with_card
from hipport.execution.engines import engine_for
from hipport.execution.places import Place
from hipport.execution.program import DEFAULT_FILL, DEFAULT_TIME_LIMIT, Extras, Program, RunOptions, RunOutcome
from hipport.settings import Settings
from hipport.text.findings import Finding
from hipport.toolchain.targets import require_loadable


@system_errors_named()
def run(
    *files: AnyPath,
    on: str | None = None,
    device: str | None = None,
    options: Sequence[str] = (),
    arguments: Sequence[str] = (),
    settings: Settings | None = None,
    arch: Sequence[str] = (),
    time_limit: float = DEFAULT_TIME_LIMIT,
    jobs: int = 0,
    fill: int = DEFAULT_FILL,
    lockstep: bool = False,
    reverse: bool = False,
    allow_stray_reads: bool = False,
    capture: bool = True,
    on_built: Callable[[Sequence[Finding], Sequence[str]], None] | None = None,
) -> RunOutcome:
    """Raises `BuildError` if the program does not compile. Without `capture` it runs on this process's streams.

    `device` names a card whose size the CPU engine takes, and whose target is the default for `on`.
    `on_built` is called before it starts, with the port's findings and the libraries that hipport stands in for.
    """
    if on is None and device is None:
        raise HipportError("say where to run, as with --on cpu:gfx942 or --device mi300x")
    place = place_of_card(device or "") if on is None else place_with_card(on, device)
    engine, device = engine_for(place), device_name(device, place)
    program = program_of(files, options, settings)
    built = engine.build(program._replace(settings=with_arch(program.settings, arch, [place])), Extras())
    if on_built:
        on_built(built.findings, built.stand_ins)
    how = RunOptions(listed(arguments), capture=capture, time_limit=time_limit, jobs=jobs, fill=fill, device=device)
    return engine.run(built, how._replace(lockstep=lockstep, reverse=reverse, allow_stray_reads=allow_stray_reads))


def program_of(files: Sequence[AnyPath], options: Sequence[str], settings: Settings | None) -> Program:
    if not files:
        raise HipportError("name at least one source file")
    sources = tuple(map(Path, files))
    for source in sources:
        if not source.is_file():
            raise HipportError(
                f"{source}: {'is a folder; name its source files' if source.is_dir() else 'no such file'}"
            )
    return Program(sources, listed(options), settings_for(sources[0], settings))


def with_arch(settings: Settings, arch: Sequence[str], places: Sequence[Place]) -> Settings:
    """With the targets that the caller names for a real AMD GPU."""
    if not (named := parse_targets(listed(arch))):
        return settings
    if Place("amd") not in places:
        raise HipportError(f"--arch goes with --on amd; an emulated target is named as in --on cpu:{named[0]}")
    require_loadable(named)
    return settings._replace(targets=named)
