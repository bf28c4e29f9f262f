"""Compare two flat arrays of one type."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hipport.verify.layout import FLOATS, Array, bits_of
from hipport.verify.results import Errors
from hipport.verify.tolerances import DEFAULTS, Tolerance, Tolerances

# Rounding noise moves few values of a narrow type, and moves them both ways. A wrong rounding mode moves half of them
# one way, each by less than any usable tolerance.
_BIAS_MIN_VALUES = 8
_BIAS_MIN_SHARE = 0.1
_BIAS_AGREEMENT = 0.95
_SAMPLE_SIZE = 1 << 14
_SMALL_STEP = 0.01
UNDERFLOW = 1e-30
"""One vendor may flush to zero where the other does not."""


class Judgement(NamedTuple):
    wrong: Array
    """A mask."""
    remark: str = ""


def judge(
    kind: str,
    expected: Array,
    actual: Array,
    chosen: Tolerances,
    *,
    is_scaled: bool = False,
    origins: Callable[[], Iterable[Array]] = tuple,
) -> Judgement:
    """Any NaN equals any NaN, an infinity only itself, and the two zeros each other.

    `is_scaled` judges each value by the size of its neighbours too, as a tolerance that the user chose does.
    `origins` are the inputs from which the values may have taken a small step.
    """
    differing: Array = bits_of(expected) != bits_of(actual)
    tolerance = chosen.get(kind) or DEFAULTS.get(kind)
    if tolerance is None or not differing.any():
        return Judgement(differing)
    left, right = expected[differing], actual[differing]
    error, size = distance(kind, left, right), np.abs(as_numbers(left))
    floor = _floor(expected, tolerance)
    is_plain = is_scaled or kind in chosen or tolerance.absolute is not None
    with np.errstate(all="ignore"):
        close = np.isfinite(error) & (
            error <= (floor if is_plain else min(floor, UNDERFLOW)) + tolerance.relative * size
        )
        if not is_plain:
            is_last_place = np.isfinite(error) & (_ulp(left, right) <= (4 if expected.itemsize > 2 else 1))
            for origin in origins() if (close & ~is_last_place).any() else ():
                close &= error <= tolerance.relative * _step(expected, origin)[differing]
            close |= is_last_place
    moved = error != 0
    wrong, remark = moved & ~close, ""
    is_common = moved.sum() >= _BIAS_MIN_SHARE * np.count_nonzero(bits_of(expected))
    if kind not in chosen and expected.itemsize <= 2 and is_common and not wrong.any():
        way = bias(as_numbers(left[moved]), as_numbers(right[moved]))
        if way:
            wrong, remark = moved, f"Each error is small, but the port rounds {way} where the reference does not."
    differing[differing] = wrong
    return Judgement(differing, remark)


def as_numbers(values: Array) -> Array:
    with np.errstate(all="ignore"):
        return values.astype(np.float64)


def unequal(kind: str, left: Array, right: Array) -> Array:
    result: Array = distance(kind, left, right) != 0
    return result


def distance(kind: str, left: Array, right: Array) -> Array:
    """Infinite where just one is a NaN."""
    if kind not in FLOATS:
        return _steps(left, right).astype(np.float64)
    a, b = as_numbers(left), as_numbers(right)
    with np.errstate(all="ignore"):
        apart = np.abs(a - b)
    return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0, np.where(np.isnan(apart), np.inf, apart))


def _step(values: Array, origin: Array) -> Array:
    """How far each value has come, or the typical one if that is further. Infinite unless steps are small."""
    steps = np.abs(as_numbers(values) - as_numbers(origin))
    taken = np.isfinite(steps) & (steps != 0)
    if not taken.any() or np.median(steps[taken] / np.abs(as_numbers(values)[taken])) > _SMALL_STEP:
        return np.full(len(steps), np.inf)
    return np.where(np.isnan(steps), np.inf, np.maximum(steps, np.median(steps[taken])))


def _floor(expected: Array, tolerance: Tolerance) -> float:
    if tolerance.absolute is not None:
        return tolerance.absolute
    # An odd step, so that the sample is not one column of a matrix.
    sample = np.abs(as_numbers(expected[:: len(expected) // _SAMPLE_SIZE | 1]))
    # The lower median of the distinct values, so that a marker such as -FLT_MAX cannot hide errors in the rest.
    magnitudes = np.unique(sample[np.isfinite(sample) & (sample != 0)])
    return tolerance.relative * float(magnitudes[(len(magnitudes) - 1) // 2]) if magnitudes.size else 0.0


def bias(want: Array, got: Array, fewest: int = _BIAS_MIN_VALUES) -> str:
    """The direction in which nearly all of these differing values have moved, if there is one."""
    # A value that fills a whole buffer is one rounding, however often it is stored.
    _, distinct = np.unique(want, return_index=True)
    if len(distinct) < fewest:
        return ""
    before, after = want[distinct], got[distinct]
    ways = {
        "toward zero": np.abs(after) < np.abs(before),
        "away from zero": np.abs(after) > np.abs(before),
        "down": after < before,
        "up": after > before,
    }
    return next((way for way, agrees in ways.items() if agrees.mean() >= _BIAS_AGREEMENT), "")


def measure(kind: str, expected: Array, actual: Array) -> Errors:
    """The largest errors among the pairs in which both are finite."""
    differing = bits_of(expected) != bits_of(actual)
    expected, actual = expected[differing], actual[differing]
    usable = np.isfinite(as_numbers(expected)) & np.isfinite(as_numbers(actual))
    if not usable.any():
        return Errors()
    expected, actual = expected[usable], actual[usable]
    largest, size = np.finfo(np.float64).max, np.abs(as_numbers(expected))
    error = np.minimum(distance(kind, expected, actual), largest)
    with np.errstate(all="ignore"):
        relative = np.minimum(error[size != 0] / size[size != 0], largest)
    steps = _ulp(expected, actual) if kind in FLOATS else _steps(expected, actual)
    return Errors(float(error.max()), float(relative.max(initial=0)), int(steps.max()))


def _ulp(left: Array, right: Array) -> Array:
    return _steps(_ordinal(left), _ordinal(right))


def _ordinal(values: Array) -> Array:
    """Integers in the order of the floats, one apart for neighbours."""
    bits = bits_of(values).astype(np.uint64)
    sign = np.uint64(1 << values.itemsize * 8 - 1)
    magnitude = (bits & ~sign).astype(np.int64)
    return np.where(bits & sign, -magnitude, magnitude)


def _steps(left: Array, right: Array) -> Array:
    """The distance of integers, which only unsigned arithmetic can hold for all of them."""
    steps: Array = np.maximum(left, right).astype(np.uint64) - np.minimum(left, right).astype(np.uint64)
    return steps


def are_ordinary(values: Array) -> bool:
    """Whether bytes of unknown type are plausible as these floats. Small integers would be subnormal."""
    magnitudes = np.abs(as_numbers(values))
    smallest = 1e-4 if values.dtype == np.float16 else 1e-20
    return bool(np.all((magnitudes == 0) | ((magnitudes > smallest) & (magnitudes < 1e20))))
