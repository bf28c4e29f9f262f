"""What a macro stands for at a line, as the preprocessor would know it after the project's headers.

A header is read only for the names that a condition asks about, and only the conditions around their definitions are
evaluated there.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from hipport.rules.unit import Unit
from hipport.syntax.conditions import UNDEFINED, MacroValue, Outcomes, Presence, Replacement, both, choose, holds
from hipport.syntax.directives import ALTERNATIVES, OPENERS, Conditional, Directive, read_macro

_DEEPEST = 40
_STEPS_PER_CONDITIONAL = 400
"""What is still open after so many includes and definitions is unknown, so that the work is in step with the source."""


class Change(NamedTuple):
    start: int
    """Of the directive."""
    to: Replacement | Presence | Unit | None
    """A unit is a header that may change the macro, and None stands for changes that were not followed."""


class Nesting(NamedTuple):
    """By the offsets of directives."""

    around: dict[int, Directive]
    """What governs the innermost branch that holds a directive, or that holds its conditional."""
    groups: dict[int, Conditional]


def changes(unit: Unit) -> dict[bytes, list[Change]]:
    """The `#define` and `#undef` lines of one source, by macro."""
    code = unit.code
    found: dict[bytes, list[Change]] = {}
    for line in code.directives:
        if macro := read_macro(code.text, line):
            replacement = Replacement(macro.parameters, code.text[macro.body : macro.end].strip())
            found.setdefault(macro.name, []).append(Change(line.start, replacement))
        elif line.keyword == b"undef":
            found.setdefault(code.after(line.rest).text, []).append(Change(line.start, UNDEFINED))
    return found


def changed_macros(unit: Unit) -> dict[bytes, list[Change]]:
    """`changes`, as a summary for `Unit.visible`."""
    return unit.analysis(changes)


def nesting(unit: Unit) -> Nesting:
    around: dict[int, Directive] = {}
    stack: list[Directive] = []
    for line in unit.code.directives:
        was_open = bool(stack) and line.keyword in (*ALTERNATIVES, b"endif") and stack.pop()
        if stack:
            around[line.start] = stack[-1]
        if line.keyword in OPENERS or (was_open and line.keyword != b"endif"):
            stack.append(line)
    return Nesting(around, {branch.directive.start: group for group in unit.code.conditionals for branch in group})


def _guard(unit: Unit) -> Conditional | None:
    """A file that only gives one macro a default looks like a guard, and the build may well set that macro."""
    code = unit.code
    return code.guard if code.guard and (len(code.macros) > 1 or code.includes or code.statements.strip()) else None


def _own_bit(unit: Unit) -> int:
    """The file as a set of files, if it is read only once however often it is included."""
    pragmas = (line for line in unit.code.directives[:4] if line.keyword == b"pragma")
    is_once = unit.code.guard or any(unit.code.match(rb"\s*once\b", line.rest) for line in pragmas)
    return (unit.visible - unit.visible.included).members if is_once else 0


class Build(NamedTuple):
    """What one pass of the compiler starts from."""

    given: Callable[[bytes], MacroValue]
    """The compiler's own macros, which no header changes."""
    initial: Callable[[Unit, bytes], MacroValue]
    """Any other, before the first line of a source."""
    condition: Callable[[Unit, Directive], bytes]
    """The text of a condition in the ported source."""
    includers: Callable[[str], Sequence[Unit]]


class _State(NamedTuple):
    value: MacroValue
    read: int = 0
    """The files that have had their say, and whose guards now keep them out."""


class _Allowance:
    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.depth = 0


class Reading:
    """One source as a pass of the compiler reads it, at one place where it is included."""

    def __init__(self, unit: Unit, build: Build, includer: "tuple[Reading, int] | None" = None) -> None:
        self._unit = unit
        self._build = build
        self._includer = includer
        steps = _STEPS_PER_CONDITIONAL * (len(unit.code.conditionals) + 1)
        self._allowance: _Allowance = includer[0]._allowance if includer else _Allowance(steps)
        self._open: tuple[str, ...] = (*(includer[0]._open if includer else ()), unit.source.path)
        self._taken: Outcomes = {}
        self._reached: Outcomes = {}
        self._progress: dict[int, tuple[int, bool | None]] = {}
        self._histories: dict[bytes, tuple[list[Change], list[_State]]] = {}
        self._headers: dict[int, Reading] = {}

    def outcomes(self) -> Outcomes:
        groups = self._unit.analysis(nesting).groups
        return {start: self._is_taken(start) for start in sorted(groups)}

    def value(self, name: bytes, offset: int) -> MacroValue:
        return self._state(name, offset).value

    def _is_taken(self, start: int) -> bool | None:
        group = self._unit.analysis(nesting).groups[start]
        while start not in self._taken:
            index, nothing_taken = self._progress.get(group[0].start, (0, True))
            line = group[index].directive
            value = nothing_taken is not False and (group is self._unit.analysis(_guard) or self._holds(line))
            self._taken[line.start], nothing_taken = choose(nothing_taken, value)
            self._progress[group[0].start] = index + 1, nothing_taken
        return self._taken[start]

    def _holds(self, line: Directive) -> bool | None:
        return holds(self._build.condition(self._unit, line), lambda name: self.value(name, line.start))

    def _is_reached(self, start: int) -> bool | None:
        around = self._unit.analysis(nesting).around
        outward = []
        while start in around and (start := around[start].start) not in self._reached:
            outward.append(start)
        reached = self._reached.get(start, True)
        for start in reversed(outward):
            reached = self._reached[start] = reached is not False and both(reached, self._is_taken(start))
        return reached

    def _state(self, name: bytes, offset: int) -> _State:
        allowance = self._allowance
        if allowance.depth > _DEEPEST or (self._includer and allowance.steps < 0):
            return _State(None)
        allowance.depth += 1
        if name not in self._histories:
            self._histories[name] = self._changes_of(name), [self._at_start(name)]
        events, states = self._histories[name]
        count = bisect_left(events, offset, key=attrgetter("start"))
        while len(states) <= count:
            states.append(self._after(name, events[len(states) - 1], states[-1]))
        allowance.depth -= 1
        return states[count]

    def _at_start(self, name: bytes) -> _State:
        if self._includer:
            return self._includer[0]._state(name, self._includer[1])
        given = self._build.given(name)
        if given is not None or not self._outer_readings:
            return _State(self._build.initial(self._unit, name) if given is None else given)
        self._allowance.steps -= len(self._outer_readings)
        values = {reading.value(name, offset) for reading, offset in self._outer_readings}
        return _State(values.pop() if len(values) == 1 else None)

    @cached_property
    def _outer_readings(self) -> "list[tuple[Reading, int]]":
        """Each place where a header that is read by itself is included. They have to agree on a macro."""
        path = self._unit.source.path
        found = []
        for unit in self._build.includers(path) if self._allowance.steps > 0 else ():
            reading = Reading(unit, self._build)
            reading._allowance, reading._open = self._allowance, (*self._open, unit.source.path)
            places = (item.directive.start for item, to in unit.project_includes.items() if to.source.path == path)
            found += [(reading, start) for start in places if unit.source.path not in self._open]
        return found

    def _changes_of(self, name: bytes) -> list[Change]:
        unit = self._unit
        own = unit.analysis(changes).get(name, [])
        if self._build.given(name) is not None:
            return [] if self._includer else own
        self._allowance.steps -= len(own) if self._includer else 0
        if not unit.project_includes or not unit.visible.included.has(changed_macros, name):
            return own
        self._allowance.steps -= len(unit.project_includes)
        if self._allowance.steps < 0:
            return [Change(-1, None)]
        headers = (
            Change(include.directive.start, header)
            for include, header in unit.project_includes.items()
            if not include.is_probe and header.source.path not in self._open
            if header.visible.has(changed_macros, name)
        )
        return sorted([*own, *headers], key=attrgetter("start"))

    def _after(self, name: bytes, change: Change, before: _State) -> _State:
        reached = self._is_reached(change.start)
        if reached is False:
            return before
        if isinstance(change.to, Unit):
            after = self._after_header(name, change.start, change.to, before)
        else:
            after = before._replace(value=change.to)
        if reached or after.value == before.value:
            return after if reached else before
        is_defined = all(state.value is not None and state.value is not UNDEFINED for state in (before, after))
        return before._replace(value=Presence.DEFINED if is_defined else None)

    def _after_header(self, name: bytes, start: int, header: Unit, before: _State) -> _State:
        bit = header.analysis(_own_bit)
        if before.read & bit:
            return before
        if start not in self._headers:
            self._headers[start] = Reading(header, self._build, (self, start))
        after = self._headers[start]._state(name, len(header.code.text) + 1)
        return after._replace(read=after.read | bit)
