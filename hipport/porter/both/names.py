"""The C++ that gives one of CUDA's names its meaning in HIP."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from hipport.compat.headers import is_for_hipcc_only
from hipport.database.rows import Database, Row
from hipport.porter.both.forms import WARP_SIZE, is_forwarded

_DEVICE_LIBRARIES = ("intrinsics", "math", "warp")
"""A host compiler has none of their names from CUDA, and the C library has some of its own."""


def macros(rows: Sequence[Row], overloaded: Collection[str], in_c: Collection[str]) -> list[str]:
    """`overloaded` are the helpers that are called through a forwarder, so that the project's overloads are found."""
    everywhere: list[str] = []
    device: list[str] = []
    by_language: list[Row] = []
    for row in rows:
        target = row.hip.replace("::", "_") if row.hip in overloaded else row.hip
        line = f"#define {row.cuda} {target}".rstrip()
        if row.library == "compiler" and row.hip.isidentifier() and row.hip.isupper():
            everywhere += [f"#ifdef {row.hip}", line, "#endif"]
        elif row.library in _DEVICE_LIBRARIES:
            device.append(line)
        elif row.cuda in in_c and "::" in target:
            by_language.append(row)
        else:
            everywhere.append(line)
    cxx = [f"#define {row.cuda} {row.hip}" for row in by_language]
    return [*everywhere, *under("__HIPCC__", device), *under("__cplusplus", cxx, [*map(_for_c, cxx)])]


def _for_c(line: str) -> str:
    return line.replace("hipport::", "hipport_")


def under(macro: str, lines: Sequence[str], otherwise: Sequence[str] = ()) -> list[str]:
    if not lines:
        return [f"#ifndef {macro}", *otherwise, "#endif"] if otherwise else []
    return [f"#ifdef {macro}", *lines, *["#else"] * bool(otherwise), *otherwise, "#endif"]


def needs_forwarder(row: Row) -> bool:
    return row.kind == "function" and is_forwarded(row)


def forwarder(name: str, target: str, helpers: Sequence[str]) -> list[str]:
    return _if_visible(target, helpers, [f"HIPPORT_OVERLOADABLE({name}, {target})"])


def _if_visible(target: str, helpers: Sequence[str], lines: list[str]) -> list[str]:
    is_hidden = target.startswith("__sync") or is_for_hipcc_only(target.rpartition(":")[2].encode(), helpers)
    return under("__HIPCC__", lines) if is_hidden else lines


def declarations(rows: Sequence[Row], database: Database, helpers: Sequence[str], in_c: Collection[str]) -> list[str]:
    """For one header. `helpers` are those that it includes."""
    spaces: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        space, _, name = row.cuda.rpartition("::")
        if row.kind != "namespace" and not is_implied(row, database):
            spaces[space] += _if_visible(row.hip, helpers, list(_declaration(name, row)))
    outer = (name for row in rows for name in _with_parents(row.cuda))
    known = filter(None, (database.row(name.encode()) for name in dict.fromkeys(outer)))
    opened = [row for row in known if row.kind == "namespace"]
    cxx = [line for row in opened for line in _if_visible(row.hip, helpers, [_namespace(row)])]
    for space, lines in sorted(spaces.items()):
        cxx += _within(space, lines)
    plain = (row for row in rows if row.cuda in in_c and "::" not in row.cuda and row.kind in ("type", "constant"))
    c = [
        f"typedef {row.hip} {row.cuda};" if row.kind == "type" else f"enum {{ {row.cuda} = {row.hip} }};"
        for row in plain
    ]
    return under("__cplusplus", ['extern "C++" {', *cxx, "}"] if cxx else [], [*map(_for_c, c)])


def is_implied(row: Row, database: Database) -> bool:
    """Whether the declaration of its namespace serves a name."""
    space, _, name = row.cuda.rpartition("::")
    parent = database.row(space.encode()) if space else None
    return bool(parent and row.hip == f"{parent.hip}::{name}")


def _with_parents(name: str) -> Iterator[str]:
    parts = name.split("::")
    return ("::".join(parts[:count]) for count in range(1, len(parts) + 1))


def _declaration(name: str, row: Row) -> Iterator[str]:
    if row.cuda == WARP_SIZE:
        yield from ("#ifdef __HIPCC__", "#undef warpSize", f"constexpr int warpSize = {row.hip};", "#endif")
    elif "::" in row.cuda and not is_forwarded(row):
        yield f"using ::{row.hip};"
    elif row.kind == "function":
        yield f"HIPPORT_OVERLOADABLE({name}, {row.hip})"
    else:
        yield f"using {name} = {row.hip};" if row.kind == "type" else f"constexpr auto {name} = {row.hip};"


def _namespace(row: Row) -> str:
    """One of hipport's gets an alias, which cannot quietly merge with ROCm's namespace of that name."""
    if row.is_helper:
        space, _, name = row.cuda.rpartition("::")
        alias = f"namespace {name} = ::{row.hip};"
        return " ".join(_within(row.hip if space else "", [alias]))
    return " ".join(_within(row.cuda, [f"using namespace ::{row.hip};"]))


def _within(space: str, lines: list[str]) -> list[str]:
    """Host code may be C++11, which cannot open two namespaces at once."""
    parts = space.split("::")
    return [" ".join(f"namespace {part} {{" for part in parts), *lines, "}" * len(parts)] if space else lines
