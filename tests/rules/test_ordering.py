"""The repairs that order memory: they compute what the original does, and they change the GPU's code as promised.

The CPU engine has one memory and runs stores at once, so only the generated code shows what a repair is for.
"""

import re
import subprocess

import pytest
from support import FIXTURES

from hipport import api
from hipport.toolchain.hipcc import hipcc_command

ORDERING = FIXTURES / "ordering"


@pytest.mark.parametrize("place", ["cpu:cuda", "cpu:gfx942", "cpu:gfx1100"])
@pytest.mark.parametrize(("name", "printed"), [("leaving_warps.cu", b"192 285\n"), ("last_block.cu", b"820\n")])
def test_a_repaired_program_prints_what_the_original_does(name, printed, place, rocm, nvcc):
    for reverse in (False, True):
        outcome = api.run(ORDERING / name, on=place, reverse=reverse)
        assert (outcome.stdout, outcome.reports) == (printed, ())


def instructions(rocm, tmp_path, name, rule, pattern):
    """The order of some instructions for gfx942, with a repair and without it."""
    original = (ORDERING / name).read_text()
    (finding,) = (item for item in api.port_code(original).findings if item.rule == rule)
    unrepaired = original.replace(finding.source_line, f"/* hipport: off */{finding.source_line}/* hipport: on */")
    for text in (original, unrepaired):
        (tmp_path / "port.hip").write_bytes(api.port_code(text).data)
        options = ["--offload-arch=gfx942", "--cuda-device-only", "-O3", "-S", "-w", "-o", "-", tmp_path / "port.hip"]
        assembly = subprocess.check_output(hipcc_command(rocm, options), text=True)
        yield list(dict.fromkeys(re.findall(rf"^\t({pattern})", assembly, re.MULTILINE)))


def test_leaving_warps_store_before_the_barrier(rocm, tmp_path):
    repaired, plain = instructions(rocm, tmp_path, "leaving_warps.cu", "early-return", "ds_write|s_barrier|ds_read")
    assert repaired == ["ds_write", "s_barrier", "ds_read"]
    assert plain != repaired


def test_a_hand_over_writes_the_cache_back_and_reads_afresh(rocm, tmp_path):
    pattern = "global_store|buffer_wbl2|global_atomic_inc|global_load"
    repaired, plain = instructions(rocm, tmp_path, "last_block.cu", "block-handover", pattern)
    assert repaired == ["global_store", "buffer_wbl2", "global_atomic_inc", "global_load"]
    assert "buffer_wbl2" not in plain
