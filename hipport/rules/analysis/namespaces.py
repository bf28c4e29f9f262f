"""Namespace aliases and using-directives, which decide what `cg::reduce` or a bare `WarpReduce` means."""

from functools import cache
from typing import NamedTuple

from hipport.database.rows import Database
from hipport.rules.unit import Unit

QUALIFIED = rb"\w+(?:\s*::\s*\w+)*"


class _Namespaces(NamedTuple):
    aliases: dict[bytes, bytes]
    opened: set[bytes]
    """By `using namespace`."""
    declared: set[bytes]
    """By `namespace NAME {`."""


def _own(unit: Unit) -> _Namespaces:
    found = _Namespaces({}, set(), set())
    for keyword in unit.code.occurrences(b"namespace"):
        match = unit.code.match(
            rb"\s+(?:::\s*)?(%s)\s*(?:=\s*(?:::\s*)?(%s)|([;{]))" % (QUALIFIED, QUALIFIED), keyword.end
        )
        if match and match[2]:
            found.aliases[match[1]] = b"".join(match[2].split())
        elif match:
            (found.opened if match[3] == b";" else found.declared).add(b"".join(match[1].split()))
    return found


def _aliases(unit: Unit) -> dict[bytes, bytes]:
    return unit.analysis(_own).aliases


def _declared(unit: Unit) -> set[bytes]:
    return unit.analysis(_own).declared


def _usings(unit: Unit) -> dict[bytes, frozenset[bytes]]:
    """The namespaces that one source opens, by their first part."""
    found: dict[bytes, set[bytes]] = {}
    for name in unit.analysis(_own).opened:
        found.setdefault(name.partition(b"::")[0], set()).add(name)
    return {first: frozenset(names) for first, names in found.items()}


def is_declared(unit: Unit, namespace: bytes) -> bool:
    """Whether the source, or a project header that it reaches, has a namespace of this name."""
    return unit.visible.has(_declared, namespace)


def cuda_aliases(unit: Unit) -> dict[bytes, bytes]:
    """The words of a source that are aliases of namespaces with rows, and those namespaces."""
    meanings = {alias: _expanded(unit, alias) for alias in unit.visible.among(_aliases, unit.code.words)}
    return {alias: meaning for alias, meaning in meanings.items() if meaning in unit.database.qualified}


def opened_namespaces(unit: Unit) -> list[bytes]:
    """The namespaces with rows that the source, or a project header that it reaches, opens."""
    visible = unit.visible
    if not visible.any(_usings):
        return []
    spellings = _spellings(unit.database)
    firsts = visible.among(_usings, spellings) | visible.common(_usings, _aliases)
    opened = {_expanded(unit, name) for first in firsts for names in visible.values(_usings, first) for name in names}
    return sorted({name for part in opened for name, pieces in spellings.get(part, ()) if pieces <= opened})


@cache
def _spellings(database: Database) -> dict[bytes, list[tuple[bytes, set[bytes]]]]:
    """Under each run of parts of a namespace with rows: the namespaces that it helps to open, and what that takes.

    `using namespace nvcuda; using namespace wmma;` opens nvcuda::wmma.
    """
    found: dict[bytes, list[tuple[bytes, set[bytes]]]] = {}
    for name in database.qualified:
        parts = name.split(b"::")
        for cut, part in enumerate(parts):
            pieces = {b"::".join(parts[:cut]), b"::".join(parts[cut:])} - {b""}
            found.setdefault(part, [])
            found.setdefault(b"::".join(parts[cut:]), []).append((name, pieces))
    return found


def _resolved(unit: Unit) -> dict[bytes, bytes]:
    """What the names that `_expanded` has met stand for."""
    return {}


def _expanded(unit: Unit, name: bytes) -> bytes:
    """A qualified name with the alias at its start replaced, and so on until none is left."""
    resolved = unit.analysis(_resolved)
    chain: dict[bytes, bytes] = {}
    first = name.partition(b"::")[0]
    while first not in resolved and first not in chain:
        chain[first] = _meaning(unit, first)
        first = chain[first].partition(b"::")[0]
    for alias, meaning in reversed(chain.items()):
        resolved[alias] = _replaced(meaning, resolved)
    return _replaced(name, resolved)


def _meaning(unit: Unit, alias: bytes) -> bytes:
    """The nearest definition. `namespace cg = ::cg;` only passes on the one before it."""
    return next((meaning for meaning in unit.visible.nearest_values(_aliases, alias) if meaning != alias), alias)


def _replaced(name: bytes, aliases: dict[bytes, bytes]) -> bytes:
    first, separator, rest = name.partition(b"::")
    return aliases.get(first, first) + separator + rest
