"""A CMake project with a switch: off, CMake generates the original's commands, and on, those of the plain port."""

import os
import re
import shutil
import subprocess

import pytest
from support import FIXTURES, write_files

ADDED = r'(?:-I"|"-I|-include ")[^"]*/hipport_compat/cuda[^"]*"|--cuda-headers'
HEADERS = {"hipport_compat/cuda/cuda_runtime.h": ""}
SCRIPTS = {
    "condition": 'if(NOT CMAKE_CUDA_FLAGS)\nelseif(CMAKE_CUDA_FLAGS STREQUAL "cuda")\n message(yes)\nendif()',
    "old style": "if(CMAKE_CUDA_FLAGS)\n message(a)\nelse(CMAKE_CUDA_FLAGS)\n message(b)\nendif(CMAKE_CUDA_FLAGS)\n",
    "may be empty": "if(${CMAKE_CUDA_STANDARD} EQUAL 17)\n message(${CMAKE_CUDA_FLAGS})\nendif()\n",
    "match": 'if(CMAKE_CUDA_FLAGS MATCHES "(.)$")\n message(${CMAKE_MATCH_1})\nendif()\n',
    "loop": "foreach(name CUDA::cublas CUDA::cufft)\n message(${name} ${CMAKE_CUDA_FLAGS})\nendforeach()\n",
    "while": "while(CMAKE_CUDA_FLAGS)  # once\n message(x)\n break()\nendwhile()\n",
    "function": 'function(f)\n\tset(a "x\n  CUDA::cublas") # c\n\tmessage("${a}")\nendfunction()\nf()\n',
    "saved on Windows": "\ufeffif(CMAKE_CUDA_FLAGS)\r\nset(a CUDA::cublas)\r\nendif()\r\nmessage(${a})",
}


def cmake(files, folder, *arguments, **variables):
    shutil.rmtree(folder, ignore_errors=True)
    write_files(folder, files)
    environment = {**os.environ, **variables}
    done = subprocess.run(["cmake", *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def generated(files, folder, *arguments, **variables):
    cmake(files, folder, "-B", "build", *arguments, **variables)
    paths = (path for name in ("flags.make", "link.txt", "build.make") for path in folder.rglob(f"*.dir/{name}"))
    return {path: path.read_text() for path in paths}


def test_a_project_in_every_style(rocm, nvcc, ports, tmp_path):
    project, folder = ports(FIXTURES / "builds/cmake"), tmp_path / "a b"
    # The fixture asks for CUDA 12 and for libraries that the installed toolkit may lack.
    for files in project[:3]:
        for name in ("CMakeLists.txt", "legacy/CMakeLists.txt"):
            files[name] = re.sub(rb"FATAL_ERROR| CUDA::\w+|\$\{CUDA_CUBLAS_LIBRARIES}", b"", files[name])
    for_nvidia = {"CUDACXX": str(nvcc.path), "CUDA_PATH": str(nvcc.root), "ROCM_PATH": "/nowhere"}
    without_helpers = {path: project.both[path] for path in project.original}
    assert generated(without_helpers, folder, **for_nvidia) == generated(project.original, folder, **for_nvidia)

    on = generated(project.both | HEADERS, folder, "-DUSE_HIP=ON", ROCM_PATH=str(rocm.root))
    plain = generated(project.plain, folder, ROCM_PATH=str(rocm.root))
    assert {path: re.sub(ADDED, "", text).split() for path, text in on.items()} == {
        path: text.split() for path, text in plain.items()
    }
    flags = re.findall(r"(?m)^(\w+)_(INCLUDES|FLAGS) = (.*)", "".join(on.values()))
    assert {language for language, _, _ in flags} == {"CXX", "HIP"}
    for language, kind, words in flags:
        if kind == "INCLUDES":
            assert words.startswith(f'-I"{folder}/hipport_compat/cuda"')
        else:
            assert ("cuda/cuda_runtime.h" in words) == (language == "HIP")


@pytest.mark.parametrize("path", sorted(FIXTURES.rglob("CMakeLists.txt")), ids=lambda path: path.parent.name)
def test_each_side_of_every_fixture_reads_as_it_should(ports, path):
    """By their text, since four runs of CMake for each would take minutes."""
    original, plain, both = (files[path.name].decode() for files in ports({path.name: path.read_bytes()})[:3])
    both = re.sub(r"option\(USE_HIP .*\n", "", both)
    guard = r"(?s) *if\(USE_HIP\)  # hipport: switch\n(.*?)(?: *else\(\)\n(.*?))? *endif\(\)\n"
    assert re.sub(guard, r"\2", both) == original
    assert re.sub(guard, r"\1", both).replace(" CUDA_HEADERS", "") == plain


@pytest.mark.parametrize("name", SCRIPTS)
def test_edits_in_the_heads_of_blocks(ports, name, tmp_path):
    project = ports({"a.cmake": SCRIPTS[name]})
    nvidia, amd = (
        [f"-DCMAKE_{language}_FLAGS={language.lower()}", f"-DCMAKE_{language}_STANDARD=17", "-P", "a.cmake"]
        for language in ("CUDA", "HIP")
    )
    assert cmake(project.both, tmp_path / "a", *nvidia) == cmake(project.original, tmp_path / "a", *nvidia) != ""
    plain = cmake(project.plain, tmp_path / "a", *amd)
    assert cmake(project.both, tmp_path / "a", "-DUSE_HIP=ON", *amd) == plain
    assert cmake(project.both, tmp_path / "a", *amd, USE_HIP="1") == plain


def test_a_simple_condition_changes_in_one_line(ports):
    text = ports({"a.cmake": "if(CMAKE_CUDA_COMPILER)\n  f()\nendif()\n"}).both["a.cmake"].decode()
    assert text.splitlines()[1:] == [
        "if((USE_HIP AND CMAKE_HIP_COMPILER) OR (NOT USE_HIP AND CMAKE_CUDA_COMPILER))  # hipport: switch",
        "  f()",
        "endif()",
    ]


def test_a_command_that_does_not_change_stands_once(ports):
    text = "enable_language(CUDA)\n\nfind_package(CUDAToolkit)\nadd_library(a a.cu)\nset(b CUDA::cufft)\n"
    both = ports({"CMakeLists.txt": text}).both["CMakeLists.txt"]
    assert (both.count(b"add_library"), both.count(b"if(USE_HIP)")) == (1, 2)


def test_an_installed_package_remembers_the_switch(rocm, ports, tmp_path):
    files = ports(FIXTURES / "builds/package").both | HEADERS
    cmake(files, tmp_path / "package", "-B", "build", "-DUSE_HIP=ON", ROCM_PATH=str(rocm.root))
    user = {
        "countConfig.cmake": (tmp_path / "package/build/countConfig.cmake").read_bytes(),
        "count.cmake": "get_target_property(file ROCm::amdhip64 INTERFACE_LINK_LIBRARIES)\nmessage(${file})",
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(user NONE)\nfind_package(count PATHS .)",
    }
    assert "amdhip64" in cmake(user, tmp_path / "user", "-B", "build", "-Dcount_DIR=.", ROCM_PATH=str(rocm.root))


def test_a_command_that_shares_its_line_with_a_comment_in_brackets_is_an_error(ports):
    text = "set(a CUDA::cublas) #[[ why\n]]\n"
    project = ports({"a.cmake": text})
    assert project.both["a.cmake"].decode() == text
    assert [(item.line, item.severity, item.rule) for item in project.findings] == [(1, "error", "build-unported")]
