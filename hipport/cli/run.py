"""`hipport run`: build a program and run it on a GPU or on the CPU."""

import re
import signal
from typing import Any

import click

from hipport.cli.common import print_findings
from hipport.cli.program_command import ProgramCommand
from hipport.errors import BuildError
from hipport.execution.engines import engine_for
from hipport.execution.places import parse_place
from hipport.execution.program import DEFAULT_TIME_LIMIT, Extras, Program, RunOptions


def _byte(text: str) -> int:
    if not re.fullmatch(r"0[xX][0-9a-fA-F]+|0|[1-9][0-9]*", text) or int(text, 0) > 0xFF:
        raise click.BadParameter(f"{text} is not a byte such as 0 or 0xff")
    return int(text, 0)


@click.command("run", cls=ProgramCommand)
@click.option("--on", "where", required=True, metavar="WHERE", help="nvidia, amd, cpu:cuda, cpu:gfx942, cpu:gfx1100...")
@click.option(
    "--time-limit",
    "--timeout",
    type=click.FloatRange(min=0),
    default=DEFAULT_TIME_LIMIT,
    show_default=True,
    metavar="SECONDS",
    help="For each launch on the CPU; 0 means none.",
)
@click.option("--jobs", type=click.IntRange(0, 1024), default=0, metavar="N", help="CPU cores to use; all by default.")
# Real programs take fresh floats for zero and get away with it on GPUs. Bytes of 1 make a tiny float, which lets them
# run, and a wild integer or pointer.
@click.option(
    "--fill",
    type=_byte,
    default="0x01",
    show_default=True,
    metavar="BYTE",
    help="What new allocations hold on the CPU. 0xff makes every float a NaN.",
)
@click.option("--lockstep", is_flag=True, help="On an emulated AMD target, keep lanes together at shared memory too.")
@click.option("--reverse", is_flag=True, help="On the CPU, run blocks and threads last to first.")
@click.option("--allow-stray-reads", is_flag=True, help="On the CPU, only warn of reads just out of bounds.")
@click.option("--strict", is_flag=True, help="Exit with 1 if the CPU engine warns of anything.")
@click.pass_context
def command(
    ctx: click.Context, /, program: Program, arguments: tuple[str, ...], where: str, strict: bool, **run_options: Any
) -> None:
    """Build a program and run it on a GPU or the CPU. Its output and exit status pass through.

    For an AMD place the files are ported first, except .hip files. Other options, such as -I, -D and -std, are read
    as nvcc reads them.
    """
    engine = engine_for(parse_place(where))
    try:
        build = engine.build(program, Extras())
    except BuildError as error:
        click.echo(str(error), err=True)
        ctx.exit(1)
    print_findings(build.findings)
    for library in build.stand_ins:
        click.echo(f"hipport: note: {library} calls run on hipport's stand-in, not on the vendor's kernels", err=True)
    outcome = engine.run(build, RunOptions(arguments, **run_options))
    if outcome.signal and outcome.signal != signal.SIGPIPE:
        click.echo(f"hipport: error: the program was killed: {signal.strsignal(outcome.signal)}", err=True)
    ctx.exit(outcome.status or int(strict and bool(outcome.reports)))
