"""Port many files, on all cores when there are enough of them to repay the start of the processes."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hipport.errors import HipportError
from hipport.porter.sources import Ported, port_unit
from hipport.project.inheritance import Family, family_of
from hipport.project.lending import Standing, standing_of
from hipport.rules.registry import source_rules
from hipport.rules.unit import Unit
from hipport.text.findings import Finding
from hipport.text.source import Source

if TYPE_CHECKING:
    from hipport.porter.both.forms import Uses

Progress = Callable[[int, int], None]
"""Told how many files are done, and of how many."""

_BYTES_PER_PROCESS = 100_000
"""Less source than this does not repay a process, which has to compile its own patterns and read its own headers."""
_BYTES_PER_FILE = 2_000
"""An empty file takes about as long as this much source."""


class FileResult(NamedTuple):
    """What is kept of one file's port, so that a large tree fits in memory."""

    data: bytes | None
    """None if the file does not change."""
    findings: list[Finding]
    ported: Counter[str]
    helpers: tuple[str, ...]
    includes: tuple[str, ...] = ()
    standing: Standing = Standing()
    family: Family = Family()
    uses: "Uses | None" = None


def condensed(port: Ported, routine: bool) -> FileResult:
    counts = Counter(finding.library for finding in port.findings if finding.routine)
    findings = [finding for finding in port.findings if routine or not finding.routine]
    data = None if port.data == port.source.data else port.data
    return FileResult(data, findings, counts, port.helpers)


def result_of(unit: Unit, routine: bool) -> FileResult:
    if unit.context.for_both:
        from hipport.porter.both.sources import port_for_both  # A plain port or check starts sooner without it.

        port, uses = port_for_both(unit)
    else:
        port, uses = port_unit(unit), None
    includes = tuple(header.source.path for header in unit.project_includes.values())
    result = condensed(port, routine)
    return result._replace(includes=includes, standing=standing_of(unit, port), family=family_of(unit, port), uses=uses)


def port_each(
    names: Sequence[str], port: Callable[[str], FileResult], read: Callable[[str], Source], progress: Progress | None
) -> dict[str, FileResult]:
    def tell(done: int) -> None:
        if progress:
            progress(done, len(names))

    if (processes := _processes_for(names, read)) > 1:
        from hipport.project.sharing import shared_map

        source_rules()  # Loaded once, for all to inherit.
        return dict(zip(names, shared_map(port, names, processes, tell), strict=True))
    results = {}
    for name in names:
        results[name] = port(name)
        tell(len(results))
    return results


def _processes_for(names: Sequence[str], read: Callable[[str], Source]) -> int:
    most = min(len(names), len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1)  # the workers rely on fork
    size = _BYTES_PER_FILE * len(names)
    for name in names:
        if most == 1 or size >= most * _BYTES_PER_PROCESS:
            break
        with suppress(HipportError):  # Porting the file reports that.
            size += len(read(name).data)
    return min(most, size // _BYTES_PER_PROCESS)
