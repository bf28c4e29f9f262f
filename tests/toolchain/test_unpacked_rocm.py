"""What the ROCm from `hipport toolchain install` can build."""

import os
import subprocess

import pytest
from support import FIXTURES

from hipport.toolchain.install.installer import is_installed

LIBRARIES = ("hiprtc", "amdhip64", "hipblas", "hipblaslt", "hipfft", "hiprand", "hipsolver", "hipsparse", "roctx64")


@pytest.fixture
def unpacked(rocm):
    if not is_installed(rocm.root):
        pytest.skip("the ROCm in use was not unpacked by hipport")
    return rocm


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("compiler", ["hipcc", "g++"])
def test_links_every_library(unpacked, tmp_path, compiler):
    host = ["g++", f"-I{unpacked.include}", f"-L{unpacked.root / 'lib'}"]
    command = host if compiler == "g++" else [unpacked.hipcc, f"-I{unpacked.include}"]
    source = ["-D__HIP_PLATFORM_AMD__", "-fopenmp", "-x", "c++", FIXTURES / "toolchain/libraries.cpp"]
    run(*command, *source, *(f"-l{name}" for name in LIBRARIES), cwd=tmp_path)
    needed = run("readelf", "--dynamic", tmp_path / "a.out")
    assert [name for name in LIBRARIES if f"[lib{name}.so." not in needed] == []


def test_serves_a_cmake_project_that_gxx_links(unpacked, tmp_path):
    environment = {**os.environ, "PATH": f"{unpacked.root / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    options = [
        "-DCMAKE_HIP_ARCHITECTURES=gfx942",
        f"-DCMAKE_PREFIX_PATH={unpacked.root}",
        f"-DRELEASE={unpacked.release}",
    ]
    run("cmake", "-S", FIXTURES / "toolchain/cmake", "-B", tmp_path, *options, env=environment)
    run("cmake", "--build", tmp_path)
    assert b"amdgcn-amd-amdhsa--gfx942" in (tmp_path / "libkernels.so").read_bytes()
    assert "libhipblas.so" in run("readelf", "--dynamic", tmp_path / "mixed")
