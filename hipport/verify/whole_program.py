"""Compare two complete runs: memory after every launch, then the exit status and the printed output.

Each side runs freely, so a launch can differ through no fault of its kernel: rounding has built up, atomics have
reordered its input, or the host has sized the grid for another GPU. A launch that differs is therefore replayed from
the reference's inputs, which tells a wrong kernel from wrong inputs.
"""

import operator
from collections.abc import Iterator
from typing import NamedTuple

from hipport.execution.program import SPLIT_KINDS
from hipport.verify.buffers import BufferResult, Change, Rules, compare_buffer
from hipport.verify.layout import FLOATS
from hipport.verify.options import Options
from hipport.verify.pairing import LaunchPairs, pair_launches
from hipport.verify.printed import compare_printed
from hipport.verify.readbacks import ReadbackComparer, pair_readbacks
from hipport.verify.recording import Run
from hipport.verify.replay import explain_failure
from hipport.verify.results import Errors, PlaceResult, Problem
from hipport.verify.steps import Step, take_steps
from hipport.verify.tally import Tally, differences_in, engine_notes, note_of, size_gaps, skipped_notes
from hipport.verify.tolerances import DEFAULTS, PRINTED, Tolerances, loosened
from hipport.verify.trace import UNFINISHED, Snapshot
from hipport.verify.views import PairedLaunch, View

_SLACK = 16
_AMPLIFICATION = 100
"""How much larger than the drift so far the error of a value derived from drifted ones may be."""


class _Doubt(NamedTuple):
    """A launch that split its work differently. It is a mismatch unless a later result shows that to be harmless."""

    step: Step
    problem: Problem


def compare_runs(reference: Run, port: Run, options: Options) -> PlaceResult:
    return _Comparison(reference, port, options).result()


class _Comparison:
    def __init__(self, reference: Run, port: Run, options: Options) -> None:
        self._reference, self._port, self._side, self._options = reference, port, port.side, options
        self._tally = Tally(port.side)
        self._known: dict[tuple[int, int], tuple[Snapshot, Snapshot]] = {}
        self._explained: set[int] = set()
        """The reference's allocations that are known to differ from the port's, for a reason found already."""
        self._doubts: list[_Doubt] = []
        self._problems: list[Problem] = []
        self._notes = skipped_notes(reference.trace)
        self._values_read_back = 0
        self._has_failed = self._host_saw_drift = False
        self._drift = 0.0
        """The largest relative error that has been accepted as inherited."""
        self._readbacks = pair_readbacks(reference.trace, port.trace)
        self._readback_comparer = ReadbackComparer(port)

    def result(self) -> PlaceResult:
        pairs = pair_launches(self._reference.trace.launches, self._port.trace.launches, self._side.names)
        for step in take_steps(pairs.pairs, self._reference.side, self._side, self._options):
            self._check_readbacks(before=step.launch.reference.number)
            self._judge(step)
        self._check_readbacks(before=None)
        self._check_unpaired(pairs)
        printed_numbers = self._check_ending()
        for doubt in self._doubts:
            self._fail(doubt.step, doubt.problem)
        gaps = size_gaps(self._reference.trace, self._port.trace) + self._tally.gaps
        if self._reference.outcome.status and not any(kernel.values for kernel in self._tally.results):
            gaps.append(
                f"the reference exited with status {self._reference.outcome.status} before it computed anything"
            )
        return PlaceResult(
            str(self._side.place),
            self._tally.results,
            tuple(self._problems),
            self._values_read_back,
            printed_numbers,
            (*self._notes, *engine_notes(self._side), *self._splits_in_original()),
            tuple(gaps),
        )

    def _splits_in_original(self) -> Iterator[str]:
        """A port that has dropped the masks cannot show which lanes were to meet. One that agrees has mended it."""
        named = {report.kernel for report in self._port.outcome.reports if report.kind in SPLIT_KINDS}
        failed = {kernel.name for kernel in self._tally.results if kernel.problem}
        for report in self._reference.outcome.reports:
            is_suspect = any(name in report.kernel for name in failed) and report.kernel not in named
            if report.kind in SPLIT_KINDS and is_suspect:
                yield f"In the original, {note_of(report)}"

    def _judge(self, step: Step) -> None:
        ours, theirs = step.launch.reference, step.launch.port
        if ours.error:
            self._tally.note(ours, f"a launch of the reference ended with {ours.error}", theirs.kernel)
        elif theirs.error:
            self._fail(step, self._problem(step, "launch", explain_failure(self._port, [theirs]), []))
        elif step.differing:
            self._judge_difference(step)
        else:
            self._tally.count(step.launch, step.buffers)
            if any(buffer.compared for buffer in step.buffers):
                self._settle_doubts({view.ids[0] for view in step.launch.views})
        self._explained.update(
            each.view.ids[0] for each in step.buffers if each.difference or each.is_reordered or each.is_noisy
        )
        self._known.update(
            (view.ids, (view.reference.memory.after, view.port.memory.after)) for view in step.launch.views
        )

    def _judge_difference(self, step: Step) -> None:
        if step.kernel_is_cleared and self._has_failed:
            self._accept(step, "agrees when it is given the reference's inputs")
            return
        self._options.progress(f"comparing {self._side.place}: the inputs of launch {step.launch.reference.number}")
        wrong_inputs, inherits = self._check_inputs(step) if step.kernel_is_cleared else ([], False)
        if wrong_inputs:
            message = "the kernel is right, but host code or a library call gave it other inputs"
            self._fail(step, self._problem(step, "inputs", message, wrong_inputs))
        elif step.is_reshaped:
            self._judge_reshaped(step)
        elif inherits:
            floats = (each.errors.relative for each in step.differing if each.view.layout.kinds <= set(FLOATS))
            self._drift = max(self._drift, *floats, 0)
            self._accept(
                step, "inherits rounding or ordering differences, and agrees when given the reference's inputs"
            )
        else:
            buffers = step.replayed if step.replayed and not step.kernel_is_cleared else step.buffers
            self._fail(step, self._problem(step, "values", "the results differ", buffers))

    def _judge_reshaped(self, step: Step) -> None:
        ours, theirs = step.launch.reference.geometry, step.launch.port.geometry
        if step.replayed and not step.kernel_is_cleared and ours.block == theirs.block:
            self._fail(step, self._problem(step, "values", "the results differ", step.replayed))
            return
        how = f"the reference has {ours} and the port {theirs}" if ours != theirs else "the buffers differ in size"
        problem = self._problem(step, "values", f"the results differ, and {how}", step.buffers)
        if any(buffer.is_cut_short for buffer in step.differing):
            self._fail(step, problem)
        else:
            self._doubts.append(_Doubt(step, problem))

    def _settle_doubts(self, read: set[int] | None) -> None:
        """A launch that read these allocations agrees, or with None, the printed numbers do."""
        for doubt in list(self._doubts):
            buffers = {buffer.view.ids[0] for buffer in doubt.step.differing}
            if doubt.step.kernel_is_cleared if read is None else buffers <= read:
                self._doubts = [each for each in self._doubts if each is not doubt]
                self._accept(
                    doubt.step, "splits its work differently in the port, and what is made of its results agrees"
                )

    def _check_inputs(self, step: Step) -> tuple[list[BufferResult], bool]:
        """The inputs that differ for no known reason, and whether any differ for a known one."""
        launch = step.launch
        rules = Rules(self._derived_tolerances(), any_order=bool(self._explained))
        # Sizes and pitches follow the geometry.
        views = launch.views if step.is_reshaped else [*launch.arguments, *launch.views]
        views = [view for view in views if not self._may_hold_leftovers(view) and operator.ne(*view.inputs())]
        results = [self._compare_input(view, launch, rules) for view in views]
        wrong = [
            each
            for each in results
            if each.difference and not (self._is_inherited(each) and (self._host_saw_drift or not each.view.is_single))
        ]
        is_close = any(each.difference or each.is_reordered or each.errors != Errors() for each in results)
        return wrong, is_close or any(view.ids[0] in self._explained for view in views)

    def _derived_tolerances(self) -> Tolerances:
        """For what the host or a library computed. Neither can be replayed, and they add to the kernels' rounding."""
        return self._options.tolerances if self._is_exact() else loosened(self._options.tolerances, _SLACK)

    def _is_exact(self) -> bool:
        return all(kernel.errors == Errors() for kernel in self._tally.results)

    def _compare_input(self, view: View, launch: PairedLaunch, rules: Rules) -> BufferResult:
        """Of memory that is known to differ, only what has been written since is news."""
        ours, theirs = self._known.get(view.ids, (None, None)) if view.ids[0] in self._explained else (None, None)
        changes = Change(ours, view.reference.memory.before), Change(theirs, view.port.memory.before)
        return compare_buffer(view, *changes, rules, launch)

    def _is_inherited(self, result: BufferResult) -> bool:
        """Once floats have drifted apart, so do those that the host or a library derives from them."""
        if result.difference is None or result.difference.not_finite or not result.view.layout.kinds <= set(FLOATS):
            return False
        return result.difference.errors.relative <= _AMPLIFICATION * self._drift

    def _may_hold_leftovers(self, view: View) -> bool:
        """An emulator fills fresh memory. On a GPU, an output buffer starts with whatever was there."""
        is_emulated = self._side.place.is_emulated and self._reference.side.place.is_emulated
        return not is_emulated and view.reference.memory.is_changed

    def _check_readbacks(self, before: int | None) -> None:
        while self._readbacks and (before is None or self._readbacks[0][0].after_launch < before):
            ours, theirs = self._readbacks.popleft()
            self._host_saw_drift |= ours.allocation in self._explained
            result = self._readback_comparer.compare(ours, theirs, self._known, Rules(self._derived_tolerances()))
            if self._has_failed or self._is_inherited(result):
                continue
            self._values_read_back += result.compared
            if result.difference:
                self._has_failed = True
                message = (
                    f"the {ours.data.size} bytes copied to the host differ; a library, a graph or a copy wrote them"
                )
                self._problems.append(
                    Problem("readback", message, launch=ours.after_launch, differences=(result.difference,))
                )

    def _check_unpaired(self, pairs: LaunchPairs) -> None:
        last = self._port.trace.launches[-1:]
        is_cut_off = bool(last and last[0].error == UNFINISHED) or bool(self._port.faults)
        paired = {ours.kernel for ours, _ in pairs.pairs}
        for launch in sorted({each.kernel: each for each in reversed(pairs.only_reference)}.values()):
            # A loop that runs until it converges may take more turns once rounding differs.
            is_excused = launch.kernel in paired and not self._is_exact()
            if is_cut_off or is_excused or self._has_failed or pairs.only_port or size_gaps(self._port.trace):
                self._tally.note(launch, f"launch {launch.number} has no counterpart in the port")
            else:
                self._tally.fail(self._tally.problem(launch, "", "missing", "the port does not make this launch"))
        if count := sum(self._side.names[each.kernel].is_library for each in self._reference.trace.launches):
            self._notes.append(f"Launches of CUB and Thrust, checked only by what became of their results: {count}.")
        if pairs.only_port:
            extra = dict.fromkeys(self._side.names[launch.kernel].shown for launch in pairs.only_port)
            self._notes.append(f"Only the port made some launches of {', '.join(extra)}.")

    def _check_ending(self) -> int:
        """Returns the count of printed numbers that were compared."""
        ours, theirs = self._reference.outcome, self._port.outcome
        if ours.status != theirs.status or self._port.faults:
            message = f"the reference exited with status {ours.status} and the port with {theirs.status}"
            is_told = any(kernel.problem and kernel.problem.kind == "launch" for kernel in self._tally.results)
            self._problems.append(Problem("exit-status", "; ".join([message, *([] if is_told else self._port.faults)])))
        tolerance = self._options.tolerances.get(PRINTED) or DEFAULTS[PRINTED]
        printed = compare_printed(ours.stdout, theirs.stdout, tolerance, self._options.ignore_lines)
        self._notes += printed.notes
        if printed.problem:
            self._problems.append(Problem("output", f"the printed output differs: {printed.problem}"))
        elif printed.numbers:
            self._settle_doubts(None)
        return printed.numbers

    def _accept(self, step: Step, note: str) -> None:
        agreeing = [buffer for buffer in step.buffers if not buffer.difference]
        self._tally.count(step.launch, step.replayed if step.replayed and step.kernel_is_cleared else agreeing)
        self._tally.note(step.launch.reference, note)

    def _problem(self, step: Step, kind: str, message: str, buffers: list[BufferResult]) -> Problem:
        return self._tally.problem(
            step.launch.reference, step.launch.port.kernel, kind, message, differences_in(buffers)
        )

    def _fail(self, step: Step, problem: Problem) -> None:
        self._has_failed = True
        self._tally.count(step.launch, step.buffers)
        self._tally.fail(problem)
