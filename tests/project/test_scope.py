"""A port touches only what the GPU build reads, and leaves none of that unported."""

import subprocess

import pytest
from support import write_files

from hipport import api
from hipport.project.tree import port_tree
from hipport.settings import Settings

LIBRARY = {
    "lib/setup.h": "#pragma once\n#ifdef __CUDACC__\n#define BOTH __host__ __device__\n#else\n#define BOTH\n#endif\n",
    "lib/clamp.h": '#pragma once\n#include "setup.h"\ninline auto floored(float x) { return max(x, 0.5f); }\n',
    "lib/root.h": '#pragma once\n#include "clamp.h"\nBOTH inline float root(float x) { assert(x); return sqrt(x); }\n',
}


def changed(root, files):
    return {name for name in port_tree(write_files(root, files), Settings()).files if "hipport_compat" not in name}


def test_plain_headers_borrow_from_the_header_that_changes_anyway(tmp_path):
    assert changed(tmp_path, LIBRARY) == {"lib/setup.h"}
    api.write_in_place(port_tree(tmp_path, Settings()))
    assert not port_tree(tmp_path, Settings()).files


def test_a_library_without_sources_serves_its_users(tmp_path, rocm):
    api.port(write_files(tmp_path / "project", LIBRARY), tmp_path / "out")
    user = '#include "out/lib/root.h"\nstatic_assert(__is_same(decltype(floored(1)), float), "not the int overload");\n'
    (tmp_path / "user.hip").write_text(user)
    subprocess.run([rocm.hipcc, "--offload-arch=gfx942", "-fsyntax-only", "user.hip"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "text",
    [
        '#ifdef FULL\n#include "setup.h"\n#endif\ninline float f(float x) { return max(x, 0.5f); }\n',
        'inline float f(float x) { return max(x, 0.5f); }\n#include "setup.h"\n',
        '#include "setup.h"\ninline void f() { cudaDeviceSynchronize(); }\n',
    ],
)
def test_a_header_that_cannot_count_on_the_lender_is_edited(tmp_path, text):
    assert "lib/own.h" in changed(tmp_path, {**LIBRARY, "lib/own.h": text})


def test_a_cycle_of_includes_lends_nothing_through_itself(tmp_path):
    files = {
        "lib/first.h": '#pragma once\n#include "second.h"\n#include "setup.h"\n',
        "lib/second.h": '#pragma once\n#include "first.h"\ninline float f(float x) { return max(x, 0.5f); }\n',
    }
    assert "lib/second.h" in changed(tmp_path, LIBRARY | files)


def test_other_backends_stay_as_they_are_and_are_named(tmp_path):
    files = {
        "sycl/common.hpp": "#include <sycl/sycl.hpp>\n",
        "sycl/load.hpp": '#include "common.hpp"\ninline int load(const int *p) { return __ldcs(p); }\n',
        "npu/copy.cpp": '#ifndef OLD\nextern "C" __global__ __aicore__ void copy() {}\n#endif\n',
        "musa.h": "#include <musa_runtime.h>\n#define cudaEventCreate musaEventCreate\n",
        "a.cu": '#ifdef OTHER\n#include "musa.h"\n#endif\nint status = cudaEventCreate(0);\n',
    }
    port = port_tree(write_files(tmp_path, files), Settings())
    assert [name for name in port.files if name in files] == ["a.cu"]
    assert b"hipport::eventCreate(0)" in port.files["a.cu"]
    named = {item.path for item in port.findings if item.rule == "other-backend"}
    assert named == {"sycl/load.hpp", "npu/copy.cpp", "musa.h"}


def test_all_that_a_gpu_build_may_read_is_ported(tmp_path):
    free = "inline void release(void *p) { cudaFree(p); }\n"
    files = {
        "a.cu": '#define PART "by_macro.h"\n#include PART\n#include <by_path.h>\n__global__ void k() {}\n',
        "by_macro.h": free,
        "elsewhere/by_path.h": free,
        "host.cpp": free,
        "included_by_no_one.hpp": free,
        "either.h": f"#ifdef USE_SYCL\n#include <sycl/sycl.hpp>\n#else\n{free}#endif\n",
        "interop.cpp": f"#include <sycl/sycl.hpp>\n#include <cuda_runtime.h>\n{free}",
        "own/sycl.hpp": "",
        "own/user.cpp": f'#include "sycl.hpp"\n{free}',
    }
    assert changed(tmp_path, files) == set(files) - {"own/sycl.hpp"}
