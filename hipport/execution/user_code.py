"""Tells the user's code from the libraries', so that a report names a line that the user can change."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_SYSTEM_FOLDERS = ("/usr/include", "/usr/lib", "/usr/lib64")
_HELPERS = "hipport_compat"
_COPIED_TOOLKIT = "hipport_toolkit"


class UserCode(NamedTuple):
    toolkit: Path
    """The root of ROCm or CUDA."""
    folder: Path
    """Paths below it are shown without it."""

    def place(self, path: str, line: int, column: int) -> str:
        """As a compiler names it. Empty for a library's code."""
        shown = _shown(self, path)
        return f"{shown}:{line}:{column}" if shown and line else ""


@lru_cache(maxsize=1024)
def _shown(code: UserCode, path: str) -> str:
    file = Path(os.path.normpath(code.folder / path))
    # A distribution's toolkit has its root in /usr, where the user's files may be too.
    folders = {*map(Path, _SYSTEM_FOLDERS), code.toolkit, code.toolkit.resolve()} - {Path("/usr")}
    is_ours = _HELPERS in file.parts or _COPIED_TOOLKIT in file.parts
    if is_ours or not folders.isdisjoint((*file.parents, *file.resolve().parents)):
        return ""
    return str(file.relative_to(code.folder) if file.is_relative_to(code.folder) else file)
