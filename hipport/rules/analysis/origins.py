"""What an expression is computed from: all that its function assigns to the variables in it, and so on backwards."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function

_TARGET = rb"(?<![\w.>])(\w++)\s*=(?!=)"
_VALUE = rb"[^;,]*(?:,(?!\s*\w+\s*=)[^;,]*)*"

Trait = Callable[[Unit, Span], bool]
"""A test of one expression. The answers for a function's variables are kept under it, so it is made only once."""


class Mentions:
    """The trait of matching a pattern somewhere."""

    def __init__(self, pattern: bytes) -> None:
        self.pattern = pattern

    def __call__(self, unit: Unit, span: Span) -> bool:
        return pattern_for(self.pattern).search(unit.code.text[slice(*span)]) is not None


def comes_from(unit: Unit, function: Function, span: Span, trait: Trait) -> bool:
    """Whether an expression, or one that it is computed from, has a trait."""
    return trait(unit, span) or not unit.analysis_of(_carriers, function, trait).isdisjoint(_names(unit, span))


def _names(unit: Unit, span: Span) -> list[bytes]:
    return pattern_for(rb"(?<![\w.])\w+").findall(unit.code.text[slice(*span)])


class _Flow(NamedTuple):
    assignments: list[tuple[bytes, Span]]
    goes_into: dict[bytes, list[bytes]]


def _assignments(unit: Unit, function: Function) -> Iterator[tuple[bytes, Span]]:
    """In `a = b = c`, the value of `a` ends at `b`, which leads on to the rest."""
    targets = list(unit.code.find(_TARGET, function.body))
    limits = [*(target.end() for target in targets[1:]), function.body[1]]
    for target, limit in zip(targets, limits, strict=False):
        yield target[1], next(unit.code.find(_VALUE, (target.end(), limit))).span()


def _flow(unit: Unit, function: Function) -> _Flow:
    flow = _Flow(list(_assignments(unit, function)), {})
    for target, value in flow.assignments:
        for name in _names(unit, value):
            flow.goes_into.setdefault(name, []).append(target)
    return flow


def _carriers(unit: Unit, function: Function, trait: Trait) -> set[bytes]:
    """The variables that are computed from an expression with a trait."""
    flow = unit.analysis_of(_flow, function)
    pending = [target for target, value in flow.assignments if trait(unit, value)]
    found = set()
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += flow.goes_into.get(name, ())
    return found
