"""What a check found, in the form that every format starts from."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from hipport.project.checking import Checked
from hipport.text.findings import Finding, Severity


class Assessment(NamedTuple):
    subject: str
    """The name of what was checked."""
    targets: tuple[str, ...]
    checked: Checked
    """Its findings are the ones to show."""
    known: int = 0
    """How many more the baseline hides."""
    folder: Path = Path()
    """Where the search for the settings and the baseline began."""

    @property
    def findings(self) -> list[Finding]:
        return self.checked.findings

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(finding.severity for finding in self.findings)


def split_line(finding: Finding) -> tuple[str, str]:
    """The source line before the finding's column, which counts bytes, and from there on."""
    line = finding.source_line
    if line.isascii():
        return line[: finding.column - 1], line[finding.column - 1 :]
    offset = 1
    for index, character in enumerate(line):
        if offset >= finding.column:
            return line[:index], line[index:]
        offset += 1 if character == "\ufffd" else len(character.encode())  # U+FFFD stands for a byte of Latin-1.
    return line, ""


def excerpt(finding: Finding, width: int) -> tuple[str, str]:
    """`split_line` without the indent, and cut to about `width` characters."""
    before, after = split_line(finding)
    before, after = before.lstrip().replace("\t", " "), after.rstrip().replace("\t", " ")
    if len(before) + len(after) > width and len(before) > width // 2:
        before = "..." + before[-max(width // 2, width - len(after)) :]
    room = width - len(before)
    return before, after if len(after) <= max(room, width // 2) else after[: max(room, width // 2)] + "..."
