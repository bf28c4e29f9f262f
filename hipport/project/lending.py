"""Spare the headers that would change only to gain what nvcc includes unasked.

A library such as GLM has one header that defines its `__host__ __device__` macro, and hundreds of plain C++ headers
that begin by including it. That one changes anyway, so it takes their includes, and they stay as they are. Whoever
includes one of them still gets all that it needs, in the tree or outside it.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hipport.porter.sources import Ported, is_left_alone
from hipport.rules.unit import Unit
from hipport.syntax.include_graph import cycles
from hipport.text import suffixes

# C and host compilers may read the lender, so it takes only what they can read too.
_LENDABLE = r"<\w+\.h>|(?:base|min_max|host_math)\.h"


class Standing(NamedTuple):
    """What one source can lend or would borrow."""

    leading: tuple[str, ...] = ()
    """The project's headers that it always includes before any of its code."""
    can_lend: bool = False
    wants: frozenset[str] = frozenset()


def standing_of(unit: Unit, port: Ported) -> Standing:
    if not suffixes.may_be_included(unit.source.path):
        return Standing()
    code = unit.code
    first_code = len(code.statements) - len(code.statements.lstrip())
    early = ((item, header) for item, header in unit.project_includes.items() if item.start < first_code)
    leading = (header for item, header in early if item.start not in code.conditional_spans and not item.is_probe)
    may_borrow = not unit.has_device_code and all(re.fullmatch(_LENDABLE, need) for need in port.only_needs)
    return Standing(
        tuple(header.source.path for header in leading),
        unit.has_device_code and not is_left_alone(unit),
        port.only_needs if may_borrow else frozenset(),
    )


def lenders(standings: Mapping[str, Standing]) -> dict[str, str]:
    """For each header that can borrow all that it needs, the header that it borrows from."""

    def leading(name: str) -> list[str]:
        return [header for header in standings[name].leading if header in standings]

    source: dict[str, str | None] = {}
    borrowers = [name for name, standing in standings.items() if standing.wants]
    for name in borrowers:
        for group in cycles(name, leading, source) if name not in source else ():
            # Inside a cycle an include guard may skip a header, so only the ways out of it count.
            found = {
                member: member
                if standings[member].can_lend
                else next(filter(None, map(source.get, leading(member))), None)
                for member in group
            }
            source.update(found)
    return {name: lender for name in borrowers if (lender := source[name])}
