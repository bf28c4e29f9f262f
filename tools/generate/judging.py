"""Compares kernels with their ports."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.execution.places import Place
from tools.generate.comparing import Difference, differences
from tools.generate.kernels import Kernel
from tools.generate.running import Outcome, run_kernels

PROGRAM_SIZE = 250
"""Kernels in a program. Reading the headers costs as much as compiling some fifty of them."""


class Verdict(NamedTuple):
    """On one kernel and one place."""

    kernel: Kernel
    place: Place
    port: Outcome
    difference: Difference | None
    """The first that has no warning, or else the first."""

    @property
    def is_unexplained(self) -> bool:
        return self.difference is not None and not _has_warning(self.difference, self.port)


def _has_warning(difference: Difference, port: Outcome) -> bool:
    """A warning on one step does not excuse another."""
    return any(not difference.step or warning.variable in ("", difference.step.variable) for warning in port.warnings)


def judge(kernels: Sequence[Kernel], reference: Place, places: Sequence[Place]) -> Iterator[Verdict]:
    # Few programs then have to read the libraries' headers.
    ordered = sorted(
        kernels, key=lambda kernel: sorted({each.partition("/")[0] for each in kernel.headers if "/" in each})
    )
    for start in range(0, len(ordered), PROGRAM_SIZE):
        batch = ordered[start : start + PROGRAM_SIZE]
        expected = run_kernels(batch, reference)
        if faulty := [f"{name}: {outcome.failure}" for name, outcome in expected.items() if outcome.failure]:
            raise HipportError("\n".join([f"a recipe is at fault, since these fail on {reference}:", *faulty]))
        for place in places:
            actual = run_kernels(batch, place)
            for kernel in batch:
                port = actual[kernel.name]
                found = differences(kernel, expected[kernel.name], port)
                yield Verdict(kernel, place, port, min(found, key=partial(_has_warning, port=port), default=None))
