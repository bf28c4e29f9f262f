"""Lanes of one warp meet at different statements.

Since Volta, a shuffle, vote or `__syncwarp` waits for all lanes of its mask, even for those that make the call in
another branch. An AMD wavefront runs one branch after the other, so each call sees only the lanes of its own branch,
and reads zeros or stale memory for the rest. Choose the operands in the branches and make one call:

```cuda
if (lane % 2) x = __shfl_xor_sync(0xffffffff, a, 1);
else x = __shfl_xor_sync(0xffffffff, b, 1);
```

becomes, by hand,

```cpp
x = __shfl_xor_sync(0xffffffff, lane % 2 ? a : b, 1);
```

This is reported where the two arms of an `if` call one operation with the same constant mask, and the condition is
seen to depend on the lane. A condition on the warp or the block keeps the lanes together. Conditions on data, and
calls inside other functions, are not followed.
"""

import re
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from hipport.rules.analysis.origins import Mentions, Trait, comes_from
from hipport.rules.analysis.values import constant
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call, Token
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.syntax.spans import starting_in
from hipport.text.findings import Finding

_WARP = 32
_ALL_LANES = (1 << _WARP) - 1
_COLLECTIVES = (
    b"__syncwarp",
    *(
        b"__%s_sync" % name
        for name in b"shfl shfl_up shfl_down shfl_xor ballot any all uni match_any match_all".split()
    ),
    *(b"__reduce_%s_sync" % name for name in b"add min max and or xor".split()),
)
_OPERATION = rb"(?<=[\w)])\s*(%|&(?!&)|[<>=!]=|<(?!<)|>(?!>))\s*(\w+|\([^()]*\))"
_LANE = Mentions(rb"threadIdx\s*\.x|thread_rank")
_WARP_NUMBER = Mentions(rb"/|>>|meta_group_rank")

_Meeting = tuple[bytes, int]
"""An operation with a constant mask."""


class _Meetings(NamedTuple):
    """Those of one function."""

    in_order: list[tuple[int, _Meeting]]
    offsets: dict[_Meeting, list[int]]


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.scopes.definitions:
        calls = unit.code.occurrences(*_COLLECTIVES, within=function.body)
        for test in unit.code.calls(b"if", within=function.body) if len(calls) > 1 else []:
            arms = _arms(unit, test)
            split = _first_in_both(unit.analysis_of(_meetings, function), *arms) if arms else None
            if split and _depends_on_lane(unit, function, test):
                message = (
                    f"this {split.text.decode()} waits for lanes that call it in the other branch, which AMD "
                    "GPUs cannot do; choose the operands in the branches and make one call after them"
                )
                yield unit.warning(split.start, message)


def _arms(unit: Unit, test: Call) -> tuple[Span, Span] | None:
    """The two statements of an `if` that has an `else`."""
    end = _statement_end(unit, test.closing + 1)
    keyword = unit.code.after(end)
    if keyword.text != b"else":
        return None
    return (test.closing, end), (keyword.end, _statement_end(unit, keyword.end))


def _known_ends(unit: Unit) -> dict[int, int]:
    """Filled by `_statement_end`, since all the heads of `if (a) if (b) f();` share one."""
    return {}


def _statement_end(unit: Unit, start: int) -> int:
    code, ends = unit.code, unit.analysis(_known_ends)
    heads = []
    while start not in ends:
        first = code.after(start)
        if first.text in (b"if", b"for", b"while") and (head := code.call_at(first)) and head.closing > start:
            heads.append(start)
            start = head.closing + 1
        else:
            last = code.pairs.get(first.start, start) if first.text == b"{" else code.statements.find(b";", start)
            ends[start] = max(last, start) + 1
    ends.update(dict.fromkeys(heads, ends[start]))
    return ends[start]


def _meetings(unit: Unit, function: Function) -> _Meetings:
    found = _Meetings([], {})
    for call in unit.code.calls(*_COLLECTIVES, within=function.body):
        if (mask := _mask(unit, call)) is not None:
            meeting = call.name.text, mask & _ALL_LANES
            found.in_order.append((call.name.start, meeting))
            found.offsets.setdefault(meeting, []).append(call.name.start)
    return found


def _first_in_both(meetings: _Meetings, first: Span, second: Span) -> Token | None:
    """The earliest call in the first arm that the second has too. Only the shorter arm is read: the other may nest."""
    shorter = min(first, second, key=lambda arm: arm[1] - arm[0])
    shared = []
    for _, meeting in starting_in(meetings.in_order, shorter, itemgetter(0)):
        here, there = (next(starting_in(meetings.offsets[meeting], arm, int), None) for arm in (first, second))
        if here is not None and there is not None:
            shared.append(Token(meeting[0], here))
    return min(shared, key=attrgetter("start"), default=None)


def _mask(unit: Unit, call: Call) -> int | None:
    if not call.arguments:
        return _ALL_LANES
    start, end = call.arguments[0]
    return constant(unit, unit.code.text[start:end], call.name.start)


def _depends_on_lane(unit: Unit, function: Function, test: Call) -> bool:
    """Whether a condition, or a variable in it, tells threads apart more finely than by whole warps."""

    def has(trait: Trait) -> bool:
        return comes_from(unit, function, (test.opening + 1, test.closing), trait)

    return has(_LANE) and not has(_WARP_NUMBER) and not has(_masks_lanes_away) and has(_parts_lanes)


def _operations(unit: Unit, span: Span) -> Iterator[tuple[bytes, int]]:
    """The operators of an expression whose right operands are constant."""
    for operator, text in re.findall(_OPERATION, unit.code.text[slice(*span)]):
        if (operand := constant(unit, text, span[0])) is not None:
            yield operator, operand


def _masks_lanes_away(unit: Unit, span: Span) -> bool:
    return any(operator == b"&" and operand and operand % _WARP == 0 for operator, operand in _operations(unit, span))


def _parts_lanes(unit: Unit, span: Span) -> bool:
    return any(_cuts_warps(operator, operand) for operator, operand in _operations(unit, span))


def _cuts_warps(operator: bytes, operand: int) -> bool:
    if operator in (b"%", b"&"):
        return operand <= _WARP
    if operator in (b"==", b"!="):
        return True
    boundary = operand + (operator in (b"<=", b">"))
    return boundary % _WARP != 0


RULE = Rule("split-collective", check, __doc__, _COLLECTIVES)
