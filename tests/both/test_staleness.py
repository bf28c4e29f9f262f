"""`check` tells when a port for both vendors has to be made again, and the commands keep such a tree whole."""

import os

import pytest
from support import git, hipport, write_files

SOURCE = (
    "__global__ void mask(unsigned *out, int n) {\n  *out = (1u << n) - 1;\n}\nvoid drop(void *p) { cudaFree(p); }\n"
)
MORE = "void clear(void *p) { cudaMemset(p, 0, 4); }\n"


@pytest.fixture(params=["", "gpu"], ids=["at the top", "in a folder"])
def project(request, tmp_path):
    folder = write_files(tmp_path / request.param, {"src/a.cu": SOURCE, "Makefile": "app:\n\tnvcc src/a.cu\n"})
    git(tmp_path, "init", "-q")
    commit(tmp_path)
    assert hipport("port", folder, "--both", "--in-place", "--arch", "gfx1100").returncode == 0
    commit(tmp_path)
    return folder


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "change")


@pytest.mark.parametrize(
    "arguments", [[], ["src"], ["src/a.cu"], ["--staged"], ["--since", "HEAD"], ["--arch", "gfx90a"]]
)
def test_a_new_name_is_an_error_until_the_port_is_made_again(arguments, project):
    assert hipport("check", *arguments, cwd=project).returncode == 0
    write_files(project, {"src/a.cu": (project / "src/a.cu").read_text() + MORE})
    git(project, "add", "-A")
    stale = hipport("check", *arguments, cwd=project)
    assert stale.returncode == 1
    advice = "run `hipport port . --both --in-place` [stale-port]"
    assert f"hipport_compat/both/macros.h:7:1: error: lacks cudaMemset; {advice}" in stale.stdout
    assert hipport("port", ".", "--both", "--in-place", cwd=project).returncode == 0
    git(project, "add", "-A")
    assert hipport("check", *arguments, cwd=project).returncode == 0


def test_the_hook_sees_headers_that_were_not_staged(project):
    write_files(project, {"src/b.cu": MORE})
    hipport("port", ".", "--both", "--in-place", cwd=project)
    git(project, "add", "src")
    assert "[stale-port]" in hipport("check", "--staged", cwd=project).stdout


def test_an_edit_under_a_guard_is_an_error(project):
    source = project / "src/a.cu"
    source.write_text(source.read_text().replace("(1u << n) - 1", "(1u << n) - 2"))
    assert "src/a.cu:3:1: error: the AMD side is out of date here" in hipport("check", cwd=project).stdout


def test_the_tree_remembers_how_it_was_ported(project):
    write_files(project, {"vendor/b.cu": SOURCE})
    hipport("port", project, "--in-place", "--exclude", "vendor")
    assert hipport("port", project, "--diff", env={**os.environ, "HIPPORT_ARCH": "gfx1030"}).stdout == ""
    assert hipport("check", project).returncode == 0


def test_no_pattern_of_the_projects_ignores_a_helper(project):
    write_files(project, {".gitignore": "*.mk\ncuda/\n"})
    assert git(project, "ls-files", "--cached", "--ignored", "--exclude-standard") == ""


def test_the_hook_sees_a_helper_that_is_removed(project):
    git(project, "rm", "-q", "hipport_compat/shifts.h")
    assert "shifts.h:1:1: error: is missing" in hipport("check", "--staged", cwd=project).stdout


def test_a_submodule_counts_where_it_is_checked_out(project, tmp_path_factory):
    library = write_files(tmp_path_factory.mktemp("library"), {"b.cu": MORE})
    git(library, "init", "-q")
    commit(library)
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    hipport("port", project, "--in-place")
    git(project, "add", "-A")
    assert hipport("check", "--staged", cwd=project).returncode == 0
    commit(project)
    git(project, "submodule", "deinit", "library")
    done = hipport("check", cwd=project)
    assert (done.returncode, "library is not checked out" in done.stdout) == (0, True)


@pytest.mark.parametrize("output", [["-o", "../copy"], ["--branch", "amd"]])
def test_an_update_does_not_make_it_a_plain_port(output, tmp_path):
    folder = write_files(tmp_path / "app", {"a.cu": SOURCE})
    git(folder, "init", "-q")
    commit(folder)
    assert hipport("port", ".", "--both", *output, cwd=folder).returncode == 0
    done = hipport("port", ".", *output, cwd=folder)
    assert (done.returncode, "add --both" in done.stderr) == (2, True)


def test_a_part_is_not_ported_in_place(project):
    done = hipport("port", project / "src/a.cu", "--in-place")
    assert (done.returncode, git(project, "status", "--short")) == (2, "")
    assert f"port {project}" in done.stderr


def test_the_setting_and_each_output_give_the_same_tree(tmp_path):
    folder = write_files(tmp_path / "app", {"a.cu": SOURCE, "hipport.toml": "both = true\n"})
    git(folder, "init", "-q")
    commit(folder)
    hipport("port", folder, "-o", tmp_path / "copy")
    hipport("port", folder, "--branch", "amd")
    (tmp_path / "patch").write_text(hipport("port", folder, "--diff").stdout)
    git(folder, "apply", "--index", tmp_path / "patch")
    assert git(folder, "diff", "--cached", "amd") == ""
    names = git(folder, "ls-files").split()
    assert "hipport_compat/cuda/cuda_runtime.h" in names
    assert [name for name in names if (folder / name).read_bytes() != (tmp_path / "copy" / name).read_bytes()] == []
