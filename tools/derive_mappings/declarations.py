"""What a set of headers declares, as plain records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind, TranslationUnit, Type, TypeKind

RECORDS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_DECL, CursorKind.CLASS_TEMPLATE)
ALIASES = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
ARRAYS = (TypeKind.INCOMPLETEARRAY, TypeKind.CONSTANTARRAY)


class Shape(NamedTuple):
    """A type as a base name behind pointers. `pointers` says, outermost first, whether each points to const."""

    base: str
    pointers: tuple[bool, ...] = ()


class Parameter(NamedTuple):
    name: str
    written: Shape
    canonical: Shape
    optional: bool


class Declaration(NamedTuple):
    name: str
    kind: str
    header: str
    parameters: tuple[Parameter, ...] | None = None  # of a function that is no template
    shape: Shape | None = None  # what a type stands for
    members: tuple[str, ...] = ()  # a structure's fields or an enumeration's constants
    value: int | None = None
    alias: str = ""  # the name that a macro expands to


Api = dict[str, Declaration]


def read_api(unit: TranslationUnit, roots: Sequence[Path]) -> Api:
    """The global names and the helpers from headers under `roots`. A macro for another name counts as that name."""
    api: Api = {}
    macros: Api = {}
    for declaration in _declarations(unit.cursor, tuple(map(str, roots))):
        known = macros if declaration.kind == "macro" else api
        earlier = known.get(declaration.name)
        if earlier is None or (declaration.members and not earlier.members):
            known[declaration.name] = declaration
    for name, macro in macros.items():
        if target := api.get(macro.alias):
            api[name] = target._replace(name=name, alias=macro.alias)
        else:
            api.setdefault(name, macro)
    return api


def _declarations(parent: Cursor, roots: tuple[str, ...]) -> Iterator[Declaration]:
    for cursor in parent.get_children():
        file = cursor.location.file
        if file is None or not file.name.startswith(roots):
            continue
        if cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from _declarations(cursor, roots)
        elif cursor.kind == CursorKind.NAMESPACE and cursor.spelling == "hipport":
            yield from (each._replace(name=f"hipport::{each.name}") for each in _declarations(cursor, roots))
        else:
            yield from (each for each in _declared(cursor, Path(file.name).name) if each.name.isidentifier())


def _declared(cursor: Cursor, header: str) -> Iterator[Declaration]:
    name, kind = cursor.spelling, cursor.kind
    if kind == CursorKind.MACRO_DEFINITION:
        yield _macro(cursor, header)
    elif kind == CursorKind.FUNCTION_DECL:
        yield Declaration(name, "function", header, parameters=tuple(map(_parameter, cursor.get_arguments())))
    elif kind == CursorKind.FUNCTION_TEMPLATE:
        yield Declaration(name, "function", header)
    elif kind == CursorKind.VAR_DECL:
        yield Declaration(name, "constant", header)
    elif kind in ALIASES:
        meant = cursor.underlying_typedef_type.get_canonical()
        yield Declaration(name, "type", header, shape=_shape(meant), members=_members(meant.get_declaration()))
    elif kind in RECORDS or kind == CursorKind.ENUM_DECL:
        yield Declaration(name, "type", header, shape=Shape(name), members=_members(cursor))
        for child in cursor.get_children():
            if child.kind == CursorKind.ENUM_CONSTANT_DECL:
                yield Declaration(child.spelling, "constant", header, shape=Shape(name), value=child.enum_value)


def _macro(cursor: Cursor, header: str) -> Declaration:
    body = [token.spelling for token in cursor.get_tokens()][1:]
    # The driver's header wraps some new names in a macro that picks the default stream's flavour.
    if len(body) == 4 and body[0].startswith("__") and body[1] == "(":
        body = body[2:3]
    body = [token for token in body if token not in "()"]
    only = body[0] if len(body) == 1 else ""
    try:
        return Declaration(cursor.spelling, "macro", header, value=int(only.rstrip("uUlL"), 0))
    except ValueError:
        return Declaration(cursor.spelling, "macro", header, alias=only)


def _members(cursor: Cursor) -> tuple[str, ...]:
    wanted = (CursorKind.FIELD_DECL, CursorKind.ENUM_CONSTANT_DECL)
    return tuple(child.spelling for child in cursor.get_children() if child.kind in wanted)


def is_optional(parameter: Cursor) -> bool:
    return parameter.type.kind not in ARRAYS and any(child.kind.is_expression() for child in parameter.get_children())


def _parameter(cursor: Cursor) -> Parameter:
    return Parameter(cursor.spelling, _shape(cursor.type), _shape(cursor.type.get_canonical()), is_optional(cursor))


def _shape(type_: Type) -> Shape:
    pointers = []
    while type_.kind == TypeKind.POINTER or type_.kind in ARRAYS:
        inner = type_.get_pointee() if type_.kind == TypeKind.POINTER else type_.element_type
        # A canonical array carries the const of its elements itself.
        pointers.append(inner.is_const_qualified() or (type_.kind in ARRAYS and type_.is_const_qualified()))
        type_ = inner
    if type_.kind == TypeKind.FUNCTIONPROTO:
        return Shape(f"function of {len(type_.argument_types())}", tuple(pointers))
    words = [word for word in type_.spelling.split() if word not in ("const", "struct", "enum", "union", "volatile")]
    return Shape(" ".join(words), tuple(pointers))
