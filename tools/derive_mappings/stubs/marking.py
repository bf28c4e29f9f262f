"""Give each row whose target is a stub its true status, from the search and from reviewed.tsv.

A line of that file has a pattern for HIP's names, a status and a note. The status `works` dismisses what the search
found, and the note then says why. A line with `releases` was read in the sources and holds without the search.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tools.derive_mappings.releases import versions
from tools.derive_mappings.stubs.paths import Outcome
from tools.derive_mappings.table import Row

REVIEWED = Path(__file__).with_name("reviewed.tsv")
_UNREVIEWED = {
    Outcome.FAILS: "is always refused by ROCm's library; do without it",
    Outcome.IDLE: "succeeds and does nothing in ROCm's library; do without it",
    Outcome.UNDECIDED: "may not be implemented by ROCm's library; check what it does",
}


class Review(NamedTuple):
    targets: str
    status: str
    releases: str
    note: str


def reviews() -> list[Review]:
    return [Review(*line.split("\t")) for line in REVIEWED.read_text().splitlines()[1:]]


class Stubs:
    """`found` has, for each major release of ROCm, the names that do not work in it."""

    def __init__(self, found: Mapping[int, Mapping[str, Outcome]]) -> None:
        self._found = found
        self._reviews = reviews()

    def review(self, target: str) -> Review | None:
        return next((each for each in self._reviews if re.fullmatch(each.targets, target)), None)

    def mark(self, row: Row) -> Row:
        """A curated row that has a finding already is left to its author."""
        review = self.review(row.hip)
        having = [release for release in self._found if str(release) in row.releases or not row.releases]
        read = review.releases.split(",") if review else []
        lacking = [release for release in having if row.hip in self._found[release] or str(release) in read]
        if not lacking or (row.origin == "curated" and row.status != "ok"):
            return row
        review = review or Review(row.hip, "warning", "", _UNREVIEWED[self._found[lacking[0]][row.hip]])
        if review.status == "works" or review.note in row.note:
            return row
        if review.status == "blocked" and lacking == having:
            return row._replace(hip="", status="blocked", note=review.note, releases="")
        scope = "" if lacking == having else f"on ROCm {versions(lacking)} "
        status = "note" if review.status == "note" and row.status != "warning" else "warning"
        if row.releases:  # What it needs comes first, and the advice for other releases no longer helps.
            return row._replace(note=f"{row.note.partition('; ')[0]}; it {scope}{review.note}")
        earlier = f"; it also {row.note}" if row.status == "warning" else ""
        return row._replace(status=status, note=scope + review.note + earlier)
