"""What the rules on flows make of single constructs.

Each line of a table in fixtures/hazards is a kernel's body, perhaps after `PRELUDE @ `.
"""

import subprocess

import pytest
from support import FIXTURES

from hipport import api
from hipport.project.output import write_copy
from hipport.project.tree import port_tree
from hipport.settings import Settings

HEAD = """#include <cooperative_groups.h>
namespace cg = cooperative_groups;
{prelude}
__global__ void kernel(int *p, int *lock, float *f, double *d, size_t *z, unsigned char *c, int n) {{
  __shared__ int s[256];
  const int tid = threadIdx.x, lane = tid % 32, warp = tid / 32, i = blockIdx.x * blockDim.x + tid;
  {body}
}}
"""
ELSEWHERE = """template <class T> __device__ float elsewhere(T &&);
template <class F> __device__ void apply(F);
template <class F> void each(F) {}
"""


def program(text):
    prelude, _, body = text.rpartition(" @ ")
    return HEAD.format(prelude=prelude, body=body)


def lines_of(table):
    return [line.replace("\\n", "\n") for line in (FIXTURES / "hazards" / f"{table}.txt").read_text().splitlines()]


def each(table):
    return pytest.mark.parametrize("text", lines_of(table))


def warnings(text):
    return {item.rule for item in api.port_code(program(text)).findings if item.severity != "note"}


def ported(text):
    return api.port_code(program(text)).data.decode().rpartition("namespace cg")[2]


@each("returns-repaired")
def test_a_return_ahead_of_a_barrier_is_repaired(text):
    assert "hipport::reconverge" in ported(text)
    assert not warnings(text)


@each("warned")
def test_a_hazard_is_a_warning(text):
    rule, _, text = text.partition(": ")
    assert warnings(text) == {rule}


@each("harmless")
def test_harmless_code_gets_no_warning(text):
    assert not warnings(text)


@each("repaired")
def test_what_may_differ_is_repaired(text):
    text, _, wanted = text.partition(" => ")
    assert wanted in ported(text)
    assert not warnings(text)


@each("left")
def test_what_is_alike_is_left(text):
    assert not {"wide-shift", "float-to-integer", "missing-return"} & {
        item.rule for item in api.port_code(program(text)).findings
    }


def port_folder(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return port_tree(folder, Settings())


@pytest.mark.parametrize(("test", "lines"), [("true", [3]), ("threadIdx.x == 0", [])])
def test_a_lock_in_a_header_is_judged_by_its_callers(tmp_path, test, lines):
    header = "__device__ inline void take(int *lock) { while (atomicCAS(lock, 0, 1)) {} }\n"
    main = f'#include "lock.cuh"\n__global__ void k(int *lock) {{\n  if ({test}) take(lock);\n}}\n'
    found = port_folder(tmp_path, {"lock.cuh": header, "main.cu": main}).findings
    assert [(item.path, item.line) for item in found if item.severity == "warning"] == [
        ("main.cu", line) for line in lines
    ]


def test_a_header_is_repaired_for_callers_that_it_does_not_hold(tmp_path):
    header = "__device__ inline int bit(int n) { return 1 << n; }\n__device__ inline int third() { return bit(3); }\n"
    assert b"hipport::clamped(n)" in port_folder(tmp_path, {"bits.cuh": header}).files["bits.cuh"]


def test_an_unknown_macro_does_not_make_a_kernel_empty():
    branches = '#if __CUDA_ARCH__ >= 900\n asm("wgmma.fence;");\n#else\n TRAP_RULE(o);\n#endif'
    text = f"__global__ void k(float *o) {{\n{branches}\n}}\n"
    assert not [item for item in api.port_code(text).findings if item.rule == "arch-branch"]


def test_a_header_that_c_includes_still_compiles(tmp_path):
    marks = "#ifdef __CUDACC__\n#define BOTH __host__ __device__\n#else\n#define BOTH\n#endif\n"
    header = marks + "static inline BOTH long low(float x, int n) { if (n) return (long)x >> n; }\n"
    sources = {"bits.h": header, "a.c": '#include "bits.h"\n', "b.cu": '#include "bits.h"\n'}
    (source := tmp_path / "source").mkdir()
    write_copy(port_folder(source, sources), tmp_path / "port")
    assert "HIPPORT_SATURATED(x) >> HIPPORT_CLAMPED(n); return 0; }" in (tmp_path / "port" / "bits.h").read_text()
    subprocess.run(["gcc", "-std=c99", "-fsyntax-only", "a.c"], cwd=tmp_path / "port", check=True)


def test_the_repairs_compile(rocm, tmp_path):
    head = "#include <cassert>\n#include <limits>\n#include <cooperative_groups.h>\n#include <cuda_fp16.h>\n"
    for number, line in enumerate([*lines_of("repaired"), *lines_of("returns-repaired")]):
        text = program(line.partition(" => ")[0]).partition("\n")[2]
        (tmp_path / f"{number}.cu").write_text(f"{head}namespace n{number} {{\n{text}}}\n")
    ported_files = port_tree(tmp_path, Settings())
    write_copy(ported_files, port := tmp_path / "port")
    includes = "".join(f'#include "{path.name}"\n#undef LAMBDA\n#undef MAKE\n' for path in sorted(port.glob("*.cu")))
    (port / "all.hip").write_text(f"#include <hip/hip_runtime.h>\n{ELSEWHERE}{includes}")
    command = [rocm.hipcc, "--offload-arch=gfx942", "--cuda-device-only", "-fsyntax-only", "-w", "all.hip"]
    done = subprocess.run(command, cwd=port, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_branch_that_returns_a_vector_of_zeros_is_no_fallback():
    branches = '#if __CUDA_ARCH__ < 130\n return make_int2(0, 0);\n#else\n asm("wgmma.fence;"); return *p;\n#endif'
    text = f"__device__ int2 load(int2 *p) {{\n{branches}\n}}\n"
    assert [item.rule for item in api.port_code(text).findings if item.severity != "note"] == ["inline-ptx"]


def test_a_header_that_only_the_projects_own_amd_build_includes_is_not_read(tmp_path):
    choice = '#ifdef USE_HIP\n#include "amd.h"\n#else\n#include "nvidia.h"\n#endif\n'
    kernel = "__global__ void k(int *p) { *p = __shfl_sync(~0u, *p, WARP_SIZE - 1); }\n"
    files = {"amd.h": "#define WARP_SIZE 64\n", "nvidia.h": "#define WARP_SIZE 32\n", "a.cu": choice + kernel}
    assert not [item for item in port_folder(tmp_path, files).findings if item.severity != "note"]


def test_a_headers_kernel_may_be_launched_with_more_threads_elsewhere(tmp_path):
    kernel = "__global__ void add(int *lock) { while (atomicCAS(lock, 0, 1)); __threadfence(); *lock = 0; }\n"
    header = kernel + "inline void alone(int *lock) { add<<<9, 1>>>(lock); }\n"
    found = port_folder(tmp_path, {"add.cuh": header}).findings
    assert [item.rule for item in found if item.severity == "warning"] == ["spin-wait"]
