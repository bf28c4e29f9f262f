"""Probes of a type: its enumerators, fields, variables and conversions."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Type, TypeKind

from tools.probe.calls import call_probes
from tools.probe.probes import DEVICE, HOST, Probe
from tools.probe.reading import children, spelling

NUMBERS = (
    *("bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned"),
    *("long", "unsigned long", "long long", "unsigned long long", "float", "double"),
)
SMALL_FLOAT = r"__(nv_)?(half|bfloat16|fp8)\w*"
VECTOR = r"(u?(char|short|int|long|longlong)|float|double)[1-4](_\d\da)?|dim3|cu(Float|Double)?Complex"
PADDING = r"(?i)_*(reserved|pad|unused|internal)\w*"

CONVERSIONS = (
    "{to} @({source} a) {{ return static_cast<{to}>(a); }}",
    "{to} @({source} a) {{ return a; }}",
    "void @({to} &b, {source} a) {{ b = a; }}",
    "{to} @(volatile {source} &a) {{ return static_cast<{to}>(a); }}",
    "{to} @(const volatile {source} &a) {{ return a; }}",
    "void @({to} &b, volatile {source} &a) {{ b = a; }}",
    "void @(volatile {to} &b, {source} a) {{ b = a; }}",
    "void @(volatile {to} &b, volatile {source} &a) {{ b = a; }}",
)
VARIABLES = (
    "__device__ {0} @;",
    "__device__ {0} @[2];",
    "__constant__ {0} @[2];",
    "__global__ void @() {{ __shared__ {0} a; __shared__ {0} b[2]; }}",
    'static_assert(std::is_trivial<{0}>::value, "");',
    'static_assert(std::is_trivially_copyable<{0}>::value && std::is_standard_layout<{0}>::value, "");',
    "union @ {{ {0} a; int b; }}; void @_use() {{ @ both; }}",
)


def variable_probes(name: str, type_: Type) -> Iterator[Probe]:
    """The ways to start a variable, and the places where one can live."""
    starts = ("", " = {}", " = {0}") if type_.kind == TypeKind.RECORD else ("", " = 0", " = NULL")
    yield from (Probe(name, "literal", f"void @() {{ {name} a{start}; }}") for start in starts)
    if re.fullmatch(f"{SMALL_FLOAT}|{VECTOR}|curandState.*", name):
        yield from (Probe(name, "variable", form.format(name)) for form in VARIABLES)


def member_probes(name: str, type_: Type) -> Iterator[Probe]:
    declaration = type_.get_declaration()
    for constant in children(declaration, CursorKind.ENUM_CONSTANT_DECL):
        yield Probe(constant.spelling, "enumerator", f"{name} @() {{ return {constant.spelling}; }}")
    if type_.kind != TypeKind.RECORD:
        return
    for path, field in _fields(type_):
        yield Probe(f"{name}.{path}", "field", f"void @({name} &a) {{ (void)a.{path}; }}")
        if field.get_canonical().kind != TypeKind.CONSTANTARRAY:
            yield Probe(f"{name}.{path}", "field", f"void @({name} &a, {spelling(field)} b) {{ a.{path} = b; }}")
    for constructor in children(declaration, CursorKind.CONSTRUCTOR):
        yield from call_probes(constructor, name, one_by_one=False)


def _fields(record: Type) -> Iterator[tuple[str, Type]]:
    """The public fields, with those of nested structures that have no name of their own."""
    for field in record.get_fields():
        if field.access_specifier != AccessSpecifier.PUBLIC or re.fullmatch(PADDING, field.spelling):
            continue
        if field.type.get_canonical().kind == TypeKind.RECORD and "(" in field.type.spelling:
            prefix = f"{field.spelling}." if field.spelling.isidentifier() else ""
            yield from ((prefix + path, inner) for path, inner in _fields(field.type.get_canonical()))
        else:
            yield field.spelling, field.type


def conversion_probes(records: Sequence[Cursor]) -> Iterator[Probe]:
    """Every way from each small float to each number and to the others, and between vectors that convert."""
    names = [record.spelling for record in records]
    small = [name for name in names if re.fullmatch(SMALL_FLOAT, name)]
    pairs = [*product(small, [*NUMBERS, "float2", "float4", "double2", "double4"]), *product(small, small)]
    pairs += [(name, name) for name in names if re.fullmatch(VECTOR, name)]
    pairs += product(["dim3"] if "dim3" in names else [], ["uint3", "int", "unsigned long"])
    for to, source in dict.fromkeys([*pairs, *(pair[::-1] for pair in pairs)]):
        for side, form in product((HOST, DEVICE), CONVERSIONS):
            yield Probe(f"{source} to {to}", "conversion", side + form.format(to=to, source=source))
