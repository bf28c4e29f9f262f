"""Seeded properties of the porter, on sources put together from pieces and on damaged ones."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES

from hipport.porter.sources import port_source
from hipport.rules.unit import Context
from hipport.text.source import Source

PLAIN = [
    b"// cudaMalloc, in a comment \xe9\xd6\xd0",
    b"/* __global__ kernel<<<1, 1>>>()\n   cudaFree */",
    b'const char *text = "cudaFree(\\"x\\")";',
    b'auto raw = R"x(cudaMemcpy )" \n __shfl_sync)x";',
    b"long big = 1'000'000; char quote = '\"';",
    b"#include <vector>",
    b"#define TWICE(x) \\\n  (2 * (x))",
    b"#ifdef FEATURE\nint with;\n#else\nint without;\n#endif",
    b"struct Limits { int major, min, max; int cudaCalls; };",
    b"template <class T> T add(T a, T b) { return a + b; }",
    b"",
]
CUDA = [
    b"#include <cuda_runtime.h>",
    b"#include <cuda_bf16.h>",
    b'#include "device_launch_parameters.h" // indices',
    b"#define FREE(p) \\\n  cudaFree(p) /* release */",
    b"__global__ void __launch_bounds__(64,\n 2) sum(float *p) { *p = __shfl_down_sync(~0u, *p, warpSize / 2); }",
    b"void go(float *p) { sum << <1,\n 32 >> >(p); cudaDeviceSynchronize(); }",
    b"#if __CUDA_ARCH__ >= 800\n__device__ float4 one() { float4 v{1}; return v; }\n#endif",
    b'__device__ unsigned lane() { unsigned id; asm("mov.u32 %0,"\n " %%laneid;" : "=r"(id)); return id; }',
    b"float clamp(float x) { return max(x, 0.f); }",
    b"__device__ void stream(int4 *p) { __stcs(p, __ldcs(p)); }",
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def sources(pieces):
    lines = st.lists(st.tuples(st.sampled_from(pieces), st.sampled_from([b"\n", b"\r\n"])), max_size=12)
    joined = lines.map(lambda items: b"".join(piece.replace(b"\n", end) + end for piece, end in items))
    return st.tuples(st.sampled_from([b"", b"\xef\xbb\xbf"]), joined).map(b"".join)


def port(data, helper_prefix='"'):
    return port_source(Source("test.cu", data), Context(helper_prefix=helper_prefix)).data


@seeded
@given(sources(PLAIN + CUDA), st.sampled_from([None, '"']))
def test_porting_twice_equals_porting_once(data, helper_prefix):
    once = port(data, helper_prefix)
    assert port(once, helper_prefix) == once


@seeded
@given(sources(PLAIN))
def test_code_without_cuda_is_unchanged(data):
    assert port(data) == data


@seeded
@given(sources(PLAIN + CUDA))
def test_comments_and_strings_keep_their_bytes_and_their_line(data):
    numbered, number = {}, 1
    for line in port(data).splitlines():
        marker = re.fullmatch(rb"#line (\d+)", line)
        numbered[number] = line
        number = int(marker[1]) if marker else number + 1
    for number, line in enumerate(data.splitlines(), 1):
        for kept in re.findall(rb'//.*|/\*.*|"cudaFree.*|R"x.*', line):
            assert kept in numbered[number]


@settings(seeded, max_examples=400)
@given(st.sampled_from(sorted((FIXTURES / "rules").glob("*.cu"))), st.data())
def test_damaged_sources_never_crash(path, draw):
    data = path.read_bytes()
    for _ in range(draw.draw(st.integers(1, 4))):
        start = draw.draw(st.integers(0, len(data)))
        junk = draw.draw(
            st.sampled_from([b"", b"(", b")", b"{", b"}", b'"', b"<", b"\n#if", b"\n#else\n", b"\\\n", b";"])
        )
        data = data[:start] + junk + data[start + draw.draw(st.integers(0, 30)) :]
    assert port(data).count(b"\n") >= data.count(b"\n")
