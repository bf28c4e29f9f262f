"""examples/mlp, built without hipport, and ported by an installed wheel."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import REPO, hipport

EXAMPLE = REPO / "examples/mlp"


def test_the_ported_makefile_links_it_without_hipport_or_cuda(rocm, tmp_path):
    done = hipport("port", EXAMPLE, "-o", tmp_path, "--strict")
    assert done.returncode == 0, done.stderr
    env = {"PATH": "/usr/bin:/bin", "ROCM_PATH": str(rocm.root)}
    made = subprocess.run(["make", "GPU_TARGETS=gfx942 gfx1100"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    program = (tmp_path / "mlp").read_bytes()
    assert all(
        part in program for part in (b"amdhsa--gfx942", b"amdhsa--gfx1100", b"libhipblaslt.so", b"roctxRangePush")
    )


@pytest.mark.slow
def test_a_wheel_made_from_the_sdist_holds_all_that_the_package_reads(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, REPO], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    files = (path for path in (REPO / "hipport").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert [path for path in files if not (tmp_path / "site" / path.relative_to(REPO)).exists()] == []
    packed = (tmp_path / "site/hipport/conformance/programs").iterdir()
    assert {path.name for path in packed} == {path.name for path in (REPO / "fixtures/conformance/programs").iterdir()}

    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    where = "from hipport.database.rows import mappings_dir; print(mappings_dir())"
    found = subprocess.run([sys.executable, "-c", where], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert found.stdout == f"{tmp_path}/site/hipport/mappings\n"
    assert "warp-vote-any-all" in hipport("doctor", "--list", cwd=tmp_path, env=env).stdout
    assert "hipport::shfl_xor_sync" in hipport(EXAMPLE / "normalise.cu", cwd=tmp_path, env=env).stdout
