"""What only a library writes is compared in the call's type. On gfx1030 the port's product is the fallback's."""

import pytest
from support import FIXTURES, hipport

from hipport.report.verdict_text import verdict_text
from hipport.verify.results import FAILED

# Each way, and what its failure must say.
WAYS = {
    "copy": "copy (float32)",
    "half": "copy (float16)",
    "managed": "memory (float32)",
    "pitched": "copy (float32)",
    "kernel": "gave it other inputs",
    "pool": "copy (float32)",
    "reused-by-copy": "copy (byte)",
    "reused-by-host": "memory (byte)",
}


@pytest.mark.parametrize("way", WAYS)
def test_other_rounding_passes_and_a_fault_fails(run_scenarios, way):
    sides = {"original": "library_results.cu", "port": "library_results.cu", "places": ["cpu:gfx1030"]}
    right, wrong = run_scenarios(way, **sides), run_scenarios(way, "faulty", **sides)
    assert right.passed, verdict_text(right)
    assert "separate epilogue" in verdict_text(right)
    assert wrong.status == FAILED, verdict_text(wrong)
    assert WAYS[way] in verdict_text(wrong)


def test_the_copies_of_an_epilogue_on_the_host_are_not_the_programs(rocm, nvcc):
    # Each line says which way its product took.
    done = hipport("verify", FIXTURES / "blas" / "host_file.cpp", "--on", "cpu:gfx1030", "--ignore-lines", " right$")
    assert done.returncode == 0, done.stdout
    assert "epilogues run on the CPU" in done.stdout
    assert "Values that reached the host" in done.stdout
