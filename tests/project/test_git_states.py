"""Whatever state git is in, a command works or says in one line why not."""

import os
import subprocess

import pytest
from support import git, hipport, write_files

CALLS = ["port . --branch hip", "check --staged", "check --since main", "port . -o ../out"]
# A shell line that spoils a repository of one commit, and the exit status of each call.
STATES = {
    "sha256": ("rm -rf .git; git init -qb main --object-format=sha256; git add .; git commit -qm 1", "0000"),
    "no commit": ("rm -rf .git; git init -qb main; git add .", "2020"),
    "damaged index": ("echo x > .git/index", "2200"),
    "damaged HEAD": ("echo x > .git/HEAD", "2220"),
    "lost objects": ("rm -rf .git/objects/??", "2020"),
    "lost worktree": ("rm -rf .git; echo 'gitdir: /nowhere' > .git", "2220"),
    "locked branch": ("touch .git/refs/heads/hip.lock", "2000"),
    "conflict": (
        "git switch -qc b; echo 1 >> k.cu; git commit -qam b; git switch -q main; echo 2 >> k.cu; git commit -qam m;"
        "! git merge b",
        "0200",
    ),
}


@pytest.fixture
def project(tmp_path):
    root = write_files(tmp_path / "project", {"k.cu": "void f() { cudaFree(0); }\n"})
    subprocess.run("git init -qb main && git add . && git commit -qm 1", shell=True, cwd=root, check=True)
    return root


def statuses(project, **options):
    results = [hipport(*call.split(), cwd=project, **options) for call in CALLS]
    for done in results:
        assert "Traceback" not in done.stderr
        assert not done.returncode or done.stderr.count("\n") == 1, done.stderr
    return "".join(str(done.returncode) for done in results)


@pytest.mark.parametrize("name", STATES)
def test_a_state_of_the_repository(project, name):
    script, expected = STATES[name]
    subprocess.run(script, shell=True, cwd=project, check=True, capture_output=True)
    assert statuses(project) == expected


def test_without_git(project):
    assert statuses(project, env={**os.environ, "PATH": "/nowhere"}) == "2220"


def test_since_refuses_a_clone_without_the_fork(project, tmp_path):
    git(project, "branch", "topic")
    git(project, "commit", "--allow-empty", "-m", "2")
    git(project, "clone", "--depth=1", "--no-single-branch", "-b", "topic", project.as_uri(), tmp_path / "clone")
    done = hipport("check", "--since", "origin/main", cwd=tmp_path / "clone")
    assert (done.returncode, "too shallow" in done.stderr) == (2, True)


def test_in_a_hook_of_a_linked_worktree_a_folder_is_not_taken_for_the_top(project, tmp_path):
    git(write_files(project, {"gpu/a.cu": "cudaError_t e;\n"}), "add", ".")
    git(project, "commit", "-m", "2")
    git(project, "worktree", "add", tmp_path / "linked")
    hook = {**os.environ, "GIT_DIR": str(project / ".git/worktrees/linked")}
    assert "uncommitted" not in hipport("port", "gpu", "--branch", "hip", cwd=tmp_path / "linked", env=hook).stdout
    assert git(project, "diff", "--name-only", "main", "hip") == "gpu/a.cu\n"
