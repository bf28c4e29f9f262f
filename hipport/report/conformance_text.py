"""The report of `hipport doctor --test`, short enough to paste into a bug."""

from collections.abc import Iterator, Sequence

from hipport.conformance.known import SELF_CHECKS
from hipport.conformance.machine import anonymous
from hipport.conformance.trials import PlaceReport
from hipport.execution.places import parse_place

_LONGEST_LINE = 240


def conformance_text(machine: Sequence[str], reports: Sequence[PlaceReport]) -> str:
    lines = [*machine, *(line for report in reports for line in ("", *_place_lines(report)))]
    verdict = "PASSED" if all(report.passed for report in reports) else "FAILED"
    basis = ", emulated on the CPU" if all(parse_place(report.place).is_emulated for report in reports) else ""
    return "\n".join([*lines, "", verdict + basis, ""])


def _place_lines(report: PlaceReport) -> Iterator[str]:
    yield f"{report.place}: {report.device or 'the device could not be used, so nothing else was tried'}"
    programs = [failure for name, failure in report.results.items() if name not in SELF_CHECKS]
    if report.device and programs:
        yield f"  {sum(not each for each in programs)} of {len(programs)} programs print what an H100 printed"
    yield from (f"  {shown}" for name, shown in SELF_CHECKS.items() if report.results.get(name) == ())
    for name, note in report.notes:
        yield f"  note: in {name}, {anonymous(note)[:_LONGEST_LINE]}"
    for name, failure in report.results.items():
        if failure:
            headline, *details = (anonymous(line)[:_LONGEST_LINE] for line in failure)
            yield from (f"  FAILED {name}: {headline}", *(f"    {line}" for line in details))
