"""`build`, `cc` and `--compile` repair from the compiler's errors, and report those that are left."""

import json
import os
import subprocess

import pytest
from support import FIXTURES, git, hipport, write_files

from hipport import api

HEADER = """\
#pragma once
struct Step { __device__ Step(int *) {} __device__ void go() {} };
struct Plan { using Next = Step; };
#ifdef FAST
template <class P> __device__ void advance(int *data) { P::Next(data).go(); }
#else
template <class P> __device__ void advance(int *) {}
#endif
"""
MAIN = """\
#include "plan.cuh"
__global__ void run(int *data) { advance<Plan>(data); }
int main() { run<<<1, 1>>>(nullptr); }
"""
MAKEFILE = """\
LOG = /dev/null
app: src/main.cu
\t@echo once >> $(LOG)
\tcd src && nvcc -DFAST -I../include main.cu -o ../app
"""
LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(p CUDA)
add_executable(app src/main.cu)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE FAST)
"""
SOURCES = {"include/plan.cuh": HEADER, "src/main.cu": MAIN}
REPAIRED = "{ typename P::Next(data).go(); }"
BROKEN = "__global__ void fill(int *out) {\n  *out = warpSize + nowhere;\n}\n"


@pytest.fixture
def project(tmp_path, rocm):
    return write_files(tmp_path / "my project", {**SOURCES, "Makefile": MAKEFILE})


def test_build_repairs_a_header_and_the_copy_stands_alone(project, rocm):
    copy = project.parent / "out"
    done = hipport("build", project, "-o", copy, "--hipify", "off")
    assert done.returncode == 0, done.stderr
    assert "1 missing-typename: include/plan.cuh:5" in done.stdout
    assert f"compiles for gfx942 with ROCm {rocm.short_version}" in done.stdout
    assert "error" not in done.stderr
    assert (project / "include/plan.cuh").read_text() == HEADER
    (copy / "app").unlink()
    subprocess.run(["make", "GPU_TARGETS=gfx942"], cwd=copy, env={**os.environ, "ROCM_PATH": rocm.root}, check=True)

    assert "Kept the repairs of an earlier compile in include/plan.cuh" in hipport("port", project, "-o", copy).stdout
    assert REPAIRED in (copy / "include/plan.cuh").read_text()
    write_files(project, {"include/plan.cuh": f"// Newer.\n{HEADER}"})
    for _ in range(2):
        assert "Could not keep the repairs for include/plan.cuh" in hipport("port", project, "-o", copy).stdout
    assert hipport("build", project, "-o", copy, "--hipify", "off").returncode == 0
    assert "Could not keep" not in hipport("port", project, "-o", copy).stdout


def test_a_name_is_renamed_in_every_file_or_in_none(rocm, tmp_path):
    main = '#include "types.h"\nstatic_assert(uchar(-1) < 0, "signed");\n__global__ void run() {}\nint main() {}\n'
    makefile = "app: main.cu\n\tnvcc $< -o $@\n"
    files = {"types.h": "typedef signed char uchar;\n", "main.cu": main, "Makefile": makefile}
    project, copy = write_files(tmp_path / "p", files), tmp_path / "out"
    assert not api.build(project, copy, hipify="off").failure
    write_files(project, {"main.cu": f"// Newer.\n{main}"})
    assert api.write_copy(api.port(project), copy).unrepaired == ["main.cu", "types.h"]
    assert "uchar_own" not in (copy / "types.h").read_text()
    assert not api.build(project, copy, hipify="off").failure
    assert api.write_copy(api.port(project), copy).repaired == ["main.cu", "types.h"]


def test_a_branch_keeps_its_repairs(project):
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        git(project, *command)
    assert api.port_to_branch(project, "hip", compile=True).port.compiled.succeeded
    write_files(project, {"README": "news"})
    git(project, "add", ".")
    with pytest.raises(api.HipportError, match="README: has uncommitted changes"):
        api.port_to_branch(project, "hip", compile=True)
    git(project, "commit", "-qm", "Second")
    assert api.port_to_branch(project, "hip").repaired == ("include/plan.cuh",)
    assert REPAIRED in git(project, "show", "hip:include/plan.cuh")


@pytest.mark.parametrize("way", ["cmake", "database", "arguments", "file"])
def test_the_options_are_the_projects(way, rocm, tmp_path):
    project = write_files(tmp_path / "p", {**SOURCES, **({"CMakeLists.txt": LISTS} if way == "cmake" else {})})
    entry = {"directory": str(project / "src"), "file": "main.cu", "command": "nvcc -DFAST -I ../include -c main.cu"}
    write_files(tmp_path, {"compile_commands.json": json.dumps([entry])})
    options = {
        "database": {"compile_commands": tmp_path / "compile_commands.json"},
        "arguments": {"build_arguments": ["-DFAST"]},
        "file": {"build_arguments": ["-DFAST", f"-I{project / 'include'}"]},
    }.get(way, {})
    before = sorted(project.rglob("*"))
    port = api.port(project / "src/main.cu" if way == "file" else project, compile=True, **options)
    assert sorted(project.rglob("*")) == before
    if way == "file":  # The header is not part of this port, so it cannot be repaired in it.
        assert [item.rule for item in port.findings if item.severity == "error"] == ["compile-error"]
    else:
        assert port.compiled.succeeded
        assert REPAIRED in port.files["include/plan.cuh"].decode()


def test_what_needs_no_repair_is_compiled_once(project, tmp_path):
    write_files(project, {"Makefile": MAKEFILE.replace("-DFAST", ""), "src/unused.cu": BROKEN})
    for _ in range(2):
        done = hipport("check", "--compile", "--build-arg", f"LOG={tmp_path / 'log'}", cwd=project)
        assert done.returncode == 0, done.stdout
        assert "Part of the port compiles for gfx942" in done.stdout
        assert "Left out, and only read from the source: src/unused.cu." in done.stdout
    assert (tmp_path / "log").read_text() == "once\n"


def test_an_edit_to_a_header_is_compiled_though_the_makefile_ignores_it(project):
    write_files(project, {"Makefile": MAKEFILE.replace("-DFAST", "")})
    assert api.assess(project, compile=True).checked.compiled.succeeded
    write_files(project, {"include/plan.cuh": HEADER + BROKEN})
    assert [(item.rule, item.line) for item in api.check(project, compile=True)] == [("compile-error", 10)]


@pytest.mark.parametrize(("include", "inputs"), [('#include "part.cu"', "$<"), ("", "*.cu")])
def test_an_edit_to_a_source_is_compiled_though_the_makefile_ignores_it(include, inputs, rocm, tmp_path):
    makefile = f"app: main.cu\n\tnvcc {inputs} -o $@\n"
    files = {"main.cu": f"{include}\nint main() {{}}\n", "part.cu": "", "Makefile": makefile}
    project = write_files(tmp_path / "p", files)
    for text, is_sound in (("", True), (BROKEN, False)):
        write_files(project, {"part.cu": text})
        assert api.port(project, compile=True).compiled.succeeded is is_sound
        assert (not api.build(project, tmp_path / "out", hipify="off").failure) is is_sound


def test_only_a_real_include_stands_for_a_compile(rocm, tmp_path):
    main = '// #include "old.cu"\n#include "part.cu"\n'
    write_files(tmp_path, {"main.cu": main, "part.cu": "", "old.cu": BROKEN, "other/part.cu": BROKEN})
    assert [item.path for item in api.port(tmp_path, compile=True).findings if item.severity == "error"] == [
        "old.cu",
        "other/part.cu",
    ]


def test_errors_that_are_left_are_findings_in_every_format(rocm, tmp_path):
    makefile = "all: a.o b.o\n%.o: %.cu\n\tnvcc -c $<\n"
    write_files(tmp_path, {"a.cu": BROKEN, "b.cu": f"\n{BROKEN}", "Makefile": makefile})
    reports = {
        name: hipport("check", "--compile", "--format", name, cwd=tmp_path)
        for name in ("text", "json", "sarif", "github", "html")
    }
    for done in reports.values():
        assert done.returncode == 1
        assert done.stdout.count("use of undeclared identifier") >= 2
    document = json.loads(reports["json"].stdout)
    places = [(item["path"], item["line"], item["column"]) for item in document["findings"]]
    assert places == [("a.cu", 2, 21), ("b.cu", 3, 21)]
    assert document["compiled"]["succeeded"] is False
    for name in ("text", "html"):
        assert f"does not compile for gfx942 with ROCm {rocm.short_version}" in reports[name].stdout


def test_without_a_compiler_the_reports_say_so(tmp_path):
    write_files(tmp_path, {"p/a.cu": BROKEN})
    for command in (["check", "p"], ["check", "p", "--format", "html"], ["port", "p", "-o", "out"]):
        assert "read from the source" in hipport(*command, cwd=tmp_path).stdout
    assert "go with --compile" in hipport("check", "p", "--build-arg", "all", cwd=tmp_path).stderr


def test_a_failed_build_ends_with_its_first_errors(rocm, tmp_path):
    noisy = "void noise() { 1 + 1; }\n"
    write_files(tmp_path, {"p/a.cu": BROKEN + noisy, "p/Makefile": "a.o: a.cu\n\t-nvcc -c $<\n\t@echo done\n"})
    done = hipport("build", "p", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.endswith("p/a.cu:2:21: error: use of undeclared identifier 'nowhere' [compile-error]\n")


def test_an_undefined_symbol_is_found_at_its_name(rocm, tmp_path):
    source = "\nvoid elsewhere(int);\nint main() { elsewhere(1); }\n"
    write_files(tmp_path, {"a.cu": source, "Makefile": "a: a.cu\n\tnvcc $< -o $@\n"})
    (finding,) = api.check(tmp_path, compile=True)
    assert (finding.line, finding.column, "elsewhere(int)" in finding.message) == (2, 6, True)


def test_cc_repairs_files_and_pipes(project):
    options = ["-DFAST", "-Iinclude", "-c", "-o", project.parent / "a.o"]
    done = hipport("cc", "src/main.cu", *options, cwd=project)
    assert done.returncode == 0, done.stderr
    assert "include/plan.cuh:5:57: note: added typename" in done.stderr
    whole = HEADER.replace("#pragma once", "__device__ int lanes() { return warpSize; }") + MAIN.partition("\n")[2]
    done = hipport("cc", "-", *options, stdin=hipport(stdin=whole).stdout, cwd=project)
    assert done.returncode == 0, done.stderr
    assert ":5:57: note: added typename" in done.stderr


def test_static_variables_link_in_relocatable_device_code(rocm, tmp_path):
    done = hipport("cc", "-rdc=true", "-shared", FIXTURES / "rules/static-symbol.cu", "-o", tmp_path / "a.so")
    assert done.returncode == 0, done.stderr


def test_an_announced_error_is_reported_once(rocm, tmp_path):
    source = '__global__ void k(float *p) {\n  asm("mma.sync.aligned.m8n8k4.row.col.f32 {%0};"\n      : "=f"(*p));\n}\n'
    findings = api.check(write_files(tmp_path, {"a.cu": source}), compile=True)
    assert [(item.rule, item.line) for item in findings] == [("inline-ptx", 2)]
