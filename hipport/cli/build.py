"""`hipport build`: port into a folder, then build there."""

from pathlib import Path

import click

from hipport.cli.common import print_findings, progress_line, settings_for
from hipport.cli.options import arch_option, notes_option
from hipport.driver.build.diagnostics import Diagnostics
from hipport.driver.build.hipify import hipify_alone, proposals
from hipport.driver.build.runner import Build, BuildOutcome, run_build
from hipport.driver.build.systems import Job, System, system_for
from hipport.errors import HipportError
from hipport.project.output import write_copy
from hipport.project.tree import TreePort, port_tree
from hipport.report.summary import counted, summarize
from hipport.settings import Settings
from hipport.text.suffixes import OBJECTS
from hipport.toolchain.rocm import INSTALL_COMMAND, Rocm, require_rocm

_MOST_PRODUCTS = 10


@click.command("build", options_metavar="-o DIR [OPTIONS]")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("arguments", nargs=-1, metavar="[-- ARGS]")
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(path_type=Path), help="Build in DIR.")
@arch_option
@click.option(
    "--hipify",
    type=click.Choice(["after", "off", "only"]),
    default="after",
    help="hipify-perl runs after hipport, over the names that are left (the default); not at all; or alone.",
)
@click.option(
    "--system", type=click.Choice(["cmake", "make"]), help="For a project that has both. The default is CMake."
)
@notes_option
@click.pass_context
def command(
    ctx: click.Context,
    path: Path,
    arguments: tuple[str, ...],
    output: Path,
    arch: tuple[str, ...],
    hipify: str,
    system: str | None,
    notes: bool,
) -> None:
    """Port a file or a project into DIR, and build it there.

    A file is compiled by hipcc, and ARGS are nvcc's or hipcc's options. A folder is built by its own Make or CMake,
    and ARGS are that program's targets and options.
    """
    chosen = system_for(path, system, arguments)
    rocm = require_rocm()
    settings = settings_for(path, arch)
    port, remarks = _port(path, settings, rocm, hipify, notes)
    kept = write_copy(port, output)
    print_findings(map(Diagnostics(port, output).shown, port.findings), notes=notes)
    click.echo("\n".join([*remarks, *(f"Kept your changes to {output / name}" for name in kept)]))

    job = Job(output.absolute(), rocm, settings.effective_targets, arguments)
    build = Build(path, port, settings, chosen, job, as_ported=hipify == "only")
    outcome = run_build(build, lambda line: click.echo(line, err=True))
    if outcome.failure:
        click.echo(f"hipport: the build failed: {outcome.failure}", err=True)
        ctx.exit(1)
    click.echo("\n".join(_success(outcome, output, build)))


def _port(path: Path, settings: Settings, rocm: Rocm, hipify: str, notes: bool) -> tuple[TreePort, list[str]]:
    """The port, and what to say about it."""
    script = rocm.tool("hipify-perl")
    if hipify == "only" and script is None:
        raise HipportError(f"hipify-perl was not found; install ROCm's hipify package, or run `{INSTALL_COMMAND}`")
    port = port_tree(path, settings, routine=notes, progress=progress_line())
    if hipify == "off":
        return port, [summarize(port)]
    if script is None:
        return port, [summarize(port), "hipify-perl is not installed, so there was no second pass."]
    if hipify == "only":
        return hipify_alone(port, settings, script), ["Sources: hipify-perl alone, unchecked. Build files: hipport."]

    proposed = proposals(port, settings, rocm, script)
    added = tuple((item.cuda, item.hip) for item in proposed if not item.objection)
    first = port
    if added:  # As mappings, they get all the care that hipport's own renames get.
        port = port_tree(path, settings._replace(mappings=(*added, *settings.mappings)), routine=notes)
    changed = b"\n".join(data for name, data in port.files.items() if data != first.files.get(name))
    lines = [f"  {cuda} -> {hip}" for cuda, hip in added if hip.encode() in changed]
    title = f"hipify-perl added {counted(len(lines), 'name')}, whose meaning hipport has not checked:"
    refused = (f"Not taken from hipify-perl: {cuda} -> {hip}: {why}" for cuda, hip, why in proposed if why)
    return port, [summarize(port), *([title, *lines] if lines else ["hipify-perl added nothing."]), *refused]


def _success(outcome: BuildOutcome, output: Path, build: Build) -> list[str]:
    final = [name for name in outcome.made if not name.endswith(OBJECTS)] or list(outcome.made)
    lines = [f"{'Up to date' if outcome.was_up_to_date else 'Built'} for {', '.join(build.job.targets)}:"]
    lines += [f"  {output / name}" for name in final[:_MOST_PRODUCTS]]
    if len(final) > _MOST_PRODUCTS:
        lines.append(f"  and {len(final) - _MOST_PRODUCTS} more")
    if not outcome.has_device_code and build.system is not System.HIPCC:
        lines.append("None of them holds GPU code. If that is unexpected, name the GPU target after `--`.")
    return lines
