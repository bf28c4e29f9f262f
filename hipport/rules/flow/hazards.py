"""From what a query finds in the flows of a source to the findings of its rule."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hipport.rules.flow.graph import Place, Step
from hipport.rules.unit import Unit
from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity


class Hazard(NamedTuple):
    step: Step
    message: str
    severity: Severity = Severity.WARNING
    repair: tuple[Edit, ...] = ()
    """Edits of the unit that holds the step. They are made only when that unit is the one being ported."""
    repaired: str = ""
    """The note that then takes the place of the message, if any does."""
    needs: tuple[str, ...] = ()
    is_routine: bool = False


Query = Callable[[Unit], Iterable[Hazard]]


def _hazards(unit: Unit, query: Query) -> list[Hazard]:
    """Notes come last, since a place that several flows pass is reported once."""
    return sorted(query(unit), key=lambda hazard: hazard.severity is Severity.NOTE and not hazard.repair)


def _dealt_with(unit: Unit, query: Query) -> set[Place]:
    hazards = unit.analysis_of(_hazards, query)
    return {hazard.step.place for hazard in hazards if hazard.repair or hazard.severity is not Severity.NOTE}


def findings(unit: Unit, query: Query) -> Iterator[Finding]:
    """What shows only when a header's function is called from here is reported at that call."""
    repaired: set[tuple[int, ...]] = set()
    reported: set[int] = set()
    for hazard in unit.analysis_of(_hazards, query):
        place, message = hazard.step.place, hazard.message
        offset, is_own = place.offset, place.unit.source.path == unit.source.path
        if is_own and hazard.repair:
            if (key := tuple(edit.start for edit in hazard.repair)) not in repaired:
                repaired.add(key)
                report = (unit.ported if hazard.is_routine else unit.note) if hazard.repaired else unit.warning
                yield report(offset, hazard.repaired or message, *hazard.repair, needs=hazard.needs)
            continue
        if not is_own:
            if hazard.severity is Severity.NOTE or place in place.unit.analysis_of(_dealt_with, query):
                continue
            offset, message = hazard.step.place_in(unit), f"through this call, at {place}, {message}"
        if offset not in reported:
            reported.add(offset)
            yield unit.warning(offset, message)._replace(severity=hazard.severity)
