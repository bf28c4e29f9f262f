"""What commit e37aea6 wrote for fixtures/released/project opens whole. Never write these files again."""

import json
import shutil
import subprocess

import pytest
from support import FIXTURES, git, hipport, write_files

from hipport import api
from hipport.report.verdict_json import verdict_json

RELEASED = FIXTURES / "released"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / "project", tmp_path / "project"))
    return tmp_path / "project"


def holds(new, old, loose=()):
    """Whether JSON has every field that it had, with the same value unless the field is `loose`."""
    if isinstance(old, dict):
        return all(key in new and (key in loose or holds(new[key], value, loose)) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(holds(*pair, loose) for pair in zip(new, old, strict=True))
    return new == old


def test_settings(project):
    assert api.settings_for(project) == api.Settings(
        targets=("gfx942", "gfx1100"),
        exclude=("third_party/", "*_sm90.cu"),
        folder=str(project),
        ignore=frozenset({"late-error-check"}),
        mappings=(("cudaNewThing", "hipNewThing"), ("vendor/fast.cuh", "portable/fast.h")),
        amd_macros=frozenset({"MY_HIP_BUILD"}),
        cuda_version=(12, 2),
        compute_capability=(8, 6),
    )


def test_findings_and_the_baseline(project):
    now = json.loads(hipport("check", "--format", "json").stdout)
    assert holds(now, json.loads((RELEASED / "findings.json").read_text()), loose=("message", "ported"))
    shutil.copy(RELEASED / "hipport-baseline.json", project)
    assert (api.assess().findings, api.assess().known) == ([], 2)


def test_a_trace_and_its_verdict(project, rocm):
    now = json.loads(verdict_json(api.verify("src/scale.cu", on="cpu:gfx942", against=RELEASED / "scale.trace")))
    assert holds(now, json.loads((RELEASED / "verdict.json").read_text()), loose=("summary", "trace", "path", "notes"))


def test_a_kernel_spec(project, rocm, nvcc):
    assert api.verify("src/scale.cu", on="cpu:gfx942", spec=RELEASED / "scale.toml").passed


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".hipport-manifest.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_a_ported_copy(project, tmp_path):
    subprocess.run(["tar", "-xf", RELEASED / "copy.tar.gz", "-C", tmp_path], check=True)
    write_files(tmp_path, {"copy/src/blocked.cu": "// my fix\n", "project/Makefile": "all:\n\tnvcc src/scale.cu\n"})
    (project / "notes.txt").unlink()
    assert api.write_copy(api.port(project), tmp_path / "copy")[:3] == (["src/blocked.cu"], ["notes.txt"], [])
    api.port(project, tmp_path / "fresh")
    assert files(tmp_path / "copy") == {**files(tmp_path / "fresh"), "src/blocked.cu": b"// my fix\n"}


@pytest.mark.parametrize("branch", ["plain", "fixed", "amended", "amended within a second"])
def test_a_port_branch(branch, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-b", "main", RELEASED / "branches.bundle", clone)
    if " " in branch:
        branch = "quick"
        git(clone, "switch", "-c", branch, "origin/amended")
        git(clone, "commit", "--amend", "--no-edit", "--reset-author")
        git(clone, "switch", "main")
    source = clone / "src/scale.cu"
    source.write_text(source.read_text().replace("host[2]", "host[3]"))
    git(clone, "commit", "-am", "Print another value")

    assert not api.port_to_branch(clone, branch).conflicts
    api.port_to_branch(clone, "fresh")
    assert git(clone, "diff", "--numstat", "fresh", branch) == ("" if branch == "plain" else "1\t1\tsrc/scale.cu\n")
    assert ("count = 32" in git(clone, "show", f"{branch}:src/scale.cu")) == (branch != "plain")


def test_a_port_branch_that_was_rebased(tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-b", "main", RELEASED / "branches.bundle", clone)
    git(clone, "branch", "plain", "origin/plain")
    git(write_files(clone, {"src/new.cu": "cudaError_t status;\n"}), "add", ".")
    git(clone, "commit", "-m", "Add a file")
    git(clone, "rebase", "main", "plain")
    git(clone, "switch", "main")
    assert not api.port_to_branch(clone, "plain").conflicts
    api.port_to_branch(clone, "fresh")
    assert git(clone, "diff", "fresh", "plain") == ""


@pytest.mark.parametrize(("name", "line"), [("notes.txt", "Needs ROCm.\n"), ("src/scale.cu", "}\n")])
def test_a_line_amended_within_a_second_that_looks_like_the_ports(name, line, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-b", "plain", RELEASED / "branches.bundle", clone)
    write_files(clone, {name: (clone / name).read_text() + line})
    git(clone, "commit", "-a", "--amend", "--no-edit", "--reset-author")
    git(clone, "switch", "main")
    assert api.port_to_branch(clone, "plain").amended == (name,)
    assert git(clone, "show", f"plain:{name}").endswith(line)
