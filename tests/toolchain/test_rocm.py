import os
import shlex
import shutil
import subprocess

import pytest
from support import hipport, write_files

from hipport.compat.headers import FOLDER, INCLUDE_DIR
from hipport.errors import HipportError
from hipport.toolchain.hipcc import hipcc_command
from hipport.toolchain.rocm import FRONTS_MARKER, Rocm, cached_root, find_rocm


def rocm_at(root, *more):
    write_files(root, dict.fromkeys(("bin/hipcc", *more), ""))
    (root / "bin/hipcc").chmod(0o755)
    return root


def test_search_order_passes_over_fronts(tmp_path, monkeypatch):
    fronts = rocm_at(tmp_path / "fronts", f"bin/{FRONTS_MARKER}")
    on_path, named = rocm_at(tmp_path / "on-path"), rocm_at(tmp_path / "named")
    rocm_at(tmp_path / "cache/rocm")
    monkeypatch.setenv("HIPPORT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{fronts}/bin:{on_path}/bin")
    monkeypatch.setenv("ROCM_PATH", str(named))
    assert find_rocm().root == named
    monkeypatch.setenv("ROCM_PATH", str(fronts))
    assert find_rocm().root == on_path


def test_version_and_tools(rocm):
    assert subprocess.check_output([rocm.hipcc, "--short-version"], text=True).startswith(rocm.version + "-")
    assert rocm.llvm_tool("clang++").is_file()
    with pytest.raises(HipportError, match="hipport toolchain install"):
        rocm.llvm_tool("no-such-tool")


@pytest.mark.parametrize("argument", ["--offload-arch=gfx942;ls", "-DA=1\n2"])
def test_arguments_that_hipcc_would_not_keep_as_text_are_refused(tmp_path, argument):
    with pytest.raises(HipportError):
        hipcc_command(Rocm(tmp_path), [argument])


def test_a_release_is_chosen_among_those_that_are_there(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HIPPORT_CACHE": str(tmp_path), "PATH": ""})
    if find_rocm():
        pytest.skip("this machine has a ROCm of its own")
    for release in (7, 6):
        root = rocm_at(cached_root(release))
        write_files(root, {"include/hip/hip_version.h": f"#define HIP_VERSION_MAJOR {release}\n"})
        assert find_rocm().root == root
        assert hipport("toolchain", "path", "--release", release, env=os.environ).stdout == f"{root}\n"
    shutil.rmtree(cached_root(7))
    missing = hipport("toolchain", "path", "--release", 7, env=os.environ)
    assert missing.returncode == 2
    assert "hipport toolchain install --release 7" in missing.stderr


@pytest.mark.parametrize("has_devel", [True, False])
def test_every_search_finds_the_rocm_behind_pips_launchers(rocm, tmp_path, has_devel):
    root = shlex.quote(str(rocm.root))
    launchers = {name: f'#!/bin/sh\nexec {root}/bin/{name} "$@"\n' for name in ("hipcc", "hipconfig")}
    launchers["rocm-sdk"] = f'#!/bin/sh\n[ "$*" = "path --root" ] && {str(has_devel).lower()} && echo {root}\n'
    for script in write_files(tmp_path / "venv/bin", launchers).iterdir():
        script.chmod(0o755)
    environment = {**os.environ, "ROCM_PATH": "", "PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}"}
    files = {
        "Makefile": f"include {INCLUDE_DIR / FOLDER}/rocm.mk\nall:\n\t@echo $(ROCM_PATH)\n",
        "find.cmake": f'include("{INCLUDE_DIR / FOLDER}/rocm.cmake")\nhipport_use_rocm()\n'
        'execute_process(COMMAND echo "${ROCM_PATH}")\n',
    }
    write_files(tmp_path, files)
    assert hipport("toolchain", "path", env=environment).stdout == f"{rocm.root}\n"
    for command in (["make"], ["cmake", "-P", "find.cmake"]):
        assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == f"{rocm.root}\n"
