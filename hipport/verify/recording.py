"""Build a program with the recorder linked in, run it, and read back what the recorder wrote."""

import json
import mmap
import os
import re
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hipport.errors import HipportError
from hipport.execution.engines import engine_for
from hipport.execution.places import Place
from hipport.execution.program import Extras, Program, Report, RunOutcome
from hipport.verify.debug_info import DeviceTypes, read_types
from hipport.verify.layout import untyped
from hipport.verify.names import Names
from hipport.verify.options import Options
from hipport.verify.ptx_kernels import read_contents
from hipport.verify.trace import UNFINISHED, Geometry, Kernel, Launch, Memory, Readback, Skipped, Snapshot, Trace

RECORDER = Path(__file__).parent / "recorder"
_PROGRESS_SECONDS = 1.0


class Run(NamedTuple):
    side: "Side"
    trace: Trace
    outcome: RunOutcome

    @property
    def faults(self) -> list[str]:
        """What an emulator stopped the run for."""
        return [report.message for report in self.outcome.reports if report.is_fatal]


class Side:
    """One program, built for one place."""

    def __init__(self, program: Program, place: Place, names: Names) -> None:
        self.place, self.names = place, names
        self._engine = engine_for(place)
        self._warnings: dict[tuple[str, str], Report] = {}
        extras = Extras((RECORDER / "recorder.cpp",), _wrap_options(place), describe_kernels=True)
        self._build = self._engine.build(program, extras)
        self.findings, self.stand_ins = self._build.findings, self._build.stand_ins
        if place.is_cuda:
            self.kernels, variables = read_contents(self._build.device_code)
            self.types = DeviceTypes({}, dict.fromkeys(variables, untyped()))
        else:
            self.types = read_types(self._build.device_code)
            self.kernels = {name: Kernel(signature.sizes) for name, signature in self.types.kernels.items()}
        names.learn([*self.kernels, *self.types.variables])

    def run(self, options: Options, prepare: Callable[[Path], None] | None = None, *, is_compared: bool = False) -> Run:
        """Run the program, or instead the replay plan that `prepare` writes into the recorder's folder.

        A run that `is_compared` with another gets repeatable seeds, and its copies to the host are recorded.
        """
        with tempfile.TemporaryDirectory(prefix="hipport-") as name:
            folder = Path(name)
            (folder / "kernels").write_text(self._table(options, is_compared))
            for empty in ("events", "pages"):
                (folder / empty).touch()
            if prepare:
                prepare(folder)
            run_options = options.run._replace(environment={**options.run.environment, "HIPPORT_RECORD": name})
            activity = f"{'replaying' if prepare else 'running'} on {self.place}"
            with _watching(folder / "events", activity, options.progress):
                outcome = self._engine.run(self._build, run_options)
            _require_verdict_possible(outcome, self.place)
            for report in (each for each in outcome.reports if not each.is_fatal):
                self._warnings.setdefault((report.kind, report.place or report.kernel or report.message), report)
            trace = Trace(str(self.place), self.kernels, (), stand_ins=self.stand_ins)
            return Run(self, _Log(folder).read(trace), outcome)

    def take_warnings(self) -> list[Report]:
        """An emulator's, from the runs and replays since the last call. Each place is named once."""
        warnings, self._warnings = self._warnings, {}
        return list(warnings.values())

    def _table(self, options: Options, is_compared: bool) -> str:
        # Copies would show the work of the kernels that were left out.
        flags = is_compared and not options.is_selective, options.zero_memory, is_compared
        rows = [(options.max_launches, options.max_bytes, *map(int, flags))] + [
            (name, len(kernel.parameter_sizes), *kernel.parameter_sizes)
            for name, kernel in self.kernels.items()
            if options.chooses(self.names[name])
        ]
        return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def build_sides(wanted: Sequence[tuple[Program, Place]], names: Names, options: Options) -> list[Side]:
    options.progress(f"building for {', '.join(str(place) for _, place in wanted)}")
    with ThreadPoolExecutor(options.run.jobs or len(os.sched_getaffinity(0))) as pool:
        sides = list(pool.map(lambda each: Side(each[0], each[1], names), wanted))
    options.show_findings({str(finding): finding for side in sides for finding in side.findings}.values())
    return sides


def _wrap_options(place: Place) -> tuple[str, ...]:
    prefix = "cuda" if place.is_cuda else "hip"
    text = (RECORDER / "recorder.cpp").read_text() + (RECORDER / f"{prefix}_only.h").read_text()
    public = [prefix + name for name in re.findall(r"^WRAP\((\w+)", text, re.M)]
    internal = [f"__{prefix}{name}" for name in re.findall(r"^WRAP_INTERNAL\(\w+, (\w+)", text, re.M)]
    return tuple(f"-Wl,--wrap={name}" for name in (*re.findall(r" __wrap_(\w+)", text), *public, *internal))


def _require_verdict_possible(outcome: RunOutcome, place: Place) -> None:
    """A limit of hipport's own says nothing about the program."""
    for report in outcome.reports:
        if report.kind == "unsupported":
            raise HipportError(f"{place} cannot run this program: {report.message}")
    if match := re.search(r"^hipport recorder: (.*)", outcome.stderr.decode(errors="replace"), re.M):
        raise HipportError(f"on {place}, {match[1]}")


@contextmanager
def _watching(events: Path, activity: str, progress: Callable[[str], None]) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        launches = 0
        with events.open("rb") as log:
            while not done.wait(_PROGRESS_SECONDS):
                launches += len(re.findall(rb'"event":"(?:start|skip)"', log.read()))
                progress(f"{activity}: launch {launches}")

    progress(activity)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


class _Log:
    """The recorder's output. The pages stay mapped, and so readable, after the folder has been removed."""

    def __init__(self, folder: Path) -> None:
        self._events = folder / "events"
        with (folder / "pages").open("rb") as file:
            is_empty = not os.fstat(file.fileno()).st_size
            self._pages = b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def read(self, trace: Trace) -> Trace:
        launches: list[Launch] = []
        readbacks = []
        skipped: Counter[tuple[str, str]] = Counter()
        number = 0
        with self._events.open() as lines:
            # A line without its end was being written when the program died.
            for event in (json.loads(line) for line in lines if line.endswith("\n")):
                number += event["event"] in ("start", "skip")
                match event["event"]:
                    case "start":
                        launches.append(self._started(number, event))
                    case "end":
                        launches[-1] = self._ended(launches[-1], event)
                    case "skip":
                        skipped[event["kernel"], event["reason"]] += 1
                    case "readback":
                        data = self._snapshot(event["size"], event["pages"])
                        readbacks.append(Readback(number, event["id"], event["capacity"], event["offset"], data))
        left_out = tuple(Skipped(*key, count) for key, count in skipped.items())
        return trace._replace(launches=tuple(launches), skipped=left_out, readbacks=tuple(readbacks))

    def _started(self, number: int, event: dict[str, Any]) -> Launch:
        memory = []
        for each in event["memory"]:
            before = self._snapshot(each["size"], each["before"])
            memory.append(Memory(each["id"], each["address"], each["name"], before, before))
        geometry = Geometry(tuple(event["grid"]), tuple(event["block"]), event["shared_bytes"], event["cooperative"])
        arguments = tuple(map(bytes.fromhex, event["arguments"]))
        return Launch(number, event["kernel"], geometry, arguments, tuple(memory), UNFINISHED)

    def _ended(self, launch: Launch, event: dict[str, Any]) -> Launch:
        if event["error"]:
            return launch._replace(error=event["error"])
        pairs = zip(launch.memory, event["after"], strict=True)
        memory = tuple(each._replace(after=self._snapshot(each.size, pages)) for each, pages in pairs)
        return launch._replace(memory=memory, error="")

    def _snapshot(self, size: int, pages: list[int]) -> Snapshot:
        return Snapshot(size, tuple(pages), self._page)

    def _page(self, offset: int, size: int) -> bytes:
        return self._pages[offset : offset + size]
