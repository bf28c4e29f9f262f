"""Starts a built program."""

from collections.abc import Mapping
from functools import partial

from hipport import programs
from hipport.execution.program import BuiltProgram, RunOptions, RunOutcome


def run_process(build: BuiltProgram, options: RunOptions, environment: Mapping[str, str]) -> RunOutcome:
    start = partial(programs.run, seconds=options.kill_after) if options.capture else programs.run_attached
    command: programs.Command = [build.executable, *options.arguments]
    done = start(command, folder=options.folder, environment={**environment, **options.environment})
    return RunOutcome(done.status, done.stdout, done.stderr, signal=done.signal, timed_out=done.timed_out)
