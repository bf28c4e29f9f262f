"""The record, in a ported copy, of what it is a port of and what hipport wrote there.

Version 2 is `{"version": 2, "origins": [{"path", "root", "names"}], "files": {name: entry}, "pending": {name: entry}}`.
An entry is `[content, mode]`, and an origin's paths count from the copy. Version 1 had only `files`, with contents.
"""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from hipport.errors import HipportError
from hipport.project.atomic import write_atomically

MANIFEST = ".hipport-manifest.json"
BUILD_RECORD = ".hipport-build.json"
"""Beside it, once `hipport build` has made something there."""
FORMAT_VERSION = 2
FOLDER = "folder"
LINK = "link:"


class Entry(NamedTuple):
    content: str
    """The SHA-256 of a file, `link:` and a link's target, or `folder`."""
    mode: int | None = None
    """None for a link, and where version 1 did not record it."""


class Origin(NamedTuple):
    """A folder or a file that was ported into the copy. Version 1 did not say which, and its paths are empty."""

    path: str
    root: str
    """The folder from which the names count. For a file it is the one that holds all of its headers too."""
    names: frozenset[str]


class Manifest(NamedTuple):
    origins: list[Origin]
    files: dict[str, Entry]
    pending: dict[str, Entry]
    """What a run that has not finished was about to write."""


def with_parents(names: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for name in names:
        while name and name not in found:
            found.add(name)
            name = posixpath.dirname(name)
    return found


def read_manifest(copy: Path) -> Manifest:
    import json  # Only a project that holds a copy needs it, and a check has to start quickly.

    path = copy / MANIFEST
    if not path.exists():
        return Manifest([], {}, {})
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] not in (1, FORMAT_VERSION):
            raise HipportError(f"{path}: has version {stored['version']}, and this hipport reads {FORMAT_VERSION}")
        return _from_version_1(stored) if stored["version"] == 1 else _from_version_2(stored)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HipportError(f"{path}: is damaged; delete it, or name another folder") from error


def _from_version_1(stored: dict[str, Any]) -> Manifest:
    files = _entries({name: (stored["files"].get(name, FOLDER), None) for name in with_parents(stored["files"])})
    return Manifest([Origin("", "", frozenset(files))], files, {})


def _from_version_2(stored: dict[str, Any]) -> Manifest:
    origins = [Origin(str(item["path"]), str(item["root"]), frozenset(item["names"])) for item in stored["origins"]]
    return Manifest(origins, _entries(stored["files"]), _entries(stored["pending"]))


def _entries(stored: dict[str, Any]) -> dict[str, Entry]:
    if any(not {"", ".", ".."}.isdisjoint(name.split("/")) for name in stored):
        raise ValueError("a name leads out of the copy")
    return {name: Entry(str(content), None if mode is None else int(mode)) for name, (content, mode) in stored.items()}


def write_manifest(copy: Path, manifest: Manifest) -> None:
    import json

    origins = [{**origin._asdict(), "names": sorted(origin.names)} for origin in manifest.origins]
    stored = {"version": FORMAT_VERSION, **manifest._asdict(), "origins": origins}
    write_atomically(copy / MANIFEST, json.dumps(stored, indent=1, sort_keys=True).encode() + b"\n", durable=True)
