"""Compares kernels with their ports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.execution.places import Place
from tools.generate.comparing import Difference, differences, first_mismatch
from tools.generate.kernels import Kernel, Step
from tools.generate.running import Outcome, run_kernels

PROGRAM_SIZE = 250
"""Kernels in a program. Reading the headers costs as much as compiling some fifty of them."""
_UNOPTIMISED = ("-Xcicc", "-O0")


class Verdict(NamedTuple):
    """On one kernel and one place."""

    kernel: Kernel
    place: Place
    port: Outcome
    differences: tuple[Difference, ...]

    @property
    def unexplained(self) -> list[Difference]:
        return [each for each in self.differences if not (each.is_optimisers or self.has_warning(each))]

    def has_warning(self, difference: Difference) -> bool:
        """A warning on one step does not excuse another."""
        step = difference.step
        return any(not step or warning.variable in ("", step.variable) for warning in self.port.warnings)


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
        verdicts = []
        for place in places:
            actual = run_kernels(batch, place)
            for kernel in batch:
                port = actual[kernel.name]
                verdicts.append(Verdict(kernel, place, port, tuple(differences(kernel, expected[kernel.name], port))))
        suspects = dict.fromkeys(verdict.kernel for verdict in verdicts if verdict.unexplained)
        plain = run_kernels(list(suspects), reference, *_UNOPTIMISED)
        yield from (_against_plain(verdict, plain.get(verdict.kernel.name, Outcome())) for verdict in verdicts)


def _against_plain(verdict: Verdict, plain: Outcome) -> Verdict:
    """nvcc's optimiser may take a shift's count to be in range, and then departs from what the instruction gives."""

    def is_optimisers(step: Step | None) -> bool:
        return bool(step and plain.rows and not first_mismatch(verdict.kernel, step, plain, verdict.port))

    marked = (each._replace(is_optimisers=is_optimisers(each.step)) for each in verdict.differences)
    return verdict._replace(differences=tuple(marked))
