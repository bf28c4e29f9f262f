"""Share a list of jobs between this process and forks of it.

The pools of the standard library take longer to load than a small project takes to port, and leave the parent idle.
"""

import mmap
import os
import pickle
import select
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import BinaryIO, Generic, NoReturn, TypeVar

from hipport.errors import HipportError

Job = TypeVar("Job")
Result = TypeVar("Result")


def shared_map(
    work: Callable[[Job], Result], jobs: Sequence[Job], processes: int, tell: Callable[[int], None]
) -> list[Result]:
    """`work` for each job, which may be called more than once for one. `tell` hears how many are done.

    The exception is the one that a single process would meet first.
    """
    board = _Board(work, jobs, processes)
    results: dict[int, Result] = {}
    with ExitStack() as stack:
        with suppress(OSError), _signals_held():  # With no process to spare, those that have started do the work.
            for number in range(1, processes):
                board.start_worker(number, stack)
        for index, result in board.take_jobs(0):
            results[index] = result
            results.update(board.collect(wait=False))
            if (done := board.done) < len(jobs):
                tell(done)
        results.update(board.collect(wait=True))
    # A job without a result has failed, and does so again here.
    ordered = [results[index] if index in results else work(job) for index, job in enumerate(jobs)]
    tell(len(jobs))
    return ordered


class _Board(Generic[Job, Result]):
    """Says to all processes which jobs are taken. There is no lock, since a race only makes two of them do one job."""

    def __init__(self, work: Callable[[Job], Result], jobs: Sequence[Job], processes: int) -> None:
        self._work, self._jobs, self._processes = work, jobs, processes
        self._taken = mmap.mmap(-1, len(jobs))
        self._done = memoryview(mmap.mmap(-1, 8 * processes)).cast("q")
        self._pipes: dict[int, BinaryIO] = {}
        """Of the workers that have yet to hand in their results, by descriptor."""
        self._ready = select.poll()

    @property
    def done(self) -> int:
        return sum(self._done)

    def take_jobs(self, number: int) -> Iterator[tuple[int, Result]]:
        """Do free jobs until none is left or one fails."""
        for index in self._order(number):
            if not self._taken[index]:
                self._taken[index] = 1
                try:
                    result = self._work(self._jobs[index])
                except Exception:
                    self._taken[index:] = b"\1" * (len(self._jobs) - index)  # Only an earlier failure matters now.
                    return
                self._done[number] += 1
                yield index, result

    def _order(self, number: int) -> Iterator[int]:
        """Neighbouring jobs read the same headers, so two processes work inwards from the ends of a stretch."""
        count = len(self._jobs)
        start = (number + number % 2) * count // self._processes
        if number % 2:
            return chain(reversed(range(start)), reversed(range(start, count)))
        return chain(range(start, count), range(start))

    def start_worker(self, number: int, stack: ExitStack) -> None:
        parent = os.getpid()
        reading, writing = os.pipe()
        pipe = stack.enter_context(os.fdopen(reading, "rb"))
        with os.fdopen(writing, "wb") as output:
            if not (worker := os.fork()):
                self._serve(number, parent, output, [pipe, *self._pipes.values()])
        stack.callback(_end, worker)
        self._pipes[reading] = pipe
        self._ready.register(reading, select.POLLIN)

    def _serve(self, number: int, parent: int, output: BinaryIO, inherited: list[BinaryIO]) -> NoReturn:
        """The results go at the end, since the parent is too busy to empty a pipe before."""
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and is the parent's to answer.
            for stop in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(stop, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            for pipe in inherited:
                pipe.close()
            results = []
            for result in self.take_jobs(number):
                if os.getppid() != parent:
                    break
                results.append(result)
            pickle.dump(results, output, pickle.HIGHEST_PROTOCOL)
            output.flush()
        finally:
            os._exit(0)

    def collect(self, *, wait: bool) -> Iterator[tuple[int, Result]]:
        """The results of the workers that have ended, or with `wait` of all."""
        while self._pipes and (events := self._ready.poll(None if wait else 0)):
            for descriptor, _ in events:
                self._ready.unregister(descriptor)
                try:
                    yield from pickle.load(self._pipes.pop(descriptor))
                except (EOFError, pickle.UnpicklingError) as error:
                    raise HipportError("a worker process was killed, most likely for lack of memory") from error


def _end(worker: int) -> None:
    with suppress(ChildProcessError, ProcessLookupError):  # A caller that ignores SIGCHLD has no child to wait for.
        if not os.waitpid(worker, os.WNOHANG)[0]:
            os.kill(worker, signal.SIGKILL)
            os.waitpid(worker, 0)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Python drops an exception that a signal raises in the midst of a fork."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
