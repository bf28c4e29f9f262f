"""`hipport check`: lint for CUDA that will not port."""

from pathlib import Path
from typing import Any

import click

from hipport.cli.options import arch_option, compile_options, notes_option, own_hip_option
from hipport.cli.plain_check import FAILING, Request, run_check
from hipport.project.baseline import DEFAULT_NAME

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif", "github", "html"]), default="text")
@click.option("-o", "--output", metavar="FILE", type=_FILE, help="Write the report to FILE.")
@arch_option
@own_hip_option
@notes_option
@click.option("--select", multiple=True, metavar="RULES", help="Report only these rules.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Do not report these rules.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip files. May be repeated.")
@click.option(
    "--fail-on", type=click.Choice(list(FAILING)), default="error", help="What gives exit status 1. Default: error."
)
@click.option("--staged", is_flag=True, help="Check the files that are staged, as git's index holds them.")
@click.option("--since", metavar="REV", help="Report only what is new since this branch left REV.")
@click.option("--baseline", metavar="FILE", type=_FILE, help=f"Hide the findings in FILE. Default: {DEFAULT_NAME}.")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings: record them in the baseline.")
@click.option("--no-baseline", is_flag=True, help="Show the findings that the baseline hides too.")
@click.option("--quiet", is_flag=True, help="Do not name the given files that are not read, such as documents.")
@compile_options
@click.pass_context
def command(ctx: click.Context, /, **options: Any) -> None:
    """Report the CUDA that will not work on AMD GPUs, in files or folders. The default is the working folder.

    Errors are blocked constructs, and warnings build but may misbehave. Nothing is changed. Nothing is run
    either, but for the project's build with --compile.
    """
    ctx.exit(run_check(Request(**options)))
