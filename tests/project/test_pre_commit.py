"""The hook, installed by the real pre-commit from a git URL."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from support import REPO, write_files

from hipport.project.discovery import is_checkable
from hipport.text.suffixes import CUDA, CXX, HEADERS, C

WGMMA = '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\n'
CLEAN = "__global__ void k(float* p) { *p = __shfl_xor_sync(~0u, *p, 1); }\n"


@pytest.mark.slow
def test_the_hook_stops_wgmma_and_lets_clean_code_through(tmp_path):
    environment = {
        **os.environ,
        **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
        "PIP_COMPILE": "false",
    }

    def run(folder, *command, check=True):
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=check)

    def commit(folder, files):
        run(write_files(folder, files), "git", "add", "-A")
        return run(folder, "git", "commit", "-m", "change", check=False)

    # A repository of the files as they are now, committed or not.
    hooks, project = tmp_path / "hipport", tmp_path / "project"
    for name in ("hipport", "mappings", "fixtures/conformance/programs"):
        shutil.copytree(REPO / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    run(hooks, "git", "init")
    commit(
        hooks, {name: (REPO / name).read_bytes() for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")}
    )
    revision = run(hooks, "git", "rev-parse", "HEAD").stdout.strip()
    configuration = {"repos": [{"repo": hooks.as_uri(), "rev": revision, "hooks": [{"id": "hipport-check"}]}]}
    run(write_files(project, {".pre-commit-config.yaml": yaml.dump(configuration)}), "git", "init")
    run(project, sys.executable, "-m", "pre_commit", "install")

    passed = commit(project, {"clean.cu": CLEAN})
    assert passed.returncode == 0, passed.stderr
    assert "No known hazards in 1 file" in passed.stderr
    stopped = commit(project, {"hopper.cu": WGMMA})
    assert stopped.returncode == 1
    assert re.search(r"^hopper.cu:1:\d+: error: .*wgmma", stopped.stderr, re.MULTILINE)
    assert run(project, "git", "rev-list", "--count", "HEAD").stdout == "1\n"


def test_the_hook_is_given_what_check_reads():
    (hook,) = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text())
    endings = [*HEADERS, *CXX, *C, *CUDA, ".mk", ".mak", ".cmake", ".py", ".sh", ".inc", ".gpu", ".toml", ".txt", ""]
    endings += [f".{word}" for word in re.findall(r"\w+", hook["files"].replace("?", ""))]
    stems = ["a", "x/A", "Makefile", "make", "pyproject", "CMakeLists"]
    names = [stem + ending + more for stem in stems for ending in endings for more in ("", ".in")]
    assert [name for name in names if is_checkable(name) and not re.search(hook["files"], name)] == []
    assert [name for name in ("a.def", "a.md", "a.cu.o") if re.search(hook["files"], name)] == ["a.def"]
