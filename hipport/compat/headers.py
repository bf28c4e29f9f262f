"""Find the helper headers, and the siblings that each one includes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from hipport.syntax.code import Code
from hipport.syntax.lexer import Span, lex
from hipport.syntax.words import only_words
from hipport.text.source import Source

FOLDER = "hipport_compat"
"""The helpers' folder, in this package and at the root of a ported tree."""
CUDA_FOLDER = f"{FOLDER}/cuda"
"""In a port for both vendors, the headers that bear CUDA's file names."""
BOTH_FOLDER = f"{FOLDER}/both"
"""What those headers share."""
INCLUDE_DIR = Path(__file__).parent
"""On the include path, this makes `<hipport_compat/NAME>` resolve."""
RUNTIME = "<hip/hip_runtime.h>"
LIMIT_NEED = "multiprocessors:"
"""With a number, the need of a source that its process is shown no more multiprocessors."""
INLINED_START = b"// hipport: off (helpers)"
INLINED_END = b"// hipport: on"
_SIBLING = rb'(?m)^#include "([\w.]+)"[ \t]*(?://.*)?$'


def is_helper(need: str) -> bool:
    return not need.startswith("<")


def is_helper_file(name: str) -> bool:
    return FOLDER in name.split("/")[:-1]


def is_known(name: str) -> bool:
    return (INCLUDE_DIR / FOLDER / name).is_file()


@cache
def helper_text(name: str) -> bytes:
    text = (INCLUDE_DIR / FOLDER / name).read_bytes()
    if not name.endswith((".sh", ".cmake")):
        return text
    from hipport.compat.build_scripts import filled_in

    return filled_in(name, text)


@cache
def _reached(name: str) -> tuple[str, ...]:
    siblings = [sibling.decode() for sibling in re.findall(_SIBLING, helper_text(name))]
    return (*with_siblings(siblings), name)


def with_siblings(names: Iterable[str]) -> list[str]:
    """The helpers and all that they include, each after what it includes."""
    return list(dict.fromkeys(reached for name in names for reached in _reached(name)))


def without_implied(names: Sequence[str]) -> list[str]:
    """The helpers that none of the others includes."""
    implied = {sibling for name in names for sibling in _reached(name)[:-1]}
    return [name for name in names if name not in implied]


def inlined_lines(name: str) -> list[bytes]:
    """A helper as the filter writes it: without comments, blank lines or the includes of its siblings."""
    text = re.sub(_SIBLING, b"", helper_text(name))
    pieces = []
    done = 0
    for start, end in lex(text).comments:
        pieces.append(text[done:start])
        done = end
    lines = b" ".join([*pieces, text[done:]]).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def inlined_spans(data: bytes) -> list[Span]:
    """Where a source holds inlined helpers."""
    pattern = rb"(?s)%s.*?%s\b" % (re.escape(INLINED_START), INLINED_END)
    return [match.span() for match in re.finditer(pattern, data)] if INLINED_START in data else []


def words_among(name: str, words: set[bytes]) -> set[bytes]:
    """Those of some words that stand in the code of a helper or of what it includes."""
    return {
        word for reached in _reached(name) for word in words if word in helper_text(reached) and word in _words(reached)
    }


@cache
def _words(name: str) -> frozenset[bytes]:
    return frozenset(only_words(lex(helper_text(name)).text).split())


def is_for_hipcc_only(word: bytes, helpers: Iterable[str]) -> bool:
    """Whether these helpers spell a word only under `#ifdef __HIPCC__`, where a host compiler does not see it."""
    guarded: list[bool] = []
    for name in (name for name in with_siblings(helpers) if word in _words(name)):
        code = Code(Source(name, helper_text(name)))
        firsts = [first for first, *_ in code.conditionals]
        hidden = [first for first in firsts if code.match(rb"#ifdef __HIPCC__\b", first.directive.start)]
        guarded += (any(item.start <= use.start < item.end for item in hidden) for use in code.occurrences(word))
    return bool(guarded) and all(guarded)
