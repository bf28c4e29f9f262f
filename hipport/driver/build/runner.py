"""Run the build of a ported copy, and judge it by what it made."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hipport import programs
from hipport.driver.build.diagnostics import Diagnostics
from hipport.driver.build.products import Record, compiled_files
from hipport.driver.build.systems import Job, System, cmake_commands, environment, file_call, make_commands
from hipport.driver.objects import device_code
from hipport.driver.plan import make_plan
from hipport.project.tree import TreePort
from hipport.settings import Settings


class BuildOutcome(NamedTuple):
    failure: str = ""
    made: tuple[str, ...] = ()
    """Relative to the copy."""
    was_up_to_date: bool = False
    has_device_code: bool = False


class Build(NamedTuple):
    path: Path
    """What the user named."""
    port: TreePort
    settings: Settings
    system: System
    job: Job
    as_ported: bool = False
    """Compile the copy as it is, without porting the headers that `-I` adds."""


def run_build(build: Build, say: Callable[[str], None]) -> BuildOutcome:
    """`say` gets each line of the build's output."""
    record = Record(build.job.copy, build.job.targets)
    job = build.job._replace(afresh=record.is_for_other_targets)
    before = compiled_files(job.copy)
    diagnostics = Diagnostics(build.port, job.copy)
    with tempfile.TemporaryDirectory(prefix="hipport-") as scratch:
        for command in _commands(build._replace(job=job), Path(scratch), say):
            if status := _stream(command, job, diagnostics, say):
                return BuildOutcome(f"{Path(command[0]).name} exited with status {status}")
    new = [name for name, time in compiled_files(job.copy).items() if before.get(name) != time]
    made = sorted({*new, *record.up_to_date(job.arguments)})
    if not made:
        return BuildOutcome(f"{build.system} exited with status 0, but made no program, library or object")
    code = {name: device_code(job.copy / name) for name in made}
    if for_nvidia := [name for name in made if code[name].for_nvidia]:
        return BuildOutcome(f"{for_nvidia[0]} was built for NVIDIA GPUs, so the build still reaches nvcc")
    record.save(job.arguments, made)
    return BuildOutcome("", tuple(made), not new, any(item.present for item in code.values()))


def _commands(build: Build, scratch: Path, say: Callable[[str], None]) -> list[list[str]]:
    job = build.job
    if build.system is not System.HIPCC:
        return make_commands(job) if build.system is System.MAKE else cmake_commands(job, build.port)
    call = file_call(build.path, build.port, job)
    plan = make_plan(call, job.rocm, build.settings, is_ported=build.as_ported)
    for remark in call.remarks:
        say(f"hipport: {remark.severity}: {remark}")
    for finding in plan.findings:
        if not finding.routine and not Path(finding.path).resolve().is_relative_to(job.copy.resolve()):
            say(str(finding))
    return plan.commands(scratch)


def _stream(command: list[str], job: Job, diagnostics: Diagnostics, say: Callable[[str], None]) -> int:
    def show(line: bytes) -> None:
        for text in diagnostics.rewrite(line.decode(errors="replace").rstrip("\n")):
            say(text)

    return programs.run_attached(command, environment=environment(job.rocm), on_line=show, with_stdout=True).status
