"""Weigh values that lie beyond the tolerance against the original's own spread. See variations.py."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from hipport.verify.layout import FLOATS, Array, bits_of
from hipport.verify.tolerances import Tolerances
from hipport.verify.values import as_numbers, bias, distance, judge, unequal
from hipport.verify.variations import COARSE_ROUNDING, FAST_CLOCK, REVERSED, ROUNDINGS, Variation

_MARGIN = 2
"""How much further than any perturbed run a value may lie. Those err about ten times as much as real rounding."""
DRIFT_MARGIN = 4
_HOPELESS = 32
"""Beyond this many times its spread, more runs will not explain a value."""
_RUNS_FOR_A_FEW = 6
"""A value next to a threshold may take this many runs to cross it."""
_SMALL_SHARE = 0.05
_WIDEST_RECORD = 16
_BIAS_MIN_VALUES = 16
_RARE = 1e-4


class Excuse(Enum):
    """Why values that differ still agree."""

    ROUNDING = "is ill-conditioned in places, and differs no more than the original does when its rounding is perturbed"
    ORDER = "holds the same values in another order, as the original does when its threads run in reverse"
    TIMING = "holds timings, which were left out"


class Gap(Enum):
    """Why nothing can be concluded from values that differ."""

    CHAOS = "differs, but rounding alone scrambles it"
    BORDERLINE = "differs a little more than perturbed rounding moves it"
    BIAS = "is ill-conditioned, but differs in one direction, as rounding seldom does"
    UNMEASURED = "differs by little, and rounding could not be perturbed enough to explain it"
    ORDER = "differs, but depends on the order of atomics"
    UNSTEADY = "differs between two runs of the original, or with its clock"


class Sample(NamedTuple):
    """Values of one type, as both sides and the varied runs gave them."""

    kind: str
    expected: Array
    actual: Array
    base: Array
    """From the side that is varied. That is the reference, unless only its recording is at hand."""
    varied: Callable[[Variation], Array | None]
    """None where the variation does not apply, or its run did not get this far."""
    is_shaken: bool = True
    """Each operation can be perturbed. Otherwise at most the inputs can."""
    may_hold_timings: bool = False
    """Whatever changes with the clock is no result."""


class Ruling(NamedTuple):
    wrong: Array
    """A mask."""
    outcome: Excuse | Gap | None = None
    left_out: int = 0
    """Values that count as not compared."""


Weigher = Callable[[Sample, Array, Tolerances], Ruling]


def weigh(sample: Sample, wrong: Array, tolerances: Tolerances) -> Ruling:
    """A tolerance that the user chose takes the place of measured rounding."""
    spread, runs = np.zeros(len(wrong)), 0
    open_ = wrong
    if sample.kind not in tolerances:
        open_, spread, runs = _beyond_rounding(sample, wrong, tolerances)
        if not open_.any():
            return _by_rounding(sample, wrong, spread)
    ruling = _by_order(sample, open_, tolerances)
    # What changes in every run also does so in one that is reversed.
    if ruling is None or isinstance(ruling.outcome, Gap):
        ruling = _by_clock(sample, open_) or ruling
    if ruling:
        return ruling
    if sample.kind in tolerances:
        return Ruling(open_)
    # Among very many ill-conditioned values, the perturbations of a few cancel in every run.
    is_by_chance = open_.sum() <= _RARE * wrong.sum() and _distance(sample)[open_].max() <= spread[wrong].max()
    if sample.is_shaken and (is_by_chance or (_distance(sample)[open_] <= _HOPELESS * spread[open_]).all()):
        return _undecided(open_, Gap.BORDERLINE)
    if not (sample.is_shaken and runs) and _is_near(sample, tolerances)[open_].all():
        return _undecided(open_, Gap.UNMEASURED)
    return Ruling(open_)


def bound_drift(sample: Sample, wrong: Array, _: Tolerances) -> Ruling:
    """For values that are right given their inputs, and have inherited differences."""
    drift, spread, is_measured = _distance(sample), np.zeros(len(wrong)), False
    # Where terms cancel, either side's value may be the one that happens to fall next to zero.
    reached = sample.actual if sample.kind in FLOATS else sample.expected
    for variation in (*ROUNDINGS[:2], REVERSED, FAST_CLOCK, *ROUNDINGS[2:_RUNS_FOR_A_FEW]):
        if (values := sample.varied(variation)) is not None:
            is_measured |= bool(variation.seed)
            spread = np.maximum(spread, distance(sample.kind, sample.base, values))
            if not (wrong := wrong & (drift > DRIFT_MARGIN * _among_its_like(spread, sample.expected, reached))).any():
                return Ruling(wrong, Excuse.ROUNDING if sample.kind in FLOATS else None)
    if not is_measured:
        return _undecided(wrong, Gap.UNMEASURED)
    # An integer, such as the index of a maximum, moves in leaps that a few runs can miss.
    return Ruling(wrong) if sample.kind in FLOATS else _undecided(wrong, Gap.BORDERLINE)


def _among_its_like(spread: Array, values: Array, reached: Array) -> Array:
    """A few runs move some values little by chance. So each gets the largest spread of those up to twice its size.

    Its size is the larger of its own and that of what it has `reached` on the other side.
    """
    sizes, others = (np.nan_to_num(np.abs(as_numbers(each)), posinf=0) for each in (values, reached))
    order = np.argsort(sizes)
    largest = np.maximum.accumulate(np.where(np.isfinite(spread), spread, 0)[order])
    likes: Array = largest[np.searchsorted(sizes[order] / 2, np.maximum(sizes, others), side="right") - 1]
    return np.maximum(spread, likes)


def _undecided(wrong: Array, gap: Gap) -> Ruling:
    return Ruling(np.zeros_like(wrong), gap, len(wrong))


def _distance(sample: Sample) -> Array:
    return distance(sample.kind, sample.expected, sample.actual)


def _is_near(sample: Sample, tolerances: Tolerances) -> Array:
    return ~judge(sample.kind, sample.expected, sample.actual, tolerances, is_scaled=True).wrong


def _beyond_rounding(sample: Sample, wrong: Array, tolerances: Tolerances) -> tuple[Array, Array, int]:
    """The values that stay unexplained, how far each value moved, and the number of runs."""
    spread, error, runs = np.zeros(len(wrong)), _distance(sample), 0
    # Perturbed inputs are a cruder measure, and perhaps taken on the port itself.
    is_excusable, margin = (np.True_, _MARGIN) if sample.is_shaken else (_is_near(sample, tolerances), _HOPELESS)
    counts = [np.count_nonzero(wrong)] * 2
    for variation in ROUNDINGS:
        if (values := sample.varied(variation)) is None:
            break
        runs += 1
        moved = distance(sample.kind, sample.base, values)
        spread = np.maximum(spread, np.where(np.isfinite(moved), moved, 0))
        # A perturbed input is often rounded away again.
        spread = spread if sample.is_shaken else _among_its_like(spread, sample.expected, sample.expected)
        is_seen = (moved > 0) & ~unequal(sample.kind, values, sample.actual)
        wrong = wrong & ~(is_excusable & (is_seen | (error <= margin * spread)))
        hopeless = np.count_nonzero(wrong & (error > _HOPELESS * spread))
        is_common = hopeless > max(_SMALL_SHARE * len(wrong), 8)
        counts.append(np.count_nonzero(wrong))
        is_stuck = hopeless and 2 * counts[-1] > counts[-3]
        if not wrong.any() or (is_stuck and runs >= (2 if is_common else _RUNS_FOR_A_FEW)):
            break
    return wrong, spread, runs


def _by_rounding(sample: Sample, excused: Array, spread: Array) -> Ruling:
    if _is_scrambled(sample, excused, spread):
        return _undecided(excused, Gap.CHAOS)
    # Rounding scatters values. A fault, even one that is no larger, moves them one way.
    moved = unequal(sample.kind, sample.expected, sample.actual)
    if bias(as_numbers(sample.expected[moved]), as_numbers(sample.actual[moved]), _BIAS_MIN_VALUES):
        return _undecided(excused, Gap.BIAS)
    return Ruling(excused & False, Excuse.ROUNDING)


def _is_scrambled(sample: Sample, excused: Array, spread: Array) -> bool:
    """An ill-conditioned value moves in proportion to the perturbation. A chaotic one is lost whatever its size."""
    lost = excused & (spread > _SMALL_SHARE * np.abs(as_numbers(sample.expected)))
    if np.count_nonzero(lost) <= _SMALL_SHARE * len(lost) or not sample.is_shaken:
        return False
    for variation in ROUNDINGS[:2]:
        values = sample.varied(variation)
        if values is not None and not unequal(sample.kind, values, sample.actual)[lost].any():
            return False
    if (coarse := sample.varied(COARSE_ROUNDING)) is None:
        return True
    moved = distance(sample.kind, sample.base, coarse)[lost]
    return bool(np.median(np.where(np.isfinite(moved), moved, 0) / spread[lost]) < DRIFT_MARGIN)


def _by_order(sample: Sample, wrong: Array, tolerances: Tolerances) -> Ruling | None:
    def differs(expected: Array, actual: Array) -> bool:
        return bool(judge(sample.kind, expected, actual, tolerances, is_scaled=True).wrong.any())

    values = sample.varied(REVERSED)
    if values is None or not differs(sample.base, values):
        return None
    ends = np.cumsum(_hashes(sample.base) - _hashes(values)) == 0
    if not ends[-1]:
        if not differs(values, sample.actual):
            return Ruling(wrong & False, Excuse.ORDER)
        # A sum that the order merely rounds otherwise explains no large error.
        reach = _HOPELESS * distance(sample.kind, sample.base, values).max() if sample.kind in FLOATS else np.inf
        return _undecided(wrong, Gap.ORDER) if (_distance(sample)[wrong] <= reach).all() else None
    # The original only moves values about, and only within stretches such as the buckets of a counting sort.
    stretches = np.cumsum(ends) - ends
    if not differs(*(_sorted(each, stretches) for each in (sample.expected, sample.actual))):
        # Values that stay together, as the coordinates of a point do, must do so in the port.
        widths = (width for width in range(2, _WIDEST_RECORD + 1) if len(values) % width == 0)
        kept = (width for width in widths if not differs(_rows(sample.base, width), _rows(values, width)))
        is_torn = any(differs(_rows(sample.expected, width), _rows(sample.actual, width)) for width in kept)
        return _undecided(wrong, Gap.ORDER) if is_torn else Ruling(wrong & False, Excuse.ORDER)
    is_same_set = not differs(*(_sorted(each, stretches * 0) for each in (sample.expected, sample.actual)))
    return _undecided(wrong, Gap.ORDER) if is_same_set else None


def _hashes(values: Array) -> Array:
    """Sums of these are equal for the same values in any order."""
    bits = bits_of(values).astype(np.uint64)
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0xD6E8FEB86659FD93)
    return bits


def _sorted(values: Array, stretches: Array) -> Array:
    return values[np.lexsort((sort_key(values), stretches))]


def _rows(values: Array, width: int) -> Array:
    rows = values.reshape(-1, width)
    return rows[np.lexsort(sort_key(rows).T)].ravel()


def sort_key(values: Array) -> Array:
    return values if values.dtype.kind in "iu" else as_numbers(values)


def _by_clock(sample: Sample, wrong: Array) -> Ruling | None:
    values = sample.varied(FAST_CLOCK)
    if values is None or not unequal(sample.kind, sample.base, values)[wrong].all():
        return None
    ticks = FAST_CLOCK.clock_rate * as_numbers(sample.base)[wrong]
    if (sample.may_hold_timings and wrong.sum() <= _SMALL_SHARE * len(wrong)) or np.allclose(
        as_numbers(values)[wrong], ticks, rtol=1e-3, atol=0
    ):
        return Ruling(wrong & False, Excuse.TIMING, int(wrong.sum()))
    return _undecided(wrong, Gap.UNSTEADY)
