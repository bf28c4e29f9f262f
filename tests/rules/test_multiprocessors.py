"""The limit on multiprocessors that a port sets, and the setting that overrules it."""

import re

import pytest
from support import hipport, write_files

from hipport.project.reach import port_alone
from hipport.settings import Settings
from hipport.text.source import Source

START = "cudaDeviceProp& device();\n"
ASSERTED = "void launch() { assert(device().multiProcessorCount <= 108); }\n"
PRINTED = 'void show() { printf("%d", device().multiProcessorCount); }\n'
KEPT = "int units = device().multiProcessorCount;\n"


def ported(tmp_path, code, settings=""):
    write_files(tmp_path, {"hipport.toml": settings, "main.cu": START + code})
    done = hipport("main.cu", cwd=tmp_path)
    limits = [int(each) for each in re.findall(r"(?m)^HIPPORT_LIMIT_MULTIPROCESSORS\((\d+)\)", done.stdout)]
    return limits, re.findall(r": (warning|error): ", done.stderr)


@pytest.mark.parametrize(
    ("code", "limits"),
    [
        (PRINTED, []),
        ("int blocks() { return std::min(4 * device().multiProcessorCount, 1024); }", []),
        ("int share(int work) { return work / device().multiProcessorCount; }", [132]),
        (ASSERTED, [108]),
        (KEPT, [132]),
        ("int n;\nvoid ask() { n = device().multiProcessorCount; }\nvoid use() { assert(n <= 80); }", [80]),
        ("void ask(A* a) { a->n = device().multiProcessorCount; }\nvoid use(B* b) { assert(b->n <= 8); }", [132]),
        ("static int units = [] { return device().multiProcessorCount; }();", [132]),
        ("static int units() { return device().multiProcessorCount; }\nint blocks = units();", [132]),
        ("void ask(int& units) { units = device().multiProcessorCount; }", [132]),
        ("struct Plan { int units; Plan() : units(device().multiProcessorCount) {} };", [132]),
        ("void run() { elsewhere<<<device().multiProcessorCount, 32>>>(); }", [132]),
        ("void run() { use(attribute(cudaDevAttrMultiProcessorCount)); }", [132]),
        ("#define UNITS device().multiProcessorCount\nint run() { if (4 * UNITS > 400) return 1; return 0; }", [100]),
        ("void run() { float sums[200]; for (int i = 0; i < device().multiProcessorCount; i++) sums[i] = 0; }", [132]),
        ("void run(float* d) { float h[200]; cudaMemcpy(h, d, 4 * device().multiProcessorCount, kind); }", [132]),
        ("__device__ int a[256];\n__global__ void k() { a[blockIdx.x] = 1; }\n"
         "void run() { k<<<4 * device().multiProcessorCount, 32>>>(); }", [64]),
    ],
)  # fmt: skip
def test_the_limit(tmp_path, code, limits):
    assert ported(tmp_path, code) == (limits, [])


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        ("96", PRINTED, ([96], [])),
        ("96", ASSERTED, ([96], [])),
        ("200", ASSERTED, ([200], ["warning"])),
        ('"all"', ASSERTED, ([], ["warning"])),
        ('"all"', KEPT, ([], [])),
        ("0", PRINTED, ([], ["error"])),
    ],
)
def test_the_setting(tmp_path, value, code, expected):
    assert ported(tmp_path, code, f"multiprocessors = {value}") == expected


def test_a_tree_for_both_vendors_has_the_limit_in_its_headers(tmp_path):
    write_files(tmp_path, {"cuda/main.cu": START + ASSERTED})
    assert hipport("port", "cuda", "--both", "-o", "both", cwd=tmp_path).returncode == 0
    assert (tmp_path / "both/main.cu").read_text() == START + ASSERTED
    assert (
        "HIPPORT_LIMIT_MULTIPROCESSORS(108)" in (tmp_path / "both/hipport_compat/cuda/cuda_runtime_api.h").read_text()
    )


@pytest.mark.parametrize("settings", ["", "multiprocessors = 96"])
@pytest.mark.parametrize("use", ["assert(n <= 108);", "each_block<<<4 * n, 32>>>(torch::empty({1024}).data_ptr());"])
def test_what_pytorch_says_is_not_limited(tmp_path, use, settings):
    code = f"void launch() {{ int n = at::cuda::getCurrentDeviceProperties()->multiProcessorCount; {use} }}"
    assert ported(tmp_path, code, settings) == ([96] if settings else [], ["warning"])


def test_an_attribute_is_limited_beside_pytorchs_properties(tmp_path):
    code = """int threads() { return at::cuda::getCurrentDeviceProperties()->maxThreadsPerBlock; }
    void run() { int n; cudaDeviceGetAttribute(&n, cudaDevAttrMultiProcessorCount, 0); launch(4 * n); }"""
    assert ported(tmp_path, code) == ([132], [])


def limits_of(before, body):
    """Also checks that a second port changes nothing."""

    def port(data):
        return port_alone(Source("a.cu", data), Settings()).data

    once = port(f"{before}\nvoid run(cudaDeviceProp p) {{ int n = p.multiProcessorCount; {body} }}\n".encode())
    assert port(once) == once
    return [int(each) for each in re.findall(rb"(?m)^HIPPORT_LIMIT_MULTIPROCESSORS\((\d+)\)", once)]


EACH = "__device__ float part[256]; __global__ void k() { part[blockIdx.x] = 1; }"
STRIDED = "for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 4096; i += gridDim.x * blockDim.x)"
OUTGROWN = {
    "rounded up": (EACH, "int b = 1; while (b < n) b *= 2; k<<<b, 32>>>();"),
    "rounded block": ("__global__ void k() {}", "int t = 32; while (t < 4 * n) t <<= 1; k<<<1, t>>>();"),
    "shared copy": (
        "__global__ void k(float* in, int n) { __shared__ float s[256]; "
        "for (int i = threadIdx.x; i < n; i += blockDim.x) s[i] = in[i]; }",
        "k<<<1, 64>>>(d, n);",
    ),
    "shared bytes": ("__global__ void k() {}", "k<<<1, 64, n * 32 * sizeof(double)>>>();"),
    "read table": (
        f"__constant__ int seeds[256]; __global__ void k(int* out) {{ {STRIDED} out[i] = seeds[blockIdx.x]; }}",
        "k<<<n, 32>>>(d);",
    ),
    "kernel's assertion": ("__global__ void k() { assert(gridDim.x <= 256); }", "k<<<n, 32>>>();"),
    "states": ("__global__ void k(curandState* s) { curand_init(1, 0, 0, &s[blockIdx.x]); }", "k<<<n, 1>>>(d);"),
    "dropped blocks": ("__global__ void k(int* a) { if (blockIdx.x < 256) a[blockIdx.x] = 1; }", "k<<<n, 1>>>(d);"),
    "block in a byte": (f"__global__ void k(char* a) {{ {STRIDED} a[i] = blockIdx.x; }}", "k<<<n, 32>>>(d);"),
    "std::array": ("", "std::array<float, 256> h; cudaMemcpy(h.data(), d, 4 * n, cudaMemcpyDeviceToHost);"),
    "malloc": ("", "void* h = malloc(1024); cudaMemcpy(h, d, 4 * n, cudaMemcpyDeviceToHost);"),
    "memset": ("", "float* d; cudaMalloc(&d, 1024); cudaMemset(d, 0, 4 * n);"),
    "vector": ("", "std::vector<cudaStream_t> s(256); for (int i = 0; i < n; i++) cudaStreamCreate(&s[i]);"),
    "foreign check": ("", "CHECK(n <= 256);"),
    "printed element": ("", 'printf("%d", table[n]);'),
    "printed and kept": ("", 'printf("%d", kept = n);'),
    "printed result": ("", "std::cout << launch(n);"),
    "printed to a buffer": ("", 'sprintf(option, "-DBLOCKS=%d", n);'),
    "copy of a copy": ("", "int a, b; a = 2 * n; b = a; use(b);"),
    "reference": ("", "int& r = kept; r = n;"),
    "alias": ("", "int* r = &n; use(*r);"),
    "name of another scope": ("int kept;", "{ int kept = 0; } kept = n;"),
    "in a macro": ("#define GO use(n)", "GO;"),
    "member by a macro": ("#define GET(field) p.field", "use(GET(multiProcessorCount));"),
    "in a lambda": ("", "auto get = [&] { return n; }; use(get());"),
    "decides": ("", "int ok = n <= 256 || fail();"),
    "largest is used": ("", "int best = 0; if (n > best) { best = n; } use(best);"),
    "cap out of reach": ("", "use(std::min(8 * n, 65535));"),
    "cap that varies": ("", "use(std::min(8 * n, work));"),
    "only on the host": ("", "\n#ifndef __CUDA_ARCH__\nuse(n);\n#endif\n"),
}


@pytest.mark.parametrize("name", OUTGROWN)
def test_a_use_that_is_not_seen_to_be_harmless_is_limited(name):
    assert limits_of(*OUTGROWN[name]) == [132]


@pytest.mark.parametrize(
    "body",
    [
        'const long cores = (long)(n * 128); printf("%d %ld", n, cores);',
        'std::cout << "units: " << n << std::endl;',
        "size_t best = 0; size_t speed = (size_t)n * p.clockRate; if (speed > best) { best = speed; chosen = 1; }",
        'int a = 0, b; cudaDeviceGetAttribute(&b, cudaDevAttrMultiProcessorCount, 0); fprintf(stderr, "%d", b);',
        "int grid, block; cudaOccupancyMaxPotentialBlockSize(&grid, &block, k); k<<<1, block>>>();",
        "int blocks = 8 * n; k<<<std::min(blocks, 1024), 32>>>();",
    ],
)
def test_a_harmless_use_is_not_limited(body):
    assert limits_of("__global__ void k() {}", body) == []
