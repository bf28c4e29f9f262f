import fcntl
import json
import os
import shutil
import subprocess
import sys

import pytest
from support import hipport, write_files

from hipport.errors import HipportError
from hipport.toolchain.install import host, installer
from hipport.toolchain.rocm import Rocm, find_rocm

needs_apt = pytest.mark.skipif(not (shutil.which("apt-get") and host.KEYRING.exists()), reason="not a Debian host")


@pytest.fixture
def environment(tmp_path):
    return {**os.environ, "HIPPORT_CACHE": str(tmp_path / "a cache"), "ROCM_PATH": ""}


def test_an_installed_rocm_wins(tmp_path, environment):
    root = write_files(tmp_path / "rocm", {"bin/hipcc": ""})
    done = hipport("toolchain", "install", env={**environment, "ROCM_PATH": str(root)})
    assert (done.returncode, done.stdout) == (0, f"hipport uses the ROCm in {root}, found through ROCM_PATH\n")
    assert not (tmp_path / "a cache").exists()


@pytest.mark.slow
@needs_apt
@pytest.mark.parametrize("mirror", ["file:/nonexistent/debian", "not a url"])
def test_a_bad_mirror_keeps_the_old_install(tmp_path, environment, mirror):
    root = write_files(tmp_path / "a cache/rocm", {"bin/hipcc": "old"})
    done = hipport("toolchain", "install", "--force", "--mirror", mirror, env=environment)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("hipport: error: ")
    assert (root / "bin/hipcc").read_text() == "old"


def test_a_second_install_waits_and_takes_the_first_one(tmp_path, environment, monkeypatch):
    monkeypatch.setattr(os, "environ", environment)
    if find_rocm():
        pytest.skip("this machine has a ROCm of its own")
    root = tmp_path / "a cache/rocm"
    root.parent.mkdir()
    with root.with_name("rocm.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [sys.executable, "-m", "hipport", "toolchain", "install", "--mirror", "file:/nonexistent"]
        second = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert second.stderr.readline() == "Waiting for another install to finish\n"
        receipt = json.dumps({"version": installer.LAYOUT_VERSION, "root": str(root)})
        write_files(root, {installer.RECEIPT: receipt})
    assert f"ready in {root}" in second.communicate()[0]


def test_a_moved_install_does_not_count(tmp_path):
    receipt = json.dumps({"version": installer.LAYOUT_VERSION, "root": str(tmp_path / "before")})
    assert installer.is_installed(write_files(tmp_path / "before", {installer.RECEIPT: receipt}))
    assert not installer.is_installed((tmp_path / "before").rename(tmp_path / "after"))


def test_without_apt_it_says_how_to_get_rocm(environment):
    done = hipport("toolchain", "install", "--force", env={**environment, "PATH": ""})
    assert done.returncode == 2
    assert "install ROCm" in done.stderr


@pytest.mark.parametrize(
    ("system", "name", "expected"),
    [("Linux", "fedora", "dnf install"), ("Linux", "sles", "ROCM_PATH"), ("Darwin", "", "container")],
)
def test_advice_fits_the_system(system, name, expected):
    assert expected in host.advice(system, {"ID": name})


def test_a_mirror_with_another_release_is_refused(tmp_path):
    write_files(tmp_path, {"include/hip/hip_version.h": "#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR 2\n"})
    installer.require_release(Rocm(tmp_path), 7)
    with pytest.raises(HipportError, match=r"has HIP 7\.2 in place of ROCm 6"):
        installer.require_release(Rocm(tmp_path), 6)
