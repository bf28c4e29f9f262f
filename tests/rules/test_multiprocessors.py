"""The limit on multiprocessors that a port sets, and the setting that overrules it."""

import re

import pytest
from support import hipport, write_files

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
        ("int share(int work) { return work / device().multiProcessorCount; }", []),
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


def test_what_pytorch_says_cannot_be_limited(tmp_path):
    code = "void launch() { assert(at::cuda::getCurrentDeviceProperties()->multiProcessorCount <= 108); }"
    assert ported(tmp_path, code) == ([], ["warning"])
