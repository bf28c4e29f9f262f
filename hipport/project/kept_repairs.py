"""Keep repairs in a ported copy or branch, so that a later port without a compiler can make them again.

`hipport_compat/repairs/NAME.json` is `{"version": 1, "port", "edits", "helpers", "findings"}`. `port` is the SHA-256 of
the file's port without repairs, to which alone they apply. An edit is `[start, end, text]` with the bytes as Latin-1,
and a finding `[rule, offset, message]`.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from hipport.compat.headers import FOLDER, helper_text, is_helper, is_known, with_siblings
from hipport.errors import HipportError
from hipport.project.compiled import Repairs
from hipport.project.line_matching import kept_lines
from hipport.project.tree import TreePort
from hipport.syntax.code import Code
from hipport.text.edits import Edit, apply_edits
from hipport.text.findings import Severity, finding_at
from hipport.text.source import Source
from hipport.text.suffixes import is_source, may_be_included

RECORDS = f"{FOLDER}/repairs/"
FORMAT_VERSION = 1
_RENAMED = rb"\b(\w+)_own\b"


def with_repairs(port: TreePort, repairs: Mapping[str, Repairs]) -> TreePort:
    """The port with more repairs, each on top of those that it has."""
    files, merged = dict(port.files), dict(port.repairs)
    for name, new in repairs.items():
        helpers = with_siblings(filter(is_helper, new.helpers))
        files |= {name: new.after, **{f"{FOLDER}/{helper}": helper_text(helper) for helper in helpers}}
        if new.helpers and port.is_for_both:
            from hipport.porter.both.headers import EXTRA, with_extra  # A plain port starts sooner without it.

            stored = Source.read(port.root / EXTRA).data if EXTRA in port.names else b""
            files[EXTRA] = with_extra(files.get(EXTRA, stored), new.helpers)
        old = merged.get(name, Repairs(new.before, new.before))
        merged[name] = Repairs(old.before, new.after, old.findings + new.findings, tuple({*old.helpers, *new.helpers}))
    findings = [*port.findings, *(finding for new in repairs.values() for finding in new.findings)]
    return port._replace(files=files, findings=findings, repairs=merged)


def records_of(port: TreePort) -> dict[str, bytes]:
    """By the names that they have in a ported tree."""
    return {f"{RECORDS}{name}.json": _record(repairs) for name, repairs in port.repairs.items()}


def records_in(copy: Path) -> dict[str, bytes]:
    files = (path for path in (copy / RECORDS).rglob("*.json") if path.is_file())
    return {path.relative_to(copy).as_posix(): path.read_bytes() for path in files}


class Kept(NamedTuple):
    port: TreePort
    """With the repairs that still apply."""
    records: dict[str, bytes]
    """To be stored with it. Those that no longer apply stay, so that each port says so until one is compiled."""
    lost: list[str]
    """The files that have changed since they were repaired, or that share a renamed name with one that has."""


def keep(port: TreePort, records: Mapping[str, bytes], read: Callable[[str], Source] | None = None) -> Kept:
    """Make recorded repairs again, unless the port has been compiled and so has its own."""
    if not records or port.compiled:
        return Kept(port, records_of(port), [])
    read = read or (lambda name: Source.read(port.root / name, name))
    names = {name for name in port.names if f"{RECORDS}{name}.json" in records and name not in port.repairs}
    found = {name: _restored(read(name), port, records[f"{RECORDS}{name}.json"]) for name in sorted(names)}
    usable = {name: repairs for name, repairs in found.items() if repairs}
    old = {word for repairs in usable.values() for word in _renamed_by(repairs)}
    # A use that is not renamed would quietly get HIP's. With none renamed, the compiler stops at the declaration.
    if behind := set(_naming(with_repairs(port, usable), old, read)):
        usable = {name: repairs for name, repairs in usable.items() if not _renamed_by(repairs)}
    port = with_repairs(port, usable)
    left = {f"{RECORDS}{name}.json": records[f"{RECORDS}{name}.json"] for name in names - usable.keys()}
    return Kept(port, left | records_of(port), sorted(behind | (names - usable.keys())))


def _renamed_by(repairs: Repairs) -> set[bytes]:
    return {*re.findall(_RENAMED, repairs.after)} - {*re.findall(_RENAMED, repairs.before)}


def _naming(port: TreePort, words: set[bytes], read: Callable[[str], Source]) -> Iterator[str]:
    """The sources whose ports hold any of some words."""
    for name in (name for name in port.names if words and (is_source(name) or may_be_included(name))):
        with suppress(HipportError):  # A link that leads nowhere.
            data = port.files[name] if name in port.files else read(name).data
            if any(word in data for word in words) and not words.isdisjoint(Code(Source(name, data)).words):
                yield name


def _record(repairs: Repairs) -> bytes:
    stored = {
        "version": FORMAT_VERSION,
        "port": hashlib.sha256(repairs.before).hexdigest(),
        "edits": [[start, end, text.decode("latin-1")] for start, end, text in _edits(repairs.before, repairs.after)],
        "helpers": sorted(repairs.helpers),
        "findings": [[finding.rule, finding.offset, finding.message] for finding in repairs.findings],
    }
    return json.dumps(stored).encode() + b"\n"


def _edits(before: bytes, after: bytes) -> Iterator[Edit]:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, old))]
    for (last_old, last_new), (next_old, next_new) in pairwise([(-1, -1), *kept_lines(old, new), (len(old), len(new))]):
        if next_old - last_old > 1 or next_new - last_new > 1:
            yield Edit(starts[last_old + 1], starts[next_old], b"".join(new[last_new + 1 : next_new]))


def _restored(original: Source, port: TreePort, record: bytes) -> Repairs | None:
    before = port.files.get(original.path, original.data)
    try:
        stored = json.loads(record)
        if stored["version"] != FORMAT_VERSION or stored["port"] != hashlib.sha256(before).hexdigest():
            return None
        after = apply_edits(before, [Edit(start, end, text.encode("latin-1")) for start, end, text in stored["edits"]])
        notes = (finding_at(original, at, rule, Severity.NOTE, text) for rule, at, text in stored["findings"])
        return Repairs(
            before,
            after,
            tuple(notes),
            tuple(need for need in stored["helpers"] if not is_helper(need) or is_known(need)),
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return None  # It is reported as lost, and the next compile writes it anew.
