"""Call hipcc, which joins its arguments into one string for a shell."""

import os
import re
import sys
from collections.abc import Iterable

from hipport import programs
from hipport.errors import HipportError
from hipport.toolchain.arguments import usable_tmpdir
from hipport.toolchain.rocm import Rocm

TARGET_OPTIONS = ("--offload-arch=", "--amdgpu-target=")
REPEATED_COMMAND = "failed to execute:"
"""After clang's errors, hipcc buries them under the whole command."""
FOR_AMD = {"HIP_PLATFORM": "amd"}
"""With an nvcc on PATH, even one of `hipport env`, hipcc may otherwise choose NVIDIA's platform and call it."""


def hipcc_command(rocm: Rocm, arguments: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The command that gives these arguments to the compiler as plain text, whatever characters they hold.

    hipcc quotes its arguments itself, but for three cases: the file after `-o`, targets, and line breaks.
    """
    command = [str(rocm.hipcc)]
    words = (os.fspath(argument) for argument in arguments)
    for word in words:
        # Of clang's spellings of -o, this one is unknown to hipcc, which therefore quotes it like any other option.
        safe = f"--output={next(words, '')}" if word == "-o" else word
        if "\n" in safe:
            raise HipportError(f"hipcc cannot be given an argument with a line break: {safe!r}")
        if safe.startswith(TARGET_OPTIONS) and not re.fullmatch(r"[\w:+,=-]+", safe):
            raise HipportError(f"{safe}: not an AMD target such as gfx942")
        command.append(safe)
    return command


def run_hipcc(command: list[str]) -> tuple[int, bytes]:
    """Run a command from `hipcc_command` on this process's input and output. Returns its status and its messages."""
    colour = ["-fcolor-diagnostics"] if sys.stderr.isatty() and not os.environ.get("NO_COLOR") else []
    lines: list[bytes] = []
    environment = {**FOR_AMD, **usable_tmpdir()}
    done = programs.run_attached([command[0], *colour, *command[1:]], environment=environment, on_line=lines.append)
    return done.status, b"".join(line for line in lines if not line.startswith(REPEATED_COMMAND.encode()))
