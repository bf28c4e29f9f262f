"""How far a free run may stray, on values whose spread is given."""

import numpy as np
import pytest

from hipport.verify.excuses import Sample, bound_drift


@pytest.mark.parametrize(("reached", "is_wrong"), [(9.0, False), (500.0, True), (np.nan, True)])
def test_a_value_that_falls_next_to_zero_may_move_as_far_as_those_that_it_reaches(reached, is_wrong):
    expected = np.array([1.0, 8.0, 10.0, 400.0, 900.0], np.float32)
    varied = expected + np.array([0.1, 5.0, 6.0, 20.0, 30.0], np.float32)
    actual = np.array([reached, *expected[1:]], np.float32)
    sample = Sample("float32", expected, actual, expected, lambda _: varied)
    assert bound_drift(sample, actual != expected, {}).wrong.any() == is_wrong
