"""Projects that have HIP branches of their own."""

import json
import subprocess

import pytest
from support import hipport, write_files

from hipport import api
from hipport.errors import HipportError
from hipport.project.tree import port_tree
from hipport.settings import Settings

IGNORING = Settings(own_hip="ignore")
KERNEL = """
__global__ void spread(int *cells) { cells[0] = __shfl_xor_sync(~0u, cells[1], 1, 32) + __vsub4(1, 2); }
cudaError_t mark(cudaEvent_t *event) { return cudaEventCreate(event); }
"""
ALIASES = """#define cudaEventCreate hipEventCreate
#define cudaError_t hipError_t
#define __shfl_xor_sync(mask, value, lanes, width) __shfl_xor(value, lanes, width)
"""
UPDATE = """#include <cuda_runtime.h>
#ifdef __CUDACC__
#define KERNEL __global__
#endif
KERNEL void nothing() {}
cudaError_t refresh(cudaGraphExec_t runnable, cudaGraph_t recorded) {
  cudaGraphExecUpdateResultInfo why;
%s
  hipGraphNode_t culprit;
  return hipGraphExecUpdate(runnable, recorded, &culprit, &why);
#else
  return cudaGraphExecUpdate(runnable, recorded, &why);
#endif
}
"""
TESTS_FOR_AMD = [
    "#ifdef __HIP_PLATFORM_AMD__",
    "#if defined(__HIP_PLATFORM_HCC__) || defined(__HIP_PLATFORM_AMD__)",
    "#if __HIPCC__",
    "#if defined __HIP__ && HIP_VERSION >= 50000000",
    "#ifdef USE_ROCM",
]


def conflicts(root, files, settings=None):
    port = port_tree(write_files(root, files), settings or Settings())
    return [(item.path, item.line) for item in port.findings if item.rule == "own-hip-conflict"]


@pytest.mark.parametrize("test", ["#ifdef USE_HIP", "#if defined(APP_WITH_ROCM)", "#ifdef RED_TEAM", "#if 0"])
@pytest.mark.parametrize("place", ["inline", "header", "hip header"])
def test_aliases_in_a_dead_branch_change_nothing(tmp_path, test, place):
    shim = "#include <hip/hip_runtime.h>\n" * (place == "hip header") + ALIASES
    branch = f"{test}\n" + (ALIASES if place == "inline" else '#include "shim.h"\n') + "#endif\n"
    plain = port_tree(write_files(tmp_path / "plain", {"a.cu": KERNEL}), Settings()).files["a.cu"].decode()
    port = port_tree(write_files(tmp_path / "own", {"a.cu": branch + KERNEL, "shim.h": shim}), Settings())
    assert port.files["a.cu"].decode().endswith(branch + "\n" + "".join(plain.splitlines(keepends=True)[-2:]))
    assert "shim.h" not in port.files
    assert {item.severity for item in port.findings} == {"note"}


def test_an_alias_for_a_blocked_name_counts_only_where_it_is_compiled(tmp_path):
    text = "#ifdef %s\n#define cudaOccupancyMaxActiveClusters own\n#endif\nint n = cudaOccupancyMaxActiveClusters();\n"
    for macro, errors in (("USE_HIP", 1), ("__HIP_PLATFORM_AMD__", 0)):
        findings = api.check(write_files(tmp_path / macro, {"a.cu": text % macro}))
        assert sum(item.severity == "error" for item in findings) == errors


def test_a_header_of_aliases_that_every_build_reads_still_builds(tmp_path, rocm):
    files = {"shim.h": "#include <hip/hip_runtime.h>\n" + ALIASES, "a.cu": '#include "shim.h"\n' + KERNEL}
    api.port(write_files(tmp_path / "project", files), tmp_path / "out")
    assert "hipport::shfl_xor_sync(" in (tmp_path / "out/a.cu").read_text()
    subprocess.run([rocm.hipcc, "--offload-arch=gfx942", "-fsyntax-only", "a.cu"], cwd=tmp_path / "out", check=True)


@pytest.mark.parametrize("test", TESTS_FOR_AMD)
def test_a_kept_branch_that_meets_a_helper_type_is_reported_unless_it_is_ignored(tmp_path, test):
    assert conflicts(tmp_path, {"a.cu": UPDATE % test}) == [("a.cu", 10)]
    once = port_tree(tmp_path, IGNORING)
    assert {item.severity for item in once.findings} == {"note"}
    assert b"hipport::graphExecUpdate(" in once.files["a.cu"]
    assert b"#ifdef __HIPCC__\n#define KERNEL" in once.files["a.cu"]
    api.write_in_place(once)
    assert not port_tree(tmp_path, IGNORING).files


def test_the_port_that_ignores_a_branch_builds(tmp_path, rocm):
    text = "".join(f"namespace n{index} {{\n{UPDATE % test}}}\n" for index, test in enumerate(TESTS_FOR_AMD))
    project = write_files(tmp_path / "project", {"a.cu": "#include <cuda_runtime.h>\n" + text})
    api.port(project, tmp_path / "out", settings=IGNORING)
    command = [rocm.hipcc, "--offload-arch=gfx942", "-DUSE_ROCM", "-fsyntax-only", "a.cu"]
    subprocess.run(command, cwd=tmp_path / "out", check=True)


@pytest.mark.parametrize(
    ("header", "parameters", "body", "argument"),
    [
        ("", ", cudaGraphExecUpdateResultInfo *why", "", "why"),
        ("", "", "cudaGraphExecUpdateResultInfo first = {}, why;", "&why"),
        ("typedef cudaGraphExecUpdateResultInfo Why;", "", "Why why;", "&why"),
        ("using Why = cudaGraphExecUpdateResultInfo;", ", Why &why", "", "&why"),
        ("#define gpuWhy cudaGraphExecUpdateResultInfo", "", "gpuWhy why;", "&why"),
        ("struct State { cudaGraphExecUpdateResultInfo why; };", ", State *state", "", "&state->why"),
    ],
)
def test_a_helper_type_is_followed_through_its_spellings(tmp_path, header, parameters, body, argument):
    source = f"""#include "a.h"
void refresh(cudaGraphExec_t runnable, cudaGraph_t recorded{parameters}) {{ {body}
#ifndef __HIP_PLATFORM_AMD__
  cudaGraphExecUpdate(runnable, recorded, {argument});
#else
  hipGraphExecUpdate(runnable, recorded, nullptr, {argument});
#endif
}}
"""
    assert conflicts(tmp_path, {"a.h": header + "\n", "a.cu": source}) == [("a.cu", 6)]


@pytest.mark.parametrize(("inside", "expected"), [(True, []), (False, [("a.cu", 3)])])
def test_a_variable_of_hips_type_is_reported_if_it_reaches_a_helper(tmp_path, inside, expected):
    call = "  %sGraphExecUpdate(runnable, recorded, &why);\n"
    source = (
        "void refresh(cudaGraphExec_t runnable, cudaGraph_t recorded) {\n#ifdef __HIP_PLATFORM_AMD__\n"
        f"  hipGraphExecUpdateResult why;\n{call % 'hip' * inside}#else\n"
        f"  cudaGraphExecUpdateResultInfo why;\n{call % 'cuda' * inside}#endif\n{call % 'cuda' * (not inside)}}}\n"
    )
    assert conflicts(tmp_path, {"a.cu": source}) == expected


def test_a_switch_that_a_header_derives_from_hipcc_counts_as_on(tmp_path):
    files = {
        "config.h": "#ifdef __HIPCC__\n#define APP_USE_HIP\n#endif\n",
        "a.cu": '#include "config.h"\n' + UPDATE % "#ifdef APP_USE_HIP",
    }
    assert conflicts(tmp_path, files) == [("a.cu", 11)]
    assert conflicts(tmp_path, files, IGNORING) == []


def test_ignoring_brings_back_the_cuda_warp_size(tmp_path):
    width = "#ifdef __HIP_PLATFORM_AMD__\nconstexpr int kLanes = 64;\n#else\nconstexpr int kLanes = 32;\n#endif\n"
    use = "int block_size() { return kLanes; }\n"
    write_files(tmp_path, {"width.h": width, "a.cu": '#include "width.h"\n' + KERNEL + use})
    assert [item.rule for item in api.check(tmp_path)] == ["wavefront-width"]
    assert api.check(tmp_path, settings=IGNORING) == []


@pytest.mark.parametrize(
    "text",
    [
        "// hipport: off\n#ifdef __HIP_PLATFORM_AMD__\n// hipport: on\nint amd;\n#endif\n",
        "#if defined(__HIP_PLATFORM_AMD__)\nint amd;\n#elif defined(__HIP_PLATFORM_NVIDIA__)\nint other;\n#endif\n",
        "#if defined(__CUDACC__) || defined(__HIPCC__)\nint gpu;\n#endif\n",
    ],
)
def test_what_ignoring_leaves(tmp_path, text):
    assert not port_tree(write_files(tmp_path, {"a.h": text}), IGNORING).files


def test_the_commands_say_so_and_take_the_choice(tmp_path):
    project = write_files(tmp_path / "project", {"a.cu": UPDATE % TESTS_FOR_AMD[0], "b.cu": UPDATE % "#ifdef USE_HIP"})
    said = "Own HIP: the project's branches are %s in 1 file, and switched off in 1 file"
    assert said % "kept" in hipport("check", project).stdout
    assert said % "kept" in hipport("port", project, "-o", tmp_path / "kept").stdout
    assert said % "ignored" in hipport("port", project, "-o", tmp_path / "out", "--own-hip", "ignore").stdout
    (project / "hipport.toml").write_text('own-hip = "ignore"\n')
    assert json.loads(hipport("check", project, "--format", "json").stdout)["findings"] == []
    assert "own-hip-conflict" in hipport("check", project, "--own-hip", "keep").stdout
    (project / "hipport.toml").write_text("own-hip = true\n")
    with pytest.raises(HipportError, match='1: own-hip: must be "keep" or "ignore"'):
        api.check(project)
