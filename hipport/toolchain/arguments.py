"""Get paths to a compiler whole, whatever characters they hold."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from hipport.errors import HipportError
from hipport.programs import Environment

SHELL_SYNTAX = r'[$`"\\\n]'
"""What a shell still reads between double quotes, which is where nvcc puts paths for the tools that it starts."""


def argument_file(words: Iterable[str]) -> bytes:
    """The content of a file that clang or gcc reads for `@FILE`, or clang as its configuration."""
    return b"".join(re.sub(rb"""[\s"'\\]""", rb"\\\g<0>", os.fsencode(word)) + b"\n" for word in words)


def header_name(source: Path) -> str:
    """An #include line has no escapes, only a choice of brackets."""
    for opening, closing in (('"', '"'), ("<", ">")):
        if not re.search(rf"[{closing}\r\n]", str(source)):
            return f"{opening}{source}{closing}"
    raise HipportError(f"{str(source)!r} cannot be named in an #include line; rename it")


def suits_nvcc(folder: Path | str) -> bool:
    """Whether nvcc can keep its own files there. It joins their paths into lists with commas."""
    return not re.search(f"{SHELL_SYNTAX}|,", str(folder))


def usable_tmpdir() -> Environment:
    """Sends a compiler to /tmp from a TMPDIR that it cannot use. With a `$`, clang cannot link device code either."""
    return {} if suits_nvcc(os.environ.get("TMPDIR", "")) else {"TMPDIR": None}
