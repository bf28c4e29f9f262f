"""Which spellings of a type mean one of CUDA's vectors, through the project's aliases and macros."""

import re
from itertools import islice

from hipport.rules.analysis.macros import changed_macros
from hipport.rules.analysis.variables import head_of
from hipport.rules.unit import Unit
from hipport.syntax.conditions import Replacement

_BASES = b"char uchar short ushort int uint long ulong longlong ulonglong float double".split()
WIDTHS = {
    **{base + b"%d" % width: width for base in _BASES for width in (1, 2, 3, 4)},
    **{base + b"4_%da" % alignment: 4 for base in _BASES for alignment in (16, 32)},
    **dict.fromkeys(b"cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex".split(), 2),
}
"""How many components each has."""
_SPELLINGS = frozenset((*WIDTHS, *(b"make_" + name for name in WIDTHS)))
_MOST_MEANINGS = 32
_CHOOSERS = (b"conditional", b"conditional_t", b"enable_if", b"enable_if_t", b"remove_cv_t", b"decay_t")


def names_vectors(unit: Unit) -> bool:
    return not unit.code.words.isdisjoint(_SPELLINGS)


def has_vectors(unit: Unit) -> bool:
    """Whether a source, its headers or its includers use any."""
    return bool(unit.context.inherited.vectors) or unit.visible.any(names_vectors)


def _typedefs(unit: Unit) -> dict[bytes, list[bytes]]:
    code = unit.code
    found: dict[bytes, list[bytes]] = {}
    for keyword in code.occurrences(b"typedef", b"using"):
        if keyword.text == b"using" and (match := code.match(rb"\s+(\w+)\s*=\s*([^;{}]{1,400});", keyword.end)):
            found.setdefault(match[1], []).append(match[2])
        elif keyword.text == b"typedef" and (match := code.match(rb"\s([^;{}]{1,400});", keyword.end)):
            first, *others = [code.text[start:end] for start, end in code.split(*match.span(1))] or [b""]
            if named := re.fullmatch(rb"(?s)(.*[\s>)])(\w+)", re.sub(rb"\s*__attribute__\s*\(\(.*?\)\)+", b"", first)):
                for name in filter(re.compile(rb"\w+").fullmatch, (named[2], *others)):
                    found.setdefault(name, []).append(named[1])
    return found


def typedefs(unit: Unit) -> dict[bytes, list[bytes]]:
    """The types that each alias of one source stands for, in any scope and branch."""
    return unit.analysis(_typedefs)


def meanings(unit: Unit, type_text: bytes) -> set[bytes]:
    """All that a type may be once aliases and macros are replaced: a vector's name, or else some other text."""
    return unit.analysis_of(_meanings, type_text)


def _meanings(unit: Unit, type_text: bytes) -> set[bytes]:
    found = set()
    texts = [type_text]
    for text in texts:
        plain = b" ".join(re.sub(rb"\b(?:const|volatile|struct)\b", b"", text).split())
        name = head_of(plain)
        if name in WIDTHS and re.fullmatch(rb"(?:::)?\w+", plain):
            found.add(name)
            continue
        more = [] if re.search(rb"[*&\[][^>]*$", plain) else _replacements(unit, plain, name)
        if not more or len(texts) > _MOST_MEANINGS:
            found.add(plain)
        else:
            texts += [item for item in dict.fromkeys(more) if item not in texts]
    return found


def _replacements(unit: Unit, text: bytes, name: bytes) -> list[bytes]:
    if chooser := re.search(rb"\b(?:%s)\s*<(.*)>" % b"|".join(_CHOOSERS), text):
        return [item.strip() for item in chooser[1].split(b",")]
    found = []
    for header in islice(unit.visible.holding(typedefs, name).in_any_order(), _MOST_MEANINGS):
        found += typedefs(header)[name][:_MOST_MEANINGS]
    for header in islice(unit.visible.holding(changed_macros, name).in_any_order(), _MOST_MEANINGS):
        values = (change.to for change in changed_macros(header)[name][:_MOST_MEANINGS])
        found += [_substituted(value, text) for value in values if isinstance(value, Replacement)]
    return found


def _substituted(macro: Replacement, use: bytes) -> bytes:
    arguments = re.findall(rb"\w+", use.partition(b"(")[2])
    given = dict(zip(re.findall(rb"\w+", macro.parameters or b""), arguments, strict=False))
    return re.sub(rb"\s*##\s*", b"", re.sub(rb"\w+", lambda word: given.get(word[0], word[0]), macro.body))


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
