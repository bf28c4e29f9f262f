"""Names that the releases of ROCm differ in, through the filter and the real compiler."""

import subprocess

from support import hipport

NEWER = "int main() {\n  unsigned long long id;\n  return cudaStreamGetId(0, &id);\n}\n"


def compiled(rocm, tmp_path, text):
    (tmp_path / "a.hip").write_text(text)
    command = [rocm.hipcc, "--offload-arch=gfx942", "-fsyntax-only", "--cuda-host-only", tmp_path / "a.hip"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_name_that_only_rocm_7_has_says_so_and_fails_on_6(rocm, tmp_path):
    ported = hipport(stdin=NEWER)
    assert ":3:10: warning: cudaStreamGetId needs ROCm 7" in ported.stderr
    done = compiled(rocm, tmp_path, ported.stdout)
    assert (done.returncode == 0) == (rocm.release == 7)
    assert ("undeclared identifier 'hipStreamGetId'" in done.stderr) == (rocm.release == 6)


def test_a_branch_for_older_cuda_is_taken_if_it_serves_every_release():
    source = "int f(unsigned long long* id) {\n#if CUDART_VERSION >= 12000\n  return cudaStreamGetId(0, id);\n#else\n"
    assert "#if 0 && (" in hipport(stdin=source + "  return count(id);\n#endif\n}\n").stdout


def test_a_structure_that_rocm_7_dropped_keeps_cudas_order(rocm, tmp_path):
    source = """
        #include <cuda.h>
        constexpr CUDA_MEMSET_NODE_PARAMS fill = {0, 64, 7, 4, 16, 2};
        static_assert(fill.pitch == 64 && fill.value == 7 && fill.elementSize == 4 && fill.height == 2, "");
        CUresult add(CUgraphNode* node, CUgraph graph) { return cuGraphAddMemsetNode(node, graph, 0, 0, &fill, 0); }
    """
    ported = hipport(stdin=source)
    assert "warning" not in ported.stderr
    assert compiled(rocm, tmp_path, ported.stdout).returncode == 0
