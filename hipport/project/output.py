"""Write a port to a folder of its own, never over anything that hipport did not put there."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hipport.compat.headers import is_helper_file
from hipport.errors import HipportError
from hipport.project.atomic import discard, replacing, temporary_for
from hipport.project.entries import Contents, is_folder
from hipport.project.kept_repairs import keep, records_in
from hipport.project.manifest import LINK, MANIFEST, Entry, read_manifest, write_manifest
from hipport.project.tree import TreePort
from hipport.project.update import Update
from hipport.text.suffixes import is_source


class CopyResult(NamedTuple):
    """What an update did beside the expected. Names count from the copy."""

    kept: list[str]
    """The user has changed these, and they are as the user left them."""
    removed: list[str]
    """The project no longer has these."""
    restored: list[str]
    """These were missing from the copy."""
    repaired: list[str]
    """These have the repairs of an earlier compile again."""
    unrepaired: list[str]
    """These cannot have them, having changed since."""
    written: list[str]


def write_copy(port: TreePort, destination: Path) -> CopyResult:
    """Make the folder hold the ported project, beside the ports of others that it may hold.

    Nothing is written if that would lose anything. Files that are right already keep their times, for make.
    """
    copy = Path(os.path.realpath(destination))
    _check_apart(port, copy)
    copy.mkdir(parents=True, exist_ok=True)
    with _locked(copy):
        manifest = read_manifest(copy)
        left = Contents(copy)
        for name in manifest.pending:
            if left.at(temporary_for(Path(name)).as_posix()):
                discard(temporary_for(copy / name))
        kept = keep(port, records_in(copy))
        again = sorted(kept.port.repairs.keys() - port.repairs.keys())
        port = kept.port._replace(files=kept.port.files | kept.records)
        update = Update(port, copy, manifest)
        write_manifest(copy, update.manifest_meanwhile())
        _carry_out(update, port, copy)
        write_manifest(copy, update.manifest_afterwards())

    def files(names: list[str]) -> list[str]:
        return sorted(name for name in names if not (is_folder(update.written.get(name)) or is_helper_file(name)))

    missing = [name for name in update.writes if name in update.written and update.found(name) is None]
    written = [name for name, entry in update.writes.items() if not is_folder(entry)]
    return CopyResult(sorted(update.kept), files(list(update.removals)), files(missing), again, kept.lost, written)


def _check_apart(port: TreePort, copy: Path) -> None:
    if copy.exists() and not copy.is_dir():
        raise HipportError(f"{copy}: is not a folder")
    if copy == port.root:
        raise HipportError(f"{copy}: is the project itself; use --in-place, or name another folder")
    if copy.is_relative_to(port.root) and not (copy / MANIFEST).exists():
        inner = f"{copy.relative_to(port.root).as_posix()}/"
        for name in port.names:
            if name.startswith(inner) and is_source(name) and "/CMakeFiles/" not in name:
                raise HipportError(f"{copy}: holds the project's own {name}; name another folder")
    if port.root.is_relative_to(copy):
        outer = f"{port.root.relative_to(copy).as_posix()}/"
        for name in (*port.names, *port.files):
            if name.startswith(outer):
                raise HipportError(f"{copy / name}: would be written into the project itself; name another folder")


@contextmanager
def _locked(copy: Path) -> Iterator[None]:
    """Ports into one folder take turns, as under `make -j`. The kernel drops the lock when its holder dies."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(copy, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS locks only what is open for writing, which a folder cannot be.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _carry_out(update: Update, port: TreePort, copy: Path) -> None:
    replaced = (
        name for name, new in update.writes.items() if (now := update.found(name)) and is_folder(now) != is_folder(new)
    )
    for name in sorted([*update.removals, *replaced], reverse=True):
        if not is_folder(update.found(name)):
            (copy / name).unlink()
        elif not any((copy / name).iterdir()):
            (copy / name).rmdir()
    for name, entry in update.writes.items():
        # A first copy keeps its time, so that stale build products stay stale; an update must look new to make.
        _write(port, name, entry, copy / name, keep_time=name not in update.written)
    for name, mode in update.modes.items():
        (copy / name).chmod(mode)


def _write(port: TreePort, name: str, entry: Entry, path: Path, *, keep_time: bool) -> None:
    with replacing(path) as temporary:
        if is_folder(entry):
            temporary.mkdir()
        elif entry.content.startswith(LINK):
            temporary.symlink_to(entry.content.removeprefix(LINK))
        elif name in port.files:
            temporary.write_bytes(port.files[name])
        else:
            (shutil.copy2 if keep_time else shutil.copyfile)(port.root / name, temporary)
        if entry.mode is not None:
            temporary.chmod(entry.mode)
