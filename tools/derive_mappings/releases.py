"""Make one row out of those that each release of ROCm would give a name."""

import re
from collections.abc import Iterable, Mapping

from hipport.database.releases import RELEASES
from tools.derive_mappings.declarations import Api
from tools.derive_mappings.table import Row


def for_every_release(rows: Mapping[int, Row], apis: Mapping[int, Api]) -> Row:
    """The row of the oldest release that has a target, with the releases that have it if some do not."""
    blocked = [row for row in rows.values() if row.status == "blocked"]
    row = next((row for row in rows.values() if row.status != "blocked"), None)
    if row is None or row.releases:
        return row or blocked[0]
    having = [release for release, api in apis.items() if row.hip in api]
    if len(having) in (0, len(apis)) or row.hip == row.cuda:  # A helper, or a name that stays with a warning.
        return _with_later_differences(row, rows)
    lacking = versions(release for release in apis if release not in having)
    note = f"needs ROCm {versions(having)} and does not compile with {lacking}"
    if row.note:
        note += "; " + re.sub(r"^(?:in CUDA [\d and]+ )?", r"\g<0>it ", row.note, count=1)
    elif blocked and (advice := blocked[0].note.partition("; ")[2]):
        note += f"; for {lacking}, {advice}"
    return row._replace(status="warning", note=note, releases=",".join(map(str, having)))


def _with_later_differences(row: Row, rows: Mapping[int, Row]) -> Row:
    for release, other in rows.items():
        if row.status == "ok" and other.status == "warning" and other.hip == row.hip:
            return row._replace(status="warning", note=f"on ROCm {release} {other.note}")
    return row


def versions(releases: Iterable[int]) -> str:
    return " or ".join("{}.{}".format(*RELEASES[release]) for release in releases)
