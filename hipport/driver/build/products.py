"""What a build made. Exit status 0 proves nothing: many Makefiles skip what they find no compiler for."""

import json
from collections.abc import Sequence
from pathlib import Path

from hipport.driver.objects import is_compiled
from hipport.project.atomic import write_atomically
from hipport.project.manifest import BUILD_RECORD

FORMAT_VERSION = 1


def compiled_files(folder: Path) -> dict[str, int]:
    """The programs, libraries and objects below a folder, with the times of their last change."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    found = {path.relative_to(folder).as_posix(): path.stat().st_ctime_ns for path in files if is_compiled(path)}
    return {name: time for name, time in sorted(found.items()) if not _is_cmake_probe(name)}


def _is_cmake_probe(name: str) -> bool:
    _, marker, inner = name.rpartition("CMakeFiles/")
    return bool(marker) and ".dir/" not in inner


class Record:
    """What earlier builds in a folder made, which tells one that is up to date from one that does nothing."""

    def __init__(self, folder: Path, targets: Sequence[str]) -> None:
        self._folder = folder
        self._targets = list(targets)
        self._made: dict[str, list[str]] = {}
        self.is_for_other_targets = False
        try:
            stored = json.loads((folder / BUILD_RECORD).read_bytes())
            if stored["version"] == FORMAT_VERSION:
                self.is_for_other_targets = stored["targets"] != self._targets
                self._made = {} if self.is_for_other_targets else dict(stored["made"])
        except (OSError, ValueError, KeyError, TypeError):
            pass  # It holds nothing that the next build cannot find out again.

    @property
    def products(self) -> set[str]:
        return {name for names in self._made.values() for name in names}

    def up_to_date(self, arguments: Sequence[str]) -> list[str]:
        """The files, still there, that the same request made before or that this one names."""
        goals = _goals(arguments)
        wanted = self._made.get(json.dumps(goals)) or [name for name in self.products if Path(name).name in goals]
        return [name for name in wanted if (self._folder / name).exists()]

    def save(self, arguments: Sequence[str], made: Sequence[str]) -> None:
        self._made[json.dumps(_goals(arguments))] = list(made)
        stored = {"version": FORMAT_VERSION, "targets": self._targets, "made": self._made}
        write_atomically(self._folder / BUILD_RECORD, json.dumps(stored, indent=1).encode() + b"\n")


def _goals(arguments: Sequence[str]) -> list[str]:
    """The arguments that say what to build, as opposed to how, like `-j 8`."""
    return [word for word in arguments if not word.startswith("-") and not word.isdecimal()]
