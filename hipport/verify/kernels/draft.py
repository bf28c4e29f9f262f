"""Draft the TOML file for a kernel from its declaration, which libclang reads.

A draft has only to list what the user must fill in. The types that decide how the inputs are made come from the real
compiler later, so errors that libclang finds in NVIDIA's headers, outside the declaration, do no harm.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clang import cindex
from clang.cindex import Cursor, CursorKind, Type, TypeKind

from hipport.errors import HipportError
from hipport.execution.program import Program
from hipport.nvcc.translation import translate
from hipport.text import suffixes
from hipport.toolchain.cuda import find_nvcc
from hipport.toolchain.libclang import gcc_resource_dir
from hipport.toolchain.rocm import require_rocm
from hipport.verify.kernels.templating import render

_KEEP_GOING = 0x200  # CXTranslationUnit_KeepGoing, which the bindings do not name: a missing header is not the end.
_QUALIFIERS = ("global", "device", "host", "constant", "shared")
_SMALL_FLOAT = r"__(nv_|hip_)?(half|bfloat16|fp8)\w*"


class Entry(NamedTuple):
    """One line of the draft."""

    path: tuple[str, ...]
    kind: str
    """`value`, or for a pointer `integers`, `untyped` or `buffer`."""
    type: str


class Parameter(NamedTuple):
    type: str
    entries: list[Entry]


class Declaration(NamedTuple):
    name: str
    template: list[str]
    parameters: list[Parameter]
    may_use_dynamic_shared: bool
    is_overloaded: bool = False


def draft_spec(program: Program, names: Sequence[str]) -> str:
    source = program.sources[0]
    unit = _parse(source, program.options)
    cursors = list(_declarations(unit.cursor))
    kernels = [cursor for cursor in cursors if _has(cursor, CursorKind.CUDAGLOBAL_ATTR)]
    declarations = [declaration for name in names for declaration in _overloads(name, kernels, unit)]
    variables = [
        _qualified(cursor)
        for cursor in cursors
        if cursor.kind == CursorKind.VAR_DECL
        and not cursor.type.is_const_qualified()
        and (_has(cursor, CursorKind.CUDACONSTANT_ATTR) or _has(cursor, CursorKind.CUDADEVICE_ATTR))
    ]
    return render("draft.toml.jinja", source=source, names=names, kernels=declarations, variables=variables)


def _overloads(name: str, kernels: list[Cursor], unit: cindex.TranslationUnit) -> Iterator[Declaration]:
    # A definition follows its declarations, and its parameter names are the ones that the compiler reports.
    chosen = {cursor.get_usr(): cursor for cursor in kernels if name in (cursor.spelling, _qualified(cursor))}
    if not chosen:
        known = ", ".join(sorted({_qualified(cursor) for cursor in kernels})) or "none"
        raise HipportError(f"{unit.spelling} has no kernel called {name}; there are: {known}")
    for cursor in chosen.values():
        _require_understood(cursor, unit)
        yield _describe(cursor)._replace(is_overloaded=len(chosen) > 1)


def _parse(source: Path, options: tuple[str, ...]) -> cindex.TranslationUnit:
    if suffixes.is_hip(source.name):
        vendor = ["-xhip", "-D__HIP_PLATFORM_AMD__", f"-isystem{require_rocm().include}"]
    else:
        vendor = ["-xcuda", "-D__CUDACC__", *(f"-D__{name}__=__attribute__(({name}))" for name in _QUALIFIERS)]
        if nvcc := find_nvcc():
            vendor += [f"-isystem{nvcc.include}", f"-isystem{nvcc.include / 'cccl'}", "-include", "cuda_runtime.h"]
    arguments = [
        *vendor,
        *("--cuda-host-only", "-nogpuinc", "-nogpulib", "-std=c++17", "-w", "-ferror-limit=0"),
        *("-resource-dir", str(gcc_resource_dir())),
        *_preprocessor_options(options),
    ]
    flags = cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | _KEEP_GOING
    try:
        return cindex.Index.create().parse(str(source), arguments, options=flags)
    except cindex.TranslationUnitLoadError as error:
        raise HipportError(f"libclang could not read {source}") from error


def _preprocessor_options(options: tuple[str, ...]) -> Iterator[str]:
    words = iter(translate(options).options)
    for word in words:
        if word in ("-D", "-U", "-I", "-isystem", "-include"):
            yield from (word, next(words, ""))
        elif word.startswith(("-D", "-U", "-I", "-isystem", "-std=")):
            yield word


def _declarations(scope: Cursor) -> Iterator[Cursor]:
    for cursor in scope.get_children():
        if cursor.location.file is None or cursor.location.is_in_system_header:
            continue
        if cursor.kind in (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL):
            yield from _declarations(cursor)
        elif cursor.kind in (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.VAR_DECL):
            yield cursor


def _children(cursor: Cursor) -> Iterator[Cursor]:
    """The bindings raise an error for any kind of attribute that is newer than they are."""
    for child in cursor.get_children():
        try:
            _ = child.kind
        except ValueError:
            continue
        yield child


def _has(cursor: Cursor, attribute: CursorKind) -> bool:
    return any(child.kind == attribute for child in _children(cursor))


def _qualified(cursor: Cursor) -> str:
    names = [cursor.spelling]
    while (cursor := cursor.semantic_parent) is not None:
        if cursor.kind == CursorKind.NAMESPACE and cursor.spelling:
            names.append(cursor.spelling)
    return "::".join(reversed(names))


def _require_understood(kernel: Cursor, unit: cindex.TranslationUnit) -> None:
    """clang reads an unknown type as int, which would turn a buffer into a number."""
    start, end = kernel.extent.start, kernel.extent.end
    for diagnostic in unit.diagnostics:
        place = diagnostic.location
        if place.file and place.file.name == start.file.name and start.line <= place.line <= end.line:
            raise HipportError(f"libclang cannot read {kernel.spelling}: {diagnostic}; is an -I or -D missing?")


def _describe(kernel: Cursor) -> Declaration:
    children = list(_children(kernel))
    template = [
        f"{'typename' if child.kind == CursorKind.TEMPLATE_TYPE_PARAMETER else child.type.spelling} {child.spelling}"
        for child in children
        if child.kind in (CursorKind.TEMPLATE_TYPE_PARAMETER, CursorKind.TEMPLATE_NON_TYPE_PARAMETER)
    ]
    parameters = [
        Parameter(child.type.spelling, list(_entries((child.spelling or f"#{position}",), child.type, decays=True)))
        for position, child in enumerate((each for each in children if each.kind == CursorKind.PARM_DECL), 1)
    ]
    text = Path(kernel.location.file.name).read_bytes()
    return Declaration(_qualified(kernel), template, parameters, bool(re.search(rb"extern\b[^;{]*__shared__", text)))


def _entries(path: tuple[str, ...], declared: Type, *, decays: bool = False) -> Iterator[Entry]:
    actual = declared.get_canonical()
    if actual.kind == TypeKind.POINTER:
        yield Entry(path, _buffer_kind(actual.get_pointee()), declared.spelling)
    elif decays and actual.kind in (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY):
        yield Entry(path, _buffer_kind(actual.element_type), declared.spelling)
    elif actual.kind == TypeKind.RECORD and not re.fullmatch(_SMALL_FLOAT, actual.get_declaration().spelling):
        fields = [entry for field in actual.get_fields() for entry in _entries(_step(path, field), field.type)]
        yield from fields or [Entry(path, "value", f"{declared.spelling}, as a table of its members")]
    else:
        yield Entry(path, "value", declared.spelling)


def _step(path: tuple[str, ...], field: Cursor) -> tuple[str, ...]:
    """libclang describes an anonymous member in place of its name."""
    return (*path, field.spelling) if field.spelling.isidentifier() else path


def _buffer_kind(element: Type) -> str:
    """Random integers are seldom valid inputs, since so many are indices or lengths."""
    if element.kind == TypeKind.VOID:
        return "untyped"
    is_integer = TypeKind.BOOL.value <= element.kind.value <= TypeKind.INT128.value or element.kind == TypeKind.ENUM
    return "integers" if is_integer else "buffer"
