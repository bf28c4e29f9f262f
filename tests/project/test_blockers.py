"""A blocker says which builds meet it."""

import re
import subprocess

import pytest
from support import write_files

from hipport import api

DNN = "#include <cudnn.h>\n"
MAIN = {"main.cu": "__global__ void k() {}\n"}


def switches(root, files):
    """What each error says that it needs."""
    errors = (item for item in api.check(write_files(root, files)) if item.severity == "error")
    return ["".join(re.findall(r"optional: only builds with (.*) need it", item.message)) for item in errors]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"#ifdef DNN\n{DNN}#endif\n", "DNN defined"),
        (f"#if DNN && !defined(_WIN32)\n{DNN}#endif\n", "DNN defined"),
        (f"#ifndef DNN\n#else\n{DNN}#endif\n", "DNN defined"),
        (f"#ifndef NO_DNN\n{DNN}#endif\n", "NO_DNN undefined"),
        (f"#ifndef DNN\n#define DNN 0\n#endif\n#if DNN\n{DNN}#endif\nint i;\n", "DNN defined"),
        (f"#ifdef A\n{DNN}#endif\n#ifdef B\ncudnnHandle_t handle;\n#endif\n", "A defined or B defined"),
        (f"#ifdef DNN\n{DNN}#endif\ncudnnHandle_t handle;\n", ""),
        (f"#if defined(DNN) || defined(__linux__)\n{DNN}#endif\n", ""),
        (f"#define DNN\n#ifdef DNN\n{DNN}#endif\n", ""),
        (f"#ifdef APP_WITH_CUDA\n{DNN}#endif\n", ""),
        ("#ifdef WIDE\nint n = cudaOccupancyMaxActiveClusters(0, 0, 0);\n#endif\n", "WIDE defined"),
    ],
)
def test_conditions_in_a_source(tmp_path, text, expected):
    assert switches(tmp_path, {"a.cu": text}) == [expected]
    (error,) = (item for item in api.port_code(text).findings if item.severity == "error")
    assert ("optional" in error.message) == bool(expected)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("if(DNN)\n list(APPEND SOURCES src/dnn.cu)\nendif()", "DNN=ON"),
        ("if(WITH_CUDA AND NOT SMALL)\n target_sources(app PRIVATE ${ROOT}/src/dnn.cu)\nendif()", "SMALL=OFF"),
        ("if(SMALL)\nelse()\n add_library(dnn src/dnn.cu)\nendif()", "SMALL=OFF"),
        ("file(GLOB EXTRA src/*.cu)\nif(DNN)\n add_library(dnn ${EXTRA})\nendif()", "DNN=ON"),
        ("file(GLOB ALL src/*.cu)\nadd_library(a ${ALL})\nif(DNN)\n add_library(dnn src/dnn.cu)\nendif()", ""),
        ("if(DNN OR UNIX)\n add_library(dnn src/dnn.cu)\nendif()", ""),
        ("set(DNN ON)\nif(DNN)\n add_library(dnn src/dnn.cu)\nendif()", ""),
        ("add_library(dnn src/dnn.cu)\nif(DNN)\n add_library(more src/dnn.cu)\nendif()", ""),
    ],
)
def test_cmake_options_that_add_a_file(tmp_path, lines, expected):
    files = {"CMakeLists.txt": lines + "\n", "src/dnn.cu": '#include "dnn.h"\n', "src/dnn.h": DNN, **MAIN}
    assert switches(tmp_path, files) == [expected]


def test_a_cmake_option_that_adds_a_folder_or_a_package(tmp_path):
    files = {
        "CMakeLists.txt": 'option(DNN "" OFF)\nif(DNN)\n add_subdirectory(dnn)\nendif()\n',
        "dnn/CMakeLists.txt": "if(MANY)\n find_package(NCCL REQUIRED)\nendif()\nadd_library(dnn a.cu)\n",
        "dnn/a.cu": DNN,
    }
    assert switches(tmp_path, files) == ["DNN=ON and MANY=ON", "DNN=ON"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("CMakeLists.txt", "if(DNN)\n add_definitions(-DHAS_DNN)\nendif()\n", "HAS_DNN defined and DNN=ON"),
        ("CMakeLists.txt", "if(DNN)\n add_compile_definitions(HAS_DNN=1)\nendif()\n", "HAS_DNN defined and DNN=ON"),
        ("CMakeLists.txt", "target_compile_definitions(app PRIVATE HAS_DNN)\n", ""),
        ("Makefile", "DNN ?= 0\nifeq ($(DNN), 1)\nFLAGS += -DHAS_DNN\nendif\n", "HAS_DNN defined and DNN=1"),
        ("Makefile", "ifndef SMALL\nFLAGS += -DHAS_DNN\nendif\n", "HAS_DNN defined and SMALL unset"),
        ("Makefile", "app: a.cu\n\tnvcc -DHAS_DNN a.cu\n", ""),
    ],
)
def test_options_that_define_the_macro(tmp_path, name, text, expected):
    files = {name: text, "a.cu": '#ifdef HAS_DNN\n#include "dnn.h"\n#endif\n', "dnn.h": DNN}
    assert switches(tmp_path, files) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ifdef DNN\nOBJECTS += obj/dnn.o\nendif\napp: $(OBJECTS)\nobj/dnn.o: dnn.cu\n\tnvcc -c dnn.cu\n", "DNN=1"),
        ("ifneq ($(DNN),0)\nEXTRA = dnn.o\nendif\napp: $(EXTRA)\n$(EXTRA): dnn.cu\n\tnvcc -c $<\n", "DNN=1"),
        ("ALL = $(wildcard *.cu)\nifdef DNN\nALL += dnn.cu\nendif\napp: $(ALL:.cu=.o)\n", ""),
    ],
)
def test_make_conditionals_that_add_a_file(tmp_path, text, expected):
    assert switches(tmp_path, {"Makefile": text, "dnn.cu": DNN}) == [expected]


CHECKS = "#define RAY_CHECK(call) { OptixResult result = call; }\n#define RAY_CHECK_ALL(call) RAY_CHECK(call)\n"


@pytest.mark.parametrize(
    ("user", "expected"),
    [
        ("// RAY_CHECK(0)\n#ifdef RAY_CHECK\n#endif\n", []),
        ("void f() { RAY_CHECK(0) }\n", [""]),
        ("void f() { RAY_CHECK_ALL(0) }\n", [""]),
        ("#define ANY(kind) kind##_CHECK(0)\nvoid f() { ANY(RAY) }\n", [""]),
        ("#ifdef RAYS\nvoid f() { RAY_CHECK(0) }\n#endif\n", ["RAYS defined"]),
    ],
)
def test_a_blocker_in_a_macro_counts_where_the_macro_is_used(tmp_path, user, expected):
    assert switches(tmp_path, {"checks.h": CHECKS, "a.cu": '#include "checks.h"\n' + user}) == expected
    assert [item.rule for item in api.port(tmp_path, notes=False).findings] == ["blocked-library"]


def test_a_librarys_macro_is_for_others_to_use(tmp_path):
    assert switches(tmp_path, {"checks.h": CHECKS}) == [""]


def test_one_file_is_checked_among_the_projects_switches(tmp_path):
    files = {"CMakeLists.txt": "if(DNN)\n add_library(dnn a.cu)\nendif()\n", "a.cu": DNN}
    subprocess.run(["git", "init", "-q", write_files(tmp_path, files)], check=True)
    (error,) = api.check(tmp_path / "a.cu")
    assert "DNN=ON" in error.message
