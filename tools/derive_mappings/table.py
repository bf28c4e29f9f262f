"""Read and write the files in mappings/."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    cuda: str
    hip: str
    kind: str
    status: str
    needs: str = ""
    origin: str = "derived"
    note: str = ""
    releases: str = ""

    @property
    def line(self) -> str:
        return "\t".join(self if self.releases else self[:-1]) + "\n"


def read_rows(path: Path) -> list[Row]:
    lines = path.read_text().splitlines()[1:] if path.exists() else []
    return [Row(*line.split("\t")) for line in lines if line]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Headers and families come first, for the reader; the rest is sorted by name."""
    ordered = sorted(rows, key=lambda row: (row.kind not in ("header", "family"), row.cuda))
    heading = Row(*(Row._fields if any(row.releases for row in ordered) else Row._fields[:-1]))
    path.write_text("".join(row.line for row in [heading, *ordered]))
