"""Tell which of a tree's files may end up in one program with managed or pinned memory, without reading build files.

A file's home is the nearest folder above it that has a source with `main`, or else the root. A program is taken to hold
what its files include, and every source without `main` from their homes and from the homes above those. That is too
much for most programs, and it still keeps apart the programs of a collection of samples.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from hipport.compat.headers import inlined_spans
from hipport.errors import HipportError
from hipport.rules.analysis.host_memory import is_main_source, sign_in
from hipport.syntax.code import Code
from hipport.syntax.directives import Include
from hipport.text.paths import folders_of
from hipport.text.source import Source
from hipport.text.suffixes import is_header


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
    """What each file and each home brings into a program. A home's name ends in a slash."""
    homes = {"", *map(posixpath.dirname, mains)}
    included = {header for headers in includes.values() for header in headers}
    parts: dict[str, list[str]] = defaultdict(list)
    for name, headers in includes.items():
        above = [f"{folder}/" for folder in folders_of(name) if folder in homes]
        parts[name] += (*headers, *above)
        # A header that nothing includes is for a library's users, or is named by a macro.
        if name not in mains and not (is_header(name) and name in included):
            parts[above[0]].append(name)
    return parts


def _spread(signs: Mapping[str, str], edges: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """The signs, with the nearest of them for all that they lead to."""
    found, pending = dict(signs), list(signs)
    for name in pending:
        for other in edges.get(name, ()):
            if other not in found:
                found[other] = found[name]
                pending.append(other)
    return found
