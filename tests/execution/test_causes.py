"""A run names the line of an oversized shift, of a conversion out of range, and of calls that lanes do not share."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from support import FIXTURES, hipport

from hipport import compat
from hipport.execution.cpu import CpuEngine
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions
from hipport.execution.user_code import UserCode

OVERSIZED, SPLITS = FIXTURES / "engine/oversized.hip", FIXTURES / "engine/splits.cu"
PLACES = ["cpu:cuda", "cpu:gfx942", "cpu:gfx1100"]


@cache
def built(source, where):
    engine = CpuEngine(parse_place(where))
    return engine, engine.build(Program((source,), ("-std=c++17", f"-I{Path(compat.__file__).parent}")), Extras())


def reports(source, case, where):
    engine, build = built(source, where)
    outcome = engine.run(build, RunOptions((case,), capture=True, jobs=2))
    assert outcome.status == 0, outcome.stderr
    return outcome.reports


def lines_named(source, report):
    return [int(line) for line in re.findall(rf"{source.name}:(\d+):\d+", report.message)]


def lines_holding(source, text):
    return [number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line]


@pytest.mark.parametrize(("case", "kind"), [("shifts", "wide-shift"), ("conversions", "float-to-integer")])
def test_each_line_that_changes_a_result_is_named_once(case, kind, rocm):
    found = reports(OVERSIZED, case, "cpu:gfx942")
    expected = [(kind, [line]) for line in lines_holding(OVERSIZED, f"// reports: {kind}")]
    assert sorted((report.kind, lines_named(OVERSIZED, report)) for report in found) == expected
    assert all(report.message.startswith(report.place) and not report.is_fatal for report in found)


@pytest.mark.parametrize("case", ["results_that_are_dropped_or_agree", "libraries", "repaired"])
def test_harmless_shifts_and_conversions_are_not_reported(case, rocm):
    assert reports(OVERSIZED, case, "cpu:gfx942") == ()


@pytest.mark.parametrize("where", PLACES)
@pytest.mark.parametrize(
    ("case", "kind", "calls"),
    [
        ("through_a_helper", "split-collective", ["__shfl_xor_sync(~0u, value", "= warp_sum("]),
        ("vote_in_branches", "split-collective", ["__ballot_sync(~0u, threadIdx.x"]),
        ("barrier_in_branches", "divergent-barrier", ["__syncthreads();  //"]),
    ],
)
def test_both_calls_of_a_split_are_named(case, kind, calls, where, rocm, nvcc):
    found = [report for report in reports(SPLITS, case, where) if report.kind != "inactive-lane"]
    if (kind, where) == ("divergent-barrier", "cpu:gfx1100"):
        assert not found  # Each warp is a wavefront there.
        return
    assert [report.kind for report in found] == [kind]
    assert set(lines_named(SPLITS, found[0])) == {line for call in calls for line in lines_holding(SPLITS, call)}


@pytest.mark.parametrize("where", PLACES)
@pytest.mark.parametrize("case", ["each_side_has_its_own_mask", "each_warp_has_its_own_call", "some_lanes_leave"])
def test_harmless_divergence_is_not_reported(case, where, rocm, nvcc):
    assert reports(SPLITS, case, where) == ()


def test_verify_names_the_causes_in_a_port_made_by_hand(rocm, nvcc, tmp_path):
    original = """\
#include <cstdio>
__global__ void mask(unsigned* out, int count) {
  *out = (1u << count) - 1;
}
__global__ void swap(unsigned* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x, 16);
  else out[threadIdx.x] = 3 * __shfl_xor_sync(~0u, 2 * threadIdx.x, 16);
}
int main() {
  unsigned* out;
  cudaMallocManaged(&out, 128);
  mask<<<1, 1>>>(out, 32);
  swap<<<1, 32>>>(out);
  return cudaDeviceSynchronize();
}
"""
    port = original.replace("cuda", "hip").replace("cstdio", "hip/hip_runtime.h").replace("_sync(~0u, ", "(")
    (tmp_path / "both.cu").write_text(original)
    (tmp_path / "by hand.hip").write_text(port)
    done = hipport("verify", "both.cu", "--port", "by hand.hip", "--on", "cpu:gfx942", "--format=json", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    notes = "\n".join(json.loads(done.stdout)["places"][0]["notes"])
    assert len(re.findall(r"(?m)^by hand\.hip:3:\d+: kernel mask.*\[wide-shift\]$", notes)) == 1, notes
    assert re.search(r"In the original, both\.cu:7:.*both\.cu:6:.*\[split-collective\]", notes), notes


@pytest.mark.parametrize(
    ("toolkit", "path", "place"),
    [
        ("/opt/rocm", "/project/src/../a.cu", "a.cu:3:7"),
        ("/opt/rocm", "/elsewhere/a.h", "/elsewhere/a.h:3:7"),
        ("/opt/rocm", "/opt/rocm/include/hip/a.h", ""),
        ("/opt/rocm", "hipport_compat/warp.h", ""),
        ("/usr", "/usr/include/hip/a.h", ""),
        ("/usr", "/usr/src/app/a.cu", "/usr/src/app/a.cu:3:7"),
    ],
)
def test_only_the_users_files_are_named(toolkit, path, place):
    assert UserCode(Path(toolkit), Path("/project")).place(path, 3, 7) == place
