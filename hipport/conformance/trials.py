"""Build and run the known programs, and say what went wrong with each."""

import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hipport.conformance.known import HOST_ATOMICS, RECORDER, first_difference, link_options, programs_dir
from hipport.errors import BuildError, HipportError
from hipport.execution.engines import engine_for
from hipport.execution.places import Place
from hipport.execution.program import DEFAULT_FILL, Extras, Program, RunOptions, RunOutcome
from hipport.settings import Settings
from hipport.verify.against import compare_with_trace
from hipport.verify.debug_info import Parameter, Signature
from hipport.verify.endings import HELPER_NOTE
from hipport.verify.layout import untyped
from hipport.verify.names import Names
from hipport.verify.options import Options
from hipport.verify.recording import Orders
from hipport.verify.results import PASSED, PlaceResult
from hipport.verify.session import save_run
from hipport.verify.sides import ProgramSide
from hipport.verify.trace_file import open_trace

_DEVICE = Path(__file__).with_name("device.cu")
_HOST_ATOMICS = Path(__file__).with_name("host_atomics.cu")
_RECORDED = Path(__file__).with_name("recorded.cu")
_RECORDED_OUTPUT = "191 2 6176\n"
_RECORDED_KERNELS = ("number", "reverse", "add_up")
"""Those outside the graph, whose work a GPU does not show."""

Failure = tuple[str, ...]
"""A headline and its details. Empty for a pass."""


class PlaceReport(NamedTuple):
    place: str
    device: str
    """As the runtime describes it. Empty if it cannot, and then nothing else is tried."""
    results: dict[str, Failure]
    notes: tuple[tuple[str, str], ...] = ()
    """Programs, each with something that hipport's helpers said in it, as when cuBLASLt's fallback ran."""

    @property
    def passed(self) -> bool:
        return not any(self.results.values())


class Trials:
    """On one place. Builds go side by side. Runs take turns, so that none is blamed for another's hang."""

    def __init__(self, place: Place, settings: Settings, seconds: float) -> None:
        self._place, self._settings, self._seconds = place, settings, seconds
        self._turn = threading.Lock()
        self._notes: list[tuple[str, str]] = []

    def run_all(self, names: Sequence[str], jobs: int, progress: Callable[[str], None]) -> PlaceReport:
        """Raises `HipportError` if a compiler or the GPU is missing."""
        progress(f"{self._place}: asking for the device")
        try:
            probe = self._run(_DEVICE)
            failure = self._ending(probe)
        except BuildError as error:
            failure = _build_failure(error)
        if failure:
            return PlaceReport(str(self._place), "", {"device": failure})
        pool = ThreadPoolExecutor(jobs)
        try:
            futures = {pool.submit(self.run_one, name): name for name in names}
            for count, future in enumerate(as_completed(futures), 1):
                progress(f"{self._place}: {count} of {len(names)}, {futures[future]}")
        finally:
            pool.shutdown(cancel_futures=True)  # After an interrupt, no further build may start.
        results = {name: future.result() for future, name in futures.items()}
        return PlaceReport(str(self._place), os.fsdecode(probe.stdout).strip(), results, tuple(sorted(self._notes)))

    def run_one(self, name: str) -> Failure:
        try:
            if name == RECORDER:
                return self._try_recorder()
            if name == HOST_ATOMICS:
                return self._try_host_atomics()
            source = programs_dir() / f"{name}.cu"
            outcome = self._run(source)
            self._notes.extend((name, note) for note in HELPER_NOTE.findall(os.fsdecode(outcome.stderr)))
            return self._compared(outcome, source.with_suffix(".out").read_text())
        except BuildError as error:
            return _build_failure(error)
        except HipportError as error:
            return (str(error),)

    def _run(self, source: Path) -> RunOutcome:
        engine = engine_for(self._place)
        built = engine.build(Program((source,), link_options(source), self._settings), Extras())
        with self._running() as (how, _):
            return engine.run(built, how)

    @contextmanager
    def _running(self) -> Iterator[tuple[RunOptions, Path]]:
        """In a folder that takes the dumps of a crash with it."""
        with self._turn, tempfile.TemporaryDirectory(prefix="hipport-") as name:
            yield RunOptions(folder=Path(name), capture=True, fill=DEFAULT_FILL, kill_after=self._seconds), Path(name)

    def _compared(self, outcome: RunOutcome, expected: str) -> Failure:
        return self._ending(outcome) or first_difference(expected, os.fsdecode(outcome.stdout))

    def _ending(self, outcome: RunOutcome) -> Failure:
        if not outcome.status:
            return ()
        if outcome.timed_out:
            headline = f"did not end within {self._seconds:g} s"
        elif outcome.signal:
            headline = f"was killed: {signal.strsignal(outcome.signal)}"
        else:
            headline = f"exited with {outcome.status}"
        complaints, printed = (os.fsdecode(text).strip().splitlines() for text in (outcome.stderr, outcome.stdout))
        return headline, *complaints[:2], *printed[-1:]

    def _try_host_atomics(self) -> Failure:
        """The CPU engine carries out an atomic that a GPU would lose, and reports it."""
        outcome = self._run(_HOST_ATOMICS)
        return self._ending(outcome) or tuple(report.message for report in outcome.reports[:1])

    def _try_recorder(self) -> Failure:
        """Record, save the trace, and replay it on the same place."""
        program = Program((_RECORDED,), ("--default-stream", "per-thread"), self._settings)
        side = ProgramSide(program, self._place, Names())
        if self._place.is_cuda:  # PTX names no types, and bytes are enough to compare a device with itself.
            for symbol, kernel in side.kernels.items():
                parameters = tuple(Parameter("", untyped(size)) for size in kernel.parameter_sizes)
                side.types.kernels[symbol] = Signature("", 0, parameters)
        with self._running() as (how, folder):
            run = side.run(Options(how), Orders("recording"))
            if failure := self._compared(run.outcome, _RECORDED_OUTPUT):
                return f"while recording, {failure[0]}", *failure[1:]
            save_run(run, folder / "trace", Options())
            with open_trace(folder / "trace") as trace:
                return _replay_failure(compare_with_trace(trace, side, Options(how)))


def _replay_failure(result: PlaceResult) -> Failure:
    for problem in result.problems:
        details = (f"{each.element} is {each.actual}, not {each.expected}" for each in problem.differences[:1])
        return f"replaying {problem.kernel}: {problem.message}", *details
    compared = {kernel.name for kernel in result.kernels if kernel.status == PASSED}
    missed = [name for name in _RECORDED_KERNELS if name not in compared]
    return (f"no result of {', '.join(missed)} was compared", *result.gaps[:2]) if missed else ()


def _build_failure(error: BuildError) -> Failure:
    lines = str(error).splitlines()
    telling = (line for line in lines if re.search(r"error|fatal|undefined|cannot find", line))
    return "does not build", next(telling, lines[-1])
