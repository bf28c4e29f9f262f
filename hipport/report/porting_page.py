"""The HTML report of `hipport check`, for someone who is deciding whether to port."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from hipport.buildfiles.dispatch import is_build_file
from hipport.porter.catalogue import rule_pages
from hipport.project.compiled import READ, basis
from hipport.report.assessment import Assessment, excerpt
from hipport.report.page import render_page
from hipport.report.summary import counted
from hipport.text.findings import Finding, Severity

_OUTCOMES = {Severity.ERROR: "blocked", Severity.WARNING: "caveat", Severity.NOTE: "ported"}
_WIDTH = 200


class Bar(NamedTuple):
    name: str
    blocked: int = 0
    caveat: int = 0
    ported: int = 0

    @property
    def total(self) -> int:
        return self.blocked + self.caveat + self.ported


class Entry(NamedTuple):
    finding: Finding
    outcome: str
    library: str
    before: str
    marked: str
    after: str


def as_html(assessment: Assessment) -> str:
    entries = sorted(map(_entry, assessment.findings), key=lambda item: list(Severity).index(item.finding.severity))
    total = next(iter(_bars(assessment, lambda path, library: "all")), Bar("all"))
    files = _bars(assessment, lambda path, library: path)
    pages, compiled = rule_pages(), assessment.checked.compiled
    rules = Counter(entry.finding.rule for entry in entries)
    return render_page(
        "porting.html",
        assessment=assessment,
        verdict=_verdict(total, files, assessment.known),
        basis=f"{basis(compiled)} Nothing was run." if compiled else f"This is {READ}; nothing was compiled or run.",
        total=total,
        charts={"library": _bars(assessment, _library), "file": files},
        entries=entries,
        rules=[(name, count, *_split_page(pages[name])) for name, count in rules.items()],
    )


def _entry(finding: Finding) -> Entry:
    before, rest = excerpt(finding, _WIDTH)
    marked = word[0] if (word := re.match(r"[\w:]*\w|<[\w/.]+>|.", rest)) else ""
    library = _library(finding.path, finding.library)
    return Entry(finding, _OUTCOMES[finding.severity], library, before, marked, rest[len(marked) :])


def _library(path: str, library: str) -> str:
    return "build files" if is_build_file(path) else library.replace("_", " ") or "language and kernels"


def _bars(assessment: Assessment, group: Callable[[str, str], str]) -> list[Bar]:
    """The groups with the most work come first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (path, library), number in assessment.checked.ported.items():
        counts[group(path, library)]["ported"] += number
    for finding in assessment.findings:
        if not finding.routine:  # Those are among the counts already.
            counts[group(finding.path, finding.library)][_OUTCOMES[finding.severity]] += 1
    bars = (Bar(name, **outcomes) for name, outcomes in counts.items())
    return sorted(bars, key=lambda bar: (-bar.blocked, -bar.caveat, -bar.ported, bar.name))


def _verdict(total: Bar, files: list[Bar], known: int) -> tuple[str, str, str]:
    """An outcome, a headline and a sentence."""
    clean = f"{sum(not bar.blocked and not bar.caveat for bar in files)} of {counted(len(files), 'file')} with CUDA"
    if total.blocked:
        where = counted(sum(bool(bar.blocked) for bar in files), "file")
        detail = f"The port stops at {counted(total.blocked, 'place')} in {where}. {clean} need no attention."
        return "blocked", "Needs work by hand", detail
    if total.caveat:
        detail = f"Nothing is blocked, but {counted(total.caveat, 'place')} may behave differently on AMD GPUs."
        return "caveat", "Ports, with caveats to review", f"{detail} {clean} need no attention."
    if known:
        return "caveat", "Nothing new", "All that was found is in the baseline."
    if total.ported:
        return "ported", "Ports with no known hazards", "hipport can port everything that it found."
    return "ported", "Nothing to port", "No CUDA was found."


def _split_page(page: str) -> tuple[str, list[str]]:
    """A rule's summary, and the rest as paragraphs and code blocks. A block keeps its opening fence."""
    summary, _, rest = page.partition("\n")
    return summary, [block.strip() for block in re.split(r"(?s)(```.*?\n)```|\n\n", rest) if block and block.strip()]
