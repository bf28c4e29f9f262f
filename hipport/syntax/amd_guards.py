"""The guards that a port for both vendors puts into sources, and each vendor's view of a text that has some.

    #ifdef __HIP_PLATFORM_AMD__  // hipport: wide-shift
    AMD's lines
    #else
    NVIDIA's lines
    #endif

    #if defined(__HIP_PLATFORM_AMD__) ? AMD's condition : NVIDIA's condition  // hipport: arch-branch

The mark makes a guard hipport's to write anew. Only a compiler can make a repair again, so the mark of one holds a
checksum of the lines that it was made on, and the guard stands for as long as that fits.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hipport.syntax.code import Code
from hipport.syntax.directives import Conditional, Directive
from hipport.syntax.lexer import lex
from hipport.syntax.spans import blank
from hipport.text.edits import Edit, apply_edits
from hipport.text.source import Source

PLATFORM = b"__HIP_PLATFORM_AMD__"
OPENING = b"#ifdef " + PLATFORM
CHOICE = b"defined(%s) ? " % PLATFORM
REPAIRED = b"repaired"
_MARK = rb"[ \t]*// hipport: (repaired [0-9a-f]{8}|[a-z]+-[a-z-]+(?:, [a-z]+-[a-z-]+)*)\s*\Z"


class Guard(NamedTuple):
    """Lines count from 0."""

    lines: range
    amd: range
    nvidia: range
    reason: bytes


def mark(reasons: Iterable[bytes]) -> bytes:
    return b"  // hipport: " + b", ".join(reasons)


def seal(lines: Iterable[bytes]) -> bytes:
    """The reason in a repair's mark."""
    return b"%s %08x" % (REPAIRED, zlib.crc32(unformatted(lines)))


def unformatted(lines: Iterable[bytes]) -> bytes:
    """What a formatter does not change."""
    text = b"".join(lines)
    return b" ".join(re.findall(rb""""(?:\\.|[^"\\\n])*"|\w+|[^\s\\]""", blank(text, lex(text).comments)))


def may_have_guards(data: bytes) -> bool:
    return PLATFORM in data and b"// hipport: " in data


def guards_of(source: Source) -> list[Guard]:
    return list(_guards(Code(source))) if may_have_guards(source.data) else []


def _guards(code: Code) -> Iterator[Guard]:
    data = code.source.data
    for group in code.conditionals:
        opening = group[0].directive
        found = re.compile(rb"#\s*ifdef\s+%s%s" % (PLATFORM, _MARK)).match(data, opening.start, opening.end)
        if found and _is_whole(code, group):
            first, *rest = (_line(code, offset) for offset in (opening.start, *(branch.end for branch in group)))
            yield Guard(range(first, rest[-1] + 1), range(first + 1, rest[0]), range(rest[0] + 1, rest[-1]), found[1])


def _is_whole(code: Code, group: Conditional) -> bool:
    """A guard that is left open, or has gained an `#elif`, is no longer hipport's."""
    return group[-1].end < len(code.text) and all(branch.directive.keyword == b"else" for branch in group[1:])


def _line(code: Code, offset: int) -> int:
    return code.source.position(offset)[0] - 1


def nvidia_view(source: Source) -> Source:
    """The text that the guards were put into, with empty lines in their place."""
    if not may_have_guards(source.data):
        return source
    code = Code(source)
    edits = [edit for guard in _guards(code) for edit in _emptied(source, guard, guard.nvidia)]
    conditions = [edit for line in code.directives for edit in _nvidia_condition(code, line)]
    inside = {source.position(edit.start)[0] for edit in edits}
    edits += [edit for edit in conditions if source.position(edit.start)[0] not in inside]
    return Source(source.path, apply_edits(source.data, edits)) if edits else source


def amd_view(source: Source) -> Source:
    """The text that hipcc reads, on the same lines."""
    edits = [edit for guard in guards_of(source) for edit in _emptied(source, guard, guard.amd)]
    return Source(source.path, apply_edits(source.data, edits)) if edits else source


def _emptied(source: Source, guard: Guard, but: range) -> Iterator[Edit]:
    """A blank is left, or a lone CR would join the LF of the line after it."""
    for line in (line for line in guard.lines if line not in but):
        start, end = source.line_span(line + 1)
        yield Edit(start, start + len(source.data[start:end].rstrip(b"\r\n")), b" ")


def _nvidia_condition(code: Code, line: Directive) -> Iterator[Edit]:
    data = code.source.data
    start = code.after(line.rest).start
    if line.keyword not in (b"if", b"elif") or not code.match(rb"defined\s*\(%s\)\s*\?" % PLATFORM, start):
        return
    if not (found := re.compile(_MARK).search(data, start, line.end)):
        return
    depth = 0
    for sign in code.find(rb"\?|(?<!:):(?!:)", (start, line.end)):
        depth += 1 if sign[0] == b"?" else -1
        if depth == 0:
            end = sign.end() + data.startswith(b" ", sign.end())
            yield Edit(start, end, b"".join(re.findall(rb"\\(?:\r\n?|\n)", data[start:end])))
            yield Edit(found.start(), found.end(1), b"")
            return
