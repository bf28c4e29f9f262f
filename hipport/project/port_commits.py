"""The commits that hold nothing but a port, and how to tell that a user has rewritten one.

Such a commit ends in three trailers. `Hipport-Port` is the version of this layout, `Hipport-Source` the commit that was
ported, and `Hipport-Tree` the tree as hipport made it. Version 1 had only the first, and its subject named the source.
"""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hipport.buildfiles.kinds import is_makefile
from hipport.compat.headers import is_helper_file
from hipport.errors import HipportError
from hipport.project.discovery import is_checkable
from hipport.project.repository import Repository

FORMAT_VERSION = 2


class PortCommit(NamedTuple):
    id: str
    tree: str
    source: str
    made_tree: str
    """Empty in version 1."""
    is_recommitted: bool
    """git gives a commit another date when it is amended or rebased."""

    def is_untouched_at(self, tip: str) -> bool:
        return self.id == tip and (self.made_tree == self.tree if self.made_tree else not self.is_recommitted)


def port_message(subject: str, source: str, tree: str) -> str:
    return f"{subject}\n\nHipport-Port: {FORMAT_VERSION}\nHipport-Source: {source}\nHipport-Tree: {tree}"


def last_port(repository: Repository, tip: str, branch: str) -> PortCommit | None:
    form = "--format=%H%n%T%n%P%n%at%n%ct%n%B"
    found = repository.ask(
        "log", "-1", "--topo-order", "--encoding=UTF-8", "-E", "--grep=^Hipport-Port: [0-9]", form, tip, "--"
    )
    if not found:
        return None
    commit, tree, parents, authored, committed, message = found.split("\n", 5)
    # Anywhere in the message, since a squash puts other text after them. Of several squashed ports, the last counts.
    trailers = dict(re.findall(r"(?m)^Hipport-(Port|Source|Tree): ([0-9a-f]+)", message))
    if trailers["Port"] not in ("1", str(FORMAT_VERSION)):
        raise HipportError(f"branch {branch} has version {trailers['Port']}, and this hipport reads {FORMAT_VERSION}")
    named = re.search(r"(?m)^Port ([0-9a-f]{7,}) to HIP", message)
    source = trailers.get("Source") or (named and repository.commit(named[1])) or parents.rpartition(" ")[2]
    return PortCommit(commit, tree, source, trailers.get("Tree", ""), authored != committed)


def base_port(repository: Repository, tip: str, head: str, branch: str) -> PortCommit | None:
    """The last port, passing over those made from the branch itself: they hold the user's fixes, which HEAD lacks."""
    port = last_port(repository, tip, branch)
    while port and port.source and repository.is_ancestor(port.source, port.id):
        earlier = last_port(repository, port.source, branch)
        if not earlier or repository.is_ancestor(port.source, head):
            break
        port = earlier
    return port


def rebased(repository: Repository, port: PortCommit, tree: str, head: str) -> tuple[PortCommit, str]:
    """A port and its untouched tree, with what a rebase has brought into the commit from upstream."""
    onto = repository.fork(port.id, head) if tree != port.tree else ""
    if onto in ("", port.source) or not repository.is_ancestor(port.source, onto):
        return port, tree
    replayed, conflicts = repository.merged(repository.make_commit(tree, "The port as it was made", port.source), onto)
    return (port, tree) if conflicts else (port._replace(source=onto), replayed)


def untouched_tree(repository: Repository, port: PortCommit, port_again: Callable[[str], str]) -> str:
    """The tree of a port without what the user has put into its commit. `port_again` gives that of a commit's port."""
    if port.made_tree == port.tree or (port.made_tree and _is_whole(repository, port.made_tree)):
        return port.made_tree
    if not (port.source and repository.commit(port.source)):
        raise HipportError(
            f"commit {port.id[:12]} may hold changes of yours, and the commit that it is a port of is not in this "
            "clone; fetch the history first (git fetch --unshallow)"
        )
    again = port_again(port.source)
    if again == port.made_tree:
        return again
    # Another release, or other settings, make another port. Where it differs, the commit's text counts as the user's.
    again = _with_its_helpers(repository, port, again)
    again = again if port.made_tree else _with_version_1_includes(repository, port, again)
    return again if port.made_tree or port.is_recommitted or _has_foreign_lines(repository, port, again) else port.tree


def _with_its_helpers(repository: Repository, port: PortCommit, again: str) -> str:
    """Take from the commit the helpers that are known not to be the user's, or they would never be updated."""
    stock = Path(__file__).with_name("version_1_helpers.txt").read_text().split()
    helpers = {name: new for name, new in repository.differing(again, port.tree).items() if is_helper_file(name)}
    known = {name: (mode, blob) for name, (mode, blob) in helpers.items() if blob[:10] in stock or not int(mode)}
    return repository.changed_tree(again, known)


def _with_version_1_includes(repository: Repository, port: PortCommit, again: str) -> str:
    """Makefiles named rocm.mk in another way then. That line is not the user's either."""
    changes = {}
    for name, (mode, _) in repository.differing(port.tree, again, "M").items():
        text, count = re.subn(
            rb"(?m)^include \$\(dir .*\)(?=(?:\.\./)*hipport_compat/rocm\.mk)",
            b"include $(dir $(lastword $(MAKEFILE_LIST)))",
            repository.content(again, name) if is_makefile(name) else b"",
        )
        if count:
            changes[name] = mode, repository.make_blob(text)
    return repository.changed_tree(again, changes)


def _is_whole(repository: Repository, tree: str) -> bool:
    """No branch may lead to the tree any more, and then git prunes it and does not clone it."""
    return repository.holds("rev-list", "--objects", "--quiet", tree)


def _has_foreign_lines(repository: Repository, port: PortCommit, again: str) -> bool:
    """Whether a commit has a line that is neither the source's nor a port's, or lacks one that a port keeps."""
    for name in repository.differing(again, port.tree):
        source, ported, stored = (
            Counter(repository.content(tree, name).splitlines()) for tree in (port.source, again, port.tree)
        )
        added = (line for line in stored - (source | ported) if not re.search(rb"(?i)hip|rocm|gfx|^#", line))
        if is_helper_file(name) or not is_checkable(name) or any(added) or (source & ported) - stored:
            return True
    return False
