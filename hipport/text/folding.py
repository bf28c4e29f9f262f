"""Fold notes that say the same into one, for reports that a person reads."""

from collections.abc import Iterable

from hipport.text.findings import Finding, Severity

_MOST_PLACES = 3


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """Each note stands where it is first made, and names the other places. Errors and warnings all stay."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        key = (finding.rule, finding.message) if finding.severity is Severity.NOTE else index
        groups.setdefault(key, []).append(finding)
    return [_with_places(first, others) if others else first for first, *others in groups.values()]


def _with_places(first: Finding, others: list[Finding]) -> Finding:
    places = ", ".join(f"{other.path}:{other.line}" for other in others[:_MOST_PLACES])
    rest = f" and {len(others) - _MOST_PLACES:,} more" if len(others) > _MOST_PLACES else ""
    return first._replace(message=f"{first.message} (also at {places}{rest})")
