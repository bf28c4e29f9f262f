"""Which files get the headers that hold CUDA's math overloads, across a project."""

import subprocess

import pytest
from support import write_files

from hipport.project.output import write_copy
from hipport.project.tree import port_tree
from hipport.settings import Settings

KERNEL = "__global__ void kernel() {}\n"
ROOT = "inline double root(float x) { return sqrt(x); }\n"
WHOLE = "#include <cmath>\n#include <cuda_runtime.h>\n%s\ndouble size(float x, int n) { return abs(%s); }\n"


def port(tmp_path, files):
    result = port_tree(write_files(tmp_path / "project", files), Settings())
    write_copy(result, tmp_path / "ported")
    return [item for item in result.findings if item.severity.value != "note"], tmp_path / "ported"


@pytest.mark.parametrize(
    ("source", "header", "wanted"),
    [
        ('#include "math.hpp"\n' + KERNEL, ROOT, "<math.h>"),
        ('#include "math.hpp"\n' + KERNEL, "constexpr double f(float x) { return std::pow(x, 3); }\n", "power.h"),
        ("#define POWER pow\n" + KERNEL, "", "power.h"),
        ("#define ROUND std::lround\n" + KERNEL, "", "standard_math.h"),
        ("void f(int n) { each([=] __device__ (float x) { return pow(x, n); }); }\n", "", "power.h"),
    ],
)
def test_a_call_behind_a_header_a_macro_or_a_lambda_gets_its_overloads(tmp_path, source, header, wanted):
    _, ported = port(tmp_path, {"main.cu": source, "math.hpp": header})
    assert wanted in (ported / "main.cu").read_text()
    assert (ported / "math.hpp").read_text() == header


@pytest.mark.parametrize(
    "source",
    [
        "double f(float x) { return std::pow(x, 2); }\n" + KERNEL,
        "__device__ float f(const float *x, float y) { return pow(x[0], y) + pow(y, 2.f) + pow(10., 3); }\n",
        "namespace own { __device__ float pow(float, int); }\n__device__ float f(float x) { return pow(x, 2); }\n",
    ],
)
def test_other_powers_get_no_header(tmp_path, source):
    _, ported = port(tmp_path, {"main.cu": source})
    assert "power.h" not in (ported / "main.cu").read_text()


@pytest.mark.parametrize(
    ("include", "call", "kind"),
    [
        ("<cuComplex.h>", "sqrt(1.f)", "float"),
        ("<cufft.h>", "::asinh(1.f)", "float"),
        ("<cuda.h>", "abs(1.5)", "double"),
        ("<cuda_runtime.h>", "sqrt(1.f)", "double"),
        ('"shared.h"', "sqrt(1.f)", "double"),
    ],
)
def test_a_host_compiler_sees_the_overloads_that_cuda_s_headers_gave_it(rocm, tmp_path, include, call, kind):
    source = f"#include <cmath>\n#include {include}\nstatic_assert(__is_same(decltype({call}), {kind}));\n"
    shared = "#include <cuda_runtime.h>\n__host__ __device__ " + ROOT
    _, ported = port(tmp_path, {"main.cpp": source, "shared.h": shared})
    done = subprocess.run(["g++", "-fsyntax-only", "-isystem", rocm.include, ported / "main.cpp"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    ("line", "argument", "warns"),
    [
        ("", "x - 1", True),
        ("", "n * 0.5", True),
        ("", "n", False),
        ("", "(int)x", False),
        ("#include <stdlib.h>", "x", False),
        ("#include <cuda.h>", "x", False),
        ("using namespace std;", "x", False),
    ],
)
def test_an_abs_that_would_stop_cutting_to_int_is_a_warning(tmp_path, line, argument, warns):
    complaints, _ = port(tmp_path, {"main.cpp": WHOLE % (line, argument)})
    assert [(item.rule, item.line) for item in complaints] == [("math-overload", 4)] * warns
