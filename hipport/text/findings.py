"""What a rule has to say about one place in a file."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from hipport.text.edits import Edit
from hipport.text.source import Source


class Severity(StrEnum):
    ERROR = "error"
    """Blocked: the construct is not ported, and fails loudly."""
    WARNING = "warning"
    """Ported with a caveat: it builds and may misbehave."""
    NOTE = "note"
    """Handled."""


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    message: str
    offset: int = 0
    source_line: str = ""
    edits: tuple[Edit, ...] = ()
    """The fix, which is applied whole or not at all."""
    needs: tuple[str, ...] = ()
    """What the fixed code relies on: a helper file such as `warp.h`, or a system header such as `<cmath>`."""
    library: str = ""
    """The CUDA library concerned, if the finding is about one."""
    routine: bool = False
    """A note about a change that keeps the meaning, such as a rename. These are shown only on request."""
    other_lines: tuple[int, ...] = ()
    """The further places in the file that the finding stands for."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.severity}: {self.message} [{self.rule}]"


def finding_at(
    source: Source,
    offset: int,
    rule: str,
    severity: Severity,
    message: str,
    *,
    edits: Iterable[Edit] = (),
    needs: Iterable[str] = (),
    library: str = "",
    routine: bool = False,
) -> Finding:
    line, column = source.position(offset)
    place = source.path, line, column
    text = source.line_text(line)
    return Finding(rule, severity, *place, message, offset, text, tuple(edits), tuple(needs), library, routine)


def located(source: Source, finding: Finding) -> Finding:
    """The finding with the path, the line and the column of its offset."""
    line, column = source.position(finding.offset)
    return finding._replace(path=source.path, line=line, column=column, source_line=source.line_text(line))
