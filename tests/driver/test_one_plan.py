"""Every way of building a port compiles it alike, so that `verify` tests the build that ships."""

import re
import shlex

from support import hipport, write_files

from hipport.database.hipcc_options import COMMON_OPTIONS

OPTIONS = ["-O1", "-Xcompiler", "-ffast-math", "-v"]
FILES = {
    "k.cu": '__global__ void k() {}\nstatic_assert(sizeof(int) == 0, "stop, and show the commands");\n',
    "Makefile": f"k.o: k.cu\n\tnvcc {' '.join(OPTIONS)} -c k.cu\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(k LANGUAGES CUDA)\nadd_library(k OBJECT k.cu)\n"
    "target_compile_options(k PRIVATE -O1 -Xcompiler=-ffast-math -v)\n",
}
MEANINGFUL = {*COMMON_OPTIONS, "-ffast-math", "-ffinite-math-only", "-pic-is-pie"}


def device_pass(log):
    """What clang's driver tells the compiler proper about the kernels."""
    words = shlex.split(re.search(r".* -cc1 -triple amdgcn.*", log)[0].replace(" -D ", " -D"))
    return [word for word in words if word.startswith("-O")][-1], MEANINGFUL.intersection(words)


def test_kernels_are_compiled_alike(rocm, tmp_path):
    project = write_files(tmp_path / "project", FILES)
    source = project / "k.cu"
    calls = {
        "cc": ["cc", "-c", source, *OPTIONS],
        "a file": ["build", source, "-o", "file", "--hipify", "off", "--", *OPTIONS],
        "make": ["build", project, "-o", "make", "--hipify", "off", "--system", "make"],
        "cmake": ["build", project, "-o", "cmake", "--hipify", "off"],
    }
    told = {name: device_pass(hipport(*call, cwd=tmp_path).stderr) for name, call in calls.items()}
    assert told["cc"] == ("-O3", set(COMMON_OPTIONS) - {"-fPIC"})
    assert told == dict.fromkeys(calls, told["cc"])

    source.write_text("__global__ void k() {}\n#ifdef __HIP_DEVICE_COMPILE__\n#error stop\n#endif\n")
    assert device_pass(hipport("run", source, "--on", "cpu:gfx942", *OPTIONS).stderr) == told["cc"]
