"""`hipport port`."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from hipport import api
from hipport.api.defaults import targets_to_keep
from hipport.cli.common import (
    has_hazards,
    progress_line,
    repair_lines,
    some_of,
)
from hipport.cli.options import arch_option, both_option, compile_options, notes_option, own_hip_option, strict_option
from hipport.cli.plain_port import conclude, to_folder
from hipport.project.in_place import BACKUP_SUFFIX
from hipport.report.summary import counted


@click.command("port")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", metavar="DIR", type=click.Path(path_type=Path), help="Write a ported copy to DIR.")
@click.option("--in-place", is_flag=True, help="Rewrite the files. Those that git cannot restore are kept as .prehip.")
@click.option("--branch", metavar="NAME", help="Commit the port of HEAD to a git branch, keeping your commits there.")
@click.option("--diff", is_flag=True, help="Print the port as a patch, and change nothing.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave files as they are. May be repeated.")
@both_option
@arch_option
@own_hip_option
@notes_option
@strict_option
@compile_options
@click.pass_context
def command(
    ctx: click.Context,
    /,
    path: Path,
    output: Path | None,
    in_place: bool,
    branch: str | None,
    diff: bool,
    exclude: tuple[str, ...],
    both: bool,
    arch: tuple[str, ...],
    own_hip: str | None,
    notes: bool,
    strict: bool,
    **compiling: Any,
) -> None:
    """Port a project with its build files, or a file with the headers that it reaches."""
    if [output is not None, in_place, branch is not None, diff].count(True) != 1:
        raise click.UsageError("say where the port goes with one of -o DIR, --in-place, --branch NAME and --diff")
    settings = api.settings_for(path, arch=arch or targets_to_keep(path), exclude=exclude, own_hip=own_hip, both=both)
    failed = False
    if branch is not None:
        result = api.port_to_branch(path, branch, settings=settings, notes=notes, progress=progress_line(), **compiling)
        port, outcome, failed = result.port, _branch_lines(result, branch), bool(result.conflicts)
    else:
        port = api.port(path, settings=settings, notes=notes, progress=progress_line(), **compiling)
        outcome = to_folder(port, output) if output else _in_place(port) if in_place else _as_patch(port)
    conclude(port, settings, outcome, notes=notes, stream=sys.stderr if diff else None)
    ctx.exit(int(failed or (strict and has_hazards(port.findings))))


def _in_place(port: api.TreePort) -> list[str]:
    backups = api.write_in_place(port)
    return [f"Kept {counted(len(backups), 'original')} that git does not hold as *{BACKUP_SUFFIX}"] if backups else []


def _as_patch(port: api.TreePort) -> list[str]:
    sys.stdout.buffer.write(api.as_patch(port))
    sys.stdout.flush()
    return []


def _branch_lines(result: "api.BranchResult", name: str) -> list[str]:
    lines = repair_lines(result.repaired, result.unrepaired)
    if result.uncommitted:
        lines.append(f"The port is of HEAD: your uncommitted changes are not in it ({some_of(result.uncommitted)}).")
    if result.continued:
        lines.append(f"Continued from {result.continued}.")
    lines += (f"{remote} has commits that {name} lacks; merge it if you want them." for remote in result.diverged)
    if result.amended:
        lines.append(f"The last port's commit was rewritten. Kept as your changes: {some_of(result.amended)}")
    if not result.conflicts:
        return [*lines, f"Committed to branch {name}" if result.moved else f"Branch {name} is up to date"]
    return [
        *lines,
        result.conflicts,
        f"Automatic merge failed, and {name} is unchanged. The new port is on {result.incoming}. To resolve:",
        f"  git switch {shlex.quote(name)} && git merge {shlex.quote(result.incoming)}",
    ]
