"""A Makefile with a switch: off, make runs the original's commands, and on, those of the plain port."""

import os
import re
import shutil
import subprocess

import pytest
from support import FIXTURES, REPO, write_files

FOLDERS = sorted(path.parent for root in (FIXTURES, REPO / "examples") for path in root.rglob("Makefile"))
_CAPTURE = {"capture_output": True, "text": True}
ODD_PLACES = {
    "define": "define compile\n$(1): a.cu\n\tnvcc -arch=sm_80 $$< -o $$@\nendef\n$(eval $(call compile,all))\n",
    "canned": "define run =\nnvcc -G a.cu\n@echo done\nendef\nall:\n\t$(run)\n",
    "test": "ifeq ($(X),1)\nelse ifeq ($(shell nvcc -V | grep -c release),1) # new\nV = 1\nendif\nall:;@echo $(V)\n",
    "braces": 'ifeq "${shell nvcc -V | grep release | cut -d, -f1}" ""\nV = none\nendif\nall:;@echo $(V)\n',
    "compared": "CC = nvcc\nifeq ($(CC),nvcc)\nF = -arch=sm_80 -DGPU\nendif\nall:\n\t$(CC) $(F) a.cu\n",
    "continued": "F = -O2 \\\n  -lcublas \\\n  -lm # why \nall:\n\tnvcc $(F)| \\\n\t  cat\n\n\t# c\n\tnvcc -G a.cu\n",
    "head": "all: $(if $(wildcard /usr/local/cuda/bin/nvcc),a,b) ; nvcc -G a.cu\n\t@echo $^\na b:\n",
    "for a target": "all: L = -lcublas\nall:\n\tnvcc a.cu $(L)\nall: L += -lcufft",
    "tabs": "ifndef X\n\tL = -lcublas\nendif\nall:\n\tnvcc a.cu $(L)",
    "prefix": ".RECIPEPREFIX = >\nall:\n>nvcc -G a.cu\n>echo\n",
    "own name": "# About it.\n\nSELF := $(lastword $(MAKEFILE_LIST))\nall:\n\tnvcc $(SELF)\n",
    "saved on Windows": "\ufeffL = -lcublas\r\nifneq ($(shell which nvcc),x)\r\nendif\r\nall:\r\n\tnvcc a.cu $(L)",
}


def planned(files, folder, *arguments, **variables):
    shutil.rmtree(folder, ignore_errors=True)
    environment = {**os.environ, "ROCM_PATH": "/rocm", **variables}
    done = subprocess.run(["make", "-nk", *arguments], cwd=write_files(folder, files), env=environment, **_CAPTURE)
    return done.stdout, done.returncode


def words(plan):
    return [word for word in plan[0].split() if word not in ("--cuda-headers", "-D__HIP_PLATFORM_AMD__")], plan[1]


def compare(project, folder):
    texts = (data.decode() for path, data in project.original.items() if path == "Makefile")
    goals = [goal for text in texts for goal in re.findall(r"(?m)^([\w.]+):", text)]
    original = planned(project.original, folder, *goals)
    for off in ((), ("USE_HIP=0",), ("USE_HIP=",)):
        assert planned(project.original | {"Makefile": project.both["Makefile"]}, folder, *goals, *off) == original
    assert planned(project.both, folder, *goals) == original
    assert words(planned(project.both, folder, *goals, "USE_HIP=1")) == words(planned(project.plain, folder, *goals))
    return original


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_fixtures(ports, folder, tmp_path):
    project = ports(folder)
    compare(project, tmp_path / "a b")
    lines = iter(project.both["Makefile"].splitlines())
    assert all(line in lines for line in project.original["Makefile"].splitlines())


@pytest.mark.parametrize("name", ODD_PLACES)
def test_edits_in_odd_places(ports, name, tmp_path):
    project = ports({"Makefile": ODD_PLACES[name], "a.cu": ""})
    assert b"USE_HIP" in project.both["Makefile"]
    assert compare(project, tmp_path / "project")[1] == 0


def test_neighbours_share_a_guard_and_what_adds_nothing_is_left_out(ports):
    text = "A = -lcublas\n# B\nC = -lcufft\nS = a.c\nA += -lnvidia-ml\n"
    assert ports({"Makefile": text}).both["Makefile"].decode().partition("endif\n\n")[2] == (
        "ifeq ($(USE_HIP),1)  # hipport: switch\nA = -lhipblas\n# B\nC = -lhipfft\n"
        "else\nA = -lcublas\n# B\nC = -lcufft\nendif\nS = a.c\n"
        "ifneq ($(USE_HIP),1)  # hipport: switch\nA += -lnvidia-ml\nendif\n"
    )


@pytest.mark.parametrize("files", [{"Makefile": "!IFDEF A\nL = -lcublas\n!ENDIF\n"}, {"Makefile.msvc": "CC = nvcc\n"}])
def test_a_file_for_another_make_is_left_and_reported(ports, files):
    project = ports(files)
    assert project.both == project.original
    assert [(item.severity, item.rule) for item in project.findings] == [("warning", "build-unported")]


def test_the_switch_reaches_other_makes(ports, tmp_path):
    files = ports({"Makefile": "all:\n\t$(MAKE) -C gpu\n", "gpu/Makefile": "all:\n\tnvcc a.cu\n"}).both
    for arguments, variables in ((["USE_HIP=1"], {}), (["-C", "gpu", "USE_HIP=1"], {}), ([], {"USE_HIP": "1"})):
        assert "/rocm/bin/hipcc" in planned(files, tmp_path / "project", *arguments, **variables)[0]


@pytest.mark.parametrize("search", ["", "export CPATH = /usr/include\n"])
@pytest.mark.parametrize("arguments", [(), ("CFLAGS=-O1",)])
def test_every_host_compile_gets_the_headers_and_the_macro(ports, tmp_path, search, arguments):
    makefile = (
        f"{search}LIBS = -lcudart\nCFLAGS = -O2\nall: built_in.o carried.o written.o own.o\n"
        "carried.o: carried.c\n\t$(CC) $(CFLAGS) -c $<\nwritten.o: written.c\n\t@gcc -c written.c\n"
        "own.o: OWN_FLAGS = -O0\nown.o: own.c\n\t$(CC) $(OWN_FLAGS) -c $<\n"
        "app: carried.o\n\t$(CC) $^ -o $@\n"
    )
    source = "#if !defined(__HIP_PLATFORM_AMD__) || defined(FOUND)\n#error\n#endif\n#include <stdio.h>\nFOUND a;\n"
    files = {f"{name}.c": source for name in ("built_in", "carried", "written", "own")}
    both = ports({"Makefile": makefile, **files}).both | {"hipport_compat/cuda/stdio.h": "#define FOUND int\n"}
    done = subprocess.run(["make", "USE_HIP=1", *arguments], cwd=write_files(tmp_path / "a b", both), **_CAPTURE)
    assert done.returncode == 0, done.stderr
    assert [both["Makefile"].count(line) for line in (b"$(CC) $(CFLAGS) -c", b"$^ -o")] == [1, 1]


@pytest.mark.parametrize(
    ("makefile", "source"),
    [
        ("CFLAGS = -O2\nmain.o: main.c\n\t$(CC) $(CFLAGS) -c $<\n", "host/main.c"),
        ("all: main\n", "host/main.c"),
        ("VPATH = ../src\nall: main.o\n", "src/main.c"),
        ("all:\n\tcc -c ../src/main.c\n", "src/main.c"),
    ],
)
def test_a_makefile_without_a_word_of_cuda_serves_sources_that_have_one(ports, tmp_path, makefile, source):
    files = {
        "host/Makefile": makefile,
        source: '#ifndef __HIP_PLATFORM_AMD__\n#error\n#endif\n#include "../gpu.h"\nFOUND main() {}\n',
        "gpu.h": "#include <cuda_runtime.h>\n",
        "zip/Makefile": "zip.o: zip.c\n\t$(CC) -c $<\n",
        "zip/zip.c": "",
    }
    both = ports(files).both | {"hipport_compat/cuda/cuda_runtime.h": "#define FOUND int\n"}
    done = subprocess.run(["make", "USE_HIP=1"], cwd=write_files(tmp_path, both) / "host", **_CAPTURE)
    assert done.returncode == 0, done.stderr
    assert both["zip/Makefile"].decode() == files["zip/Makefile"]


def test_only_what_is_compiled_as_hip_begins_with_the_runtimes_header(rocm, ports, tmp_path):
    files = {
        "Makefile": "all:\n\tnvcc -E a.cu b.cpp c.c\n",
        "a.cu": "#ifndef FORCED\n#error\n#endif\n",
        **dict.fromkeys(("b.cpp", "c.c"), "#ifdef FORCED\n#error\n#endif\n#include <cuda_runtime.h>\n"),
    }
    both = ports(files).both | {"hipport_compat/cuda/cuda_runtime.h": "#define FORCED\n"}
    command = ["make", "USE_HIP=1", f"ROCM_PATH={rocm.root}"]
    done = subprocess.run(command, cwd=write_files(tmp_path / "a b", both), **_CAPTURE)
    assert done.returncode == 0, done.stderr
