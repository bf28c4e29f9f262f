"""`hipport doctor --test`. tests/test_conformance.py runs all of its programs."""

import getpass
import os
from pathlib import Path

import pytest
from support import hipport, write_files

from hipport import api
from hipport.conformance import known, trials
from hipport.conformance.machine import anonymous
from hipport.execution.places import Place, parse_place
from hipport.report.conformance_text import conformance_text

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}


def test_a_pass_says_what_it_rests_on(nvcc):
    done = hipport("doctor", "--test", "--on", "cpu:cuda", "--only", "warp-vote-*")
    assert done.returncode == 0, done.stderr
    assert f"nvcc {nvcc.version()}" in done.stdout
    assert "cpu:cuda: hipport CPU engine" in done.stdout
    assert done.stdout.endswith("  1 of 1 programs print what an H100 printed\n\nPASSED, emulated on the CPU\n")


def test_a_pass_by_the_fallback_says_so_and_names_the_variable(rocm):
    forced = {**os.environ, "HIPPORT_LT_FALLBACK": "1"}
    arguments = "doctor", "--test", "--on", "cpu:gfx942", "--only", "blas-lt-bias-gelu"
    done = hipport(*arguments, env=forced)
    assert done.returncode == 0, done.stderr
    assert "\nHIPPORT_LT_FALLBACK=1\n" in done.stdout
    assert "  note: in blas-lt-bias-gelu, cuBLASLt: HIPPORT_LT_FALLBACK is set; such calls go" in done.stdout
    assert "FALLBACK" not in hipport(*arguments).stdout


def test_every_kind_of_failure_is_survived_and_reported(nvcc, tmp_path, monkeypatch):
    """The last letter of its name tells the program how to fail."""
    source = """#include <cstdio>
#include <cstdlib>
#include <unistd.h>
int main() {
  puts("first\\nsecond 1");
  if (__FILE__[sizeof __FILE__ - 5] == 'g') pause();
  if (__FILE__[sizeof __FILE__ - 5] == 'h') abort();
}"""
    files = {"hang.cu": source, "crash.cu": source, "differs.cu": source, "broken.cu": "#error no"}
    write_files(tmp_path, files | {name.replace(".cu", ".out"): "first\nsecond 2\n" for name in files})
    for module in (known, trials):
        monkeypatch.setattr(module, "programs_dir", lambda: tmp_path)
    result = api.self_test(on="cpu:cuda", only=["[bcd]*", "hang"], timeout=3)
    text = conformance_text(result.machine, result.places)
    assert not result.passed
    assert "0 of 4 programs" in text
    assert "FAILED broken: does not build\n    .../broken.cu:1:2: error: #error no" in text
    assert "FAILED crash: was killed: Aborted" in text
    assert "FAILED differs: line 2 differs\n    expected: second 2\n    printed:  second 1" in text
    assert "FAILED hang: did not end within 3 s" in text


def test_atomics_that_a_card_would_lose_fail_their_trial(rocm):
    unrepaired = trials.Trials(parse_place("cpu:gfx1100"), api.Settings(host_atomics="never"), 600)
    assert "global_atomic_" in unrepaired.run_one(known.HOST_ATOMICS)[0]


@pytest.mark.parametrize("where", ["nvidia", "amd"])
def test_a_program_that_needs_a_library_links_for_a_gpu(rocm, nvcc, monkeypatch, where):
    monkeypatch.setattr("hipport.execution.gpu.has_gpu", lambda _: True)
    monkeypatch.setattr("hipport.toolchain.gpus.installed_targets", lambda: ("gfx942",))
    assert "does not build" not in trials.Trials(Place(where), api.Settings(), 60).run_one("blas-lt-bias-gelu")


def test_a_runtime_without_a_device_ends_the_test_early(nvcc, monkeypatch):
    monkeypatch.setattr("hipport.execution.gpu.has_gpu", lambda _: True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    result = api.self_test(on="nvidia")
    text = conformance_text(result.machine, result.places)
    assert "CUDA_VISIBLE_DEVICES=-1\n\nnvidia: the device could not be used" in text
    assert "FAILED device: exited with 1" in text
    assert text.endswith("\nFAILED\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--test", "add --on cpu:gfx942"),
        ("--test --on amd", "no AMD GPU was found"),
        ("--test --on gpu", "cannot run on 'gpu'"),
        ("--test --on cpu:cuda --only nothing", "no program matches 'nothing'"),
        ("--test --on cpu:cuda --timeout nan", "the timeout must be from 0 to"),
        ("--test --on cpu:cuda --timeout inf", "the timeout must be from 0 to"),
        ("--on cpu:cuda", "--on goes with --test"),
    ],
)
def test_a_wrong_call(arguments, message):
    done = hipport("doctor", *arguments.split(), env=NO_GPU)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("printed", "headline"),
    [
        ("a 1.00001e+00\nb 7\n", None),
        ("a 1.00100e+00\nb 7\n", "line 1 differs"),
        ("a nan\nb 7\n", "line 1 differs"),
        ("a 1.00000e+00\nb 8\n", "line 2 differs"),
        ("a 1.00000e+00\n", "line 2 differs"),
        ("a 1.00000e+00\nb 7\n\n", "line 3 differs"),
    ],
)
def test_floats_may_differ_a_little_and_nothing_else_may(printed, headline):
    assert next(iter(known.first_difference("a 1.00000e+00\nb 7\n", printed)), None) == headline


def test_a_report_names_nobody(monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/Ada Lovelace"))
    monkeypatch.setattr(getpass, "getuser", lambda: "ada")
    text = "/home/Ada Lovelace/env/lib/a.cu:3: error: -L/scratch/ada_l/lib: ada cannot use GPU-1f2e3d4c"
    assert anonymous(text) == ".../a.cu:3: error: -L.../lib: USER cannot use GPU-..."
