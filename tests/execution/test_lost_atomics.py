"""The engine names the atomics that a GPU would lose on managed or pinned memory, and the port leaves none."""

import json
import re

from support import FIXTURES, hipport, write_files

from hipport.execution.cpu import CpuEngine
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions

BY_HAND, EVERY_KIND = FIXTURES / "engine/lost_atomics.hip", FIXTURES / "engine/host_atomics.cu"
TWO_SOURCES = {
    "kernel.cu": """__global__ void raise(int *top) { atomicMax(top, threadIdx.x); }
void launch(int *top) { raise<<<1, 64>>>(top); }
""",
    "main.cu": """#include <cstdio>
void launch(int *top);
int main() {
  int *top;
  cudaMallocManaged(&top, sizeof *top);
  *top = 0;
  launch(top);
  cudaDeviceSynchronize();
  printf("%d\\n", *top);
}
""",
}


def run(where, *sources):
    engine = CpuEngine(parse_place(where))
    outcome = engine.run(engine.build(Program(sources), Extras()), RunOptions(capture=True, jobs=2))
    assert outcome.status == 0, outcome.stderr
    return outcome


def test_each_lost_atomic_is_named_once_with_its_kernel_and_instruction(rocm):
    reports = run("cpu:gfx1100", BY_HAND).reports
    marked = [number for number, line in enumerate(BY_HAND.read_text().splitlines(), 1) if line.endswith(" lost")]
    assert sorted(int(report.place.split(":")[-2]) for report in reports) == marked
    assert {report.kind for report in reports} == {"lost-atomic"}
    assert {report.kernel.partition("(")[0] for report in reports} == {"by_memory", "by_operation"}
    named = {re.search(r"global_atomic_([a-z]+_\w+)", report.message)[1] for report in reports}
    assert named == {"max_i32", "add_f32", "inc_u32", "or_b32"}


def test_a_target_that_emulates_them_loses_none(rocm):
    assert run("cpu:gfx942", BY_HAND).reports == ()


def test_the_port_gives_cudas_results_on_every_kind_of_memory(rocm, nvcc):
    port = run("cpu:gfx90a", EVERY_KIND)
    assert port.reports == ()
    assert port.stdout == run("cpu:cuda", EVERY_KIND).stdout
    assert len(port.stdout.splitlines()) == 5


def test_verify_passes_the_repair_across_sources_and_fails_without_it(rocm, nvcc, tmp_path):
    def verify():
        return hipport("verify", *TWO_SOURCES, "--on", "cpu:gfx1100", "--format", "json", cwd=tmp_path)

    write_files(tmp_path, TWO_SOURCES)
    done = verify()
    assert done.returncode == 0, done.stdout + done.stderr

    write_files(tmp_path, {"hipport.toml": 'host-atomics = "never"\n'})
    done = verify()
    assert done.returncode == 1, done.stdout + done.stderr
    (problem,) = json.loads(done.stdout)["places"][0]["problems"]
    assert problem["kind"] == "lost-atomic"
    assert re.match(r"kernel\.cu:1:\d+: kernel raise\(int\*\)", problem["message"])
