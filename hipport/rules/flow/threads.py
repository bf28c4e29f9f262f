"""How a value varies between the threads of a block.

A term that does not come from a thread's index is uniform. For one that does, the arithmetic is carried out for each
thread of a block, with a few samples for all that is not known. So it does not matter how a condition is spelled.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import repeat
from typing import Any

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import Type
from hipport.rules.flow.graph import Step
from hipport.rules.flow.terms import ARITHMETIC, COMPARISONS, Term, plain, wrapped
from hipport.rules.unit import Unit

WARP = 32
BLOCK = 256
OWN = made_of.THREAD | made_of.ROW | made_of.LAYER
_ALL = (1 << BLOCK) - 1
_INPUTS = (37, 2, 1, 1000)
_ROWS = (BLOCK, BLOCK, 192, BLOCK)
_WIDEST = Type("integer", 128)
"""Keeps the numbers from growing without end, whatever their type."""
_COMBINING = ("+", "min", "max", "|", "&")
_ROUNDS = (0, 1, 3, 6)
_SAMPLED = (
    made_of.INPUT | made_of.SETTING | made_of.UNKNOWN | made_of.LOOP | made_of.BLOCK | made_of.GRID | made_of.DATA
)

Values = Any
"""A number for all threads, or a list with one for each."""


class Variation(IntEnum):
    UNKNOWN = -1
    UNIFORM = 0
    WARP = 1
    LANE = 2


@cache
def _coordinates(axis: bytes, row: int, rows: int = 1) -> Values:
    """A block is one row of threads, which is repeated if it is short, or layers of rows of a warp each."""
    if row > WARP:
        return [thread % row for thread in range(BLOCK)] if axis in (b"x", b"rank") else 0
    steps = {b"x": (1, WARP), b"y": (WARP, rows), b"z": (rows * WARP, BLOCK)}.get(axis, (1, BLOCK))
    return [thread // steps[0] % steps[1] for thread in range(BLOCK)]


def _each(function: Any, *operands: Values) -> Values:
    if not any(isinstance(operand, list) for operand in operands):
        return function(*operands)
    return list(map(function, *(operand if isinstance(operand, list) else repeat(operand) for operand in operands)))


def _within(values: Values, type_: Type) -> Values:
    low, high = type_.limits
    least, most = (min(values), max(values)) if isinstance(values, list) else (values, values)
    return values if low <= least and most <= high else _each(wrapped, values, type_)


def _scattered(*values: int) -> int:
    """Stands for a function that is not known: the same for the same operands."""
    number = hash(values) >> 8 & 0xFFFF
    return number if number % 4 else 0


class _Sample:
    def __init__(self, number: int, rows: int, rounds: int = 2) -> None:
        """`rows` are those of a warp each that make a layer. With none, the block is one long row."""
        self.number = number
        self._earlier = _Sample(number, rows, rounds - 1) if rounds else None
        """The same block one round before, in the loops that do more than step a variable."""
        self.rows = rows or 1
        self.row = WARP if rows else _ROWS[number]
        self._known: dict[Term, Values] = {}

    def of(self, term: Term) -> Values:
        pending = [term]
        while pending:
            needed = [part for part in self._needs(pending[-1]) if part not in self._known]
            if needed and pending[-1] not in self._known:
                pending += needed
            elif (top := pending.pop()) not in self._known:
                self._known[top] = self._compute(top, [self._known[part] for part in self._needs(top)])
        return self._known[term]

    @staticmethod
    def _needs(term: Term) -> tuple[Term, ...]:
        if term.op != "round":
            return tuple(term.parts)
        step = _stepping(term)
        return (term.parts[0], step.parts[1]) if step else (term.parts[0],)

    def _compute(self, term: Term, parts: list[Values]) -> Values:
        op = term.op
        if op == "number":
            return term.number if isinstance(term.number, int) else hash(term.number)
        if op == "thread":
            return _coordinates(term.name, self.row, self.rows)
        if op == "given":
            return parts[self.number % len(parts)] if parts else self._given(term)
        if op == "member" and term.sources == made_of.INPUT:
            return _INPUTS[self.number]
        if op in _COMBINING and (mixed := [plain(part).name == b"shfl_xor" for part in term.parts]).count(True) == 1:
            return parts[mixed.index(True)]
        if op == "cast":
            is_narrowing = term.type.kind == "integer" and term.type.bits < 32
            return _within(parts[0], term.type) if is_narrowing else parts[0]
        if op == "choice":
            return _each(lambda holds, first, second: first if holds else second, *parts)
        if op == "round":
            return self._round(term, parts)
        if op in COMPARISONS and term.sources & made_of.DATA and term.parts[0].type.bits != 1:
            return _each(
                lambda a, b: ARITHMETIC[op](
                    (_scattered(min(a, b), max(a, b), self.number) % 3 - 1) * (1 if a < b else -1), 0
                ),
                *parts,
            )
        if op in ARITHMETIC and term.type.kind != "real":
            values = _each(ARITHMETIC[op], *parts)
            wraps = op in ("-", "^", "*", "<<") and term.type.kind == "integer"
            return _within(values, term.type if wraps else _WIDEST) if wraps or op in ("+", "-", "*", "<<") else values
        return self._opaque(term, parts)

    def _given(self, term: Term) -> int:
        if term.name.startswith(b"blockDim"):
            return {b"x": self.row, b"y": self.rows}.get(term.name[-1:], 1)
        if term.sources & made_of.BLOCK:
            return self.number // 3
        return (32, 128, 0, 64)[self.number] if term.sources & made_of.SETTING else _INPUTS[self.number]

    def _round(self, term: Term, parts: list[Values]) -> Values:
        if step := _stepping(term):
            values = parts[0]
            for _ in range(_ROUNDS[self.number]):
                values = _each(ARITHMETIC[step.op], values, parts[1])
            return _within(values, _WIDEST)
        return self._earlier.of(term.parts[-1]) if self._earlier and term.sources & OWN else parts[0]

    def _opaque(self, term: Term, parts: list[Values]) -> Values:
        threads = _coordinates(b"x", BLOCK)
        if term.op == "block vote":
            return self.number % 2
        if term.op == "warp vote" or term.name == b"shfl_xor":  # A butterfly most often leaves all lanes alike.
            first, size = parts[0] if parts else 0, parts[1] if term.op == "warp vote" else WARP
            first = _each(_scattered, first, threads) if term.name == b"ballot" and isinstance(first, list) else first
            size = size if size in (1, 2, 4, 8, 16) else WARP
            return [first[thread - thread % size] for thread in threads] if isinstance(first, list) else first
        is_own = (term.op == "poll" and len(parts) > 1) or (
            term.sources & made_of.THREAD and not any(part.sources & OWN for part in term.parts)
        )
        return _each(_scattered, sum(term.name), *parts, threads if is_own else 0)


def _stepping(term: Term) -> Term | None:
    """The operation by which a loop steps a variable, if that is all that it does to it."""
    step = plain(term.parts[-1])
    is_plain = step.op in ARITHMETIC and step.parts[0] is term and step.type.kind != "real"
    return (
        step
        if is_plain
        and (step.parts[1].serial < term.serial or not step.parts[1].sources & (made_of.LOOP | made_of.DATA))
        else None
    )


def _mask(values: Values) -> int:
    if isinstance(values, list):
        return int(bytes(map(bool, reversed(values))).translate(b"01" * 128), 2)
    return _ALL if values else 0


class Threads:
    """The answers for the flows of one source, as `unit.analysis(Threads)`."""

    def __init__(self, unit: Unit) -> None:
        self.wavefront = max(target.wavefront for target in unit.targets)
        self._masks: dict[tuple[Term, bool], tuple[int, ...]] = {}
        self._samples = {(number, rows): _Sample(number, rows) for number in range(len(_INPUTS)) for rows in (0, 1, 4)}

    def masks(self, condition: Term, *, is_flat: bool | None = None) -> tuple[int, ...]:
        """For each sample, the threads for which a condition holds, as bits."""
        key = condition, not condition.sources & made_of.ROW if is_flat is None else is_flat
        if key not in self._masks:
            numbers = [
                number if condition.sources & _SAMPLED or row != BLOCK else 0 for number, row in enumerate(_ROWS)
            ]
            rows = (0, 0, 0, 0) if key[1] else (4, 4, 1 if condition.sources & made_of.LAYER else 4, 4)
            found = {number: _mask(self._samples[number, rows[number]].of(condition)) for number in set(numbers)}
            self._masks[key] = tuple(found[number] for number in numbers)
        return self._masks[key]

    def passing(self, guard: Step, *, is_flat: bool | None = None) -> tuple[int, ...]:
        return tuple(mask if guard.holds else mask ^ _ALL for mask in self.masks(guard.term, is_flat=is_flat))

    def reaching(self, step: Step, *, is_flat: bool) -> tuple[int, ...]:
        """For each sample, the threads that get to a step in a block where any does."""
        found = (_ALL,) * len(_INPUTS)
        for guard in step.guards():
            for term, holds in made_of.conjuncts(guard.term, guard.holds):
                if term.sources & OWN:
                    masks = zip(found, self.masks(term, is_flat=is_flat), strict=True)
                    found = tuple(so_far & (mask if holds else ~mask) for so_far, mask in masks)
        return found

    def splits(self, condition: Term, width: int) -> bool:
        """Whether a condition is seen to part the threads of some group of a width."""
        return bool(condition.sources & OWN) and any(
            parts_group(mask, min(width, BLOCK)) for mask in self.masks(condition)
        )

    def variation(self, condition: Term) -> Variation:
        """Where there is something unknown in it too, it varies at least this much."""
        if not condition.sources & OWN:
            return Variation.UNKNOWN if condition.sources & made_of.UNKNOWN else Variation.UNIFORM
        return Variation.LANE if self.splits(condition, WARP) else Variation.WARP


def groups(mask: int, width: int) -> Iterator[int]:
    return (mask >> start & (1 << width) - 1 for start in range(0, BLOCK, width))


def parts_group(mask: int, width: int) -> bool:
    return any(0 < group < (1 << width) - 1 for group in groups(mask, width))
