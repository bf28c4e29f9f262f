"""The macros that have to be defined, or undefined, for a line to be compiled."""

from bisect import bisect_right
from typing import NamedTuple

from hipport.syntax.code import Code
from hipport.syntax.conditions import UNDEFINED, condition_value
from hipport.syntax.directives import ALTERNATIVES, OPENERS, Directive

MOST_GUARDS = 8
"""A line's innermost ones are enough for a message, and the work stays in step with the input."""


class Guard(NamedTuple):
    macro: str
    is_defined: bool


class Guards:
    """Keeps nothing of the source but its conditions, by line."""

    def __init__(self, code: Code) -> None:
        self._lines = [0]
        self._guards: list[tuple[Guard, ...]] = [()]
        outer: list[tuple[Guard, ...]] = []
        include_guard = code.guard[0].directive if code.guard else None
        passed: list[tuple[Guard, ...]] = []
        for directive in code.directives:
            if directive.keyword in OPENERS:
                outer.append(self._guards[-1])
                passed.append(self._guards[-1])
            if outer and directive.keyword in (*OPENERS, *ALTERNATIVES):
                holds, fails = ((), ()) if directive is include_guard else _needed(code, directive)
                now = (*passed[-1], *holds)[-MOST_GUARDS:]
                passed[-1] = (*passed[-1], *fails)[-MOST_GUARDS:]
            elif outer and directive.keyword == b"endif":
                now = outer.pop()
                passed.pop()
            else:
                continue
            self._lines.append(code.source.position(directive.end)[0] + 1)
            self._guards.append(now)

    def at(self, line: int) -> tuple[Guard, ...]:
        """The outermost first."""
        return self._guards[bisect_right(self._lines, line) - 1]


def _needed(code: Code, directive: Directive) -> tuple[list[Guard], list[Guard]]:
    """What it takes for a condition to hold, and for it to fail."""
    holds: list[Guard] = []
    fails: list[Guard] = []
    for name in sorted(code.words_in(directive.rest, directive.end) - {b"defined"})[: 2 * MOST_GUARDS]:
        without, given = (condition_value(code, directive, {name: state}) for state in (UNDEFINED, 1))
        for value, is_defined in ((without, True), (given, False)) if without != given else ():
            if value is not None and not name[:1].isdigit():
                (fails if value else holds).append(Guard(name.decode(errors="replace"), is_defined))
    return holds, fails
