"""Make the standard streams safe to use, in whatever state hipport's caller has left them."""

import codecs
import io
import os
import sys
from contextlib import suppress

_NAMES_AS_BYTES = "hipport-names"


def prepare_streams() -> None:
    """Each closed stream gets its number back, or the next file opened would take it.

    Reading a closed input and writing a closed output then fail as they should, and messages to a closed standard error
    go nowhere.
    """
    codecs.register_error(_NAMES_AS_BYTES, _unencodable)
    for name, mode, access in (("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_NAMES_AS_BYTES)


def _unencodable(error: UnicodeError) -> tuple[str | bytes, int]:
    """A file name that is not in the locale's encoding is printed as its bytes, and other characters as escapes."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def last_words(text: str = "") -> None:
    """Print a message if that is still possible. Python would complain at its exit of what cannot be flushed."""
    with suppress(OSError):
        print(text, end="\n" if text else "", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
