"""Finds the variables of a kernel that differ between two places.

Values must be equal bit for bit, except that any NaN matches any other, and that a step whose recipe has an error bound
may be that far off. No later step uses such a value, so errors do not add up.
"""

import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

from tools.generate.kernels import Kernel, Step
from tools.generate.kinds import Kind
from tools.generate.running import CELL_BYTES, ROW_BYTES, Outcome


class Difference(NamedTuple):
    step: Step | None
    """None if the port did not run to its end."""
    description: str
    is_optimisers: bool = False
    """The port agrees with the original as nvcc builds it without optimisation."""


def differences(kernel: Kernel, reference: Outcome, port: Outcome) -> Iterator[Difference]:
    """Without the steps whose operands differ already."""
    if port.failure:
        yield Difference(None, port.failure)
        return
    spoiled: set[str] = set()
    for step in kernel.steps:
        if not spoiled.isdisjoint(step.uses):
            spoiled.add(step.variable)
        elif description := first_mismatch(kernel, step, reference, port):
            spoiled.add(step.variable)
            yield Difference(step, description)


def first_mismatch(kernel: Kernel, step: Step, reference: Outcome, port: Outcome) -> str:
    """A description, or nothing if all threads agree."""
    row = kernel.steps.index(step)
    span = slice(row * ROW_BYTES, (row + 1) * ROW_BYTES)
    for thread in range(kernel.active if reference.rows[span] != port.rows[span] else 0):
        expected, actual = (_value(kernel, each, row, thread) for each in (reference, port))
        if not agree(expected, actual, step.kind, step.ulps):
            operands = "".join(
                f", {other.variable} = {_value(kernel, reference, index, thread)}"
                for index, other in enumerate(kernel.steps)
                if other.variable in step.uses
            )
            return f"{step.variable} is {actual}, not {expected}, with i = {thread}{operands}"
    return ""


def _value(kernel: Kernel, outcome: Outcome, row: int, thread: int) -> float:
    kind, start = kernel.steps[row].kind, row * ROW_BYTES + thread * CELL_BYTES
    padding = b"\0\0" * (kind.name == "bfloat")
    value: float = struct.unpack_from(f"<{kind.code}", padding + outcome.rows[start : start + CELL_BYTES])[0]
    return value


def agree(expected: float, actual: float, kind: Kind, ulps: int) -> bool:
    if not kind.fraction_bits:
        return expected == actual
    if not (ulps and math.isfinite(expected) and math.isfinite(actual)):
        return repr(expected) == repr(actual)  # This tells the zeros apart, and no NaNs.
    exponent = math.frexp(max(abs(expected), abs(actual), 2.0**kind.least_exponent))[1] - 1
    return abs(expected - actual) <= math.ldexp(ulps, exponent - kind.fraction_bits)
