"""`hipport run` as users call it."""

import pytest
from support import hipport, write_files

from hipport.execution import gpu
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program
from hipport.toolchain.commands import symbols_of

pytestmark = pytest.mark.usefixtures("rocm", "nvcc")

# Both .cu files have a static kernel and a static variable of the same name.
HALF = """#include "launch.h"
static __device__ int offset = %d;
static __global__ void fill(int* out) { *out = offset + FACTOR * BASE; }
int %s() { return launch(fill); }
"""
PROJECT = {
    "my include/launch.h": """#include <cuda_runtime.h>
static int launch(void (*kernel)(int*)) {
  int *device, host = 0;
  cudaMalloc(&device, sizeof host);
  kernel<<<1, 1>>>(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  return host;
}
#define BASE 10
""",
    "first.cu": HALF % (1, "first"),
    "second.cu": HALF % (2, "second"),
    "count.c": "int count(const char* new) { return *new - '0'; }\n",
    "main.cpp": """#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
int first(), second();
extern "C" int count(const char*);
int main(int argc, char** argv) {
  if (argc == 1) std::abort();
  std::printf("%d %d %s %c\\n", first(), second(), argv[2], std::getchar());
  return cudaDeviceSynchronize() + count(argv[1]);
}
""",
}
FILES = ["first.cu", "second.cu", "count.c", "main.cpp"]


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx942"])
def test_several_files_with_options_arguments_input_and_status(tmp_path, where):
    write_files(tmp_path, PROJECT)
    options = ["-I", "my include", "-DFACTOR=3", "-arch=sm_86", "-std=c++17", "-lcudart", "-lm", "--on", where]
    done = hipport("run", *FILES, *options, "--", "7", "--on", stdin="x", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (7, "31 32 --on x\n", "")
    killed = hipport("run", *FILES, *options, cwd=tmp_path)
    assert (killed.returncode, killed.stderr) == (134, "hipport: error: the program was killed: Aborted\n")


@pytest.mark.parametrize("where", ["cpu:cuda", "cpu:gfx1100"])
def test_device_code_across_files(tmp_path, where):
    library = "__device__ int base = 40;\n__device__ int next_lane(int x) { return __shfl_down_sync(~0u, x, 1); }\n"
    main = """#include <cstdio>
extern __device__ int base;
__device__ int next_lane(int);
__global__ void show() { if (int x = next_lane(threadIdx.x + base); threadIdx.x == 1) printf("%d\\n", x); }
int main() { show<<<1, 32>>>(); return cudaDeviceSynchronize(); }
"""
    write_files(tmp_path, {"library.cu": library, "main.cu": main})
    options = ["-rdc=true", "--default-stream", "per-thread", "--on", where]
    done = hipport("run", "main.cu", "library.cu", *options, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "42\n", "")


def test_fill(tmp_path):
    source = '#include <cstdio>\nint main() { int* p; cudaMallocManaged(&p, 4); printf("%08x", *p); }'
    write_files(tmp_path, {"a.cu": source})
    assert hipport("run", "a.cu", "--on", "cpu:cuda", cwd=tmp_path).stdout == "01010101"
    assert hipport("run", "a.cu", "--on", "cpu:cuda", "--fill", "0xab", cwd=tmp_path).stdout == "abababab"


def test_a_changed_header_is_seen_and_strict_fails_on_warnings(tmp_path):
    source = """#include <hip/hip_runtime.h>
#ifdef __HIP_DEVICE_COMPILE__
#include "value.h"
#else
#define VALUE 0
#endif
__global__ void show() { printf("%d\\n", VALUE); }
int main() { show<<<0, 1>>>(); show<<<1, 1>>>(); }
"""
    write_files(tmp_path, {"a.hip": source, "value.h": "#define VALUE 1\n"})
    first = hipport("run", "a.hip", "--on", "cpu:gfx1100", cwd=tmp_path)
    write_files(tmp_path, {"value.h": "#define VALUE 2\n"})
    second = hipport("run", "a.hip", "--on", "cpu:gfx1100", "--strict", cwd=tmp_path)
    assert (first.returncode, first.stdout, second.returncode, second.stdout) == (0, "1\n", 1, "2\n")
    assert "kernel show(): not launched" in first.stderr


@pytest.mark.parametrize(
    ("where", "body", "message"),
    [
        ("cpu:cuda", "\nmissing();", "a.cu(2)"),
        ("cpu:gfx942", "\nmissing();", "a.cu:2:"),
        ("cpu:gfx942", "__shared__ int s[20000]; s[*p] = 1; __syncthreads(); *p = s[p[1]];", "the limit is 65536"),
    ],
)
def test_failed_build(tmp_path, where, body, message):
    write_files(tmp_path, {"a.cu": f"__global__ void k(int* p) {{ {body} }}\nint main() {{}}\n"})
    done = hipport("run", "a.cu", "--on", where, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.cu"], "--on"),
        (["a.cu", "--on", "tpu"], "cannot run on 'tpu'"),
        (["a.cu", "--on", "cpu:gfx803"], "not an AMD GPU target"),
        (["a.cu", "--on", "cpu:cuda", "--fill", "256"], "256 is not a byte"),
        (["$(date).cu", "--on", "cpu:cuda"], "nvcc cannot take a path"),
        (["a.cu", "-DX=`date`", "--on", "cpu:cuda"], "would have a shell run"),
        (["b.cu", "--on", "cpu:cuda"], "b.cu: no such file"),
        (["a.hip", "--on", "cpu:cuda"], "HIP cannot run on cpu:cuda"),
        (["a.cu", "-o", "a", "--on", "cpu:cuda"], "-o cannot be used here"),
        (["a.cu", "notes.txt", "--on", "cpu:gfx942"], "notes.txt: not a source"),
    ],
)
def test_wrong_call(tmp_path, arguments, message):
    done = hipport(
        "run", *arguments, cwd=write_files(tmp_path, dict.fromkeys(["a.cu", "a.hip", "notes.txt", "$(date).cu"], ""))
    )
    assert done.returncode == 2
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(("where", "instead"), [("nvidia", "cpu:cuda"), ("amd", "cpu:gfx942")])
def test_real_gpu_runs_or_is_missed(tmp_path, where, instead):
    write_files(tmp_path, {"a.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return cudaGetLastError(); }"})
    done = hipport("run", "a.cu", "--on", where, cwd=tmp_path)
    if gpu.has_gpu(parse_place(where)):
        assert done.returncode == 0
    else:
        assert done.returncode == 2
        assert f"--on {instead}" in done.stderr


@pytest.mark.parametrize(("where", "function"), [("nvidia", "cudaFree"), ("amd", "hipFree")])
def test_build_for_a_real_gpu_takes_extras(tmp_path, monkeypatch, where, function):
    monkeypatch.setattr(gpu, "has_gpu", lambda place: True)
    monkeypatch.setattr("hipport.toolchain.gpus.installed_targets", lambda: ("gfx1100",))
    files = {
        "a.cu": "__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); return cudaFree(0); }",
        "extra.cpp": 'extern "C" int wrapper(void*) { return 0; }',
    }
    write_files(tmp_path, files)
    link_options = (f"-Wl,--wrap={function},--defsym=__wrap_{function}=wrapper",)
    extras = Extras((tmp_path / "extra.cpp",), link_options, describe_kernels=True)
    build = gpu.GpuEngine(parse_place(where)).build(Program((tmp_path / "a.cu",), ("-arch=sm_80",)), extras)
    assert f"__wrap_{function}" in symbols_of([build.executable]).defined
    assert "_Z6kernelv" in build.device_code[0].read_text()
