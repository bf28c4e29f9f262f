"""Describe files, links and folders as a manifest does: those that a folder holds, and those that a port wants."""

import hashlib
import os
import posixpath
import stat
from functools import cache
from pathlib import Path

from hipport.project.discovery import project_folders
from hipport.project.manifest import FOLDER, LINK, Entry, with_parents
from hipport.project.tree import TreePort

_HELPER_MODE = 0o644


class Contents:
    """What a folder holds. No link is followed, so there is nothing below one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.at = cache(self._at)

    def _at(self, name: str) -> Entry | None:
        parent = posixpath.dirname(name)
        if parent and not is_folder(self.at(parent)):
            return None
        return _entry(self._folder / name)


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.content == FOLDER


def _entry(path: Path) -> Entry | None:
    try:
        mode = path.lstat().st_mode
    except FileNotFoundError:
        return None
    if stat.S_ISLNK(mode):
        return Entry(LINK + str(path.readlink()))
    if not stat.S_ISREG(mode):
        return Entry(FOLDER if stat.S_ISDIR(mode) else "other", stat.S_IMODE(mode))
    with path.open("rb") as stream:
        return Entry(hashlib.file_digest(stream, "sha256").hexdigest(), stat.S_IMODE(mode))


def wanted_entries(port: TreePort, left_out: Path) -> dict[str, Entry]:
    """All that a fresh copy of the port holds. `left_out` is the copy itself, which may lie in the project."""
    own = f"{left_out.relative_to(port.root).as_posix()}/" if left_out.is_relative_to(port.root) else ()
    files = {name for name in (*port.files, *port.names) if not name.startswith(own)}
    folders = project_folders(port.root, with_parents(port.names)) if port.origin == port.root else []
    folders = [name for name in folders if not (port.root / name in left_out.parents or f"{name}/".startswith(own))]
    names = sorted(with_parents([*files, *folders]))
    entries = (
        (name, _wanted_file(port, name) if name in files else _wanted_folder(port.root / name)) for name in names
    )
    return {name: entry for name, entry in entries if entry}


def _wanted_folder(path: Path) -> Entry:
    """Open to its owner even if the original is not, since hipport has to write there."""
    return Entry(FOLDER, (stat.S_IMODE(path.stat().st_mode) if path.is_dir() else 0o755) | stat.S_IRWXU)


def _wanted_file(port: TreePort, name: str) -> Entry | None:
    path = port.root / name
    if name in port.files:
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else _HELPER_MODE
        return Entry(hashlib.sha256(port.files[name]).hexdigest(), mode)
    if not path.is_symlink():
        return _entry(path)
    # A link into the project must lead into the copy, and one that leads out must still arrive.
    step = path.readlink()
    target = Path(os.path.normpath(path.parent / step))
    if not target.is_relative_to(port.root):
        real = Path(os.path.realpath(path))  # It may come back through another link, such as one above the project.
        return Entry(LINK + (os.path.relpath(real, path.parent) if real.is_relative_to(port.root) else str(target)))
    stays_inside = not step.is_absolute() and not os.path.normpath(Path(name).parent / step).startswith(f"..{os.sep}")
    return Entry(LINK + (str(step) if stays_inside else os.path.relpath(target, path.parent)))
