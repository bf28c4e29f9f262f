"""Where the `hipport` command starts, and where errors become one line."""

import gc
import os
import signal
import sys
from pathlib import Path

from hipport import programs
from hipport.cli.streams import last_words, prepare_streams
from hipport.errors import BuildError, HipportError, system_errors_named


def main() -> None:
    gc.set_threshold(600_000, 1, 2)  # most of a port's records live long, so collecting often only costs time
    prepare_streams()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    status, message = _outcome(sys.argv[1:])
    last_words(message)
    gc.freeze()  # the process ends here, so a last collection would free nothing that matters
    sys.exit(status)


def _stop(number: int, _: object) -> None:
    """End the programs that hipport has started, and leave by an exception, which removes temporary files."""
    signal.signal(number, signal.SIG_DFL)
    programs.stop_all()
    raise SystemExit(128 + number)


def _outcome(arguments: list[str]) -> tuple[int, str]:
    """The exit status, and what is left to say."""
    try:
        with system_errors_named():
            status = _run(arguments)
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0), ""
    except BrokenPipeError:  # the reader has seen enough
        return 1, ""
    except BuildError as error:
        return 1, str(error).rstrip()
    except HipportError as error:
        return 2, f"hipport: error: {error}"
    except MemoryError:
        return 2, "hipport: error: out of memory"
    except RecursionError:
        return 2, "hipport: error: the input is nested too deeply"
    return status, ""


def _run(arguments: list[str]) -> int:
    """The calls that run for every file or commit go without click, which would take a quarter of their time."""
    is_pipe = not arguments and not sys.stdin.isatty() and "_HIPPORT_COMPLETE" not in os.environ
    if is_pipe or (len(arguments) == 1 and "." in arguments[0] and not arguments[0].startswith("-")):
        from hipport.cli.plain_filter import filter_plainly

        filter_plainly(arguments[0] if arguments else "-")
        return 0
    paths = [word for word in arguments[1:] if word != "--quiet"]
    if arguments[:1] == ["check"] and all(not name.startswith("-") and os.path.lexists(name) for name in paths):
        from hipport.cli.plain_check import Request, run_check

        return run_check(Request(tuple(map(Path, paths)), quiet="--quiet" in arguments))
    if _is_plain_port(arguments):
        from hipport.cli.plain_port import port_plainly

        port_plainly(Path(arguments[1]), Path(arguments[3]))
        return 0
    if arguments[:1] == ["cc"]:
        from hipport.cli.plain_cc import run_cc

        if (status := run_cc(arguments[1:])) is not None:
            return status
    from hipport.cli.commands import run_command

    return run_command()


def _is_plain_port(arguments: list[str]) -> bool:
    """`port PATH -o DIR`, with paths that click would not refuse."""
    match arguments:
        case ["port", path, "-o", output] if not path.startswith("-"):
            return os.access(path, os.R_OK) and (os.access(output, os.R_OK) or not os.path.lexists(output))
    return False
