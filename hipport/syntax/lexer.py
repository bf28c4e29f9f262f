"""Blank out everything that is not code, so that plain patterns can search the rest.

The blanked text is as long as the original, so an offset means the same in both. Its only line ends are the logical
ones: a continued line, or a directive with a comment of several lines in it, is one line.
"""

import re
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]

# Every alternative starts with a literal, which lets the regex engine skip ordinary code quickly.
_NOT_CODE = rb"""(?sx)
    /(?: /(?>(?:[^\\\r\n]++|\\[ \t]*(?:\r\n?|\n)|\\)*) | \*(?>(?:[^*]++|\*(?!/))*)(?:\*/)? )
  | "(?:(?<=R")(?<!\wR") | (?<=[uUL]R")(?<!\w.R") | (?<=u8R")(?<!\wu8R"))
      (?P<delimiter>[^\s()\\]{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)
  | "(?>(?:[^"\\\r\n]++|\\\r\n|\\.)*)"?
  | '(?<=[0-9a-fA-F]')(?<!u8')(?<!case')(?=[0-9a-fA-F])
  | '(?>(?:[^'\\\r\n]|\\.){1,16})'
  | \\[ \t]*(?:\r\n?|\n)
  | \#[ \t]*include[ \t]*<[^>\r\n]*>
"""
# Non-ASCII bytes and `$` can only be parts of names, so they become a letter that patterns know.
_PLAIN = bytes(ord("_") if byte > 127 or byte == ord("$") else byte for byte in range(256))


@lru_cache(maxsize=1024)
def pattern_for(pattern: bytes) -> re.Pattern[bytes]:
    """Compile on first use, so that start-up pays only for the rules that run. `re`'s own cache is slower."""
    return re.compile(pattern)


class Lexed(NamedTuple):
    text: bytes
    comments: list[Span]
    strings: list[Span]
    """String literals, from quote to quote."""


def lex(data: bytes, start: int = 0) -> Lexed:
    """Blank comments and line continuations, and the insides of literals. `start` skips a byte order mark."""
    text = bytearray(data.translate(_PLAIN))
    text[:start] = b" " * start
    comments, strings = [], []
    for match in re.compile(_NOT_CODE).finditer(data, start):
        first, last = span = match.span()
        opener = data[first : first + 1]
        if opener == b"#":
            continue  # matched only so that `//` in a header's name is no comment
        if opener == b"/":
            comments.append(span)
        elif opener == b'"':
            strings.append(span)
        if opener in b"/\\":
            text[first:last] = b" " * (last - first)
        elif last - first > 1:
            text[first:last] = opener + b" " * (last - first - 2) + opener
        elif opener == b"'":
            text[first] = ord("_")  # a digit separator: keep the number in one piece
    return Lexed(bytes(text).replace(b"\r\n", b" \n").replace(b"\r", b"\n"), comments, strings)
