"""`hipport port` never loses what the user cannot get back."""

import json
import resource
import signal
import subprocess
import sys

import pytest
from support import hipport, write_files

KERNEL = "__global__ void count(int *p) { *p = warpSize; }\r\n// \xe9\r\nvoid release(void *p) { cudaFree(p); }"
FILES = {"src/a b.cu": KERNEL.encode("latin-1"), "src/util.h": "cudaError_t last();\n", "run.sh": "#!/bin/sh\n"}


@pytest.fixture
def project(tmp_path):
    root = write_files(tmp_path / "project", FILES)
    (root / "run.sh").chmod(0o755)
    (root / "src/util.h").chmod(0o444)
    (root / "alias.h").symlink_to("src/util.h")
    return root


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files if "manifest" not in path.name}


def test_a_copy_keeps_modes_and_links_and_leaves_the_original(project, tmp_path):
    before = contents(project)
    done = hipport("port", project, "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert "Blocked: none" in done.stdout
    assert contents(project) == before
    assert (tmp_path / "out/run.sh").stat().st_mode & 0o777 == 0o755
    assert (tmp_path / "out/src/util.h").stat().st_mode & 0o777 == 0o444
    assert str((tmp_path / "out/alias.h").readlink()) == "src/util.h"
    assert (tmp_path / "out/src/a b.cu").read_bytes().endswith(b"\r\n// \xe9\r\nvoid release(void *p) { hipFree(p); }")


def test_a_second_copy_follows_the_project(project):
    out = project / "ported"
    hipport("port", project, "-o", out)
    untouched = (out / "src/a b.cu").stat().st_mtime_ns
    (project / "run.sh").unlink()
    write_files(project, {"new.cu": "cudaStream_t stream;\n"})
    assert hipport("port", project, "-o", out).returncode == 0
    assert "hipStream_t" in (out / "new.cu").read_text()
    assert not (out / "run.sh").exists()
    assert not (out / "ported").exists()
    assert (out / "src/a b.cu").stat().st_mtime_ns == untouched


def test_a_copy_never_replaces_the_users_work(project, tmp_path):
    out = write_files(tmp_path / "out", {"run.sh": "mine"})
    done = hipport("port", project, "-o", out)
    assert (done.returncode, contents(out)) == (2, {"run.sh": b"mine"})
    assert "was not written by hipport" in done.stderr

    (out / "run.sh").unlink()
    hipport("port", project, "-o", out)
    (out / "src/a b.cu").write_text("my fix")
    assert "Kept your changes" in hipport("port", project, "-o", out).stdout
    write_files(project, {"src/a b.cu": "cudaStream_t changed;"})
    done = hipport("port", project, "-o", out)
    assert (done.returncode, (out / "src/a b.cu").read_text()) == (2, "my fix")
    assert "was changed since hipport wrote it" in done.stderr


def test_a_copy_never_writes_outside_its_folder(project, tmp_path):
    elsewhere = write_files(tmp_path / "elsewhere", {"victim": ""})
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/src").symlink_to(elsewhere)
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    manifest = json.dumps({"version": 1, "files": {"../elsewhere/victim": empty}})
    write_files(tmp_path / "forged", {".hipport-manifest.json": manifest})
    for out in ("linked", "forged", "project"):
        assert hipport("port", project, "-o", tmp_path / out).returncode == 2
    assert contents(elsewhere) == {"victim": b""}


def test_the_patch_gives_the_same_tree_as_a_copy(project, tmp_path):
    hipport("port", project, "-o", tmp_path / "out")
    patch = hipport("port", project, "--diff", stdin=b"").stdout
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=project, check=True)
    assert contents(project) == contents(tmp_path / "out")
    assert hipport("port", project, "--diff").stdout == ""


def test_in_place_keeps_only_the_originals_that_git_lacks(project):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    subprocess.run(["git", "add", "src/util.h"], cwd=project, check=True)
    write_files(project, {"src/a b.cu.prehip": "an older backup"})
    assert hipport("port", project, "--in-place").returncode == 0
    backups = {name: data for name, data in contents(project).items() if ".prehip" in name}
    assert backups == {"src/a b.cu.prehip": b"an older backup", "src/a b.cu.prehip.2": FILES["src/a b.cu"]}
    assert (project / "src/util.h").read_text().endswith("hipError_t last();\n")
    assert (project / "alias.h").is_symlink()


@pytest.mark.slow
@pytest.mark.parametrize("how", ["full disk", "kill"])
def test_an_interrupted_port_leaves_whole_files_and_can_be_finished(project, tmp_path, how):
    write_files(project, {"src/large.cu": "cudaStream_t stream;\n" * 20_000})
    subprocess.run("git init -q && git add .", shell=True, cwd=project, check=True)
    old = contents(project)
    hipport("port", project, "-o", tmp_path / "out")
    new = contents(tmp_path / "out")

    # A limit on file size fails the write as a full disk does or, with its signal not ignored, kills in mid-write.
    disposition = "SIG_IGN" if how == "full disk" else "SIG_DFL"
    script = f"import signal; signal.signal(signal.SIGXFSZ, signal.{disposition}); import hipport.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, "port", project, "--in-place"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == (2 if how == "full disk" else -signal.SIGXFSZ), done.stderr
    now = contents(project)
    assert all(now[name] in (old[name], new[name]) for name in old)
    assert now["src/a b.cu"] == new["src/a b.cu"]

    assert hipport("port", project, "--in-place").returncode == 0
    assert contents(project) == new
