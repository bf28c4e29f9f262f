"""The one policy for edits that overlap, in sources and in build files.

The earlier finding's edits are made. The later finding keeps its place in the report and loses all of its edits. If
that leaves its work undone, it becomes a warning that says so.
"""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable

from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity

_PAGE = 4096
_Claim = tuple[Edit, str]
"""An edit that will be made, with its rule."""


class _Claims:
    """The claims in order, by the page of the file that they touch, so that adding one moves few others."""

    def __init__(self) -> None:
        self._pages: dict[int, list[_Claim]] = {}

    def add(self, edit: Edit, rule: str) -> None:
        for page in _pages_of(edit):
            insort(self._pages.setdefault(page, []), (edit, rule))

    def rival(self, edit: Edit) -> _Claim | None:
        """The last claim that overlaps an edit."""
        for page in reversed(_pages_of(edit)):
            claims = self._pages.get(page, [])
            if index := bisect_left(claims, (Edit(edit.end, 0, b""), "")):
                return claims[index - 1] if claims[index - 1][0].end > edit.start else None
        return None


def _pages_of(edit: Edit) -> range:
    return range(edit.start // _PAGE, edit.end // _PAGE + 1)


def settled(data: bytes, findings: Iterable[Finding]) -> list[Finding]:
    """All of the findings, with edits that do not overlap."""
    claims = _Claims()
    result = []
    for finding in findings:
        rivals = [claims.rival(edit) for edit in finding.edits]
        if any(rivals):
            result.append(_without_edits(data, finding, rivals))
            continue
        result.append(finding)
        for edit in finding.edits:
            claims.add(edit, finding.rule)
    return result


def _without_edits(data: bytes, finding: Finding, rivals: list[_Claim | None]) -> Finding:
    rule = next(rule for _, rule in filter(None, rivals))
    bare = finding._replace(edits=(), needs=())
    if all(rival and _is_moot(data, edit, rival[0]) for edit, rival in zip(finding.edits, rivals, strict=True)):
        return bare._replace(message=f"{finding.message}; here {rule} has rewritten the text")
    message = f"{finding.message}; that edit was not made, since it overlaps one by {rule}, so check this by hand"
    severity = Severity.WARNING if finding.severity is Severity.NOTE else finding.severity
    return bare._replace(message=message, severity=severity, routine=False)


def _is_moot(data: bytes, edit: Edit, made: Edit) -> bool:
    """Whether the text that an edit is about is gone after another one."""
    if not made.start <= edit.start <= edit.end <= made.end:
        return False
    old = data[edit.start : edit.end].strip()
    survives = re.search(rb"(?<![\w:])%s(?!\w)" % re.escape(old), made.text) if old else made.text.strip()
    return not survives
