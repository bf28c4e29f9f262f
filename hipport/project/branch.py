"""Commit a port to a git branch, and carry the user's own fixes there forward when upstream moves.

Each run makes a commit that holds nothing but the port of HEAD, marked with the trailer `Hipport-Port: 1`, whose value
is the version of this layout. Its parents are the previous such commit and HEAD. So git finds the previous port as the
base when the new one is merged with the branch, and the merge keeps exactly what the user changed.
"""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import git

from hipport.errors import HipportError
from hipport.project.git import SAFE_CONFIGURATION, is_blob
from hipport.project.revisions import Revision, head_revision
from hipport.project.tree import TreePort, port_files
from hipport.project.workers import Progress
from hipport.settings import Settings
from hipport.text.findings import Finding, Severity
from hipport.text.suffixes import is_source

FORMAT_VERSION = 1
_TRAILER = "Hipport-Port"
_FILE = "100644"


class BranchResult(NamedTuple):
    port: TreePort
    moved: bool
    conflicts: str = ""
    """git's own account of a merge that failed. The branch is then unchanged."""
    incoming: str = ""
    """After conflicts, the branch that holds the new port for the user to merge."""
    uncommitted: bool = False
    """The working tree has changes, which the port does not hold."""


def port_to_branch(
    path: Path, name: str, settings: Settings, *, routine: bool = False, progress: Progress | None = None
) -> BranchResult:
    """Port what HEAD holds below a folder. The working tree, the index and HEAD are not touched."""
    if not path.is_dir():
        raise HipportError(f"{path}: --branch ports a folder of a git repository")
    try:
        with git.Repo(path, search_parent_directories=True) as repo:
            repo.git.set_persistent_git_options(c=list(SAFE_CONFIGURATION))
            return _Brancher(repo, path.resolve(), name).run(settings, routine, progress)
    except git.InvalidGitRepositoryError as error:
        raise HipportError(f"{path}: is not in a git repository, which --branch needs; use -o DIR") from error
    except git.GitCommandError as error:
        reason = str(error.stderr).strip().removeprefix("stderr: ").strip("'").splitlines()[-1:]
        raise HipportError(f"git failed: {' '.join(reason)}") from error


def _unported(submodule: str) -> Finding:
    message = "this submodule stays at its commit, unported; if it holds CUDA, port it to a branch of its own"
    return Finding("outside-tree", Severity.WARNING, submodule, 1, 1, message)


def _is_dirty(revision: Revision) -> bool:
    """Compares sources by content, since `git status` would run the project's filters."""
    root, names, _, links = revision.tree
    sources = (name for name in names if is_source(name) and name not in links and (root / name).is_file())
    return not all(is_blob((root / name).read_bytes(), revision.blobs[name]) for name in sources)


class _Brancher:
    def __init__(self, repo: git.Repo, root: Path, name: str) -> None:
        self.repo, self.git, self.root, self.name = repo, repo.git, root, name
        self.ref = f"refs/heads/{name}"
        inner = root.relative_to(Path(repo.working_dir).resolve()).as_posix()
        self.prefix = "" if inner == "." else inner + "/"

    def run(self, settings: Settings, routine: bool, progress: Progress | None) -> BranchResult:
        head, tip = self._commit("HEAD"), self._commit(self.ref)
        self._check(head)
        previous = self._last_port(tip) if tip else ""
        revision = head_revision(self.root)
        port = port_files(revision.tree, settings, routine=routine, progress=progress)
        port.findings.extend(map(_unported, revision.submodules if "outside-tree" not in settings.ignore else ()))
        tree = self._write_tree(head, revision, port)
        result = BranchResult(port, moved=False, uncommitted=_is_dirty(revision))
        if previous and tree == self.git.rev_parse(f"{previous}^{{tree}}"):
            return result
        message = f"Port {head[:12]} to HIP\n\n{_TRAILER}: {FORMAT_VERSION}"
        new = self._make_commit(tree, message, *([previous] if previous else []), head)
        if tip != previous:
            return self._merge(result, tip, new)
        self.git.update_ref(self.ref, new, tip)
        return result._replace(moved=True)

    def _commit(self, revision: str) -> str:
        return str(self.git.rev_parse("--verify", "--quiet", f"{revision}^{{commit}}", with_exceptions=False))

    def _check(self, head: str) -> None:
        if not head:
            raise HipportError(f"{self.root}: the repository has no commit to port")
        status, _, _ = self.git.check_ref_format(self.ref, with_exceptions=False, with_extended_output=True)
        if status or self.name.startswith("-"):
            raise HipportError(f"'{self.name}' cannot be the name of a branch")
        if f"branch {self.ref}" in self.git.worktree("list", "--porcelain").splitlines():
            raise HipportError(f"branch {self.name} is checked out; switch to the CUDA branch that you want ported")

    def _last_port(self, tip: str) -> str:
        found = self.git.log(
            "-1", "--topo-order", f"--grep=^{_TRAILER}: ", f"--format=%H %(trailers:key={_TRAILER})", tip
        )
        if not found:
            raise HipportError(f"branch {self.name} exists and holds no port by hipport; name another")
        commit, *_, version = found.split()
        if version != str(FORMAT_VERSION):
            raise HipportError(f"branch {self.name} has version {version}, and this hipport reads {FORMAT_VERSION}")
        return str(commit)

    def _write_tree(self, head: str, revision: Revision, port: TreePort) -> str:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as changes:
            for name, data in port.files.items():
                Path(scratch, "content").write_bytes(data)
                blob = self.git.hash_object("-w", "--no-filters", Path(scratch, "content"))
                mode = revision.modes.get(name, _FILE)
                changes.write(os.fsencode(f"{mode} {blob}\t{self.prefix}{name}\0"))
            changes.seek(0)
            with self.git.custom_environment(GIT_INDEX_FILE=str(Path(scratch, "index"))):
                self.git.read_tree(head)
                self.git.update_index("-z", "--index-info", istream=changes)
                return str(self.git.write_tree())

    def _make_commit(self, tree: str, message: str, *parents: str) -> str:
        return str(self.git.commit_tree(tree, *(f"-p{parent}" for parent in parents), "-m", message))

    def _merge(self, result: BranchResult, tip: str, new: str) -> BranchResult:
        if self.git.version_info < (2, 38):
            raise HipportError("carrying your commits forward needs git 2.38 or later")
        arguments = ("--write-tree", "--name-only", tip, new)
        status, output, errors = self.git.merge_tree(*arguments, with_exceptions=False, with_extended_output=True)
        if status > 1:
            raise git.GitCommandError("merge-tree", status, errors)
        if status == 0:
            merged = self._make_commit(output.split()[0], f"Merge the new port into {self.name}", tip, new)
            self.git.update_ref(self.ref, merged, tip)
            return result._replace(moved=True)
        incoming = f"{self.name}-incoming"
        earlier = self._commit(f"refs/heads/{incoming}")
        if earlier and f"{_TRAILER}: " not in self.git.log("-1", "--format=%B", earlier):
            raise HipportError(f"branch {incoming} holds work of yours, and the new port needs that name; rename it")
        self.git.update_ref(f"refs/heads/{incoming}", new, earlier)
        return result._replace(conflicts=output.partition("\n\n")[2], incoming=incoming)
