"""Make trees, commits and branches in a git repository, without touching its working tree, index or HEAD."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from hipport.errors import HipportError
from hipport.project.git import as_records, git, records, try_git
from hipport.project.revisions import commit_named

_FILE = "100644"


class Repository:
    def __init__(self, folder: Path) -> None:
        """`folder` may lie anywhere in the repository."""
        found = try_git(folder, "rev-parse", "--show-prefix", environment={"LC_ALL": "C"})
        if b"not a git repository (or any" in found.stderr:
            raise HipportError(f"{folder}: is not in a git repository, which --branch needs; use -o DIR")
        self.folder = folder
        self.prefix = self.ask("rev-parse", "--show-prefix")
        """The folder as seen from the top: empty, or with a slash at its end."""

    def ask(self, *arguments: str) -> str:
        return os.fsdecode(git(self.folder, *arguments)).removesuffix("\n")

    def holds(self, *arguments: str) -> bool:
        return not try_git(self.folder, *arguments).status

    def commit(self, name: str) -> str:
        return commit_named(self.folder, name)

    def tree_of(self, commit: str) -> str:
        return self.ask("rev-parse", f"{commit}^{{tree}}")

    def differing(self, old: str, new: str, kinds: str = "ADMT") -> dict[str, tuple[str, str]]:
        """The files that two trees differ in, as seen from the top, each with its new mode and id.

        Both are zeros for a deleted file. `kinds` are those of git's --diff-filter.
        """
        found = records(git(self.folder, "diff-tree", "-r", "-z", f"--diff-filter={kinds}", old, new))
        fields = (details.split() for details in found[::2])
        return {name: (mode, blob) for (_, mode, _, blob, _), name in zip(fields, found[1::2], strict=True)}

    def content(self, tree: str, name: str) -> bytes:
        """Empty if the tree has no such file."""
        return try_git(self.folder, "cat-file", "blob", f"{tree}:{name}").stdout

    def tree_with(self, commit: str, files: Mapping[str, bytes], modes: Mapping[str, str]) -> str:
        """A commit's tree with some files below the folder replaced or added."""
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, str(number)) for number in range(len(files))]
            for path, data in zip(paths, files.values(), strict=True):
                path.write_bytes(data)
            listing = b"".join(os.fsencode(path) + b"\n" for path in paths)
            blobs = git(self.folder, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).decode()
        pairs = zip(files, blobs.split(), strict=True)
        return self.changed_tree(commit, {self.prefix + name: (modes.get(name, _FILE), blob) for name, blob in pairs})

    def changed_tree(self, tree: str, changes: Mapping[str, tuple[str, str]]) -> str:
        """`changes` are as `differing` gives them."""
        listing = as_records(f"{mode} {blob}\t{name}" for name, (mode, blob) in changes.items())
        with tempfile.TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            git(self.folder, "read-tree", tree, environment=index)
            git(self.folder, "update-index", "-z", "--index-info", stdin=listing, environment=index)
            return git(self.folder, "write-tree", environment=index).decode().strip()

    def make_blob(self, data: bytes) -> str:
        return git(self.folder, "hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()

    def make_commit(self, tree: str, message: str, *parents: str) -> str:
        return self.ask("commit-tree", tree, *(f"-p{parent}" for parent in parents if parent), "-m", message)

    def merged(self, ours: str, theirs: str) -> tuple[str, str]:
        """The tree of a merge, and git's own account of its conflicts if there are any."""
        done = try_git(self.folder, "merge-tree", "--write-tree", "--name-only", ours, theirs)
        if not done.stdout or done.status > 1:
            raise HipportError(f"carrying your commits forward, which needs git 2.38, failed: {done.reason}")
        return done.text.split()[0], done.text.partition("\n\n")[2].strip() if done.status else ""

    def check_movable(self, branch: str) -> None:
        if not self.holds("check-ref-format", f"refs/heads/{branch}") or branch.startswith("-") or branch == "HEAD":
            raise HipportError(f"'{branch}' cannot be the name of a branch")
        if f"branch refs/heads/{branch}" in self.ask("worktree", "list", "--porcelain").splitlines():
            raise HipportError(f"branch {branch} is checked out; switch to the CUDA branch that you want ported")
        # HEAD is detached during a rebase, which cannot finish if its branch has moved.
        common = self.folder / self.ask("rev-parse", "--git-common-dir")
        for file in (*common.glob("rebase-*/head-name"), *common.glob("worktrees/*/rebase-*/head-name")):
            if os.fsdecode(file.read_bytes()).strip() == f"refs/heads/{branch}":
                raise HipportError(f"branch {branch} is being rebased; finish or abort that first")

    def move(self, branch: str, new: str, old: str) -> None:
        """Fails if something else has moved the branch from `old` meanwhile."""
        self.ask("update-ref", "-m", "hipport", f"refs/heads/{branch}", new, old)

    def remote_branches(self, branch: str) -> list[str]:
        """The remotes' branches of one name, such as origin/hip."""
        names = (f"{remote}/{branch}" for remote in self.ask("remote").splitlines())
        return [name for name in names if self.commit(f"refs/remotes/{name}")]

    def fork(self, one: str, other: str) -> str:
        """The newest commit that both hold, if there is one."""
        return try_git(self.folder, "merge-base", one, other).text.strip()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.holds("merge-base", "--is-ancestor", older, newer)
