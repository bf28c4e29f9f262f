"""Tell which of a tree's files may end up in one program with managed or pinned memory, without reading build files.

Only a source that defines `main`, and the headers that only such sources reach, stand apart. All else is common: any
program may link with it, wherever it lies.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from hipport.compat.headers import inlined_spans
from hipport.errors import HipportError
from hipport.rules.analysis.host_memory import sign_in
from hipport.rules.analysis.whole_program import is_main_source
from hipport.syntax.code import Code
from hipport.syntax.directives import Include
from hipport.text.source import Source
from hipport.text.suffixes import is_header

_COMMON = "/"
"""Stands among the names for all that any program may hold."""


def signs_of_host_memory(
    names: Sequence[str], read: Callable[[str], Source], locate: Callable[[str, Include], str | None]
) -> dict[str, str]:
    """For each file that may share a program with a sign of such memory, one of those signs."""
    signs, mains = {}, set()
    includes: dict[str, list[str]] = {}
    for name in names:
        with suppress(HipportError):  # Porting the file reports that.
            source = read(name)
            code = Code(source, inlined_spans(source.data))
            includes[name] = list(filter(None, (locate(name, include) for include in code.includes)))
            if sign := sign_in(code):
                signs[name] = sign
            if not is_header(name) and is_main_source(code):
                mains.add(name)
    parts = _parts(includes, mains)
    wholes = defaultdict(list)
    for whole, some in parts.items():
        for part in some:
            wholes[part].append(whole)
    return _spread(_spread(signs, wholes), parts)


def _parts(includes: Mapping[str, list[str]], mains: set[str]) -> dict[str, list[str]]:
    """What each file brings into a program."""
    reached = _spread(dict.fromkeys(mains, ""), includes)
    # A header that no program includes is for a library's sources or its users, or is named by a macro.
    common = [name for name in includes if name not in mains and not (is_header(name) and name in reached)]
    parts = {name: [*headers, _COMMON] if name in mains else headers for name, headers in includes.items()}
    return parts | {_COMMON: common}


def _spread(signs: Mapping[str, str], edges: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """The signs, with the nearest of them for all that they lead to."""
    found, pending = dict(signs), list(signs)
    for name in pending:
        for other in edges.get(name, ()):
            if other not in found:
                found[other] = found[name]
                pending.append(other)
    return found
