"""Find the files of a port for both vendors that another port would change."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from hipport.compat.headers import is_helper_file
from hipport.database.rows import load_database
from hipport.project.both import absent_submodules
from hipport.project.discovery import project_files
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
        if not chosen or any(name.startswith(root) for name in chosen):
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

    def finding(severity: Severity, name: str, line: int, message: str) -> Finding:
        return Finding(RULE, severity, posixpath.normpath(posixpath.join(place, name)), line, 1, message)

    tree = _with_submodules(tree)
    if absent := absent_submodules(tree):
        message = f"the submodule {absent[0]} is not checked out, so nothing shows whether the AMD side is up to date"
        yield finding(Severity.WARNING, MADE_WITH, 1, message)
        return
    port = port_files(tree, load_settings(tree.root)._replace(both=True), routine=False)
    repairing = " --compile" if any(item.rule == RULE for item in port.findings) else ""
    advice = f"run `hipport port {_shown(tree.root)} --both --in-place{repairing}`"
    names = set(tree.names)
    for name, data in sorted(port.files.items()):
        line, what = _difference(tree.read(name).data, data) if name in names else (1, "is missing")
        own = "" if is_helper_file(name) else "; to keep lines of your own on that side, first delete the guard's mark"
        yield finding(Severity.ERROR, name, line, f"{what}; {advice}{own}")


def _with_submodules(tree: Tree) -> Tree:
    """git's index does not hold their files, so those on disk serve."""
    folders = [folder for folder in absent_submodules(tree) if (tree.root / folder).is_dir()]
    inner = {f"{folder}/{name}" for folder in folders for name in project_files(tree.root / folder)}
    return tree._replace(
        names=sorted({*tree.names, *inner}),
        read=lambda name: Source.read(tree.root / name, name) if name in inner else tree.read(name),
        links={*tree.links, *(name for name in inner if (tree.root / name).is_symlink())},
    )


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
