"""`hipport run`: build a program and run it on a GPU or on the CPU."""

import re
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hipport import api
from hipport.cli.common import print_findings
from hipport.cli.options import gpu_arch_option
from hipport.cli.program_command import ProgramCommand, device_option
from hipport.execution.program import DEFAULT_FILL, DEFAULT_TIME_LIMIT


def _byte(text: str) -> int:
    if not re.fullmatch(r"0[xX][0-9a-fA-F]+|0|[1-9][0-9]*", text) or int(text, 0) > 0xFF:
        raise click.BadParameter(f"{text} is not a byte such as 0 or 0xff")
    return int(text, 0)


def _announce(findings: Sequence[api.Finding], stand_ins: Sequence[str]) -> None:
    print_findings(findings)
    for library in stand_ins:
        click.echo(f"hipport: note: {library} calls run on hipport's stand-in, not on the vendor's kernels", err=True)


@click.command("run", cls=ProgramCommand)
@click.option("--on", metavar="WHERE", help="nvidia, amd, cpu:cuda, cpu:gfx942, cpu:gfx1100...")
@device_option
@click.option(
    "--time-limit",
    "--timeout",
    type=click.FloatRange(min=0),
    default=DEFAULT_TIME_LIMIT,
    show_default=True,
    metavar="SECONDS",
    help="For each launch on the CPU; 0 means none.",
)
@gpu_arch_option
@click.option("--jobs", type=click.IntRange(0, 1024), default=0, metavar="N", help="CPU cores to use; all by default.")
@click.option(
    "--fill",
    type=_byte,
    default=f"{DEFAULT_FILL:#04x}",
    show_default=True,
    metavar="BYTE",
    help="What new allocations hold on the CPU. 0xff makes every float a NaN.",
)
@click.option("--lockstep", is_flag=True, help="On an emulated AMD target, keep lanes together at shared memory too.")
@click.option("--reverse", is_flag=True, help="On the CPU, run blocks and threads last to first.")
@click.option("--allow-stray-reads", is_flag=True, help="On the CPU, only warn of reads just out of bounds.")
@click.option("--strict", is_flag=True, help="Exit with 1 if the CPU engine warns of anything.")
@click.pass_context
def command(ctx: click.Context, /, files: tuple[Path, ...], strict: bool, **choices: Any) -> None:
    """Build a program and run it on a GPU or the CPU. Its output and exit status pass through.

    For an AMD place the files are ported first, except .hip files. Other options, such as -I, -D and -std, are read
    as nvcc reads them.
    """
    outcome = api.run(*files, capture=False, on_built=_announce, **choices)
    if outcome.signal and outcome.signal != signal.SIGPIPE:
        click.echo(f"hipport: error: the program was killed: {signal.strsignal(outcome.signal)}", err=True)
    ctx.exit(outcome.status or int(strict and bool(outcome.reports)))
