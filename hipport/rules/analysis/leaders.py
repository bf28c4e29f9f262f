"""Whether only one thread of each block reaches a statement, as under `if (threadIdx.x == 0)`."""

import re
from collections.abc import Iterator

from hipport.rules.analysis.origins import Mentions, comes_from
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function

_AXES = {axis: Mentions(rb"threadIdx\s*\.\s*%s|thread_rank" % axis) for axis in (b"x", b"y", b"z")}
_REPEATING = Mentions(rb"%|(?<!&)&(?!&)|/|>>")
_IS_FIRST = rb"==\s*0[uU]?\b|\b0[uU]?\s*==|!(?!=)|<\s*1[uU]?[\s)]*$"
_IS_NOT_FIRST = rb"(?:!=|>)\s*0[uU]?\b|\b0[uU]?\s*!=|>=\s*1[uU]?[\s)]*$|^[\s(]*[\w.]+[\s)]*$"


def is_alone_in_block(unit: Unit, function: Function, offset: int, *, on_every_axis: bool) -> bool:
    """With `on_every_axis`, each coordinate of `threadIdx` that the function reads has to be fixed."""
    fixed = {axis for axis, start in unit.analysis_of(_fixed_by_returns, function).items() if start < offset}
    for test in _tests_around(unit, function, offset):
        fixed.update(_fixed_by(unit, function, test, b"&&", _IS_FIRST))
    return bool(fixed) and (not on_every_axis or fixed >= unit.analysis_of(_axes_read, function))


def _axes_read(unit: Unit, function: Function) -> set[bytes]:
    return {match[1] for match in unit.code.find(rb"threadIdx\s*\.\s*([xyz])", function.body)}


def _tests_around(unit: Unit, function: Function, offset: int) -> Iterator[Span]:
    code = unit.code
    start: int | None = offset
    while start is not None and start > function.body[0]:
        before = code.before(start)
        opening = code.pairs.get(before.start) if before.text == b")" else None
        if opening is not None and (keyword := code.before(opening)).text == b"if":
            yield opening + 1, before.start
            start = keyword.start
        else:
            start = code.enclosing(start)


def _fixed_by_returns(unit: Unit, function: Function) -> dict[bytes, int]:
    """From where on each coordinate is 0, after lines such as `if (threadIdx.x != 0) return;`."""
    code = unit.code
    found: dict[bytes, int] = {}
    for test in code.calls(b"if", within=function.body):
        is_certain = code.enclosing(test.name.start) == function.body[0] and code.before(test.name.start).text in b";{}"
        if is_certain and code.match(rb"[\s{]*return\b", test.closing + 1):
            for axis in _fixed_by(unit, function, (test.opening + 1, test.closing), b"||", _IS_NOT_FIRST):
                found.setdefault(axis, test.closing)
    return found


def _fixed_by(unit: Unit, function: Function, test: Span, joint: bytes, comparison: bytes) -> Iterator[bytes]:
    """The coordinates that one of a test's terms compares with 0."""
    text = unit.code.text[slice(*test)]
    if (b"||" if joint == b"&&" else b"&&") in text:
        return
    start = test[0]
    for term in text.split(joint):
        span = start, start + len(term)
        start = span[1] + len(joint)
        if re.search(comparison, term) and not comes_from(unit, function, span, _REPEATING):
            yield from (axis for axis, trait in _AXES.items() if comes_from(unit, function, span, trait))
