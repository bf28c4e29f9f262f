"""The size of real cards, HIP's answers about them, and what the helpers make of those."""

import json
import os
import re
from functools import cache

import numpy as np
import pytest
from support import FIXTURES, hipport

from hipport import api
from hipport.database.cards import CARDS, card
from hipport.errors import HipportError
from hipport.execution.cpu import CpuEngine
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions
from hipport.verify.kernels.arrays import DeviceKernel

FOLDER = FIXTURES / "devices"
BOUNDED = FOLDER / "bounded.cu"


@cache
def built(where):
    engine = CpuEngine(parse_place(where))
    return engine, engine.build(Program((FOLDER / "queries.cu",), ("-lcuda",)), Extras())


def query(where, device, *arguments):
    engine, build = built(where)
    return engine.run(build, RunOptions(tuple(map(str, arguments)), capture=True, jobs=1, device=device))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("mi300x", ["MI300X", "AMD Instinct MI300X", "mi-300x"]),
        ("rx7900xtx", ["RX 7900 XTX", "7900xtx", "radeon_rx_7900_xtx"]),
        ("w7900", ["Radeon PRO W7900"]),
    ],
)
def test_spellings(name, spellings):
    assert {card(text).name for text in spellings} == {name}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["run", "--device", "h100"], "choose " + ", ".join(each.name for each in CARDS)),
        (["run", "--device", "", "--on", "cpu:cuda"], "is not a device"),
        (["run"], "say where to run"),
        (["run", "--device", "mi300x", "--on", "amd"], "amd is a real GPU"),
        (["record", "--device", "mi300x", "--on", "nvidia", "-o", "unused"], "nvidia is a real GPU"),
        (["verify", "--device", "mi300x", "--on", "cpu:gfx1100"], "is a gfx942 and does not go with cpu:gfx1100"),
    ],
)
def test_wrong_calls(words, complaint):
    done = hipport(words[0], BOUNDED, *words[1:])
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_hip_answers_as_its_release_does(rocm):
    release, answers = api.run(FOLDER / "answers.hip", device="mi300x").stdout.decode().split(" ", 1)
    sizes = "65536 blocks 32 registers 131072" if int(release) >= 702 else f"{304 * 65536} blocks 2 registers 65536"
    assert answers == f"gfx942:sramecc+:xnack- shared {sizes} unified 0 1 refused 1\n"


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx942"])
@pytest.mark.parametrize(("device", "units"), [("mi300x", 304), ("mi250x", 110)])
def test_cuda_code_learns_the_same_on_both_sides(rocm, nvcc, where, device, units):
    sizes = f"units {units} threads 2048 blocks 32 shared 65536 unified 1 atomics 0 rows 65535"
    name, *lines = query(where, device).stdout.decode().splitlines()
    assert card(device).title in name
    assert lines == [sizes, sizes, f"grid {8 * units} block 256", f"grid {16 * units} block 128"]


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx942"])
def test_the_environment_limits_every_answer(rocm, nvcc, where, monkeypatch):
    monkeypatch.setenv("HIPPORT_MULTIPROCESSORS", "100")
    printed = query(where, "mi300x").stdout.decode()
    assert re.findall(r"(?:units|grid) (\d+)", printed) == ["100", "100", "800", "1600"]
    for wrong in ("some", str(2**32 + 1)):
        monkeypatch.setenv("HIPPORT_MULTIPROCESSORS", wrong)
        with pytest.raises(HipportError, match="HIPPORT_MULTIPROCESSORS must be"):
            query(where, "mi300x")


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx942"])
def test_a_block_on_each_unit_can_cooperate(rocm, nvcc, where):
    assert query(where, "mi300x", "cooperate", 304, 64).stdout == b"launched 1 met 304\n"
    refused = query(where, "mi300x", "cooperate", 8 * 304 + 1, 256)
    assert (refused.stdout, [each.kind for each in refused.reports]) == (b"launched 0 met 0\n", ["launch-refused"])


def test_a_small_card_refuses_only_the_port(rocm, nvcc):
    assert query("cpu:cuda", "rx6800", "cooperate", 241, 256).stdout == b"launched 1 met 241\n"
    assert query("cpu:gfx942", "rx6800", "cooperate", 241, 256).stdout == b"launched 0 met 0\n"


def test_memory_that_only_the_card_has_stops_the_run_by_name(rocm):
    assert query("cpu:gfx942", "mi300x", "allocate", 200).stdout == b"total 192 allocated 0\n"
    stopped = query("cpu:gfx942", "mi300x", "allocate", 100)
    assert (stopped.status, [each.kind for each in stopped.reports]) == (2, ["unsupported"])


def test_a_bounded_program_is_shown_what_it_can_take(rocm):
    assert hipport("run", BOUNDED, "--device", "mi300x").stdout == "264 of 264\n"
    lifted = hipport("run", BOUNDED, "--device", "mi300x", env={**os.environ, "HIPPORT_MULTIPROCESSORS": "all"})
    assert lifted.stdout == "320 of 608\n"


def test_the_original_is_shown_as_many_as_its_port(rocm, nvcc):
    verdict = json.loads(hipport("verify", BOUNDED, "--device", "MI300X", "--format", "json").stdout)
    (place,) = verdict["places"]
    assert (verdict["status"], verdict["most_multiprocessors"]) == ("passed", 132)
    assert (verdict["reference"]["device"], place["device"], place["place"]) == ("mi300x", "mi300x", "cpu:gfx942")
    assert "Instinct MI300X (mi300x), with 304 multiprocessors, of which the port asks to see 132" in verdict["summary"]
    assert (place["notes"], place["kernels"][0]["values"]) == ([], 264)


def test_a_failure_on_both_sides_is_no_pass(rocm, nvcc, monkeypatch):
    monkeypatch.setenv("HIPPORT_MULTIPROCESSORS", "all")
    verdict = api.verify(BOUNDED, device="mi300x")
    assert (verdict.status, "may not run on mi300x" in verdict.places[0].gaps[0]) == ("inconclusive", True)


def test_a_trace_keeps_its_device(rocm, nvcc, tmp_path):
    assert api.record(BOUNDED, device="mi250x", trace=tmp_path / "trace").device == "mi250x"
    verdict = api.verify(BOUNDED, against=tmp_path / "trace", on="cpu:gfx942")
    assert (verdict.passed, verdict.reference_device, verdict.places[0].device) == (True, "mi250x", "mi250x")
    assert verdict.places[0].kernels[0].values == 220
    printed = hipport("verify", BOUNDED, "--against", tmp_path / "trace", "--device", "mi300x").stdout
    assert "would choose on mi300x were not tried" in " ".join(printed.split())
    assert "304 multiprocessors" not in printed


def test_one_kernel_on_a_device(rocm, nvcc):
    verdict = DeviceKernel(BOUNDED, "count", device="mi300x").compare(np.zeros(8, np.int32), grid=8, block=32).verdict
    assert (verdict.passed, [(each.place, each.device) for each in verdict.places]) == (
        True,
        [("cpu:gfx942", "mi300x")],
    )
