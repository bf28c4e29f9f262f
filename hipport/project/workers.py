"""Port many sources, on all cores when there are enough of them to repay the start of the processes."""

import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.porter.sources import Ported, port_unit
from hipport.project.lending import Standing, standing_of
from hipport.project.neighbours import TreeFiles
from hipport.text.findings import Finding

Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many."""

_WORTH_SHARING_SECONDS = 0.2
_PROBE_SECONDS = 0.04


class FileResult(NamedTuple):
    """What is kept of one file's port, so that a large tree fits in memory."""

    data: bytes | None
    """None if the file does not change."""
    findings: list[Finding]
    ported: Counter[str]
    helpers: tuple[str, ...]
    includes: tuple[str, ...] = ()
    standing: Standing = Standing()


def condensed(port: Ported, routine: bool) -> FileResult:
    counts = Counter(finding.library for finding in port.findings if finding.routine)
    findings = [finding for finding in port.findings if routine or not finding.routine]
    data = None if port.data == port.source.data else port.data
    return FileResult(data, findings, counts, port.helpers)


def _port_one(name: str, neighbours: TreeFiles, routine: bool) -> tuple[str, FileResult]:
    unit = neighbours.next_unit(name)
    port = port_unit(unit)
    includes = tuple(header.source.path for header in unit.project_includes.values())
    return name, condensed(port, routine)._replace(includes=includes, standing=standing_of(unit, port))


def port_sources(
    names: Sequence[str], neighbours: TreeFiles, routine: bool, progress: Progress | None
) -> Iterator[tuple[str, FileResult]]:
    for done, result in enumerate(_results(names, neighbours, routine), 1):
        if progress:
            progress(done, len(names))
        yield result


def _results(names: Sequence[str], neighbours: TreeFiles, routine: bool) -> Iterator[tuple[str, FileResult]]:
    """Start alone, which also warms every cache that the workers inherit, and share the rest if it is much."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # the workers rely on fork
    started = time.monotonic()
    for done, name in enumerate(names):
        spent = time.monotonic() - started
        if cores > 1 and spent > _PROBE_SECONDS and spent / max(done, 1) * (len(names) - done) > _WORTH_SHARING_SECONDS:
            yield from _shared(names[done:], neighbours, routine, cores)
            return
        yield _port_one(name, neighbours, routine)


_inherited: list[tuple[TreeFiles, bool]] = []


def _port_inherited(name: str) -> tuple[str, FileResult]:
    return _port_one(name, *_inherited[-1])


def _start_worker(neighbours: TreeFiles, routine: bool) -> None:
    import threading
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and is the parent's to answer.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    threading.Thread(target=end_with_parent, daemon=True).start()
    _inherited.append((neighbours, routine))


@contextmanager
def _signals_held() -> Iterator[None]:
    """Python drops an exception that a signal raises in the midst of a fork."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _shared(names: Sequence[str], neighbours: TreeFiles, routine: bool, cores: int) -> Iterator[tuple[str, FileResult]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import current_process, get_context

    with ExitStack() as stack:
        results: Iterator[tuple[str, FileResult]] = (_port_one(name, neighbours, routine) for name in names)
        try:
            # The work stays here if the system has no semaphores or processes to spare, or allows no children.
            with suppress(OSError, NotImplementedError), _signals_held():
                if not current_process().daemon:
                    pool = ProcessPoolExecutor(cores, get_context("fork"), _start_worker, (neighbours, routine))
                    stack.callback(pool.shutdown, cancel_futures=True)
                    results = pool.map(_port_inherited, names, chunksize=max(1, min(32, len(names) // (4 * cores))))
            yield from results
        except BrokenProcessPool as error:
            raise HipportError("a worker process was killed, most likely for lack of memory") from error
