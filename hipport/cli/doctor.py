"""`hipport doctor`."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

import click
from click.core import ParameterSource

from hipport import api
from hipport.cli.options import gpu_arch_option
from hipport.conformance.known import DEFAULT_SECONDS, trial_names
from hipport.toolchain.survey import USES, survey


@click.command("doctor")
@click.option("--test", is_flag=True, help="Run known programs and the recorder, and print a report for a bug.")
@click.option("--on", multiple=True, metavar="WHERE", help="Where to test. May be repeated. Default: the GPUs here.")
@click.option("--only", multiple=True, metavar="PATTERN", help="Run only these, as in 'warp-*' or 'recorder'.")
@click.option("--list", "lists", is_flag=True, help="Name the programs, and run none.")
@gpu_arch_option
@click.option(
    "--timeout",
    type=float,
    default=DEFAULT_SECONDS,
    metavar="SECONDS",
    help=f"For each program's run; 0 for none. Default: {DEFAULT_SECONDS:g}.",
)
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Builds at a time. Default: one for each core.")
@click.pass_context
def command(
    ctx: click.Context,
    test: bool,
    on: Sequence[str],
    only: Sequence[str],
    lists: bool,
    arch: Sequence[str],
    timeout: float,
    jobs: int | None,
) -> None:
    """Show what is installed, what each command can do with it, and the next step.

    With --test, compare programs' output with an H100's. Nothing is sent anywhere. The exit status is 1 if any fails.
    """
    if lists:
        click.echo("\n".join(trial_names(only)))
    elif test:
        ctx.exit(int(not _test(on, only, arch, timeout, jobs)))
    else:
        for name in ctx.params:
            if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name} goes with --test")
        _show_survey()


def _test(on: Sequence[str], only: Sequence[str], arch: Sequence[str], timeout: float, jobs: int | None) -> bool:
    from hipport.cli.recording_options import activity_line
    from hipport.report.conformance_text import conformance_text

    with activity_line() as progress:
        result = api.self_test(on=on, only=only, arch=arch, timeout=timeout, jobs=jobs, progress=progress)
    click.echo(conformance_text(result.machine, result.places).encode(errors="replace"), nl=False)
    return result.passed


def _show_survey() -> None:
    parts = survey()
    click.echo(f"hipport {version('hipport')} on Python {platform.python_version()}\n")
    for part in parts:
        click.echo(f"  {part.name:12} {part.detail}")
    click.echo()
    working = {part.name for part in parts if part.works}
    for use, needs in USES.items():
        missing = [name for name in needs if name not in working]
        click.echo(f"  {use:{max(map(len, USES))}}  {'needs ' + ' and '.join(missing) if missing else 'ready'}")
    remedies = (part.remedy for part in parts if part.remedy and not part.works)
    click.echo(f"\nNext: {next(remedies, 'hipport check PROJECT, then hipport build PROJECT -o DIR')}")
