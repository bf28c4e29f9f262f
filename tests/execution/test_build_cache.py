import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hipport.toolchain.build_cache import cached
from hipport.toolchain.commands import read_dependencies


class Step:
    """Copies a file, and counts how often it had to."""

    def __init__(self, source):
        self.source = source
        self.runs = 0

    def __call__(self, work):
        self.runs += 1
        (work / "copy").write_text(self.source.read_text())
        return [self.source]


@pytest.fixture
def step(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPPORT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "input").write_text("one")
    return Step(tmp_path / "input")


def test_result_is_kept_until_the_key_or_an_input_changes(step):
    first = cached("key", step)
    assert (cached("key", step), step.runs) == (first, 1)
    assert cached("other", step) != first
    step.source.write_text("three")
    assert (cached("key", step) / "copy").read_text() == "three"
    assert (first / "copy").read_text() == "one"


def test_variables_that_compilers_read_are_part_of_the_key(step, monkeypatch):
    first = cached("key", step)
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-DOTHER")
    assert cached("key", step) != first


def test_parallel_callers_share_one_build(step):
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: cached("key", step), range(8)))
    assert (len(folders), step.runs) == (1, 1)


def test_failure_leaves_nothing(step):
    with pytest.raises(ZeroDivisionError):
        cached("key", lambda work: [*step(work), 1 / 0])
    assert not any((step.source.parent / "cache").rglob("copy"))
    assert (cached("key", step) / "copy").read_text() == "one"


def test_input_saved_during_the_build_is_not_trusted(step):
    def interrupted(work):
        inputs = step(work)
        time.sleep(0.02)  # File times advance in ticks.
        step.source.write_text("two")
        return inputs

    cached("key", interrupted)
    assert (cached("key", step) / "copy").read_text() == "two"


def test_damaged_record_means_a_rebuild(step):
    (record,) = cached("key", step).parent.glob("*.json")
    record.write_text('["cut')
    assert (cached("key", step) / "copy").read_text() == "one"


def test_unused_results_are_removed(step):
    old, used = cached("old", step), cached("used", step)
    for entry in old.parent.iterdir():
        os.utime(entry, (0, 0))
    cached("used", step)
    cached("new", step)
    assert (old.exists(), used.exists()) == (False, True)


def test_dependency_files_with_escapes(tmp_path):
    rule = tmp_path / "a.d"
    rule.write_text("a.o : a.cu my\\ dir/b.h \\\n  c\\#$$.h\n\nb.h:\n")
    assert list(map(str, read_dependencies(rule))) == ["a.cu", "my dir/b.h", "c#$.h"]
