"""A copy knows what it is a port of."""

import subprocess
import sys

import pytest
from support import git, hipport, write_files

from hipport import api

KERNEL = "__global__ void k(int *p) { *p = warpSize; }\n"
BLOCKED = "#include <cudnn.h>\n"


def names(folder):
    found = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    return sorted(name for name in found if "hipport" not in name)


def test_ports_of_several_files_share_a_folder(tmp_path):
    common = '#include "common.h"\n'
    write_files(tmp_path, {"a.cu": common + KERNEL, "b.cu": common, "common.h": "cudaError_t f();\n"})
    api.port(tmp_path / "a.cu", tmp_path / "out")
    helpers = sorted((tmp_path / "out/hipport_compat").iterdir())
    write_files(tmp_path, {"common.h": "cudaError_t g();\n"})
    api.port(tmp_path / "b.cu", tmp_path / "out")
    assert "hipError_t g" in (tmp_path / "out/common.h").read_text()

    write_files(tmp_path, {"b.cu": "int b;\n"})
    api.port(tmp_path / "b.cu", tmp_path / "out")
    assert names(tmp_path / "out") == ["a.cu", "b.cu", "common.h"]
    assert all(path.exists() for path in helpers)


def test_ports_at_the_same_time_take_turns(tmp_path):
    files = {f"k{number}.cu": KERNEL for number in range(4)}
    write_files(tmp_path, files)
    command = [sys.executable, "-m", "hipport", "port", "-o", "out", "--arch", "gfx942"]
    runs = [subprocess.Popen([*command, name], cwd=tmp_path) for name in files]
    assert [run.wait() for run in runs] == [0] * 4
    assert all(f'"../{name}"' in (tmp_path / "out/.hipport-manifest.json").read_text() for name in files)


def test_another_project_neither_replaces_nor_removes_the_first(tmp_path):
    write_files(tmp_path, {"one/main.cu": KERNEL, "one/only.txt": "", "two/main.cu": "int two;\n", "three/3.cu": ""})
    api.port(tmp_path / "one", tmp_path / "out")
    with pytest.raises(api.HipportError, match=f"main.cu: is from the port of {tmp_path}/one"):
        api.port(tmp_path / "two", tmp_path / "out")
    api.port(tmp_path / "three", tmp_path / "out")
    assert names(tmp_path / "out") == ["3.cu", "main.cu", "only.txt"]


def test_a_project_that_has_moved_is_still_followed(tmp_path):
    write_files(tmp_path, {"old/a.cu": KERNEL, "old/b.cu": "", "old/c.cu": ""})
    api.port(tmp_path / "old", tmp_path / "out")
    project = write_files((tmp_path / "old").rename(tmp_path / "new"), {"a.cu": "int a;\n"})
    (project / "c.cu").unlink()
    assert "Removed, as in the project: c.cu" in hipport("port", project, "-o", tmp_path / "out").stdout
    assert (names(tmp_path / "out"), (tmp_path / "out/a.cu").read_text()) == (["a.cu", "b.cu"], "int a;\n")


def test_a_mode_and_a_text_are_followed_apart(tmp_path):
    project, out = write_files(tmp_path / "project", {"theirs": "1", "mine": "1"}), tmp_path / "out"
    api.port(project, out)
    (out / "theirs").chmod(0o755)
    write_files(tmp_path, {"project/theirs": "2", "out/mine": "fix"})
    (project / "mine").chmod(0o755)
    assert api.write_copy(api.port(project), out).kept == ["mine"]
    found = [(path.read_text(), path.stat().st_mode & 0o777) for path in (out / "theirs", out / "mine")]
    assert found == [("2", 0o755), ("fix", 0o755)]


def test_folders_are_copied_unless_git_ignores_them(tmp_path):
    project = write_files(tmp_path / "project", {"k.cu": KERNEL, "obj/k.o": "", ".gitignore": "*.o\nbuild/\n"})
    for folder in ("bin/debug", "build/inner"):
        (project / folder).mkdir(parents=True)
    git(project, "init")
    api.port(project, tmp_path / "out")
    assert names(tmp_path / "out") == [".gitignore", "bin", "bin/debug", "k.cu", "obj"]


def test_a_copy_hides_only_its_own_files(tmp_path):
    write_files(tmp_path, {"project/src/mine.cu": BLOCKED, "other/theirs.cu": KERNEL})
    with pytest.raises(api.HipportError, match=r"holds the project's own src/mine\.cu"):
        api.port(tmp_path / "project", tmp_path / "project/src")
    api.port(tmp_path / "other", tmp_path / "project/src")
    assert api.assess(tmp_path / "project").checked.files == [str(tmp_path / "project/src/mine.cu")]


def test_a_copy_around_the_project_does_not_write_into_it(tmp_path):
    write_files(tmp_path, {"app/app/k.cu": KERNEL})
    with pytest.raises(api.HipportError, match="into the project itself"):
        api.port(tmp_path / "app", tmp_path)


def test_the_longest_name_is_copied(tmp_path):
    name = "k" * 252 + ".cu"
    api.port(write_files(tmp_path / "project", {name: KERNEL}), tmp_path / "out")
    assert names(tmp_path / "out") == [name]


def test_a_copy_that_has_moved_is_still_updated(tmp_path):
    project = write_files(tmp_path / "project", {"a.cu": KERNEL, "b.cu": "", "c.cu": ""})
    api.port(project, project / "hip")
    out = (project / "hip").rename(tmp_path / "out")
    write_files(project, {"a.cu": "int a;\n"})
    (project / "c.cu").unlink()
    api.port(project, out)
    assert (names(out), (out / "a.cu").read_text()) == (["a.cu", "b.cu"], "int a;\n")


def test_a_project_that_has_moved_is_known_by_its_texts_too(tmp_path):
    old = write_files(tmp_path / "old", {"a.cu": "cudaError_t a;\n", "b.cu": "int b;\n"})
    api.port(old, tmp_path / "out")
    (tmp_path / "new").mkdir()
    old.rename(tmp_path / "new/src")
    api.port(tmp_path / "new", tmp_path / "out")
    assert names(tmp_path / "out") == ["src", "src/a.cu", "src/b.cu"]


def test_a_link_into_the_project_by_another_name_leads_into_the_copy(tmp_path):
    project = write_files(tmp_path / "project", {"inc/a.h": "cudaError_t e;\n"})
    (tmp_path / "alias").symlink_to(project)
    (project / "include").symlink_to(tmp_path / "alias/inc")
    (project / "top").symlink_to(tmp_path / "alias")
    api.port(project, tmp_path / "out")
    assert [str((tmp_path / "out" / name).readlink()) for name in ("include", "top")] == ["inc", "."]


def test_a_project_that_git_ignores_keeps_its_empty_folders(tmp_path):
    git(write_files(tmp_path / "outer", {".gitignore": "vendor/\n", "vendor/project/k.cu": ""}), "init")
    (tmp_path / "outer/vendor/project/obj").mkdir()
    api.port(tmp_path / "outer/vendor/project", tmp_path / "out")
    assert names(tmp_path / "out") == ["k.cu", "obj"]


def test_a_copy_has_the_empty_folders_that_git_does_not_ignore_at_any_depth(tmp_path):
    project = write_files(tmp_path / "project", {".gitignore": "build/\n", "src/gpu/k.cu": ""})
    git(project, "init")
    for folder in ("build", "src/gpu/build", "src/gpu/obj/build"):
        (project / folder).mkdir(parents=True)
    api.port(project, tmp_path / "out")
    assert [name for name in names(tmp_path / "out") if name != ".gitignore"] == [
        "src",
        "src/gpu",
        "src/gpu/k.cu",
        "src/gpu/obj",
    ]
