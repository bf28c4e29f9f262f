"""Starts a built program."""

import os
import subprocess
from collections.abc import Mapping

from hipport.execution.program import BuiltProgram, RunOptions, RunOutcome


def run_process(build: BuiltProgram, options: RunOptions, environment: Mapping[str, str]) -> RunOutcome:
    done = subprocess.run(
        [build.executable, *options.arguments],
        env={**os.environ, **environment, **options.environment},
        cwd=options.folder,
        stdin=subprocess.DEVNULL if options.capture else None,
        capture_output=options.capture,
        check=False,
    )
    signal = max(-done.returncode, 0)
    return RunOutcome(
        128 + signal if signal else done.returncode, done.stdout or b"", done.stderr or b"", signal=signal
    )
