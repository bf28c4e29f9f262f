"""The least and the greatest value that a term can have where a step is reached.

Three things are taken on trust, as programs take them: signed arithmetic does not overflow, an index made from the
coordinates of a thread fits an int, and an integer parameter that a count is made from is not negative.
"""

from collections.abc import Callable, Mapping
from math import ceil, floor, inf, isfinite, isnan, sqrt

from hipport.database.cards import MOST_MULTIPROCESSORS
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.graph import Step
from hipport.rules.flow.terms import COMPARISONS, Term, comparisons, conjuncts

Range = tuple[float, float]
_EFFORT = 300
_DEEPEST = 100
_HUGE = 1e100
"""Bounds go no further, so that their products fit a float."""
_INDEX = (1 << 31) - 1
_FIXED: dict[bytes, Range] = {
    **dict.fromkeys((b"sin", b"cos", b"tanh", b"erf", b"sinpi", b"cospi"), (-1, 1)),
    **dict.fromkeys((b"saturate", b"curand_uniform", b"curand_uniform_double", b"any", b"all", b"normcdf"), (0, 1)),
    **dict.fromkeys((b"__popc", b"__clz", b"__ffs"), (0, 32)),
    **dict.fromkeys((b"__popcll", b"__clzll", b"__ffsll"), (0, 64)),
}
ROUNDINGS: dict[bytes, tuple[Callable[[float], int], Callable[[float], int]]] = {
    b"floor": (floor, floor),
    b"ceil": (ceil, ceil),
    b"trunc": (int, int),
    **dict.fromkeys((b"round", b"rint", b"nearbyint"), (lambda low: ceil(low - 0.5), lambda high: floor(high + 0.5))),
}
_Facts = dict[Term, list[tuple[str, Term]]]


def value_range(term: Term, step: Step, *, is_count: bool = True, given: Mapping[bytes, Range] = {}) -> Range:
    """`given` has the ranges of inputs by their names, where the caller knows better."""
    facts: _Facts = {}
    for guard in step.guards():
        _learn(facts, guard.term, guard.holds)
    return _Bounder(facts, is_count, given).of(term)


def may_be_nan(term: Term, step: Step, depth: int = 6) -> bool:
    """A range says nothing of that."""
    if term.number is not None or term.type.kind == "integer" or term.name in (b"saturate", b"curand_uniform"):
        return False
    tests = (test for guard in step.guards() for test, holds in conjuncts(guard.term, guard.holds) if holds)
    if any(test.op in COMPARISONS and test.op != "!=" and term in test.parts for test in tests):
        return False
    if not depth or not term.parts or term.op in ("load", "poll", "member", "round"):
        return True
    return (all if term.op in ("min", "max") else any)(may_be_nan(part, step, depth - 1) for part in term.parts[:3])


def _learn(facts: _Facts, condition: Term, holds: bool) -> _Facts:
    for op, left, right in comparisons(condition, holds):
        left = _itself(left)
        facts[left] = [*facts.get(left, ()), (op, right)]
    if holds and condition.op not in COMPARISONS:
        facts[_itself(condition)] = [*facts.get(_itself(condition), ()), ("!=", condition)]
    return facts


def _itself(term: Term) -> Term:
    """A variable that a loop turned out not to change is the value that it had before."""
    while term.op == "cast" and term.type[:3] == term.parts[0].type[:3]:
        term = term.parts[0]
    return term


def _hull(*ranges: Range) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def _corners(function: Callable[[float, float], float], left: Range, right: Range) -> Range:
    values = [function(a, b) for a in left for b in right]
    return (-inf, inf) if any(map(isnan, values)) else (min(values), max(values))


class _Bounder:
    def __init__(self, facts: _Facts, is_count: bool, given: Mapping[bytes, Range]) -> None:
        self.facts, self.is_count, self.given = facts, is_count, given
        self.effort, self.depth = _EFFORT, 0
        self.assumed: dict[Term, Range] = {}

    def of(self, term: Term) -> Range:
        term = _itself(term)
        if term.number is not None:
            return term.number, term.number
        if term in self.assumed:
            return self.assumed[term]
        self.effort -= 1
        if self.effort < 0 or self.depth > _DEEPEST:
            return term.type.limits
        self.depth += 1
        low, high = self._within_type(term, self._computed(term))
        low, high = -inf if low < -_HUGE else min(low, _HUGE), inf if high > _HUGE else max(high, -_HUGE)
        self.assumed[term] = low, high
        for op, other in self.facts.get(term, ()):
            low, high = self._narrowed(term, (low, high), op, other)
        del self.assumed[term]
        self.depth -= 1
        return low, high

    @staticmethod
    def _within_type(term: Term, values: Range) -> Range:
        (low, high), (least, most) = values, term.type.limits
        is_index = term.sources & (made_of.BLOCK | made_of.GRID) and low >= 0 and term.type.bits >= 32
        if is_index and term.type.kind == "integer" and term.op in ("+", "*", "cast"):
            return min(low, _INDEX), min(high, _INDEX)
        if term.type.is_signed and term.op != "cast":
            return max(low, least), min(high, most)
        return values if least <= low and high <= most else (least, most)

    def _narrowed(self, term: Term, values: Range, op: str, other: Term) -> Range:
        (low, high), (least, most) = values, (0, 0) if _itself(other) is term else self.of(other)
        gap = int(op in ("<", ">") and term.type.kind != "real" and other.type.kind != "real")
        if op in ("<", "<=", "=="):
            high = min(high, most - gap)
            low = max(low, 0) if not other.type.is_signed and other.type.bits >= max(32, term.type.bits) else low
        if op in (">", ">=", "=="):
            low = max(low, least + gap)
        if op == "!=" and least == most and term.type.kind == "integer":
            return low + (low == least), high - (high == least)
        return low, high

    def _computed(self, term: Term) -> Range:
        op, parts = term.op, term.parts
        if op in ("thread", "given") and term.name in self.given:
            return self.given[term.name]
        if op == "thread":
            return 0, 1023
        if op == "given":
            if parts and term.name != b"open":
                return _hull(*map(self.of, parts))
            return _given(term) if self.is_count or term.name != b"parameter" else term.type.limits
        if op == "cast":
            low, high = self.of(parts[0])
            is_cut = term.type.kind == "integer" and isfinite(low) and isfinite(high)
            return (int(low), int(high)) if is_cut else (low, high)
        if op == "choice":
            return _hull(self._supposing(parts[0], True, parts[1]), self._supposing(parts[0], False, parts[2]))
        if op == "round":
            return self._round(term)
        if op in ("call", "warp vote"):
            return self._call(term)
        if op in COMPARISONS or op in ("&&", "||"):
            return 0, 1
        if op not in made_of.ARITHMETIC:
            return term.type.limits
        left, right = (self._as_operand(part, term) for part in parts)
        return _arithmetic(op, left, right, is_whole=term.type.kind != "real")

    def _as_operand(self, part: Term, whole: Term) -> Range:
        values = self.of(part)
        wraps = values[0] < 0 and not whole.type.is_signed and whole.op in ("min", "max", "%", "/")
        return whole.type.limits if wraps else values

    def _supposing(self, condition: Term, holds: bool, term: Term) -> Range:
        before, self.facts = self.facts, _learn(dict(self.facts), condition, holds)
        values = self.of(term)
        self.facts = before
        return values

    def _round(self, term: Term) -> Range:
        """The narrowest of a few ranges that holds the first value, and that a round cannot lead out of."""
        (low, high), (least, most) = self.of(term.parts[0]), term.type.limits
        facts, self.facts = self.facts, {}
        for guess in ((low, high), (min(low, 0), high), (low, most), (min(low, 0), most), (least, high), (least, most)):
            self.assumed[term] = guess
            if _hull(guess, self.of(term.parts[-1])) == guess:
                break
        del self.assumed[term]
        self.facts = facts
        return guess

    def _call(self, term: Term) -> Range:
        name = term.name
        low, high = self.of(term.parts[0]) if term.parts and name else (-inf, inf)
        if name in (b"__ffs", b"__ffsll", b"__clz", b"__clzll") and (low > 0 or high < 0):
            return _FIXED[name][0] + (b"ffs" in name), _FIXED[name][1] - (b"clz" in name)
        if name in ROUNDINGS and isfinite(low) and isfinite(high):
            return ROUNDINGS[name][0](low), ROUNDINGS[name][1](high)
        if name in (b"abs", b"fabs"):
            return max(low, -high, 0), max(-low, high)
        if name == b"sqrt" and low >= 0:
            return sqrt(low), sqrt(high)
        if name.startswith(b"shfl") or name in (b"__half2float", b"__int2float", b"__uint2float", b"__bfloat162float"):
            facts, self.facts = self.facts, {} if name.startswith(b"shfl") else self.facts
            values = self.of(term.parts[0]) if term.parts else term.type.limits
            self.facts = facts
            return values
        return _FIXED.get(name, term.type.limits)


def _given(term: Term) -> Range:
    if term.sources & made_of.MULTIPROCESSORS:
        return 1, MOST_MULTIPROCESSORS
    if term.name.startswith(b"blockDim"):
        return 1, 1024
    if term.sources & (made_of.BLOCK | made_of.GRID):
        return int(bool(term.sources & made_of.GRID)), _INDEX
    is_count = term.type.kind != "real" and (
        term.sources & made_of.SETTING or term.name == b"parameter" or term.sources == made_of.INPUT
    )
    return (0, term.type.limits[1]) if is_count and term.type.bits != 8 else term.type.limits


def _arithmetic(op: str, left: Range, right: Range, *, is_whole: bool) -> Range:
    if op in ("+", "-", "min", "max"):
        return _corners(made_of.ARITHMETIC[op], left, right)
    if op == "*":
        return _corners(lambda a, b: a * b if a and b else 0, left, right)
    if op == "/" and is_whole:
        divisor = max(right[0], 1) if right[0] >= 0 else 1
        low, high = left if right[0] >= 0 else (-max(map(abs, left)), max(map(abs, left)))
        return (-inf if low == -inf else min(0, -(-low // divisor)), inf if high == inf else max(0, high // divisor))
    if op == "/":
        return _corners(lambda a, b: a / b, left, right) if right[0] > 0 or right[1] < 0 else (-inf, inf)
    if op == "%":
        most = max(map(abs, right)) - 1
        return max(-most, min(left[0], 0)), min(most, max(left[1], 0))
    if op == "&":
        highs = [high for low, high in (left, right) if low >= 0]
        return (0, min(highs)) if highs else (-inf, inf)
    if min(left[0], right[0]) < 0 or not isfinite(left[1]):
        return (0, left[1]) if op == ">>" and left[0] >= 0 else (-inf, inf)
    if op == ">>":
        return 0, int(left[1]) >> int(min(right[0], 64))
    if op == "<<":
        return left[0], int(left[1]) << int(min(right[1], 64))
    return (0, (1 << int(max(left[1], right[1])).bit_length()) - 1) if isfinite(right[1]) else (0, inf)
