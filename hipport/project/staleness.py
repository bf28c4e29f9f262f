"""Find the files of a port for both vendors that another port would change."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from hipport.database.rows import load_database
from hipport.project.settings_file import MADE_WITH, both_root, load_settings
from hipport.project.tree import Tree, port_files, read_tree
from hipport.text.findings import Finding, Severity
from hipport.text.source import Source

RULE = "stale-port"
_MOST_NAMED = 5


def stale_files(tree: Tree, chosen: Sequence[str] | None) -> Iterator[Finding]:
    """Of the ports that hold the tree or one of the chosen files. Paths count from the tree's root."""
    roots = [name.removesuffix(MADE_WITH) for name in tree.names if f"/{name}".endswith(f"/{MADE_WITH}")]
    for root in roots:
        if chosen is None or any(name.startswith(root) for name in chosen):
            yield from _stale(_below(tree, root), root)
    if "" not in roots and (outer := both_root(tree.root)) and outer != tree.root:
        yield from _stale(read_tree(outer, load_settings(outer)), os.path.relpath(outer, tree.root))


def _below(tree: Tree, root: str) -> Tree:
    def inner(names: Sequence[str]) -> list[str]:
        return [name.removeprefix(root) for name in names if name.startswith(root)]

    def read(name: str) -> Source:
        return Source(name, tree.read(root + name).data)

    return Tree(tree.root / root, inner(tree.names), read, set(inner(list(tree.links))))


def _stale(tree: Tree, place: str) -> Iterator[Finding]:
    """The port's own settings count, and not the options of the check."""
    port = port_files(tree, load_settings(tree.root)._replace(both=True), routine=False)
    advice = f"run `hipport port {_shown(tree.root)} --both --in-place`"
    names = set(tree.names)
    for name, data in sorted(port.files.items()):
        old = tree.read(name).data if name in names else None
        line, what = (1, "is missing") if old is None else _difference(old, data)
        path = posixpath.normpath(posixpath.join(place, name))
        yield Finding(RULE, Severity.ERROR, path, line, 1, f"{what}; {advice}")


def _shown(folder: Path) -> str:
    return shlex.quote(os.path.relpath(folder))


def _difference(old: bytes, new: bytes) -> tuple[int, str]:
    pairs = enumerate(zip(old.splitlines(), new.splitlines(), strict=False), 1)
    line = next((number for number, (before, after) in pairs if before != after), 1)
    added = frozenset(re.findall(rb"\w+", new)) - frozenset(re.findall(rb"\w+", old))
    if not (lacking := sorted(load_database().keys & added)):
        return line, "the AMD side is out of date here"
    more = f" and {len(lacking) - _MOST_NAMED} more" if len(lacking) > _MOST_NAMED else ""
    return line, f"lacks {b', '.join(lacking[:_MOST_NAMED]).decode()}{more}"
