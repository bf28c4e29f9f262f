"""Collect the results of single launches into one result for each kernel."""

from collections.abc import Iterable, Sequence

from hipport.execution.program import Report
from hipport.verify.buffers import BufferResult, Rules, compare_outputs
from hipport.verify.recording import Side
from hipport.verify.results import Difference, KernelResult, Problem
from hipport.verify.trace import Launch, Trace
from hipport.verify.views import PairedLaunch

_SKIP_REASONS = {
    "graph": "in a captured graph",
    "launch-limit": "beyond --max-launches",
    "size-limit": "beyond --max-size",
    "earlier-error": "after a device error",
    "not-chosen": "not chosen",
}


def compare_launch(launch: PairedLaunch, rules: Rules) -> list[BufferResult]:
    return [compare_outputs(view, launch, rules) for view in launch.views]


def differences_in(buffers: Iterable[BufferResult]) -> tuple[Difference, ...]:
    return tuple(buffer.difference for buffer in buffers if buffer.difference)


class Tally:
    def __init__(self, port: Side) -> None:
        self._port = port
        self._kernels: dict[str, KernelResult] = {}
        self.gaps: list[str] = []

    @property
    def results(self) -> tuple[KernelResult, ...]:
        return tuple(self._kernels.values())

    def count(self, launch: PairedLaunch, buffers: Sequence[BufferResult]) -> None:
        row = self._row(launch.reference, launch.port.kernel)
        errors = row.errors
        for buffer in buffers:
            errors = errors.merged(buffer.errors)
        values = row.values + sum(buffer.compared for buffer in buffers)
        nans = row.nans + sum(buffer.nans for buffer in buffers)
        self._kernels[row.name] = row._replace(launches=row.launches + 1, values=values, nans=nans, errors=errors)
        for buffer in buffers:
            if buffer.is_reordered:
                self.note(
                    launch.reference, f"{buffer.view.label} holds the same values in another order, set by atomics"
                )
            if buffer.is_noisy:
                self.note(launch.reference, f"{buffer.view.label} was not compared: it depends on the order of atomics")
            if buffer.guessed_type:
                self.note(launch.reference, f"{buffer.view.label} has no type, and agrees as {buffer.guessed_type}")
        for memory in launch.unpaired_changes():
            what = self._port.names[memory.name].shown if memory.name else f"an allocation of {memory.size} bytes"
            self.note(launch.reference, f"{what} was not compared: nothing in the port pairs with it")
            # With other parameters that is to be expected. With the same, the port has lost a buffer.
            gap = f"{row.name} writes a buffer that it is not given in the port"
            if launch.has_same_parameters and not memory.name and gap not in self.gaps:
                self.gaps.append(gap)

    def problem(
        self, reference: Launch, symbol: str, kind: str, message: str, differences: tuple[Difference, ...] = ()
    ) -> Problem:
        """`symbol` is the port's name of the kernel."""
        row = self._row(reference, symbol)
        return Problem(kind, message, row.name, row.path, row.line, reference.number, differences)

    def fail(self, problem: Problem) -> None:
        row = self._kernels[problem.kernel]
        first = min(filter(None, (row.problem, problem)), key=lambda each: each.launch)
        self._kernels[row.name] = row._replace(problem=first, failed_launches=row.failed_launches + 1)

    def note(self, reference: Launch, text: str, symbol: str = "") -> None:
        row = self._row(reference, symbol)
        if text not in row.notes:
            self._kernels[row.name] = row._replace(notes=(*row.notes, text))

    def _row(self, reference: Launch, symbol: str) -> KernelResult:
        name = self._port.names[reference.kernel].shown
        row = self._kernels.setdefault(name, KernelResult(name))
        if not row.path and (signature := self._port.types.kernels.get(symbol)):
            row = self._kernels[name] = row._replace(path=signature.path, line=signature.line)
        return row


def skipped_notes(trace: Trace) -> list[str]:
    reasons = dict.fromkeys(skipped.reason for skipped in trace.skipped)
    counts = {reason: sum(each.launches for each in trace.skipped if each.reason == reason) for reason in reasons}
    return [f"Launches not recorded, {_SKIP_REASONS.get(reason, reason)}: {count}." for reason, count in counts.items()]


def engine_notes(port: Side) -> list[str]:
    """These often name the line that causes a difference."""
    return [note_of(report) for report in port.take_warnings()]


def note_of(report: Report) -> str:
    return f"{report.message} [{report.kind}]"


def size_gaps(*traces: Trace) -> list[str]:
    """The user did not ask for this limit, so it must not shrink a pass unnoticed."""
    if any(skipped.reason == "size-limit" for trace in traces for skipped in trace.skipped):
        return ["recording stopped at the size limit; choose less with --max-launches or --only, or raise --max-size"]
    return []
