"""Findings that a project has accepted for now, so that only new ones stop a commit.

The file is `{"version": 1, "findings": [{"path", "rule", "severity", "code", "count"}]}`. An entry holds the text of
the line and not its number, so it survives when lines move or are indented afresh. Paths count from the file's folder.
Of an overlong line it holds the start and a digest; an entry with the whole of such a line is read as if it did too.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.project.atomic import write_atomically
from hipport.text.findings import Finding, Severity
from hipport.text.lines import LONGEST_WHOLE, once_per_line

FORMAT_VERSION = 1
DEFAULT_NAME = "hipport-baseline.json"
_SHOWN = 80


class Mark(NamedTuple):
    """What identifies a finding, wherever in its file it stands."""

    path: str
    rule: str
    severity: str
    code: str


def mark_of(finding: Finding, folder: Path = Path()) -> Mark:
    if finding.rule == "blocked-library":  # It is reported once, at whichever use comes first among the checked files.
        return Mark("", finding.rule, finding.severity.value, finding.library)
    path = Path(os.path.relpath(finding.path, folder)).as_posix()
    return Mark(path, finding.rule, finding.severity.value, _code_of(finding.source_line))


@once_per_line
def _code_of(line: str) -> str:
    code = "".join(line.split())
    if len(code) <= LONGEST_WHOLE:
        return code
    import hashlib  # few checks need it, and it would slow the start of all

    return f"{code[:_SHOWN]}...sha256:{hashlib.sha256(code.encode(errors='replace')).hexdigest()}"


def unmatched(
    findings: Iterable[Finding], known: Counter[Hashable], key: Callable[[Finding], Hashable]
) -> list[Finding]:
    """The findings beyond those that are known. Each match uses one count up, so a copy of a known line is new."""
    new = []
    for finding in findings:
        if known[mark := key(finding)] > 0:
            known[mark] -= 1
        else:
            new.append(finding)
    return new


def nearest_baseline(start: Path) -> Path | None:
    """The default file in a folder or above it, as far as the top of its repository."""
    for folder in (start, *start.parents):
        if (folder / DEFAULT_NAME).is_file():
            return folder / DEFAULT_NAME
        if (folder / ".git").exists():
            break
    return None


def beyond_baseline(findings: Sequence[Finding], file: Path) -> list[Finding]:
    folder = file.resolve().parent
    return unmatched(findings, Counter(dict(_read(file).items())), lambda finding: mark_of(finding, folder))


def write_baseline(findings: Sequence[Finding], checked: Collection[str], file: Path) -> int:
    """Replace the entries of the checked files, and keep those of the others. Returns how many findings it holds."""
    folder = file.resolve().parent
    names = {Path(os.path.relpath(path, folder)).as_posix() for path in checked}
    marks = Counter(mark_of(finding, folder) for finding in findings if finding.severity is not Severity.NOTE)
    earlier = _read(file) if file.exists() else Counter()
    others = {mark.path for mark in earlier if mark.path and mark.path not in names and (folder / mark.path).exists()}
    marks |= Counter({mark: n for mark, n in earlier.items() if mark.path in others or (others and not mark.path)})
    # One entry a line, so that a change to the file reads well in a review.
    entries = ",\n".join(" " + json.dumps({**mark._asdict(), "count": n}) for mark, n in sorted(marks.items()))
    write_atomically(file, f'{{"version": {FORMAT_VERSION}, "findings": [\n{entries}\n]}}\n'.encode(), like=file)
    return marks.total()


def _stored_mark(entry: dict[str, object]) -> Mark:
    mark = Mark(*(str(entry[key]) for key in Mark._fields))
    return mark._replace(code=_code_of(mark.code))


def _read(file: Path) -> Counter[Mark]:
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] != FORMAT_VERSION:
            raise HipportError(f"{file}: has version {stored['version']}, and this hipport reads {FORMAT_VERSION}")
        return Counter({_stored_mark(entry): int(entry["count"]) for entry in stored["findings"]})
    except FileNotFoundError as error:
        raise HipportError(f"{file}: no such baseline; make it with --write-baseline") from error
    except (ValueError, KeyError, TypeError) as error:
        raise HipportError(f"{file}: is not a baseline of hipport's, or is damaged") from error
