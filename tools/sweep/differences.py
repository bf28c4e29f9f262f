"""The differences that remain, each with the inputs for which it may occur. Any other fails the sweep."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tools.sweep.datatypes import Array


class Sample(NamedTuple):
    """One result of one case, with its arguments. All are float64, by rows and lanes."""

    arguments: list[Array]
    expected: Array
    actual: Array

    @property
    def x(self) -> Array:
        return self.arguments[0]

    @property
    def y(self) -> Array:
        return self.arguments[1]


class Difference(NamedTuple):
    labels: str
    """A pattern for the start of a case's label."""
    reason: str
    covers: Callable[[Sample], Array]


REFUSED = r"(cast|assign) to __nv_bfloat16\((unsigned )?long( long)?\)"
"""Labels of the cases that hipcc refuses to compile, and which so cannot be silently wrong."""


def _is_a_tie_in_float(sample: Sample) -> Array:
    return np.asarray(sample.x.astype(np.float32) == (sample.expected + sample.actual) / 2)


DIFFERENCES = (
    Difference(
        r"(cast|assign) to __nv_bfloat16\((double|int|unsigned)\)",
        "HIP rounds to float first, which can make a tie",
        _is_a_tie_in_float,
    ),
    Difference(
        r"jnf?\(",
        "CUDA gives NaN for an argument near 0, where the answer is near 0",
        lambda sample: np.isnan(sample.expected) & (abs(sample.y) < 1e-6) & (abs(sample.actual) < 1e-6),
    ),
    Difference(
        r"ynf?\(",
        "CUDA can miss -infinity, the answer for a zero or subnormal argument",
        lambda sample: (abs(sample.y) < 2.0**-1022) & np.isneginf(sample.actual),
    ),
)
