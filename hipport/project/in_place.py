"""Write a port over its originals, keeping each one that git cannot give back."""

from itertools import count
from pathlib import Path

from hipport.compat.headers import BOTH_FOLDER, CUDA_FOLDER, is_helper_file
from hipport.errors import HipportError
from hipport.project.atomic import write_atomically
from hipport.project.git import is_blob, stored_blobs
from hipport.project.settings_file import both_root
from hipport.project.tree import TreePort
from hipport.text.suffixes import is_header, is_source

BACKUP_SUFFIX = ".prehip"


def write_in_place(port: TreePort) -> list[Path]:
    """Replace the changed files, and return the backups that were needed."""
    if (whole := both_root(port.origin)) and whole != port.origin:
        raise HipportError(
            f"{port.origin}: is part of a port for both vendors, whose headers serve all of it; port {whole}"
        )
    for name in port.files:
        if not (port.root / name).parent.resolve().is_relative_to(port.root):
            raise HipportError(f"{port.root / name}: a link leads out of the project; nothing was written")
    in_git = stored_blobs(port.root)
    backups = []
    for name in sorted(port.files, key=_turn):
        path = port.root / name
        is_generated = name.startswith((f"{CUDA_FOLDER}/", f"{BOTH_FOLDER}/"))
        if path.exists() and not is_generated and not (name in in_git and is_blob(path.read_bytes(), in_git[name])):
            backups.append(back_up(path))
        write_atomically(path, port.files[name], like=path, durable=True)
    return backups


def _turn(name: str) -> int:
    """A file's port depends on the unported state of those after it, so an interrupted run can be finished."""
    if is_helper_file(name):
        return 0
    return 3 if is_header(name) else 2 if is_source(name) else 1


def back_up(path: Path) -> Path:
    """Keep a file's content as NAME.prehip or, if that holds something else, as NAME.prehip.2 and so on."""
    data = path.read_bytes()
    names = (path.with_name(path.name + BACKUP_SUFFIX + (f".{number}" if number > 1 else "")) for number in count(1))
    backup = next(name for name in names if not name.exists() or (name.is_file() and name.read_bytes() == data))
    write_atomically(backup, data, like=path, durable=True)
    return backup
