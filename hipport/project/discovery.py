"""Which files make up a project, and which of them are C++."""

import os
import posixpath
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from hipport.compat.headers import FOLDER
from hipport.project.git import listed_files
from hipport.settings import Settings

MANIFEST = ".hipport-manifest.json"
"""Marks a folder that `port -o` wrote."""
TEMPORARY = ".hipport-tmp"
_NEVER = frozenset((".git", ".hg", ".svn", "__pycache__"))


def is_helper_file(name: str) -> bool:
    return FOLDER in name.split("/")[:-1]


def project_files(root: Path) -> list[str]:
    """The files and links below a folder, as sorted relative paths.

    In a git repository that is what git tracks or would track, with the submodules. Folders that hold an earlier port
    are left out, and links are never followed.
    """
    names = sorted(set(_below(root)))
    ports = tuple(name.removesuffix(MANIFEST) for name in names if name.endswith("/" + MANIFEST))
    return [name for name in names if not name.startswith(ports) and not name.endswith((MANIFEST, TEMPORARY))]


def _below(folder: Path) -> Iterator[str]:
    listed = listed_files(folder) if any((above / ".git").exists() for above in (folder, *folder.parents)) else None
    if not listed or listed == ["./"]:  # not a repository, or a folder that one ignores
        yield from _walk(folder)
        return
    for name in (name.rstrip("/") for name in listed):
        with suppress(FileNotFoundError, NotADirectoryError):  # tracked, but deleted
            mode = os.lstat(f"{folder}/{name}").st_mode
            if stat.S_ISDIR(mode):
                yield from (f"{name}/{inner}" for inner in _below(folder / name))
            elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                yield name


def _walk(root: Path) -> Iterator[str]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(root / prefix) as entries:
            for entry in entries:
                if entry.name in _NEVER:
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield from [prefix + entry.name] if entry.is_symlink() or entry.is_file() else []
                elif not Path(entry.path, "pyvenv.cfg").exists():  # a virtual environment is not the project's
                    pending.append(f"{prefix}{entry.name}/")


def exclusion(root: Path, settings: Settings) -> Callable[[str], bool]:
    """A test of whether the settings exclude a path that is relative to `root`."""
    if not settings.exclude:
        return lambda _: False
    import pathspec

    patterns = pathspec.GitIgnoreSpec.from_lines(settings.exclude)
    prefix = Path(os.path.relpath(root, settings.folder or root)).as_posix()
    return lambda name: patterns.match_file(posixpath.normpath(posixpath.join(prefix, name)))
