"""cuBLASLt's port: by hipBLASLt where the real one has a kernel, and by the fallback elsewhere."""

import os
import subprocess

import pytest
from support import FIXTURES, hipport, write_files

from hipport.compat.headers import INCLUDE_DIR

BLAS = FIXTURES / "blas"
NOTE = "hipport: note: cuBLASLt: "
FORCED = {**os.environ, "HIPPORT_LT_FALLBACK": "1"}
CASES = 250

PLAIN = {1, 2, 4, 6, 32, 36}
GELU_AUX, GRADIENTS = {160, 164}, {192, 208, 256, 512}
# The epilogues that hipBLASLt has for untransposed operands, in half and in bfloat16.
BY_LIBRARY = {
    "gfx1030": (set(), set()),
    "gfx1100": (PLAIN | GELU_AUX, PLAIN | GELU_AUX),
    "gfx1201": (PLAIN | {160}, PLAIN),
    "gfx90a": (PLAIN | GELU_AUX | GRADIENTS, PLAIN),
    "gfx942": (PLAIN | GELU_AUX | GRADIENTS, PLAIN | {192, 208}),
}


def run_cases(name, place, *arguments, env=None):
    """The lines of a program whose cases are all right, and what the helper said."""
    done = hipport("run", BLAS / name, "--on", place, "--", *arguments, env=env)
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert [line for line in lines if not line.endswith(" right")] == []
    return lines, [line.removeprefix(NOTE) for line in done.stderr.splitlines() if line.startswith(NOTE)]


def by_library(lines, data_type):
    cases = (line.split() for line in lines if line.startswith(f"type{data_type}/"))
    return {int(words[0].partition("/")[2]) for words in cases if "fallback" not in words}


def test_the_original_agrees_with_plain_loops(nvcc):
    assert len(run_cases("epilogues.cu", "cpu:cuda")[0]) == CASES


@pytest.mark.parametrize("target", BY_LIBRARY)
def test_every_epilogue_is_right_by_the_library_and_by_the_fallback(target, rocm):
    lines, notes = run_cases("epilogues.cu", f"cpu:{target}")
    assert len(lines) == CASES
    assert (by_library(lines, 2), by_library(lines, 14)) == BY_LIBRARY[target]
    assert len(notes) == 1

    lines, notes = run_cases("epilogues.cu", f"cpu:{target}", env=FORCED)
    assert len(lines) == CASES
    assert by_library(lines, 2) == set()
    assert [note.partition(";")[0] for note in notes] == ["HIPPORT_LT_FALLBACK is set"]


def test_an_algorithm_reaches_the_library_only_for_the_shape_that_it_was_found_for(rocm):
    assert run_cases("other_shape.cpp", "cpu:gfx942") == (["status right"] * 5, [])
    done = hipport("run", BLAS / "other_shape.cpp", "--on", "cpu:gfx942", "--", "straight")
    assert (done.returncode != 0, done.stdout) == (True, "status right\n")
    assert "chosen for another shape" in done.stderr


def test_a_product_that_outgrows_its_workspace_is_done_in_tiles(rocm):
    assert run_cases("epilogues.cu", "cpu:gfx1030", "tiles")[0][-2:] == ["tiles fallback right"] * 2


def test_narrow_floats_and_block_scales_are_right_where_the_library_has_no_tables(rocm):
    lines, notes = run_cases("narrow.cu", "cpu:gfx1152")
    assert (len(lines), len(notes)) == (10, 1)


def test_a_file_without_kernels_is_served_by_the_host_but_not_in_a_graph(rocm):
    lines, notes = run_cases("host_file.cpp", "cpu:gfx1030")
    assert len(lines) == 32
    assert "epilogues run on the CPU" in notes[1]
    done = hipport("run", BLAS / "host_file.cpp", "--on", "cpu:gfx1030", "--", "captured")
    assert done.returncode != 0
    assert "compile its file with hipcc" in done.stderr


def test_hipblas_is_loaded_on_first_use_and_its_absence_is_told(rocm, tmp_path):
    program = """
        #include <hipport_compat/blas_lt_gemm.h>
        extern "C" hipError_t hipGetDevice(int* device) { return *device = 0, hipSuccess; }
        extern "C" hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus*) { return hipSuccess; }
        extern "C" hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode*) { return hipSuccess; }
        int main() {
          std::printf("%d", hipblasVersionMajor);
          auto view = hipport::LtView::packed(nullptr, HIP_R_32F, {42, 42, 1});
          return hipport::LtGemm::shared().multiply(1, view, view, 0, view, nullptr);
        }
    """
    library = """
        int hipblasCreate() { return 0; }
        int hipblasSetStream() { return 0; }
        int hipblasGemmStridedBatchedEx_64(void* handle, int a, int b, long rows) { return rows; }
        int hipblasGemmStridedBatchedEx_v2_64(void* handle, int a, int b, long rows) { return rows; }
    """
    write_files(tmp_path, {"program.cpp": program, "library.c": library})
    subprocess.run(["g++", f"-I{INCLUDE_DIR}", "-isystem", rocm.include, "program.cpp"], cwd=tmp_path, check=True)

    def run():
        return subprocess.run([tmp_path / "a.out"], env={"LD_LIBRARY_PATH": tmp_path}, capture_output=True, text=True)

    name = f"libhipblas.so.{run().stdout}"
    (tmp_path / name).write_text("An unreadable library hides any that is installed.\n" * 4)
    not_supported = 7
    assert (run().returncode, "needs hipBLAS" in run().stderr) == (not_supported, True)
    subprocess.run(["gcc", "-shared", "-fPIC", "library.c", "-o", name], cwd=tmp_path, check=True)
    assert run().returncode == 42


def test_a_copy_of_a_descriptor_in_the_callers_storage_stops_the_program(rocm, tmp_path):
    source = """
        #include <cublasLt.h>
        int main() {
          cublasLtMatrixLayoutOpaque_t first, second;
          int batches = 2;
          cublasLtMatrixLayoutInit(&first, CUDA_R_32F, 1, 1, 1);
          second = first;
          cublasLtMatrixLayoutSetAttribute(&second, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches);
        }
    """
    done = hipport("run", write_files(tmp_path, {"copied.cpp": source}) / "copied.cpp", "--on", "cpu:gfx1100")
    assert done.returncode != 0
    assert "copied after its Init call" in done.stderr
