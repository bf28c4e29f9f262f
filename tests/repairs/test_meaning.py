"""A repair never changes what a program means, and in doubt leaves the error."""

import pytest
from support import FIXTURES, write_files

from hipport import api
from hipport.repairs.registry import REPAIRS

SETTINGS = api.Settings(targets=("gfx942",))
OPTIONS = ["--expt-relaxed-constexpr"]


@pytest.mark.parametrize("name", [repair.name for repair in REPAIRS])
def test_a_repaired_program_prints_what_the_original_does(name, rocm, nvcc):
    source = FIXTURES / "repairs" / f"{name}.cu"
    original, port = (api.run(source, on=place, options=OPTIONS) for place in ("cpu:cuda", "cpu:gfx942"))
    assert original.stdout
    assert (port.status, port.stdout) == (0, original.stdout)


DOUBTS = {
    "a kernel calls host code": """
        int on_host(int x) { return x; }
        __host__ __device__ int both(int x) { return on_host(x); }
        __global__ void run(int *out) { *out = both(1); }""",
    "a specialisation follows a use": """
        template <class T> int size() { return 1; }
        int early() { return size<float>(); }
        template <> int size<float>() { return 2; }""",
    "a taken name is looked up by its text": """
        typedef signed char uchar;
        const char *type_name() { return "uchar"; }
        __global__ void run() {}""",
    "a taken name is quoted by a macro": """
        #define MASKS(X) X(0, MASK1)
        #define AS_TEXT(number, name) #name,
        enum Mask { MASK1 };
        const char *names[] = {MASKS(AS_TEXT)};
        __global__ void run() {}""",
    "a taken name is pasted together": """
        #define SMALL(type) u##type
        typedef signed char uchar;
        __global__ void run(int *out) { *out = SMALL(char)(-1); }""",
    "an array of varying size starts with other values": """
        int last(int n) { int values[n] = {1}; return values[n - 1]; }""",
    "a name is not declared anywhere": """
        int f() { return nowhere; }""",
    "the user has turned hipport off": """
        struct Step { __device__ Step(int) {} __device__ void go() {} };
        struct Plan { using Next = Step; };
        // hipport: off
        template <class P> __global__ void run() { P::Next(1).go(); }
        // hipport: on
        template __global__ void run<Plan>();""",
}


@pytest.mark.parametrize("case", DOUBTS)
def test_in_doubt_the_error_stays(case, rocm, tmp_path):
    port = api.port(write_files(tmp_path, {"a.cu": DOUBTS[case]}) / "a.cu", settings=SETTINGS, compile=True)
    assert not port.compiled.succeeded
    assert [finding.rule for finding in port.findings if finding.severity == "error"][:1] == ["compile-error"]


def test_a_name_that_an_excluded_file_uses_is_not_renamed(rocm, tmp_path):
    main = """
        typedef signed char uchar;
        #include "vendor.h"
        #define CHECK(call) if (call) puts(#call)
        __global__ void run(int *out) { *out = minus_one(); }
        void allocate(int **out) { CHECK(cudaMalloc(out, sizeof(uchar))); }"""
    write_files(tmp_path, {"a.cu": main, "vendor.h": "constexpr int minus_one() { return uchar(-1); }"})
    assert api.port(tmp_path, settings=SETTINGS, compile=True).compiled.succeeded
    assert not api.port(tmp_path, settings=SETTINGS._replace(exclude=("vendor.h",)), compile=True).compiled.succeeded
