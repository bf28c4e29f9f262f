"""Every target in mappings/ exists in the real ROCm headers or in the helpers, as libclang reads them."""

import re
import subprocess
from pathlib import Path

import pytest
from clang.cindex import CursorKind, conf

from hipport.compat.headers import FOLDER, INCLUDE_DIR, is_helper, with_siblings
from hipport.database.rows import Database
from hipport.errors import HipportError
from hipport.toolchain.libclang import parse
from tools.derive_mappings.headers import read_hip

# Switches that the user defines, macros that come only with an option or in the device pass, and what is no name.
NOT_DECLARED = r"(__)?HIP_NO_\w+|HIPCUB_STDERR|__HIPCC_RTC__|__CLANG_RDC__|HIPPORT_DEVICE_ARCH|inline|__attribute__.*"


@pytest.fixture(scope="module")
def rows(rocm):
    """The rows with a target in this release. A name that stays and warns says that only some of RCCL's have it."""
    ported = (
        row for row in Database() if row.is_in(rocm.release) and row.hip and not re.fullmatch(NOT_DECLARED, row.hip)
    )
    return [row for row in ported if not (row.hip == row.cuda and row.status == "warning" and row.library == "nccl")]


@pytest.fixture(scope="module")
def parse_hip(rocm):
    asked = subprocess.run([rocm.llvm_tool("clang"), "-print-resource-dir"], capture_output=True, text=True, check=True)
    arguments = ["-x", "hip", "-std=c++17", "--cuda-host-only", "-nogpulib", f"--rocm-path={rocm.root}"]
    arguments += [f"-I{rocm.include}", f"-I{INCLUDE_DIR}"]
    return lambda text: parse(
        "probe.hip", arguments, texts={"probe.hip": text}, resource_dir=Path(asked.stdout.strip()), macros=True
    )


def probe(number, row):
    """Lines that compile only if the target is a macro, a namespace, a field or a declared name."""
    if row.kind == "namespace":
        return f"namespace probe_{number} = {row.hip};\n"
    if row.kind == "member":
        return f"using probe_{number} = decltype(WithMembers::{row.hip});\n"
    declaration = f"namespace probe_{number} {{ using ::{row.hip}; }}\n"
    if "::" in row.hip:
        return declaration
    return f"#if !defined({row.hip}) && __is_identifier({row.hip}) && !__has_builtin({row.hip})\n{declaration}#endif\n"


@pytest.fixture(scope="module")
def names(rows):
    return [row for row in rows if row.kind != "header"]


@pytest.fixture(scope="module")
def unit(rows, names, parse_hip):
    needs = sorted({need for row in Database() for need in row.needs}, key=lambda need: (need != "blas_setup.h", need))
    includes = [
        f"<{FOLDER}/{need}>" if is_helper(need) else need for need in sorted(needs, key=is_helper, reverse=True)
    ]
    includes += dict.fromkeys(f"<{row.hip}>" for row in rows if row.kind == "header" and "*" not in row.hip)
    includes += ["<hipcub/hipcub.hpp>", "<thrust/execution_policy.h>", "<thrust/system/hip/error.h>"]
    text = "".join(f"#include {name}\n" for name in includes)
    text += "struct WithMembers : hipDeviceProp_t, hipMemAllocationProp, hipGraphInstantiateParams {};\n"
    return parse_hip(text + "".join(probe(number, row) for number, row in enumerate(names)))


def declaring_files(unit):
    """For each macro and each probe, the names of the files that declare what it stands for."""
    files = {}
    for cursor in unit.cursor.get_children():
        if cursor.kind == CursorKind.MACRO_DEFINITION and cursor.spelling.startswith("HIPPORT_"):
            files.setdefault(cursor.spelling, set()).add(Path(cursor.location.file.name).name)
        elif cursor.kind == CursorKind.NAMESPACE and cursor.spelling.startswith("probe_"):
            overloads = next(cursor.get_children()).referenced
            count = conf.lib.clang_getNumOverloadedDecls(overloads)
            found = (conf.lib.clang_getOverloadedDecl(overloads, index) for index in range(count))
            files[cursor.spelling] = {Path(each.location.file.name) for each in found}
    return files


def test_every_target_exists_and_each_helper_is_in_a_header_that_its_row_needs(unit, names):
    files = declaring_files(unit)
    helpers = [
        (row, {Path(file).name for file in files.get(row.hip) or files[f"probe_{number}"]})
        for number, row in enumerate(names)
        if re.match(r"hipport::|HIPPORT_\w+(?<!_H)$", row.hip) and row.kind != "namespace"
    ]
    own = {path.name for path in (INCLUDE_DIR / FOLDER).iterdir()}
    assert len(helpers) > 500
    out_of_reach = [
        row.cuda
        for row, declared_in in helpers
        if declared_in & own and not declared_in & set(with_siblings(filter(is_helper, row.needs)))
    ]
    assert out_of_reach == []


@pytest.mark.parametrize("kind", ["function", "namespace"])
def test_the_probe_refuses_a_target_that_does_not_exist(kind, names, parse_hip):
    with pytest.raises(HipportError):
        parse_hip(probe(0, names[0]._replace(hip="hipMallocc", kind=kind)))


def test_each_folder_of_headers_exists(rows, rocm):
    patterns = [row.hip for row in rows if row.kind == "header" and "*" in row.hip]
    assert patterns
    assert [pattern for pattern in patterns if not any(rocm.include.glob(re.sub(r"\*.*", "*", pattern)))] == []


def test_a_target_that_needs_another_release_does_not_compile(rocm):
    absent = [row for row in Database() if not row.is_in(rocm.release)]
    assert [row.hip for row in absent if row.kind == "header" and (rocm.include / row.hip).exists()] == []
    declared = read_hip(rocm.include)
    assert [row.hip for row in absent if row.hip in declared] == []
