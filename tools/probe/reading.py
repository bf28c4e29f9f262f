"""The declarations in CUDA's headers, those for device code included."""

import re
from collections.abc import Iterator, Sequence

from clang.cindex import Cursor, CursorKind, Type

from hipport.toolchain.libclang import parse
from tools.derive_mappings.headers import FOREIGN
from tools.probe.probes import DEVICE, HOST
from tools.probe.toolkit import Toolkit

# Read as plain C++, with the qualifiers kept as annotations. Only nvcc can read its second declarations of the C
# library, whose functions tools/sweep calls.
_AS_NVCC = """
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __NV_NO_HOST_COMPILER_CHECK 1
#define __COMMON_FUNCTIONS_H__
#include <math.h>
#include <string.h>
#include <crt/host_defines.h>
#undef __location__
#define __location__(place) __attribute__((annotate(#place)))
#include <cuda_runtime.h>
"""


def read_declarations(toolkit: Toolkit, headers: Sequence[str]) -> list[Cursor]:
    """The global declarations that a toolkit's headers make."""
    text = _AS_NVCC + "".join(f"#include <{header}>\n" for header in headers)
    arguments = ["-x", "c++", "-std=c++17", "-D__CUDACC__", *toolkit.include_options, "-I/foreign", "-DNVTX_NO_IMPL"]
    unit = parse("all.cpp", arguments, texts={"all.cpp": text, **FOREIGN})
    return list(_globals(unit.cursor, tuple(map(str, toolkit.folders))))


def _globals(parent: Cursor, roots: tuple[str, ...]) -> Iterator[Cursor]:
    for cursor in parent.get_children():
        if cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from _globals(cursor, roots)
        elif cursor.location.file and cursor.location.file.name.startswith(roots):
            yield cursor


def children(cursor: Cursor, *kinds: CursorKind) -> list[Cursor]:
    return [child for child in cursor.get_children() if child.kind in kinds]


def sides(function: Cursor) -> list[str]:
    """Where a function can be called, as the qualifiers of its callers."""
    places = {child.spelling for child in children(function, CursorKind.ANNOTATE_ATTR)}
    return [side for side, place in ((HOST, "host"), (DEVICE, "device")) if place in places] or [HOST]


def spelling(type_: Type) -> str:
    """A type as a user writes it in front of a name."""
    text = re.sub(r"\b(?:struct|enum|union|__restrict)\b ?", "", type_.spelling).strip()
    return f"probe_type<{text}>" if re.search(r"[(\[]", text) else text
