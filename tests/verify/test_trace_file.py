"""Traces on disk: they survive a round trip, and no damage gets past the reader."""

import json
import random
import zipfile

import pytest

from hipport.errors import HipportError
from hipport.verify.trace import PAGE_SIZE, Geometry, Kernel, Launch, Memory, Skipped, Snapshot, Trace
from hipport.verify.trace_file import MANIFEST, open_trace, save_trace

CONTENTS = bytes(range(256)) * (2 * PAGE_SIZE // 256) + b"tail"


def sample(after=None):
    after = after or Snapshot.of(CONTENTS[:-4] + b"TAIL")
    memory = Memory(4, 1 << 40, "", Snapshot.of(CONTENTS), after)
    launch = Launch(1, "_Z1fPf", Geometry((2, 1, 1), (32, 1, 1), 16), ((1 << 40).to_bytes(8, "little"),), (memory,))
    launches = (launch, launch._replace(number=2))
    return Trace("nvidia", {"_Z1fPf": Kernel((8,), True)}, launches, (Skipped("g", "graph", 2),), stand_ins=("cuBLAS",))


def plain(trace):
    """Without page keys and stores, which a file does not keep."""
    launches = [
        launch._replace(
            memory=[each._replace(before=each.before.read(), after=each.after.read()) for each in launch.memory]
        )
        for launch in trace.launches
    ]
    return trace._replace(launches=launches)


@pytest.fixture
def saved(tmp_path):
    save_trace(sample(), tmp_path / "run.trace")
    return tmp_path / "run.trace"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def outcome(path):
    try:
        with open_trace(path) as trace:
            return plain(trace)
    except HipportError as error:
        assert str(error).startswith(f"{path}: ")
        assert "\n" not in str(error)
        return str(error)


def test_a_round_trip_keeps_everything_and_stores_each_page_once(saved):
    assert outcome(saved) == plain(sample())
    assert zipfile.ZipFile(saved).namelist() == ["pages/0", "pages/1", "pages/2", MANIFEST]
    assert saved.stat().st_size < 2000


def test_a_failed_write_leaves_the_old_trace(saved):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with pytest.raises(HipportError, match="No space"):
        save_trace(sample(Snapshot(len(CONTENTS), (1, 2, 3), full_disk)), saved)
    assert outcome(saved) == plain(sample())
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.slow
def test_damaged_bytes_are_refused_or_harmless(saved):
    intact, chance, refused = saved.read_bytes(), random.Random(7), 0
    for attempt in range(1500):
        data = bytearray(intact[: chance.randrange(len(intact))] if attempt % 10 == 0 else intact)
        for _ in range(chance.randint(1, 3) if data else 0):
            data[chance.randrange(len(data))] = chance.randrange(256)
        saved.write_bytes(data)
        result = outcome(saved)
        assert isinstance(result, str) or result == plain(sample())
        refused += isinstance(result, str)
    assert refused > 1200


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_no_value_in_the_manifest_crashes_the_reader(saved):
    manifest = json.loads(zipfile.ZipFile(saved).read(MANIFEST))
    for holder, key in list(slots(manifest)):
        original = holder[key]
        for bad in (None, -1, 1 << 70, 1.5, "two\nlines", [None], {"a": 1}):
            holder[key] = bad
            rewrite(saved, lambda members: members.update({MANIFEST: json.dumps(manifest)}))
            assert isinstance(outcome(saved), str), (key, bad)
        holder[key] = original


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: members.pop("pages/1"), "pages/1 is missing"),
        (lambda members: members.update({"pages/0": bytes(PAGE_SIZE * 100)}), "too large"),
        (lambda members: members.update({"pages/1": b"x"}), "wrong size"),
        (lambda members: members.update({MANIFEST: "[" * 100_000}), "damaged"),
        (lambda members: members.update({MANIFEST: '{"format": "hipport-trace", "version": 9}'}), "version 9"),
    ],
)
def test_the_fault_is_named(saved, change, message):
    rewrite(saved, change)
    assert message in outcome(saved)
