"""Namespace aliases and using-directives, which decide what `cg::reduce` or a bare `WarpReduce` means."""

from functools import cache
from operator import attrgetter
from typing import NamedTuple

from hipport.database.rows import Database
from hipport.rules.unit import Inherited, Unit
from hipport.syntax.spans import starting_in

QUALIFIED = rb"\w+(?:\s*::\s*\w+)*"


class _Namespaces(NamedTuple):
    aliases: dict[bytes, bytes]
    opened: set[bytes]
    """By `using namespace`."""
    declared: set[bytes]
    """By `namespace NAME {`."""
    starts: dict[bytes, int]
    """Where each alias is first defined, and each opened namespace first opened."""


def _own(unit: Unit) -> _Namespaces:
    found = _Namespaces({}, set(), set(), {})
    for keyword in unit.code.occurrences(b"namespace"):
        match = unit.code.match(
            rb"\s+(?:::\s*)?(%s)\s*(?:=\s*(?:::\s*)?(%s)|([;{]))" % (QUALIFIED, QUALIFIED), keyword.end
        )
        if match and match[2]:
            found.aliases[match[1]] = b"".join(match[2].split())
        elif match:
            (found.opened if match[3] == b";" else found.declared).add(b"".join(match[1].split()))
        if match and match[3] != b"{" and _outlasts_its_block(unit, keyword.start):
            found.starts.setdefault(b"".join(match[1].split()), keyword.start)
    for macro in unit.code.macros if not unit.code.words.isdisjoint(unit.database.qualified) else ():
        body = b"".join(unit.code.text[macro.body : macro.end].split()).removeprefix(b"::")
        if body in unit.database.qualified and macro.parameters is None and body != macro.name:
            found.aliases[macro.name] = body
            found.starts.setdefault(macro.name, macro.start)
    return found


def _outlasts_its_block(unit: Unit, offset: int) -> bool:
    """Whether a header may see what is declared here: one in a function only if it is included there."""
    function = unit.scopes.function_at(offset)
    return function is None or any(starting_in(unit.code.includes, function.body, attrgetter("start")))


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
    inherited = unit.code.words.intersection(unit.analysis(_inherited_aliases))
    meanings = {alias: _expanded(unit, alias) for alias in unit.visible.among(_aliases, unit.code.words) | inherited}
    return {alias: meaning for alias, meaning in meanings.items() if meaning in unit.database.qualified}


def _inherited_aliases(unit: Unit) -> dict[bytes, bytes]:
    return dict(sorted(unit.context.inherited.aliases))


def opened_namespaces(unit: Unit) -> list[bytes]:
    """The namespaces with rows that the source, a project header that it reaches, or one of its includers opens."""
    visible, inherited = unit.visible, unit.context.inherited
    if not visible.any(_usings) and not inherited.opened:
        return []
    spellings = _spellings(unit.database)
    firsts = visible.among(_usings, spellings) | visible.common(_usings, _aliases)
    firsts |= visible.among(_usings, unit.analysis(_inherited_aliases))
    opened = {_expanded(unit, name) for first in firsts for names in visible.values(_usings, first) for name in names}
    opened |= inherited.opened
    return sorted({name for part in opened for name, pieces in spellings.get(part, ()) if pieces <= opened})


def brought_in(unit: Unit) -> list[tuple[int, Inherited]]:
    """The directives and aliases of one source that concern namespaces with rows, and where each starts to hold."""
    own = unit.analysis(_own)
    found = []
    for name, start in own.starts.items():
        meaning = _expanded(unit, name)
        if name in own.aliases and meaning in unit.database.qualified:
            found.append((start, Inherited(aliases=frozenset({(name, meaning)}))))
        if name in own.opened and meaning in _spellings(unit.database):
            found.append((start, Inherited(opened=frozenset({meaning}))))
    return found


def passes_on(unit: Unit, namespace: bytes) -> bool:
    """Whether one of the project's namespaces holds a using-directive, so that `own::Name` may be a library's."""
    return unit.visible.has(_with_usings, namespace)


def _with_usings(unit: Unit) -> set[bytes]:
    own = unit.analysis(_own)
    starts = (own.starts[name] for name in own.opened if name in own.starts and name in unit.database.qualified)
    braces = (brace for start in starts if (brace := unit.code.enclosing(start)) in unit.scopes.containers)
    return {unit.scopes.containers[brace].name.rpartition(b"::")[2] for brace in braces if brace is not None}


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
    meanings = (meaning for meaning in unit.visible.nearest_values(_aliases, alias) if meaning != alias)
    return next(meanings, unit.analysis(_inherited_aliases).get(alias, alias))


def _replaced(name: bytes, aliases: dict[bytes, bytes]) -> bytes:
    first, separator, rest = name.partition(b"::")
    return aliases.get(first, first) + separator + rest
