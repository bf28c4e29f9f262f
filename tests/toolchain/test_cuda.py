"""Finding nvcc."""

import os
import shlex

import pytest
from support import hipport, write_files

from hipport.errors import HipportError
from hipport.toolchain import cuda


@pytest.fixture
def bare(nvcc, monkeypatch, tmp_path):
    """A machine on which nothing leads to nvcc yet. Returns the one folder on its PATH."""
    for variable in cuda.ROOT_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(cuda, "USUAL_ROOTS", ())
    monkeypatch.setattr(cuda.sys, "path", [str(tmp_path / "packages")])
    monkeypatch.setattr(cuda.os, "get_exec_path", lambda env=None: [str(tmp_path / "bin")])
    return tmp_path / "bin"


def test_a_missing_nvcc_is_named_with_the_command_that_installs_it(bare):
    with pytest.raises(HipportError, match=r"pip install 'cuda-toolkit\[.*'"):
        cuda.require_nvcc()


def test_cuda_path(nvcc, bare, monkeypatch):
    monkeypatch.setenv("CUDA_PATH", str(nvcc.root))
    assert cuda.find_nvcc() == nvcc
    assert (nvcc.include / "cuda_runtime.h").is_file()
    assert int(nvcc.version().partition(".")[0]) >= 11


def test_a_script_on_path_leads_to_the_compiler(nvcc, bare):
    write_files(bare, {"nvcc": f'#!/bin/sh\nexec {shlex.quote(str(nvcc.path))} "$@"\n'})
    (bare / "nvcc").chmod(0o755)
    assert cuda.find_nvcc() == nvcc


def test_nvidias_python_packages(nvcc, bare, tmp_path):
    (tmp_path / "packages" / "nvidia").mkdir(parents=True)
    (tmp_path / "packages" / "nvidia" / "cu13").symlink_to(nvcc.root)
    assert cuda.find_nvcc() == nvcc


def test_the_front_from_hipport_env_is_passed_over(nvcc, rocm, monkeypatch, tmp_path):
    lines = hipport("env", env={**os.environ, "HIPPORT_CACHE": str(tmp_path), "ROCM_PATH": str(rocm.root)})
    assert lines.returncode == 0, lines.stderr
    (front,) = tmp_path.rglob("nvcc")
    for variable in cuda.ROOT_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", os.pathsep.join([str(front.parent), str(nvcc.path.parent), os.defpath]))
    assert cuda.find_nvcc() == nvcc
