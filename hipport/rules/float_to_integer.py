"""A floating-point value in device code that is converted to an integer which may not hold it.

C++ leaves that undefined. NVIDIA's instructions saturate, so that a negative float becomes the index 0. AMD's do the
same for 32 bits, and give other values for 64, 16 and 8. The port gives such a conversion NVIDIA's result:

```cuda
size_t cell = (size_t)(x / step);
```

becomes

```cpp
size_t cell = (size_t)hipport::saturated(x / step);
```

This covers casts, initialisers, assignments, returns and arguments, from half and bf16 too. A conversion is left as it
is if both vendors' instructions agree on it, or its value is seen to be in range. One that cannot be changed, such as
in a macro of another file, is a warning.

A conversion is not seen where a type cannot be worked out from the project's sources: a member of a library's class or
of an unnamed struct, `typename T::real`, `std::conditional_t`. Nor is one in a conversion operator, a base's
initialiser, `new` or a range's loop. `hipport run` and `verify` report those that a run meets.
"""

from collections.abc import Iterator

from hipport.rules.flow.datatypes import Type
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.library import is_real_function
from hipport.rules.flow.macros import Written
from hipport.rules.flow.ranges import ROUNDINGS, may_be_nan, value_range
from hipport.rules.flow.templates import is_generic
from hipport.rules.flow.terms import Term
from hipport.rules.flow.wrapping import has_other_uses, in_call, may_assign_to_bit_field, unported, where_written
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity

_MESSAGE = "if this value does not fit the integer, AMD GPUs give another result than NVIDIA's; clamp it first"
_REPAIRED = "this conversion is made to give what NVIDIA's does if the value does not fit"
_ANY = {"real": Type("real", 32), "integer": Type("integer", 64, False)}
_ALIKE = ((32, 32), (16, 32))
"""The widths, of the value and of the integer, at which the two vendors' instructions agree."""


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow, step in unported(unit, Does.CONVERSION):
        (value,), target = step.operands, step.term.type
        if target.kind == "open" and target.name in unit.analysis_of(_meant_for_reals, flow):
            target = target._replace(arguments=tuple(filter(None, target.arguments)))
        pairs = [
            (source, item) for source in _candidates(value.type, "real") for item in _candidates(target, "integer")
        ]
        # The compiler works out a constant itself, and so never gets to the instruction.
        constants = list(_constants(value))
        targets = [item for source, item in pairs if not _is_alike(value, source, item)]
        differs = any(not _holds(item, number, number) for _, item in pairs for number in constants)
        if targets and not differs:
            low, high = value_range(value, step, is_count=False)
            differs = any(
                not _holds(item, low, high) or (item.bits > 16 and may_be_nan(value, step)) for item in targets
            )
        if differs:
            severity = Severity.WARNING if (value.type.kind, target.kind) == ("real", "integer") else Severity.NOTE
            yield Hazard(step, _MESSAGE, severity, _repair(step), _REPAIRED, ("saturation.h",), is_routine=True)


def _holds(target: Type, low: float, high: float) -> bool:
    return target.limits[0] - 1 < low and high < target.limits[1] + 1


def _constants(value: Term, depth: int = 4) -> Iterator[float]:
    """Those that a value is chosen from."""
    if value.number is not None:
        yield value.number
    elif depth and value.op in ("choice", "round", "cast") and value.type.kind == "real":
        yield from (number for part in value.parts[value.op == "choice" :] for number in _constants(part, depth - 1))


def _meant_for_reals(_: Unit, flow: Flow) -> set[bytes]:
    """The template's types that meet a real constant, other than in rounding, or a mathematical function."""
    constants = (step.term.type for step in flow.each(Does.CONVERSION) if (step.operands[0].number or 0) % 1)
    mixed = (term.parts for term in flow.terms.all if term.op in ("+", "-") and term.type.kind == "real")
    added = (a.type for parts in mixed for a, b in (parts, parts[::-1]) if b.number not in (None, 0.5))
    results = (term.type for term in flow.terms.all if term.op == "call" and is_real_function(term.name))
    return {type_.name for type_ in (*constants, *added, *results) if type_.kind == "open"}


def _is_alike(value: Term, source: Type, target: Type) -> bool:
    """The compiler may take an integer through a float to another without the float, and so without saturating."""
    while value.type.kind == "real" and value.parts and (value.op == "cast" or value.name in ROUNDINGS):
        value = value.parts[0]
    is_folded = value.type.kind == "integer" and not target.is_signed
    return (source.bits, target.bits) in _ALIKE and not is_folded


def _candidates(type_: Type, kind: str) -> list[Type]:
    types = [item or _ANY[kind] for item in type_.arguments] if type_.kind == "open" else [type_]
    types = [_ANY[kind]] if type_.kind == "unknown" else types
    return [item for item in types if isinstance(item, Type) and item.kind == kind and item.bits > 1]


def _repair(step: Step) -> tuple[Edit, ...]:
    is_compound, target = step.name.endswith(b"="), step.term.type
    written = where_written(step, step.node.prev_sibling if step.name == b"prefix" else None)
    if not written or step.name == b"unclear" or (is_compound and may_assign_to_bit_field(step)):
        return ()
    if has_other_uses(written) and not _is_cast_in_macro(written):
        return ()
    name = b"" if written.stretch.macro else target.alias or _assigned_type(step, written)
    if name:
        return in_call(written, b"hipport::saturated_for<%s>" % name)
    return in_call(written, b"hipport::saturated") if target.kind != "open" else ()


def _is_cast_in_macro(written: Written) -> bool:
    """To a type that the macro itself names."""
    code = written.stretch.unit.code
    cast = pattern_for(rb"(?:\(([\w\s:]+)\)|_cast\s*<([\w\s:]+)>\s*\(|(\w+)\s*\()[\s(]*$")
    found, macro = cast.search(code.text, max(written.start - 80, 0), written.start), code.macro_at(written.start)
    words = (found[1] or found[2] or found[3]).split() if found else []
    return bool(words and macro) and set(words).isdisjoint(
        pattern_for(rb"\w+").findall(macro.parameters or b"" if macro else b"")
    )


def _assigned_type(step: Step, written: Written) -> bytes:
    """In a template, what is assigned to may have another type in another instantiation."""
    unit, assignment = written.stretch.unit, step.node.parent
    function = unit.scopes.function_at(written.start) if step.entry and step.entry.entry else None
    if not function or not assignment or assignment.type != "assignment_expression" or not is_generic(unit, function):
        return b""
    for stretch, start, end in step.written(assignment.children[0])[:1]:
        if not stretch.macro and not unit.database.known_among(frozenset(unit.code.words_in(start, end))):
            return b"decltype(%s)" % unit.code.shown(start, end).encode()
    return b""


RULE = Rule("float-to-integer", check, __doc__)
