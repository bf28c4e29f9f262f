"""What is read from PTX, which for a real GPU can hold anything that nvcc accepts."""

import subprocess

import pytest
from support import FIXTURES

from hipport.errors import HipportError
from hipport.verify.ptx_kernels import read_contents
from hipport.verify.trace import Kernel

PTX = """
.visible .global .align 4 .b8 table[16];
.func helper() { atom.global.add.u32 %r1, [%rd1], 1; st.global.u32 [%rd2], %r1; }
.visible .entry count(
  .param .u64 .ptr .global .align 4 count_param_0,
  .param .align 8 .b8 count_param_1[24],
  .param .u8 count_param_2
) { atom.global.add.u32 %r1, [%rd1], 1; mov.u32 %r10, 0; cvt.f64.f32 %fd1, %f1; }
.entry queue() { call.uni helper; ex2.approx.f32 %f2, %f1; cvt.f64.f32 %fd1, %f2; }
"""


def test_ptx_gives_sizes_and_what_the_comparison_must_allow_for(tmp_path):
    (path := tmp_path / "a.ptx").write_text(PTX)
    kernels, variables = read_contents([path])
    assert kernels == {
        "count": Kernel((8, 24, 1), uses_atomics=True),
        "queue": Kernel((), uses_atomics=True, order_matters=True, widens_floats=True),
    }
    assert variables == ["table"]


def test_a_changed_module_is_read_again(tmp_path):
    for name in ("first", "second"):
        (path := tmp_path / "a.ptx").write_text(f'.file 1 "/a;b/{{.cu"\n.entry {name}() {{ ret; }}')
        assert read_contents([path]).kernels == {name: Kernel(())}


def test_a_module_that_is_cut_short_is_an_error(tmp_path):
    (path := tmp_path / "a.ptx").write_text(".entry kernel() {\nmov.u32 %r1,")
    with pytest.raises(HipportError, match="line 2"):
        read_contents([path])


@pytest.mark.parametrize("options", ["-arch=sm_90a -lineinfo", "-arch=sm_90a -G -src-in-ptx", "-arch=sm_120 -rdc=true"])
def test_all_that_only_a_real_gpu_runs(nvcc, tmp_path, options):
    ptx = tmp_path / "a.ptx"
    subprocess.run([nvcc.path, "-w", *options.split(), "-ptx", FIXTURES / "verify/gpu_only.cu", "-o", ptx], check=True)
    kernels, variables = read_contents([ptx])
    assert {name: kernel.parameter_sizes for name, kernel in kernels.items()} == {
        "textures": (8, 8, 8, 2, 1, 16),
        "hopper": (32, 8, 8),
        "calls": (8, 4),
        "sums": (8, 8),
        "expressions": (8,),
    }
    assert kernels["sums"].uses_atomics
    assert kernels["calls"].order_matters
    assert {"table", "pointer", "scale", "managed", "wide", "functions", "packed"} <= set(variables)
