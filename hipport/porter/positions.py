"""Positions in a ported file: as a compiler counts them, as they are, and as they were in the user's file."""

import re
from difflib import SequenceMatcher

from hipport.syntax.amd_guards import guards_of
from hipport.text.source import STDIN, Source

_LONGEST_ALIGNED = 1000


def _segments(source: Source) -> list[tuple[int, int]]:
    """The first line of each stretch that `#line` numbers anew, with its number."""
    markers = re.finditer(rb"(?:^|(?<=[\r\n]))#line (\d+)", source.data) if b"#line" in source.data else ()
    return [(1, 1), *((source.position(marker.start())[0] + 1, int(marker[1])) for marker in markers)]


def line_count(source: Source) -> int:
    return source.position(len(source.data))[0]


def offset_of(ported: Source, line: int, column: int) -> int | None:
    """The offset of what a compiler calls this line and column."""
    end = line_count(ported) + 1
    for first, number in reversed(_segments(ported)):
        if 0 <= line - number < end - first:
            start, stop = ported.line_span(first + line - number)
            return min(start + max(column - 1, 0), stop - 1) if start < stop else None
        end = first
    return None


def users_position(original: Source, ported: Source, offset: int) -> tuple[int, int]:
    """The line and the column in the original."""
    line, column = ported.position(offset)
    old_line = _old_line(original, ported, line)
    old, new = original.data[slice(*original.line_span(old_line))], ported.data[slice(*ported.line_span(line))]
    if old != new and len(new) <= _LONGEST_ALIGNED:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        places = (at + (column - 1 - start) * (kind == "equal") for kind, at, _, start, end in blocks if column <= end)
        column = next(places, 0) + 1
    return old_line, min(column, max(len(old), 1))


def _old_line(original: Source, ported: Source, line: int) -> int:
    """A plain port adds lines only ahead of the code. AMD's side of a guard stands for NVIDIA's."""
    if not (guards := guards_of(ported)):
        return max(line - (line_count(ported) - line_count(original)), 1)
    index = next((line - 1 - item.amd.start + item.nvidia.start for item in guards if line - 1 in item.amd), line - 1)
    blocks = SequenceMatcher(None, original.data.splitlines(), ported.data.splitlines()).get_opcodes()
    olds = (at + min(index - start, max(stop - at - 1, 0)) for _, at, stop, start, end in blocks if index < end)
    return min(next(olds, 0) + 1, line_count(original))


def shown_line(source: Source, line: int) -> int:
    """Piped text has passed the filter, whose `#line` gives the numbers of the user's file."""
    return presumed_line(source, line) if source.path == STDIN else line


def presumed_line(source: Source, line: int) -> int:
    """What a compiler calls a line."""
    first, number = max(segment for segment in _segments(source) if segment[0] <= line)
    return number + line - first
