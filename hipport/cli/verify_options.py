"""What `verify` and `record` share."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from hipport.cli.common import print_findings
from hipport.errors import BuildError
from hipport.execution.program import DEFAULT_TIME_LIMIT, RunOptions
from hipport.text.findings import Severity
from hipport.verify.options import DEFAULT_MAX_BYTES, Options
from hipport.verify.tolerances import parse_tolerances

_MIB = 1 << 20
_LOG_SECONDS = 10.0
_TERMINAL_SECONDS = 0.2
_Command = TypeVar("_Command", bound=Callable[..., None])

existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
_positive = click.IntRange(1, 1 << 32)


def recording_options(command: _Command) -> _Command:
    for option in reversed(
        [
            click.option(
                "--only", multiple=True, metavar="PATTERN", help="Look only at these kernels, as in 'norm_*'."
            ),
            click.option("--skip", multiple=True, metavar="PATTERN", help="Leave these kernels out."),
            click.option("--max-launches", type=_positive, metavar="N", help="Take the first N of each kernel."),
            click.option(
                "--max-size",
                type=_positive,
                default=DEFAULT_MAX_BYTES // _MIB,
                metavar="MIB",
                help=f"Stop recording after this much distinct memory. Default: {DEFAULT_MAX_BYTES // _MIB}.",
            ),
            click.option(
                "--time-limit",
                type=click.FloatRange(0),
                default=DEFAULT_TIME_LIMIT,
                metavar="SECONDS",
                help=f"For one emulated launch; 0 for none. Default: {DEFAULT_TIME_LIMIT:g}.",
            ),
            click.option("--zero-memory", is_flag=True, help="Zero fresh allocations, if the program counts on that."),
            click.option("--jobs", type=_positive, metavar="N", help="Cores to use. Default: all."),
        ]
    ):
        command = option(command)
    return command


def options_from(choices: Mapping[str, Any], progress: Callable[[str], None]) -> Options:
    ignore_lines = choices.get("ignore_lines", ())
    for pattern in ignore_lines:
        try:
            re.compile(pattern)
        except re.error as error:
            raise click.UsageError(f"--ignore-lines {pattern!r} is not a regular expression: {error}") from error
    return Options(
        run=RunOptions(choices["arguments"], time_limit=choices["time_limit"], jobs=choices["jobs"] or 0),
        tolerances=parse_tolerances(choices.get("tolerance", ())),
        only=choices["only"],
        skip=choices["skip"],
        max_launches=choices["max_launches"] or 0,
        max_bytes=choices["max_size"] * _MIB,
        zero_memory=choices["zero_memory"],
        ignore_lines=ignore_lines,
        progress=progress,
        show_findings=lambda found: print_findings(each for each in found if each.severity is not Severity.NOTE),
    )


@contextmanager
def building(ctx: click.Context) -> Iterator[Callable[[str], None]]:
    """Show progress on standard error: one changing line on a terminal, and a line now and then in a log."""
    on_terminal = sys.stderr.isatty()
    erase = "\033[K" if on_terminal else ""
    due = time.monotonic() + (0 if on_terminal else _LOG_SECONDS)

    def show(activity: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (_TERMINAL_SECONDS if on_terminal else _LOG_SECONDS)
            click.echo(f"{erase}hipport: {activity}" + ("\r" if on_terminal else "\n"), err=True, nl=False)

    try:
        yield show
    except BuildError as error:
        click.echo(f"{erase}{str(error).rstrip()}", err=True)
        ctx.exit(1)
    finally:
        click.echo(erase, err=True, nl=False)
