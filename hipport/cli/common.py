"""What several commands do alike: print findings, say what became of a copy and show progress."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hipport.settings import DEFAULT_TARGET
from hipport.text.findings import Finding, Severity
from hipport.text.folding import folded

if TYPE_CHECKING:
    from hipport.api import CopyResult

_QUIET_SECONDS = 2.0
_MOST_NAMES = 10


def announce_default_target() -> None:
    print(f"hipport: note: no AMD GPU found, so the target is {DEFAULT_TARGET}; choose with --arch", file=sys.stderr)


def print_findings(findings: Iterable[Finding], *, notes: bool = False) -> None:
    for finding in folded(finding for finding in findings if notes or not finding.routine):
        print(finding, file=sys.stderr)


def copy_lines(result: "CopyResult", folder: Path) -> list[str]:
    return [
        *(f"Kept your changes to {folder / name}" for name in result.kept),
        *([f"Removed, as in the project: {some_of(result.removed)}"] if result.removed else []),
        *([f"Written again, being missing: {some_of(result.restored)}"] if result.restored else []),
        *repair_lines(result.repaired, result.unrepaired),
    ]


def repair_lines(kept: Sequence[str], lost: Sequence[str]) -> list[str]:
    advice = "which changed after the last compile. Run again with --compile."
    return [
        *([f"Kept the repairs of an earlier compile in {some_of(kept)}"] if kept else []),
        *([f"Could not keep the repairs for {some_of(lost)}, {advice}"] if lost else []),
    ]


def some_of(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + rest


def has_hazards(findings: Iterable[Finding]) -> bool:
    return any(finding.severity is not Severity.NOTE for finding in findings)


def progress_line() -> Callable[[int, int], None]:
    """A counter of files on standard error, which appears only once a run has lasted."""
    on_terminal = sys.stderr.isatty()
    due, last = time.monotonic() + _QUIET_SECONDS, (0, 0)

    def show(done: int, total: int) -> None:
        nonlocal due, last
        if on_terminal and done == total:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() > due and (done, total) != last:
            due, last = time.monotonic() + (0.2 if on_terminal else 10), (done, total)
            print(f"{done} of {total} files", end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)

    return show
