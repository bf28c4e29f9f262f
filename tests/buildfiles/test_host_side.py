"""What a build asks of its host compiler, and what it writes itself, in every way of building a port."""

import os
import shutil
import subprocess

import pytest
from support import FIXTURES, hipport, write_files

from hipport.database.releases import RELEASES

BUILDS = FIXTURES / "builds"
ONE_RUNTIME = "6 3\n"


@pytest.fixture
def run(rocm):
    def call(*command, cwd):
        environment = {**os.environ, "ROCM_PATH": str(rocm.root)}
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


def succeed(*arguments, cwd=None):
    done = hipport(*arguments, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def ported(name, folder):
    succeed("port", BUILDS / name, "-o", folder / "my port", "--arch", "gfx942")
    return folder / "my port"


def cmake(run, folder, *options):
    run("cmake", "-B", "build", *options, cwd=folder)
    run("cmake", "--build", "build", cwd=folder)
    return folder / "build"


def without_hip(run, program):
    """The program's output. It has no kernels, so an empty library serves where ROCm's cannot be loaded."""
    for release in RELEASES:
        run("gcc", "-shared", "-x", "c", os.devnull, "-o", f"libamdhip64.so.{release}", cwd=program.parent)
    return run("env", f"LD_LIBRARY_PATH={program.parent}", program, cwd=program.parent)


@pytest.mark.parametrize("name", ["openmp", "werror", "host-thrust", "probes", "package"])
def test_a_second_port_changes_nothing(name, tmp_path):
    assert succeed("port", ported(name, tmp_path), "--diff", "--arch", "gfx942") == ""


def test_make_gives_both_compilers_one_openmp(run, tmp_path):
    folder = ported("openmp", tmp_path)
    run("make", cwd=folder)
    for program in ("by_nvcc", "by_gxx", "by_library", "at_once"):
        assert without_hip(run, folder / program) == ONE_RUNTIME, program


def test_cmake_gives_both_compilers_one_openmp(run, tmp_path):
    build = cmake(run, ported("openmp", tmp_path))
    for program in ("by_interface", "by_target", "by_flags"):
        assert without_hip(run, build / program) == ONE_RUNTIME, program


def test_cc_and_run_give_both_compilers_one_openmp(run, tmp_path):
    main, workers = BUILDS / "openmp/main.cpp", BUILDS / "openmp/workers.cu"
    run("g++", "-fopenmp", "-c", main, cwd=tmp_path)
    succeed("cc", "-Xcompiler", "-fopenmp", "-c", workers, cwd=tmp_path)
    succeed("cc", "-lgomp", "main.o", "workers.o", "-o", "linked", cwd=tmp_path)
    assert without_hip(run, tmp_path / "linked") == ONE_RUNTIME
    assert succeed("run", main, workers, "-Xcompiler=-fopenmp", "--on", "cpu:gfx942") == ONE_RUNTIME


def test_openmp_that_nvcc_never_gets_stays_with_gcc(port):
    makefile = "CFLAGS = -fopenmp\na:\n\tnvcc -c a.cu\n\t$(CC) $(CFLAGS) a.o b.c -lgomp\n"
    assert "HIP_OPENMP" not in port("Makefile", makefile).text


def test_openmp_that_only_nvcc_gets_is_left_to_the_launcher(port):
    makefile = "OMP = -Xcompiler -fopenmp\nFLAGS = $(ARCH) $(OMP)\na:\n\t@echo $(FLAGS)\n\tnvcc $(FLAGS) a.cu -lgomp\n"
    assert "HIP_OPENMP" not in port("Makefile", makefile).text


@pytest.mark.parametrize("spelling", ["-l:libgomp.so.1", "-Wl,-lgomp", "-Wl,-z,now,-lgomp,-lm", "-Xlinker -lgomp"])
def test_libomp_precedes_each_spelling_of_gccs_library(spelling, port):
    result = port("Makefile", f"a:\n\tnvcc -Xcompiler -fopenmp -c a.cu\n\tmpicxx a.o {spelling}\n")
    assert result.body.endswith(f"mpicxx a.o $(HIP_OPENMP) {spelling}\n")


def test_clangs_warnings_are_not_fatal(run, tmp_path):
    folder = ported("werror", tmp_path)
    run("make", cwd=folder)
    cmake(run, folder)
    succeed("build", BUILDS / "werror/kernel.cu", "-o", tmp_path / "file", "--", "-Xcompiler", "-Wall,-Werror")


def test_the_host_compiler_keeps_werror(port):
    result = port("Makefile", "W = -Werror\na:\n\tnvcc -Xcompiler $(W),-Werror=shadow a.cu\n\tg++ $(W) b.cpp\n")
    assert result.body == "W = -Werror\na:\n\t$(HIPCC_COMMAND) $(W) -Wshadow a.cu\n\tg++ $(W) b.cpp\n"


def test_make_hands_files_with_thrust_to_hipcc(run, tmp_path):
    folder = ported("host-thrust", tmp_path)
    run("make", "app", "by_nvcc.o", cwd=folder)
    assert b"GCC" in (folder / "plain.o").read_bytes()
    assert "totals.h" in (folder / "main.d").read_text()


def test_cmake_hands_files_with_thrust_to_hipcc(run, tmp_path):
    assert (cmake(run, ported("host-thrust", tmp_path)) / "app").exists()


def test_cc_compiles_files_with_thrust_as_hip(rocm, tmp_path):
    sources = [BUILDS / "host-thrust" / name for name in ("main.cc", "totals.cpp", "plain.cpp")]
    succeed("cc", *sources, "-MD", "-o", "app", cwd=tmp_path)


def test_thrust_in_cuda_files_leaves_the_host_compiler_alone(port):
    sources = {"a.cu": '#include "a.cuh"\n', "a.cuh": "#include <thrust/sort.h>\n", "b.cpp": '#include "b.h"\n'}
    assert "HOST" not in port("Makefile", "a:\n\tnvcc -c a.cu\n\tg++ a.o b.cpp\n", sources).text


@pytest.mark.parametrize("build_file", ["Makefile", "CMakeLists.txt"])
def test_check_names_the_files_that_change_their_compiler(build_file, tmp_path):
    others = shutil.ignore_patterns(*{"Makefile", "CMakeLists.txt"} - {build_file})
    folder = shutil.copytree(BUILDS / "host-thrust", tmp_path / "project", ignore=others)
    assert "that may be main.cc and 2 more" in succeed("check", folder, "--notes")


@pytest.mark.parametrize(
    "probe",
    [
        'check_cxx_source_compiles("#include <thrust/sort.h>\\nint main() {}" found)',
        'file(WRITE a.cc "#include <thrust/sort.h>\\n")',
        "check_include_file_cxx(thrust/sort.h found)",
        'check_include_files("vector;thrust/sort.h" found LANGUAGE CXX)',
    ],
)
def test_a_host_probe_for_thrust_does_not_fail_unannounced(probe, tmp_path):
    files = {"CMakeLists.txt": f'{probe}\ncheck_source_compiles(CUDA "#include <thrust/sort.h>" served)\n'}
    report = hipport("check", write_files(tmp_path, files)).stdout
    assert report.count("warning: a host compiler cannot read ROCm's Thrust") == 1


def test_probes_compile_as_hip(run, tmp_path):
    folder = ported("probes", tmp_path)
    run("cmake", "-B", "build", cwd=folder)
    written = (folder / "build/capability.cu").read_text()
    assert "hipport::getDeviceProperties(&device, 0)" in written
    assert '"%d probes\\n"' in written


def test_a_blocker_in_a_written_source_is_reported_at_its_line(tmp_path):
    text = 'file(WRITE a.cu "int main() {\n  cudaOccupancyMaxActiveClusters(0, 0, 0);\n}")\n'
    report = hipport("check", write_files(tmp_path, {"CMakeLists.txt": text})).stdout
    assert "CMakeLists.txt:2:3: error: cudaOccupancyMaxActiveClusters" in report


def test_an_installed_package_finds_rocm_without_the_ported_tree(run, tmp_path):
    folder = ported("package", tmp_path)
    run("cmake", "--install", cmake(run, folder), "--prefix", tmp_path / "installed", cwd=folder)
    shutil.rmtree(folder)
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\nfind_package(count REQUIRED)\n"
        "find_package(count REQUIRED)\nadd_executable(user main.cpp)\ntarget_link_libraries(user count)\n",
        "main.cpp": "#include <hip/hip_runtime_api.h>\nint count();\nint main() { return count(); }\n",
    }
    build = cmake(run, write_files(tmp_path / "user", files), f"-DCMAKE_PREFIX_PATH={tmp_path / 'installed'}")
    assert b"libamdhip64" in (build / "user").read_bytes()


def test_a_probe_at_the_top_follows_the_helpers_that_it_calls(port):
    lines = port("probe.cmake", "try_compile(built dir probe.cu)\n").text.splitlines()
    calls = [line.partition("(")[0] for line in lines]
    assert calls == ["include", "include", "hipport_use_rocm", "hipport_as_hip", "try_compile"]


def test_findcudas_own_searches_find_rocms_libraries(run, tmp_path):
    lists = """
        cmake_minimum_required(VERSION 3.10)
        project(p CXX)
        find_package(CUDA REQUIRED)
        cuda_find_library_local_first(DEVICE cudadevrt "The device's runtime")
        FIND_LIBRARY_LOCAL_FIRST(BLAS "nothing;cublas" "")
        find_cuda_helper_libs(nothing)
        message(STATUS "found ${DEVICE} ${BLAS} ${CUDA_nothing_LIBRARY}")
    """
    succeed("port", write_files(tmp_path / "p", {"CMakeLists.txt": lists}), "-o", tmp_path / "out")
    found = run("cmake", "-B", "build", cwd=tmp_path / "out").partition("-- found ")[2].split()[:3]
    assert [path.rpartition("/")[2] for path in found] == [
        "libamdhip64.so",
        "libhipblas.so",
        "CUDA_nothing_LIBRARY-NOTFOUND",
    ]
