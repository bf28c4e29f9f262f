"""Jobs that are shared between processes end as they would in one."""

import os
import signal
import time

import pytest

from hipport.errors import HipportError
from hipport.project.sharing import shared_map


@pytest.mark.parametrize(("count", "processes"), [(1, 2), (2, 2), (7, 3), (500, 4)])
def test_results_come_in_order(count, processes):
    told = []
    assert shared_map(lambda job: str(job) * 500, range(count), processes, told.append) == [
        str(job) * 500 for job in range(count)
    ]
    assert told == sorted(told)
    assert told.index(count) == len(told) - 1


def test_each_process_takes_part(tmp_path):
    def work(_):
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 3:
            time.sleep(0.001)
        return os.getpid()

    assert len(set(shared_map(work, range(6), 3, lambda _: None))) == 3


@pytest.mark.parametrize("failing", [{0, 39}, {38, 39}, {20}])
def test_the_first_failure_is_raised(failing):
    def work(job):
        time.sleep(0.001)
        if job in failing:
            raise HipportError(f"job {job}")

    with pytest.raises(HipportError, match=f"^job {min(failing)}$"):
        shared_map(work, range(40), 2, lambda _: None)


def test_the_work_is_done_where_no_process_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert shared_map(str, range(5), 3, lambda _: None) == list("01234")


def test_a_caller_may_ignore_its_children():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert shared_map(str, range(5), 2, lambda _: None) == list("01234")
    finally:
        signal.signal(signal.SIGCHLD, before)
