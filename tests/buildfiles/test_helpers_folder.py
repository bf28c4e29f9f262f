"""A build must not take hipport_compat/ for a part of the project."""

import subprocess
import sys

import pytest
from support import write_files

from hipport.compat.headers import FOLDER, INCLUDE_DIR
from hipport.text import suffixes

PROJECT = '[project]\nname = "pkg"\nversion = "1"\n'
EXTENSION = 'from setuptools import setup, Extension\nsetup(ext_modules=[Extension("x", ["x.c"])])\n'
FOLDER_OF = "\nforeach(h ${H})\nget_filename_component(d ${h} DIRECTORY)\nendforeach()"


def packed(files, folder):
    command = [sys.executable, "setup.py", "-q", "build_py", "--build-lib", "../lib"]
    done = subprocess.run(command, cwd=write_files(folder / "tree", files), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("lib/**/*.py"))


@pytest.mark.parametrize("own", [("pkg/__init__.py", "pkg/inner/a.py", "tests/a.py"), ("pkg.py", "conftest.py")])
def test_setuptools_packs_what_it_did_before(ports, own, tmp_path):
    pytest.importorskip("setuptools", "61")
    project = ports({"pyproject.toml": PROJECT, "setup.py": EXTENSION, "a.cu": ""} | dict.fromkeys(own, ""))
    assert project.both["pyproject.toml"] == project.plain["pyproject.toml"]
    both = project.both | {f"{FOLDER}/extension.py": ""}
    assert packed(both, tmp_path / "both") == packed(project.original, tmp_path / "original") != []


@pytest.mark.parametrize(
    ("files", "warnings"),
    [
        ({"setup.py": "from setuptools import setup\nsetup(name='a')"}, 1),
        ({"pyproject.toml": PROJECT, "setup.py": "setup(**arguments)"}, 1),
        ({"pyproject.toml": PROJECT + "[tool]\nsetuptools = {zip-safe = false}"}, 1),
        ({"setup.py": EXTENSION}, 0),
        ({"pyproject.toml": PROJECT, "setup.py": "setup(packages=find_packages())"}, 0),
        ({"pyproject.toml": PROJECT, "src/a.py": ""}, 0),
        ({"pyproject.toml": PROJECT + '[build-system]\nbuild-backend = "hatchling.build"'}, 0),
        ({"Makefile": 'I := $(addprefix -I,$(shell find . -type d -not -path "./.git*"))'}, 1),
        ({"Makefile": "TOP = $(CURDIR)\nI := $(dir $(shell find $(TOP) -name '*.h'))"}, 1),
        ({"Makefile": "D := $(wildcard */)"}, 1),
        ({"pkg/Makefile": "D := $(shell find .. -name .git -prune -o -type d -print)"}, 1),
        ({"pkg/Makefile": "D := $(shell find . -type d) $(wildcard */)"}, 0),
        ({"Makefile": "S := $(dir $(shell find . -name '*.cu') $(wildcard */*.cpp) $(shell find pkg -type d))"}, 0),
        ({"Makefile": "a.o: $(shell find . -name '*.h')"}, 0),
        ({"Makefile": "D := $(shell find . -type d -not -path '*/hipport_compat*')"}, 0),
        ({"CMakeLists.txt": "file(GLOB_RECURSE H *.h)" + FOLDER_OF}, 1),
        ({"pkg/CMakeLists.txt": "file(GLOB D RELATIVE ${CMAKE_SOURCE_DIR} ${CMAKE_SOURCE_DIR}/*)"}, 1),
        ({"CMakeLists.txt": "file(GLOB_RECURSE D LIST_DIRECTORIES true *)"}, 1),
        ({"CMakeLists.txt": "file(GLOB_RECURSE H *.h *.cu)\nadd_library(a ${H})"}, 0),
        ({"CMakeLists.txt": "file(GLOB_RECURSE H pkg/*.h *.cu)" + FOLDER_OF}, 0),
        ({"CMakeLists.txt": "file(GLOB_RECURSE H *.h)\nlist(FILTER H EXCLUDE REGEX hipport_compat)" + FOLDER_OF}, 0),
    ],
)
def test_what_cannot_be_edited_is_a_warning_where_it_matters(ports, files, warnings):
    findings = ports({**files, "pkg/a.cu": ""}).findings
    assert [item.severity for item in findings if item.rule == "build-helpers"] == ["warning"] * warnings


def test_a_project_without_cuda_is_left_alone(ports):
    project = ports({"pyproject.toml": PROJECT, "pkg/a.c": "", "Makefile": "D := $(wildcard */)"})
    assert (project.both, project.findings) == (project.original, [])


def test_a_search_for_sources_finds_no_helper():
    assert not [path for path in (INCLUDE_DIR / FOLDER).iterdir() if suffixes.language_of(path.name)]
