"""`verify` and `record` on folders, which their own Make or CMake builds."""

import shutil
import subprocess
import sys

import pytest
from support import FIXTURES, hipport, write_files

from hipport import api
from hipport.errors import BuildError, HipportError
from hipport.verify.projects.ctest import lost_output, steady_output

ON = ["cpu:gfx942"]
SCALE = """
#include <cstdio>
__global__ void scale(float* value) { *value *= 3; }
int main() {
  float* value;
  cudaMallocManaged(&value, sizeof *value);
  if (std::fscanf(std::fopen("../input.txt", "r"), "%f", value) != 1) return 1;
  scale<<<1, 1>>>(value);
  cudaDeviceSynchronize();
  std::fprintf(std::fopen("large.txt", "w"), "%g\\n", *value);
}
"""


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def make_project(rocm, nvcc, tmp_path_factory):
    """With what an earlier build may have left: an object that is newer than its source."""
    folder = shutil.copytree(FIXTURES / "projects/make", tmp_path_factory.mktemp("projects") / "ramp é")
    shutil.copyfile("/bin/sh", folder / "curve.o")
    return folder


def test_a_script_with_programs_in_parallel_forks_and_a_loaded_library(make_project):
    before = contents(make_project)
    verdict = api.verify(make_project, run="./check.sh", on=ON)
    assert verdict.passed, verdict
    kernels = {(kernel.path, kernel.launches, kernel.values) for kernel in verdict.places[0].kernels}
    assert kernels == {(str(make_project / "ramp.cu"), 2, 128), (str(make_project / "plugin.cu"), 1, 32)}
    assert contents(make_project) == before


def test_a_recording_is_replayed_by_the_binary_that_has_each_kernel(make_project, tmp_path):
    trace = tmp_path / "ramp.trace"
    call = f'{sys.executable} -c \'import ctypes; ctypes.CDLL("./libplugin.so").last_of_series'
    saved = api.record(make_project, run=f"{call}(1, 2)' && {call}(3, 4)'", on="cpu:cuda", trace=trace)
    assert (saved.launches, saved.status) == (2, 0)
    verdict = api.verify(make_project, against=trace, on=ON)
    assert verdict.passed, verdict
    assert [(kernel.launches, kernel.values) for kernel in verdict.places[0].kernels] == [(2, 64)]


def test_a_tree_for_both_vendors_is_taken_as_it_is(rocm, nvcc, tmp_path, monkeypatch):
    """Only the AMD side of a marked guard is wrong, and another port would have written it anew."""
    source = SCALE.replace("*= 3", "*= FACTOR").replace("../input.txt", "input.txt")
    makefile = "scale: scale.cu\n\tnvcc -lineinfo -DFACTOR=3 $< -o $@\n"
    folder = write_files(tmp_path / "both", {"Makefile": makefile, "scale.cu": source, "input.txt": "2"})
    assert hipport("port", folder, "--both", "--in-place").returncode == 0
    (folder / "Makefile").write_text((folder / "Makefile").read_text().replace("FACTOR=3", "FACTOR=4", 1))
    monkeypatch.setenv("USE_HIP", "1")
    done = hipport("verify", folder, "--on", *ON)
    assert done.returncode == 1, done.stderr
    assert "scale.cu:3" in done.stdout


def test_ctest_is_the_default_command(rocm, nvcc):
    done = hipport("verify", FIXTURES / "projects/cmake", "--on", *ON)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "sum: 2 launches" in done.stdout


@pytest.fixture(scope="module")
def small_project(rocm, nvcc, tmp_path_factory):
    """Its program reads beside the project, and overwrites a file that is too large to copy."""
    makefile = (
        "scale: scale.cu\n\t$(shell which nvcc) $< -o $@ && echo built > ../input.txt.log && chmod 600 large.txt\n"
        "other: ; cc other.c -o $@ && cc -shared other.c -o libcuda.so\n"
    )
    files = {"Makefile": makefile, "scale.cu": SCALE, "other.c": "int main() {}", "large.txt": "0" * (1 << 20)}
    root = write_files(tmp_path_factory.mktemp("projects"), {"input.txt": "2"})
    return write_files(root / "original", files)


def test_another_port_fails_and_the_report_names_its_process(small_project):
    wrong = "#include <hip/hip_runtime.h>" + SCALE.replace("cuda", "hip").replace("*= 3", "+= 3")
    files = {"Makefile": "scale: scale.cpp\n\t/opt/rocm/bin/hipcc $< -o $@", "scale.cpp": wrong}
    port = write_files(small_project.parent / "port", files)
    before = contents(small_project.parent)
    done = hipport("verify", small_project, "--port", port, "--on", *ON, "--", "an argument")
    assert done.returncode == 1, done.stderr
    assert "scale.cpp:3" in done.stdout
    assert "in scale 'an argument'" in done.stdout
    assert contents(small_project.parent) == before


def test_a_stale_library_is_made_again_and_a_hidden_exit_status_is_compared(rocm, nvcc, tmp_path):
    files = {
        "Makefile": "app: app.cu libown.a\n\tnvcc app.cu -L. -lown -lgiven -o app\n"
        "libown.a: ; cc -c own.c && ar r $@ own.o\n",
        "app.cu": 'extern "C" { int own(), given(); }\n__global__ void set(int* out) { *out = 1; }\n'
        "__global__ void unused() {}\n"
        "int main() { int* out; cudaMalloc(&out, 4); set<<<1, 1>>>(out); return own() + given(); }\n",
        "own.c": "int own(void) { return 0; }",
        "given.c": "int given(void) { return 0; }",
    }
    write_files(tmp_path, files)
    subprocess.run(
        "cc -c own.c given.c && ar rc libown.a own.o && ar rc libgiven.a given.o", shell=True, cwd=tmp_path, check=True
    )
    write_files(tmp_path, {"own.c": '#include <stdlib.h>\nint own(void) { return getenv("GPU_TARGETS")[0] ? 3 : 0; }'})
    (place,) = api.verify(tmp_path, run="./app; true", on=ON).places
    assert [each.message for each in place.problems] == [
        "app exited with status 0 in the reference, and with 3 in the port"
    ]
    assert "Kernels that this run never launched, 1 of 2: unused." in place.notes


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("./scale; env -i ./scale 2>/dev/null; true", "scale was started without hipport's environment"),
        ("./scale; nvcc scale.cu -o again 2>/dev/null; true", "builds scale.cu as it runs"),
        ("./scale; LD_PRELOAD=$LD_PRELOAD:./libcuda.so ./other", "other loads a GPU's driver"),
        ("./absent", "the build folder has ./other, ./scale"),
    ],
)
def test_what_the_recorder_cannot_see_is_refused(small_project, tmp_path, command, complaint):
    with pytest.raises(HipportError, match=complaint):
        api.record(small_project, build_arguments=["scale", "other"], run=command, on="cpu:cuda", trace=tmp_path / "t")


def test_an_original_that_does_not_compile_stops_before_the_rest_of_its_build(nvcc, tmp_path):
    makefile = "all:\n\t@echo error: the slow part came first; false\n\tnvcc -c broken.cu\n"
    write_files(tmp_path, {"Makefile": makefile, "broken.cu": "__global__ void f() { absent(); }"})
    with pytest.raises(
        BuildError, match=r'(?s)broken.cu\(1\): error: identifier "absent".*the original does not build'
    ):
        api.verify(tmp_path, on=ON, reference="cpu:cuda")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["make", "-O2"], "arguments go after --build-arg"),
        (["make/ramp.cu", "--run", "true"], "name its folder"),
        (["make", "--port", "make/ramp.cu"], "--port takes one folder"),
        (["make", "--kernel", "fill"], "need the source files"),
        (["."], "has no Makefile or CMakeLists.txt"),
    ],
)
def test_wrong_calls(words, complaint):
    done = hipport("verify", *words, cwd=FIXTURES / "projects")
    assert done.returncode == 2
    assert complaint in done.stderr


def test_the_order_and_times_of_ctest_do_not_show(tmp_path):
    def output(order, seconds):
        tests = list(enumerate(order, 1))
        log = "".join(f"{n}/2 Test: {name}\nOutput:\n----\nof {name}\n<end of output>\n" for n, name in tests)
        printed = "".join(
            f"    Start {n}: {name}\n{n}/2 Test #1: {name} ... Passed {seconds} sec\n" for n, name in tests
        )
        write_files(tmp_path, {"LastTest.log": log})
        return steady_output(f"{printed}Total Test time (real) = {seconds} sec\n".encode(), [tmp_path])

    assert output("ab", 0.01) == output("ba", 2.5)
    assert b"Test b:\nof b\n" in output("ab", 0.01)


def test_only_the_echo_of_ctest_is_dropped_and_a_lost_log_is_a_gap(tmp_path):
    write_files(tmp_path, {"LastTest.log": "1/1 Test: a\nOutput:\n----\nof a\n<end of output>\n"})
    printed = b"test 1\n1: of a\n1/1 Test #1: a ... Passed 0.01 sec\n1: 783.0\n"
    assert steady_output(printed, [tmp_path]).splitlines()[0] == b"1: 783.0"
    assert not lost_output(printed, [tmp_path])
    assert lost_output(2 * printed, [tmp_path])
