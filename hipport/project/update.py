"""Plan the update of a ported copy, from what hipport wrote, what is there now and what a fresh port holds."""

import os
from collections.abc import Iterable
from pathlib import Path

from hipport.compat.headers import is_helper_file
from hipport.errors import HipportError
from hipport.project.entries import Contents, is_folder, wanted_entries
from hipport.project.manifest import Entry, Manifest, Origin
from hipport.project.tree import TreePort


class Update:
    """Raises `HipportError`, naming the file, if the update would lose anything."""

    def __init__(self, port: TreePort, copy: Path, manifest: Manifest) -> None:
        self._copy = copy
        self.found = Contents(copy).at
        self.written = self._after_interruption(manifest)
        self._wanted = wanted_entries(port, copy)
        path, root = os.path.relpath(port.origin, copy), os.path.relpath(port.root, copy)
        self._origin = Origin(path, root, frozenset(self._wanted))
        self._others = [origin for origin in manifest.origins if not self._succeeds(origin)]
        self._owners = {name: origin for origin in self._others for name in origin.names}

        self._gone = sorted(self.written.keys() - self._wanted.keys() - self._owners.keys())
        self.removals = {name for name in self._gone if self._is_untouched(name)}
        """A folder among them stays if it is not empty by then."""
        self.kept = [name for name in self._gone if name not in self.removals and self.found(name)]
        """What the user has changed."""
        self.writes: dict[str, Entry] = {}
        self.modes: dict[str, int] = {}
        refusals = [reason for name, entry in self._wanted.items() if (reason := self._decide(name, entry))]
        if refusals:
            others = f" ({len(refusals) - 1} more like it)" if len(refusals) > 1 else ""
            raise HipportError(f"{refusals[0]}{others}; move it away or name another folder. Nothing was written")

    def manifest_meanwhile(self) -> Manifest:
        pending = {name: entry for name, entry in self._wanted.items() if name in self.writes or name in self.modes}
        settled = {name: entry for name, entry in self._wanted.items() if name not in pending}
        return Manifest(self._origins(self._gone), {**self.written, **settled}, pending)

    def manifest_afterwards(self) -> Manifest:
        """What the project has lost and the user has kept stays on record, to be removed once that loses nothing."""
        is_there = Contents(self._copy).at
        left = {name for name in self._gone if is_there(name)}
        earlier = {name: entry for name, entry in self.written.items() if name in self._owners or name in left}
        return Manifest(self._origins(left), {**earlier, **self._wanted}, {})

    def _origins(self, also_owned: Iterable[str]) -> list[Origin]:
        return [*self._others, self._origin._replace(names=self._origin.names.union(also_owned))]

    def _after_interruption(self, manifest: Manifest) -> dict[str, Entry]:
        """What hipport has written, counting the steps that an unfinished run got to."""
        written = dict(manifest.files)
        for name, new in manifest.pending.items():
            old, now = written.get(name), self.found(name)
            if now is None:
                written.pop(name, None)
            elif old and old.content == new.content:  # Only the mode was to change.
                written[name] = Entry(old.content, _mixed(old.mode, now.mode, where=(old.mode, new.mode)))
            elif now.content == new.content:
                written[name] = new
        return written

    def _succeeds(self, earlier: Origin) -> bool:
        """Whether this port takes the place of an earlier one, so that what only that one wrote is out of date."""
        new = self._origin
        is_whole = new.path == new.root
        if earlier.path == new.path or (is_whole and earlier.root == new.root):
            return True
        own = {name for name in earlier.names if not is_helper_file(name) and not is_folder(self.written.get(name))}
        if earlier.path and self._is_still_there(earlier, own):
            return False
        # Its original has been moved or deleted, or is not known. It is this one if they have most files in common.
        is_alike = earlier.path == earlier.root if is_whole else Path(earlier.path).name == Path(new.path).name
        texts = {entry.content for entry in self._wanted.values()}
        common = [name for name in own if name in new.names or self.written.get(name, Entry("")).content in texts]
        return is_alike and 2 * len(common) >= len(own)

    def _is_still_there(self, earlier: Origin, own: set[str]) -> bool:
        """Once the copy has been moved, a recorded path such as `..` leads to some other folder."""
        path, root = (Path(os.path.normpath(self._copy / step)) for step in (earlier.path, earlier.root))
        if not os.path.lexists(path):
            return False
        return path != root or 2 * sum(os.path.lexists(root / name) for name in own) >= len(own)

    def _is_untouched(self, name: str) -> bool:
        old, now = self.written.get(name), self.found(name)
        return old is not None and now is not None and old.content == now.content

    def _decide(self, name: str, new: Entry) -> str:
        """Plan the step for one name. Returns the reason if there can be none."""
        old, now = self.written.get(name), self.found(name)
        if now is None:
            self.writes[name] = new
            return ""
        mode = _merged_mode(old, now, new)
        if now.content != new.content:
            if self._is_untouched(name):
                self.writes[name] = new if mode is None else new._replace(mode=mode)
                return self._why_not_replaced(name)
            if old is None or old.content != new.content or is_folder(new):
                why = "was changed since hipport wrote it" if old else "was not written by hipport"
                return f"{self._copy / name}: {why}"
            self.kept.append(name)
        if mode is not None and mode != now.mode:
            self.modes[name] = mode
        return ""

    def _why_not_replaced(self, name: str) -> str:
        owner = self._owners.get(name)
        if owner and owner.root not in ("", self._origin.root) and not is_helper_file(name):
            return f"{self._copy / name}: is from the port of {os.path.normpath(self._copy / owner.path)}"
        for inner in sorted(self._below(name)) if is_folder(self.found(name)) else ():
            if inner not in self.removals:
                return f"{self._copy / inner}: would be lost, since the project's {name} is no longer a folder"
        return ""

    def _below(self, name: str) -> Iterable[str]:
        for folder, folders, files in os.walk(self._copy / name):
            yield from (Path(folder, inner).relative_to(self._copy).as_posix() for inner in (*folders, *files))


def _merged_mode(old: Entry | None, now: Entry, new: Entry) -> int | None:
    """The project's mode, but for the bits that the user has changed. None unless all three are of one kind."""
    if old is None or now.mode is None or new.mode is None or not is_folder(old) == is_folder(now) == is_folder(new):
        return None
    return now.mode if old.mode is None else _mixed(new.mode, now.mode, where=(old.mode, now.mode))


def _mixed(mode: int | None, other: int | None, where: tuple[int | None, int | None]) -> int | None:
    """A mode that has the other one's bits where two more differ."""
    before, after = where
    if mode is None or other is None or before is None or after is None:
        return mode
    return (other & (before ^ after)) | (mode & ~(before ^ after))
