"""Replace a file in one step, so that a kill or a full disk leaves the old one whole."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hipport.errors import HipportError

TEMPORARY = ".hipport-tmp"


def temporary_for(path: Path) -> Path:
    """The same name each time, so that a second run clears up after one that was killed, and never too long a one."""
    return path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}{TEMPORARY}")


def discard(temporary: Path) -> None:
    if temporary.is_dir() and not temporary.is_symlink():
        temporary.rmdir()
    else:
        temporary.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a free name beside `path`, and move what is made there over `path`."""
    temporary = temporary_for(path)
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(temporary):
            discard(temporary)
        try:
            yield temporary
            temporary.replace(path)
        except BaseException:
            discard(temporary)
            raise
    except OSError as error:
        raise HipportError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: Path, data: bytes, like: Path | None = None, *, durable: bool = False) -> None:
    """Write a file with the mode of `like`, if that exists. `durable` waits for the disk, for the only copy of work."""
    with replacing(path) as temporary:
        with temporary.open("xb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if like and like.exists():
            temporary.chmod(like.stat().st_mode & 0o7777)
