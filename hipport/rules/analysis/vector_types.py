"""Which spellings of a type mean one of CUDA's vectors, through the project's aliases and macros."""

from hipport.rules.analysis.types import WIDTHS, meanings, typedefs
from hipport.rules.unit import Unit

_SPELLINGS = frozenset((*WIDTHS, *(b"make_" + name for name in WIDTHS)))


def plain_name(vector: bytes) -> bytes:
    """The one of a type's names that CUDA and HIP share."""
    if vector in WIDTHS and b"Complex" in vector:
        return b"double2" if b"Double" in vector else b"float2"
    return vector.partition(b"_")[0] if vector in WIDTHS else vector


def names_vectors(unit: Unit) -> bool:
    return not unit.code.words.isdisjoint(_SPELLINGS)


def has_vectors(unit: Unit) -> bool:
    """Whether a source, its headers or its includers use any."""
    return bool(unit.context.inherited.vectors) or unit.visible.any(names_vectors)


def vectors_of(unit: Unit, type_text: bytes) -> set[bytes]:
    """The vectors that a type may be. A name that only an includer defines stands for itself."""
    inherited = unit.context.inherited.vectors
    return {name for name in meanings(unit, type_text) if name in WIDTHS or name in inherited}


def certain_width(unit: Unit, type_text: bytes) -> int | None:
    """The number of components, if the type is a vector of one width in every build. `X::type` may be anything."""
    widths = {WIDTHS.get(name) for name in meanings(unit, type_text)}
    return widths.pop() if len(widths) == 1 and b"::" not in type_text.lstrip(b":") else None


def vector_names(unit: Unit) -> frozenset[bytes]:
    """The vectors that one source names, and its aliases for them."""
    if not names_vectors(unit):
        return frozenset()
    bodies = ((macro.name, unit.code.text[macro.body : macro.end].strip()) for macro in unit.code.macros)
    aliases = {name for name, body in bodies if body in WIDTHS} | set(typedefs(unit))
    named = {word.removeprefix(b"make_") for word in unit.code.words & _SPELLINGS}
    return frozenset(named.union(name for name in aliases if vectors_of(unit, name)))
