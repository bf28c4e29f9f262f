"""What the spelling of a type stands for, through the project's aliases and macros."""

import re
from itertools import islice

from hipport.rules.analysis.functions import substituted
from hipport.rules.analysis.macros import changed_macros
from hipport.rules.analysis.variables import head_of
from hipport.rules.unit import Unit
from hipport.syntax.conditions import Replacement
from hipport.syntax.lexer import pattern_for

_BASES = b"char uchar short ushort int uint long ulong longlong ulonglong float double".split()
WIDTHS = {
    **{base + b"%d" % width: width for base in _BASES for width in (1, 2, 3, 4)},
    **{base + b"4_%da" % alignment: 4 for base in _BASES for alignment in (16, 32)},
    **dict.fromkeys(b"cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex".split(), 2),
}
"""How many components each of CUDA's vectors has."""
_MOST_MEANINGS = 32
_CHOOSERS = (b"conditional", b"conditional_t", b"enable_if", b"enable_if_t", b"remove_cv_t", b"decay_t")
_SCALAR = rb"(?:(?:(?:un)?signed|u?(?:long|short|int|char)|float|double|bool) ?)+|(?:std::)?(?:u?int\d+|s?size)_t"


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
        found += [
            substituted(value, re.findall(rb"\w+", text.partition(b"(")[2]))
            for value in values
            if isinstance(value, Replacement)
        ]
    return found


def is_scalar(unit: Unit, type_text: bytes) -> bool:
    return all(pattern_for(_SCALAR).fullmatch(text) for text in meanings(unit, type_text))


def _type_parameters(unit: Unit) -> set[bytes]:
    code = unit.code
    keywords = code.occurrences(b"class", b"typename") if b"template" in code.words else ()
    return {name[1] for keyword in keywords if (name := code.match(rb"\s+(\w+)\s*[,>=]", keyword.end))}


def type_parameters(unit: Unit) -> set[bytes]:
    """Those of all the templates of one source."""
    return unit.analysis(_type_parameters)


def classes(unit: Unit) -> set[bytes]:
    return {item.name for item in unit.scopes.containers.values() if item.keyword in (b"class", b"struct", b"union")}
