"""Which `#if` branches count as compiled, given the macros of the project's headers."""

from pathlib import Path

import pytest

from hipport.project.tree import Tree, port_files
from hipport.settings import Settings
from hipport.text.source import Source

KERNEL = """__global__ void pick(float *out) {
%s
  asm volatile("wgmma.fence.sync.aligned;");
  out[0] = 1;
#else
  out[0] = 2;
#endif
}
"""
HOPPER = "#define NEW (__CUDA_ARCH__ >= 900)\n"
AMPERE = "#define NEW (__CUDA_ARCH__ >= 800)\n"


def complaints(files):
    tree = Tree(Path("/project"), sorted(files), lambda name: Source(name, files[name].encode()))
    return [item.rule for item in port_files(tree, Settings()).findings if item.severity.value != "note"]


def picked(headers, lines):
    return complaints({**headers, "main.cu": KERNEL % lines})


@pytest.mark.parametrize(
    ("headers", "lines"),
    [
        ({"a.h": HOPPER}, "#if NEW"),
        ({"a.h": ""}, "#if __CUDA_ARCH__ > 200\n#define NEW 0\n#else\n#define NEW 1\n#endif\n#if NEW"),
        ({"a.h": '#include "b.h"\n', "b.h": "#pragma once\n" + HOPPER}, "#if NEW"),
        ({"a.h": "#define AT_LEAST(a, b) (__CUDA_ARCH__ >= (a) * 100 + (b) * 10)\n"}, "#if AT_LEAST((9), 0)"),
        ({"a.h": "#define SM_90 900\n#define HAS(n) (ARCH >= SM_##n)\n#define ARCH __CUDA_ARCH__\n"}, "#if HAS(90)"),
        ({"a.h": "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900\n#define NEW\n#endif\n"}, "#ifdef NEW"),
        ({"a.h": "#if CUDART_VERSION >= 12080\n#define NEW 1\n#else\n#define NEW 0\n#endif\n"}, "#if NEW"),
        ({"a.h": f"#ifndef NEW\n{HOPPER}#endif\n"}, "#if NEW"),
        ({"a.h": AMPERE, "b.h": "#undef NEW\n" + HOPPER}, '#include "b.h"\n#if NEW'),
        ({"a.h": "#pragma once\n" + AMPERE}, '#undef NEW\n#include "a.h"\n#if NEW'),
        (
            {"a.h": "", "b.h": "#if WANT\n#define NEW 1\n#else\n#define NEW 0\n#endif\n"},
            '#define WANT 0\n#include "b.h"\n#if NEW',
        ),
        ({"a.h": '#pragma once\n#include "b.h"\n', "b.h": '#pragma once\n#include "a.h"\n' + HOPPER}, "#if NEW"),
    ],
)
def test_a_branch_that_the_headers_turn_off_has_no_findings(headers, lines):
    assert picked(headers, f'#include "a.h"\n{lines}') == []


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("#ifndef NEW\n#define NEW 0\n#endif\n", '#include "a.h"\n#if NEW'),
        ("#define NEW 0\n", '#ifdef SLOW\n#include "a.h"\n#endif\n#if NEW'),
        ("#define NEW 0\n", '#if NEW\n#include "a.h"'),
        ("#define NEW 1\n", '#include "a.h"\n#undef NEW\n#include "a.h"\n#if NEW'),
        ("#define NEW NEW\n", '#include "a.h"\n#if NEW'),
    ],
)
def test_a_branch_that_some_build_may_take_keeps_its_findings(header, lines):
    assert picked({"a.h": header}, lines) == ["inline-ptx"]


def test_a_blocked_branch_behind_a_macro_gives_way_to_the_other():
    assert picked({"a.h": AMPERE}, '#include "a.h"\n#if NEW') == ["arch-branch"]


def test_the_host_side_of_a_macro_is_compiled():
    header = "#ifdef __CUDA_ARCH__\n#define ON_GPU 1\n#else\n#define ON_GPU 0\n#endif\n"
    source = '#include "a.h"\nvoid f() {\n#if !ON_GPU\ncudaOccupancyMaxActiveClusters();\n#endif\n}\n'
    assert complaints({"a.h": header, "main.cu": source}) == ["unsupported-name"]
