"""Code that relies on the layout of a struct with a `double4` or another vector of four 8-byte numbers.

CUDA aligns these to 16 bytes and HIP to 32, so members move and the struct grows. The other vectors have the same size
and alignment in both. A program that uses such a struct only by its members is right as it is. There is a warning where
the layout shows: in a file, an assertion or a message, or as an array of plain numbers.

```cuda
struct Body { double2 charge; double4 position; };  // 48 bytes in CUDA, 64 in HIP
fread(bodies, sizeof(Body), count, file);
```

becomes, by hand,

```cpp
struct Body { double2 charge; alignas(16) double position[4]; };
```

A struct is passed over if the size of one of its members cannot be read from the source.
"""

import re
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from hipport.rules.analysis.types import WIDTHS, is_scalar, meanings
from hipport.rules.analysis.values import constant, size_of
from hipport.rules.analysis.variables import Variable, head_of, members, variable_at
from hipport.rules.analysis.vector_types import plain_name
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span
from hipport.text.findings import Finding

_WIDE = frozenset((b"double4", b"long4", b"ulong4", b"longlong4", b"ulonglong4"))
_OBSERVERS = rb"\b(?:f?read|f?write|f?seekg?|static_assert|assert|f?printf|cout|cerr)\b|[=!]=\s*\d"
_CAST = rb"""(?x) (?:_cast\s*<|\() \s*(?:const\s+)? (\w[\w ]{0,60}?) \s*(?:const\s*)?\*\s* (?:>\s*\(|\))
  \s*&?(\w+) \s*(?:\.data\(\)\s*)? [-+,;)]"""
_DEEPEST = 8


class _Layout(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[object, ...] = ()


def check(unit: Unit) -> Iterator[Finding]:
    if not unit.visible.any(_has_wide_vector):
        return
    said = set()
    for offset, name in sorted([*_measured(unit), *_reinterpreted(unit)]):
        line = unit.source.position(offset)[0]
        if line not in said:
            said.add(line)
            cuda, hip = (unit.analysis_of(_layout, name, wide, 0) or _Layout(0, 0) for wide in (16, 32))
            message = (
                f"{name.decode()} has {hip.size} bytes aligned to {hip.alignment} in HIP, and {cuda.size} aligned to "
                f"{cuda.alignment} in CUDA; this relies on its layout, so hold the wide vector as an array of numbers"
            )
            yield unit.warning(offset, message)


def _has_wide_vector(unit: Unit) -> bool:
    return not unit.code.words.isdisjoint(_WIDE)


def _measured(unit: Unit) -> Iterator[tuple[int, bytes]]:
    code = unit.code
    for keyword in code.occurrences(b"sizeof", b"alignof", b"__alignof__", b"__alignof", b"offsetof"):
        operand = code.match(rb"\s*\(?\s*(?:struct\s+)?(\*?)([\w:]+)\s*(\[[^]]*\])?\s*[,;)]", keyword.end)
        found = variable_at(unit, operand[2], keyword.start) if operand else None
        if operand is None or (found and b"*" in found[1].indirection and not (operand[1] or operand[3])):
            continue
        name = found[1].type if found else operand[2]
        if _differs(unit, name, b"align" in keyword.text) and not _sizes_memory(unit, keyword.start):
            first = max(keyword.start - 400, 0)
            statement = (
                code.text[first : keyword.start].rpartition(b";")[2]
                + code.text[keyword.start :][:400].partition(b";")[0]
            )
            if re.search(_OBSERVERS, statement):
                yield keyword.start, name


def _sizes_memory(unit: Unit, offset: int) -> bool:
    """Whether a size goes to an allocation, a fill or a copy, so that a test around it is of the call's status."""
    opening = unit.code.enclosing(offset)
    return opening is not None and re.search(rb"(?i)alloc|mem(?:set|cpy)", unit.code.before(opening).text) is not None


def _reinterpreted(unit: Unit) -> Iterator[tuple[int, bytes]]:
    """Casts and copies between such structs and plain numbers."""
    code = unit.code
    pairs = [(cast.start(), cast[1], _pointee(unit, cast.span(2))) for cast in code.find(_CAST)]
    for call in code.calls(b"memcpy", b"cudaMemcpy", b"cudaMemcpyAsync"):
        if len(call.arguments) > 2:
            pairs.append((call.name.start, _pointee(unit, call.arguments[0]), _pointee(unit, call.arguments[1])))
    for offset, *types in pairs:
        for name, other in (types, types[::-1]):
            if name and other and is_scalar(unit, other) and size_of(unit, other, offset) != 1 and _differs(unit, name):
                yield offset, name


def _pointee(unit: Unit, span: Span) -> bytes:
    name = re.fullmatch(rb"&?(\w+)(?:\.data\(\))?", unit.code.text[slice(*span)])
    found = variable_at(unit, name[1], span[0]) if name else None
    if found is None or b"__shared__" in found[1].specifiers:
        return b""
    return re.sub(rb".*vector\s*<\s*(.*?)\s*>", rb"\1", found[1].type)


def _differs(unit: Unit, name: bytes, with_alignment: bool = False) -> bool:
    cuda, hip = (unit.analysis_of(_layout, name, wide, 0) for wide in (16, 32))
    return bool(cuda and hip and (cuda if with_alignment else cuda._replace(alignment=hip.alignment)) != hip)


def _layout(unit: Unit, type_text: bytes, wide: int, depth: int) -> _Layout | None:
    """`wide` is the alignment of the vectors in question."""
    text = max(meanings(unit, type_text), key=lambda item: (item in _WIDE, item), default=b"")
    if size := size_of(unit, plain_name(text), 0):
        width = WIDTHS.get(text, 1)
        return _Layout(size, wide if text in _WIDE else size // 3 if width == 3 else size)
    holder = next(iter(unit.visible.holding(members, head_of(text))), None)
    if holder is None or depth > _DEEPEST:
        return None
    end, alignment, offsets = 0, 1, []
    fields = members(holder)[head_of(text)]
    for field in fields:
        if (inner := _field_layout(holder, field, wide, depth)) is None:
            return None
        start = 0 if field.owner and field.owner.keyword == b"union" else _rounded(end, inner.alignment)
        end, alignment = max(end, start + inner.size), max(alignment, inner.alignment)
        offsets.append((start, inner.offsets))
    brace = fields[0].owner.body[0] if fields[0].owner else 0
    alignment = max(alignment, _asked(holder.code.text[max(brace - 80, 0) : brace].rpartition(b";")[2]))
    return _Layout(_rounded(end, alignment), alignment, tuple(offsets))


def _field_layout(unit: Unit, field: Variable, wide: int, depth: int) -> _Layout | None:
    one = _Layout(8, 8) if field.indirection else unit.analysis_of(_layout, field.type, wide, depth + 1)
    counts = [constant(unit, bound, field.start) or 0 for bound in re.findall(rb"\[([^]]*)\]", field.bounds)]
    if one is None or 0 in counts:
        return None
    alignment = max(one.alignment, _asked(unit.code.text[field.start : field.end]))
    return _Layout(one.size * prod(counts), alignment, one.offsets)


def _asked(text: bytes) -> int:
    return max(map(int, re.findall(rb"(?:alignas|__align__|aligned)\s*\(\s*(\d{1,4})", text)), default=1)


def _rounded(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


RULE = Rule("vector-alignment", check, __doc__)
