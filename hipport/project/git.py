"""Call git, without running anything that the project configures."""

import os
from collections.abc import Iterable
from pathlib import Path

from hipport import programs
from hipport.errors import HipportError

# A repository's own configuration can name programs for the first two, and the third would add to what `log` prints.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "log.showSignature=false")


def try_git(
    folder: Path, *arguments: str, stdin: bytes = b"", environment: programs.Environment | None = None
) -> programs.Finished:
    if "GIT_DIR" in os.environ and "GIT_WORK_TREE" not in os.environ and repository_of(folder):
        # git sets it for the hooks of a linked worktree, and would then take any folder for the top.
        environment = {"GIT_DIR": None, **(environment or {})}
    return programs.run([*_GIT, *arguments], stdin=stdin, folder=folder, environment=environment)


def git(folder: Path, *arguments: str, stdin: bytes = b"", environment: programs.Environment | None = None) -> bytes:
    """What a command prints. A failure is raised with git's reason."""
    done = try_git(folder, *arguments, stdin=stdin, environment=environment)
    if done.status:
        raise HipportError(f"git {arguments[0]} failed: {done.reason}")
    return done.stdout


def records(output: bytes) -> list[str]:
    """The items of an output under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def as_records(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\0" for item in items))


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def _answer(folder: Path, *arguments: str, stdin: bytes = b"") -> list[str] | None:
    """None if git has none: the folder is in no repository that it can read, or git is not installed."""
    try:
        return records(git(folder, *arguments, stdin=stdin)) if repository_of(folder) else None
    except HipportError:
        return None


def listed_files(folder: Path) -> list[str] | None:
    """The tracked files below a folder and the untracked ones that are not ignored. A submodule is one entry."""
    return _answer(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")


def submodules(folder: Path) -> list[str]:
    """Those below a folder, whether they are checked out or not."""
    entries = (entry.partition("\t") for entry in _answer(folder, "ls-files", "-z", "--stage") or ())
    return [name for details, _, name in entries if details.startswith("160000")]


def ignored_among(folder: Path, names: Iterable[str]) -> set[str]:
    # With "./" in front, a name that starts with a colon is not read as a pattern.
    found = _answer(folder, "check-ignore", "-z", "--stdin", stdin=as_records(f"./{name}" for name in names))
    return {name.removeprefix("./") for name in found or ()}


def stored_blobs(folder: Path) -> dict[str, str]:
    """For each file below a folder that git has in its index, the id of its content."""
    entries = (entry.partition("\t") for entry in _answer(folder, "ls-files", "-z", "--stage") or ())
    return {name: details.split()[1] for details, _, name in entries}


def is_blob(data: bytes, blob_id: str) -> bool:
    """Whether some bytes are the content that git knows under an id."""
    import hashlib

    digest = hashlib.sha1 if len(blob_id) == 40 else hashlib.sha256
    return digest(b"blob %d\0%s" % (len(data), data)).hexdigest() == blob_id
