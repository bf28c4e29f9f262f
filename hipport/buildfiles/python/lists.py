"""Translate options and libraries that stand in a list of strings, in Python or in TOML."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, moved, replaced
from hipport.buildfiles.option_words import STAND_IN, Masks, find_options
from hipport.nvcc.libraries import TOOLKIT_FOLDER, find_library
from hipport.text.findings import Finding, Severity


class Element(NamedTuple):
    word: Word
    value: str
    """The string, or as much of its start as is known."""
    complete: bool = True


class Replacement(NamedTuple):
    """New source text for each of the items that take the place of some elements."""

    elements: Sequence[Element]
    items: Sequence[str]
    change: Finding


def port_options(elements: Sequence[Element], *, for_nvcc: bool) -> Iterator[Replacement | Finding]:
    masks = Masks()
    values = [_masked(element, masks) for element in elements]
    for found in find_options([element.word for element in elements], values, for_nvcc=for_nvcc):
        places = slice(found.first, found.first + found.reading.length)
        covered = elements[places]
        as_written = {value: element.word.text for value, element in zip(values[places], covered, strict=True)}
        if found.reading.severity is Severity.ERROR:
            yield found.change(None)
        elif any(re.search(STAND_IN, item) and item not in as_written for item in found.reading.becomes):
            message = f"{found.span.text} is put together when the build runs; give hipcc's option in its place"
            yield caveat(found.span, pages.UNPORTED, message)
        else:
            items = [as_written.get(item) or _literal(item, covered[0]) for item in found.reading.becomes]
            yield Replacement(covered, items, found.change(", ".join(items)))


def port_library_names(elements: Sequence[Element]) -> Iterator[Replacement]:
    for element in elements:
        if element.complete and (library := find_library(element.value)):
            items = [_literal(library.hip, element)] if library.hip else []
            message = f"{element.value} {library.remark or f'becomes {library.hip}'}"
            change = replaced(*element.word[:2], "", pages.LIBRARY, message, library.severity, not library.remark)
            yield Replacement([element], items, change)


def in_list(replacement: Replacement, text: str) -> Iterator[Finding]:
    """The changes for elements of a list literal. Comments between them stay."""
    words = [element.word for element in replacement.elements]
    if len(words) == 2 and not text[words[0].end : words[1].start].strip(", "):
        words = [Word(words[0].start, words[1].end, "")]
    for index, word in enumerate(words):
        change = replacement.change._replace(routine=replacement.change.routine or index > 0)
        if replacement.items and not index:
            yield moved(change, word.start, word.end, ", ".join(replacement.items))
        else:
            comma = re.compile(r"\s*,[ \t]*|").match(text, word.end)
            start, end = whole_lines(text, word.start, comma.end() if comma else word.end)
            yield moved(change, start, end, "")


def whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """A range, widened to its lines if nothing else is on them."""
    rest = re.compile(r"[ \t]*\r?\n").match(text, end)
    if rest is None:
        return start, end
    line_start = text.rfind("\n", 0, start) + 1
    return (start, end) if text[line_start:start].strip() else (line_start, rest.end())


def _masked(element: Element, masks: Masks) -> str:
    # Paths into the toolkit are ported wherever they stand, and not as options.
    value = re.sub(TOOLKIT_FOLDER, lambda match: masks.hide(match[0]), element.value)
    return value if element.complete else value + masks.hide("")


def _literal(value: str, like: Element) -> str:
    quote = "'" if like.word.text.endswith("'") and "'" not in value else '"'
    return quote + value.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote
