"""Where nvcc and hipcc read C++ differently: ports print what originals do, and headers are read in context."""

from pathlib import Path

import pytest
from support import FIXTURES, hipport, write_files

from hipport import api
from hipport.project.tree import Tree, port_files
from hipport.settings import Settings
from hipport.text.source import Source

KERNEL = "__global__ void k(int *p) { __shared__ %sWarpReduce<int>::TempStorage room; }\n"
CUB = "#include <cub/cub.cuh>\n"
SCATTER = "#include <cstdlib>\nint place(int, int);\ninline int scatter() { return place(rand(), rand()); }\n"
MAIN = '#include "a.h"\n__global__ void k(float2 *p) {}\n'


def ported(files, name):
    tree = Tree(Path("/project"), sorted(files), lambda path: Source(path, files[path].encode()))
    return port_files(tree, Settings()).files.get(name, files[name].encode()).decode()


@pytest.mark.parametrize("name", ["host.cu", "operators.cu"])
def test_a_port_prints_what_the_original_does(name, rocm, nvcc):
    original, port = (api.run(FIXTURES / "language" / name, on=place) for place in ("cpu:cuda", "cpu:gfx942"))
    assert original.stdout.count(b"\n") >= 4
    assert port.stdout == original.stdout


def test_host_files_see_the_macros_that_nvcc_gives_them(rocm, tmp_path):
    tests = ["defined(__NVCC__)", "defined(__NVCC__) || defined(__HIPCC__)", "__CUDACC_VER_MAJOR__ > 9", "__CUDACC__"]
    header = "".join(f"#if {test}\n1,\n#else\n0,\n#endif\n" for test in tests)
    main = '#include <cstdio>\nint seen[] = {\n#include "a.h"\n};\nint main() { for (int x : seen) printf("%d", x); }\n'
    write_files(tmp_path, {"a.h": header, "main.cpp": main})
    assert hipport("run", "main.cpp", "--on", "cpu:gfx942", cwd=tmp_path).stdout == "1110"


@pytest.mark.parametrize(
    ("files", "qualifier"),
    [
        ({"main.cu": CUB + 'using namespace cub;\n#include "a.h"\n'}, ""),
        ({"main.cu": '#include "b.h"\n#include "a.h"\n', "b.h": CUB + "using namespace cub;\n"}, ""),
        ({"main.cu": CUB + 'using namespace cub;\n#include "b.h"\n', "b.h": '#include "a.h"\n'}, ""),
        ({"main.cu": CUB + 'namespace lib = cub;\n#include "a.h"\n'}, "lib::"),
        ({"main.cu": CUB + '#define LIB cub\n#include "a.h"\n'}, "LIB::"),
    ],
)
def test_a_header_gets_the_namespaces_of_its_includers(files, qualifier):
    assert "hipport::" in ported({**files, "a.h": KERNEL % qualifier}, "a.h")


def test_a_header_does_not_get_what_follows_its_include():
    files = {"main.cu": CUB + '#include "a.h"\nusing namespace cub;\n', "a.h": KERNEL % ""}
    assert "hipport::" not in ported(files, "a.h")


@pytest.mark.parametrize(("header", "warns"), [(KERNEL % "", True), (SCATTER, True), ("int place(int, int);\n", False)])
def test_the_filter_warns_of_a_header_that_would_be_wrong_as_it_is(header, warns, tmp_path):
    write_files(tmp_path, {"main.cu": CUB + 'using namespace cub;\n#include "a.h"\n', "a.h": header})
    assert ("outside-tree" in hipport("main.cu", cwd=tmp_path).stderr) == warns


@pytest.mark.parametrize(
    ("header", "mark"),
    [
        (SCATTER, "HIPPORT_RIGHT_TO_LEFT(place, "),
        ("template <class T> T one() { return T{1}; }\n", "T{hipport::braced<T>(1)}"),
        ("template <class T> T operator*(T a, T b) { return {a.x * b.y, a.y}; }\n", "HIPPORT_OPERATOR_FOR(float2, "),
    ],
)
def test_a_plain_header_changes_only_if_cuda_includes_it(header, mark):
    assert mark in ported({"a.h": header, "main.cu": MAIN}, "a.h")
    assert ported({"a.h": header, "main.cpp": '#include "a.h"\n'}, "a.h") == header


def test_a_read_of_a_header_s_constant_is_reported_at_the_host_s_line():
    header = "__constant__ const int table[2] = {1, 2};\n__host__ __device__ int at(int i) { return table[i]; }\n"
    files = {"a.h": header, "main.cu": '#include "a.h"\n__global__ void k() { at(0); }\nint main() { return at(1); }\n'}
    tree = Tree(Path("/project"), sorted(files), lambda path: Source(path, files[path].encode()))
    warnings = [item for item in port_files(tree, Settings()).findings if item.severity.value == "warning"]
    assert [(item.rule, item.path, item.line) for item in warnings] == [("device-variable-on-host", "main.cu", 3)]


@pytest.mark.parametrize(
    "alias",
    [
        "typedef WarpReduce<int> WarpReduce;",
        "typedef cub::WarpReduce<int> WarpReduce;",
        "using WarpReduce = WarpReduce<int>;",
    ],
)
def test_an_alias_may_bear_the_name_of_cubs_template(alias):
    source = f"{CUB}using namespace cub;\n__global__ void sum() {{ {alias} WarpReduce::TempStorage room; }}\n"
    line = api.port_code(source).data.decode().splitlines()[-1]
    assert line.count("hipport::") == line.count("hipport::WarpReduce<int>") == 1
