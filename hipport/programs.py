"""The one way to call another program."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from hipport.errors import HipportError

if TYPE_CHECKING:
    from subprocess import Popen

Command = Sequence[str | Path]
Environment = Mapping[str, str | None]
"""Changes to hipport's own. None takes a variable away."""

_running: set["Popen[bytes]"] = set()


class MissingProgramError(HipportError):
    """A program could not be started."""


class Finished(NamedTuple):
    status: int
    """As a shell shows it: 128 plus the signal for a program that was killed."""
    stdout: bytes = b""
    stderr: bytes = b""
    signal: int = 0
    timed_out: bool = False

    @property
    def text(self) -> str:
        return os.fsdecode(self.stdout)

    @property
    def reason(self) -> str:
        """Why it failed, in one line: its first that is marked as an error, or else its last."""
        lines = os.fsdecode(self.stderr).strip().splitlines() or [f"exit status {self.status}"]
        marked = (line.partition(" ")[2] for line in lines if line.startswith(("E: ", "fatal: ", "error: ")))
        return next(marked, lines[-1])


def run(
    command: Command,
    *,
    stdin: bytes = b"",
    folder: Path | None = None,
    environment: Environment | None = None,
    seconds: float = 0,
) -> Finished:
    """Run a program on the given input, and collect what it prints. It is killed after `seconds`, unless that is 0."""
    from subprocess import PIPE, TimeoutExpired

    with _started(command, folder, environment, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            (stdout, stderr), timed_out = process.communicate(stdin, seconds or None), False
        except TimeoutExpired as expired:
            process.kill()
            # Reading on would wait for any child that has inherited the pipes.
            stdout, stderr, timed_out = expired.stdout or b"", expired.stderr or b"", True
    return _finished(process)._replace(stdout=stdout, stderr=stderr, timed_out=timed_out)


def output_of(
    command: Command, *, stdin: bytes = b"", folder: Path | None = None, environment: Environment | None = None
) -> str:
    """What a program prints, in English so that it can be parsed. A failure is raised with the program's reason."""
    done = run(command, stdin=stdin, folder=folder, environment={**(environment or {}), "LC_ALL": "C"})
    if done.status:
        raise HipportError(f"{Path(command[0]).name} failed: {done.reason}")
    return done.text


def run_attached(
    command: Command,
    *,
    folder: Path | None = None,
    environment: Environment | None = None,
    on_line: Callable[[bytes], object] | None = None,
    with_stdout: bool = False,
) -> Finished:
    """Run a program on hipport's own streams. `on_line` takes its standard error and, if asked, its output too."""
    from subprocess import PIPE, STDOUT

    streams = {"stdout": PIPE, "stderr": STDOUT} if with_stdout else {"stderr": PIPE}
    with _started(command, folder, environment, **(streams if on_line else {})) as process:
        lines: IO[bytes] | None = process.stdout or process.stderr
        if on_line and lines:
            for line in lines:
                on_line(line)
    return _finished(process)


def stop_all() -> None:
    """End the programs that any thread is waiting for."""
    for process in list(_running):
        process.terminate()


@contextmanager
def _started(
    command: Command, folder: Path | None, environment: Environment | None, **streams: Any
) -> Iterator["Popen[bytes]"]:
    from subprocess import Popen  # The filter starts no program, and has to start quickly.

    variables = {name: value for name, value in {**os.environ, **(environment or {})}.items() if value is not None}
    try:
        process = Popen(command, cwd=folder, env=variables, **streams)
    except OSError as error:
        if folder is not None and str(error.filename) == str(folder):
            raise HipportError(f"{folder}: {error.strerror}") from error
        problem = "was not found; install it" if isinstance(error, FileNotFoundError) else f"cannot start: {error}"
        raise MissingProgramError(f"{command[0]} {problem}") from error
    _running.add(process)
    try:
        with process:
            try:
                yield process
            except BaseException:
                process.terminate()
                raise
    finally:
        _running.discard(process)


def _finished(process: "Popen[bytes]") -> Finished:
    signal = max(-process.returncode, 0)
    return Finished(128 + signal if signal else process.returncode, signal=signal)
