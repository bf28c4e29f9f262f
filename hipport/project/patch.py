"""A port as a unified diff that `git apply` and `patch -p1` accept."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hipport.project.line_matching import kept_lines
from hipport.project.tree import TreePort

_CONTEXT = 3
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', b'abtnvfr"\\', strict=True))


class _Change(NamedTuple):
    """Indices of lines."""

    old: range
    new: range


def unified_diff(port: TreePort) -> Iterator[bytes]:
    for name, new in port.files.items():
        path = port.root / name
        yield from file_diff(name, path.read_bytes() if path.exists() else None, new)


def file_diff(name: str, old: bytes | None, new: bytes) -> Iterator[bytes]:
    """`old` is None for a file that is new."""
    before, after = io.BytesIO(old or b"").readlines(), io.BytesIO(new).readlines()
    hunks = _hunks(_changes(before, after))
    if hunks:
        yield b"--- %s\n" % (b"/dev/null" if old is None else _label(f"a/{name}"))
        yield b"+++ %s\n" % _label(f"b/{name}")
    for hunk in hunks:
        for line in _hunk_lines(hunk, before, after):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _label(name: str) -> bytes:
    """As git writes it: quoted as in C if need be, and with a tab to end a name that holds spaces."""

    def escaped(found: re.Match[bytes]) -> bytes:
        byte = found[0][0]
        return b"\\%c" % _ESCAPES[byte] if byte in _ESCAPES else b"\\%03o" % byte

    text, escapes = re.subn(rb'[^ -~]|["\\]', escaped, os.fsencode(name))
    # patch would take a last space for part of the gap after the name.
    return (b'"%s"' % text if escapes or name.endswith(" ") else text) + (b"\t" if " " in name else b"")


def _changes(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[_Change]:
    old_start = new_start = 0
    for old_end, new_end in (*kept_lines(old, new), (len(old), len(new))):
        if (old_start, new_start) != (old_end, new_end):
            yield _Change(range(old_start, old_end), range(new_start, new_end))
        old_start, new_start = old_end + 1, new_end + 1


def _hunks(changes: Iterable[_Change]) -> list[list[_Change]]:
    """Changes whose contexts touch share a hunk."""
    hunks: list[list[_Change]] = []
    for change in changes:
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    return hunks


def _hunk_lines(hunk: Sequence[_Change], old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[bytes]:
    first, last = hunk[0], hunk[-1]
    above, below = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    done, end = first.old.start - above, last.old.stop + below
    yield b"@@ -%s +%s @@\n" % (_span(done, end), _span(first.new.start - above, last.new.stop + below))
    for change in hunk:
        yield from (b" " + line for line in old[done : change.old.start])
        yield from (b"-" + old[index] for index in change.old)
        yield from (b"+" + new[index] for index in change.new)
        done = change.old.stop
    yield from (b" " + line for line in old[done:end])


def _span(start: int, end: int) -> bytes:
    """Lines count from 1, and an empty span goes by the line before it."""
    length = end - start
    return b"%d" % end if length == 1 else b"%d,%d" % (start + bool(length), length)
