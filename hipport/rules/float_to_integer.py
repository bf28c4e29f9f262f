"""A floating-point value in device code that is converted to an integer which may not hold it.

C++ leaves that undefined. NVIDIA's instructions saturate, so that a negative float becomes the index 0. AMD's do the
same for 32 bits, and give other values for 64 and 8. The port gives such a conversion NVIDIA's result:

```cuda
size_t cell = (size_t)(x / step);
```

becomes

```cpp
size_t cell = (size_t)hipport::saturated(x / step);
```

This covers casts, initialisers, assignments, returns and arguments, from half and bf16 too. A conversion is left as it
is if both vendors' instructions agree on it, or its value is seen to be in range. One that cannot be changed, such as
in a macro of another file, is a warning. A value whose type comes from a header outside the project is not seen.
"""

from collections.abc import Iterator

from hipport.rules.flow.datatypes import HALF, Type
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.library import is_real_function
from hipport.rules.flow.ranges import value_range
from hipport.rules.flow.terms import Term
from hipport.rules.flow.wrapping import assigns_to_bit_field, in_call, unported, where_written
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity

_MESSAGE = "if this value does not fit the integer, AMD GPUs give another result than NVIDIA's; clamp it first"
_REPAIRED = "this conversion is made to give what NVIDIA's does if the value does not fit"
_ANY = {"real": Type("real", 32), "integer": Type("integer", 64, False)}
_ALIKE = ((32, 32), (16, 32), (32, 16), (64, 16))
"""The widths, of the value and of the integer, at which the two vendors' instructions agree."""


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow, step in unported(unit, Does.CONVERSION):
        (value,), target = step.operands, step.term.type
        if target.kind == "open" and target.name in unit.analysis_of(_meant_for_reals, flow):
            target = target._replace(arguments=tuple(filter(None, target.arguments)))
        pairs = [
            (source, item)
            for source in _candidates(_narrowest(value), "real")
            for item in _candidates(target, "integer")
        ]
        # The compiler works out a constant itself, and so never gets to the instruction.
        targets = [item for source, item in pairs if value.number is not None or (source.bits, item.bits) not in _ALIKE]
        if not targets:
            continue
        low, high = value_range(value, step)
        if any(low <= item.limits[0] - 1 or high >= item.limits[1] + 1 for item in targets):
            severity = Severity.NOTE if "open" in (value.type.kind, target.kind) else Severity.WARNING
            yield Hazard(step, _MESSAGE, severity, _repair(step), _REPAIRED, ("saturation.h",), is_routine=True)


def _meant_for_reals(_: Unit, flow: Flow) -> set[bytes]:
    """The template's types that meet a real constant, other than in rounding, or a mathematical function."""
    constants = (step.term.type for step in flow.each(Does.CONVERSION) if step.operands[0].number is not None)
    mixed = (term.parts for term in flow.terms.all if term.op in ("+", "-") and term.type.kind == "real")
    added = (a.type for parts in mixed for a, b in (parts, parts[::-1]) if b.number not in (None, 0.5))
    results = (term.type for term in flow.terms.all if term.op == "call" and is_real_function(term.name))
    return {type_.name for type_ in (*constants, *added, *results) if type_.kind == "open"}


def _narrowest(value: Term) -> Type:
    """The compiler converts a half that has only been widened as the half."""
    widens = value.op == "cast" or value.name in (b"__half2float", b"__low2float", b"__high2float")
    was_half = widens and any(HALF in (part.type, part.type.element) for part in value.parts)
    return HALF if was_half and value.type.bits == 32 else value.type


def _candidates(type_: Type, kind: str) -> list[Type]:
    types = [item or _ANY[kind] for item in type_.arguments] if type_.kind == "open" else [type_]
    return [item for item in types if isinstance(item, Type) and item.kind == kind and item.bits > 1]


def _repair(step: Step) -> tuple[Edit, ...]:
    is_compound, target = step.name.endswith(b"="), step.term.type
    if step.name == b"unclear" or (is_compound and assigns_to_bit_field(step)):
        return ()
    written = where_written(step, step.node.prev_sibling if step.name == b"prefix" else None)
    if written and target.alias and not written.stretch.macro:
        return in_call(written, b"hipport::saturated_for<%s>" % target.alias)
    return in_call(written, b"hipport::saturated") if written and target.kind != "open" else ()


RULE = Rule("float-to-integer", check, __doc__)
