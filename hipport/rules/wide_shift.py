"""A shift in device code whose count may reach the width of its operand.

C++ leaves that undefined. NVIDIA's instructions shift every bit out, and programs lean on it for a mask of all lanes.
AMD's keep only the low five or six bits of the count, so the mask below is 0 for a count of 32. The port gives such a
shift NVIDIA's result:

```cuda
unsigned mask = (1u << count) - 1;
```

becomes

```cpp
unsigned mask = (1u << hipport::clamped(count)) - 1;
```

A shift is left as it is if its count is seen to be in range, from constants, masks, loops and the tests around it. An
integer parameter is trusted not to be negative. A rotation is left too. The count cannot be changed in a macro of
another file, or where a bit-field is shifted in place: that is a warning if it is seen to get too large, and otherwise
a note.
"""

from collections import Counter
from collections.abc import Iterator

from hipport.rules.flow.datatypes import Type
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.macros import Written
from hipport.rules.flow.ranges import value_range
from hipport.rules.flow.terms import Term, plain
from hipport.rules.flow.wrapping import has_other_uses, in_call, may_assign_to_bit_field, unported, where_written
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding, Severity

_REPAIRED = "this shift is made to give what NVIDIA's does if its count reaches the width of its operand"


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow, step in unported(unit, Does.SHIFT):
        value, count = step.operands
        if value.type.kind not in ("integer", "open", "unknown") or step.term in unit.analysis_of(_rotating, flow):
            continue
        if value.type.kind == "unknown" and _is_in_stream(step):
            continue
        (low, high), width = value_range(count, step), _width(value.type)
        is_seen = width <= high <= 2 * width
        if low >= 0 and high < width:
            continue
        message = (
            f"this count {'can' if is_seen else 'may'} reach {width}, and AMD GPUs then shift by its low bits only"
        )
        severity = Severity.WARNING if is_seen else Severity.NOTE
        written = where_written(step)
        repair = in_call(written, b"hipport::clamped") if written and _takes_helper(step, written) else ()
        yield Hazard(step, f"{message}; test for that", severity, repair, _REPAIRED, ("shifts.h",), is_routine=True)


def _is_in_stream(step: Step) -> bool:
    text, offset = step.expansion.text, step.node.start_byte
    statement = text[max(offset - 400, 0) : offset].rpartition(b";")[2] + text[offset : offset + 400].partition(b";")[0]
    return any(sign in statement for sign in (b'<< "', b'<<"', b"cout", b"cerr", b"endl"))


def _width(type_: Type) -> int:
    """Of a template's type, that of the narrowest that it is seen to be."""
    if type_.kind != "open":
        return max(type_.bits, 32)
    return min((_width(item) if isinstance(item, Type) else 32 for item in type_.arguments), default=32)


def _takes_helper(step: Step, written: Written) -> bool:
    return not (step.name.endswith(b"=") and (may_assign_to_bit_field(step) or has_other_uses(written)))


def _rotating(_: Unit, flow: Flow) -> set[Term]:
    """Both compilers make one instruction of the two shifts."""
    partners: dict[Term, Term] = {}
    for term in (term for term in flow.terms.all if term.op == "|"):
        first, second = map(plain, term.parts)
        if (
            {first.op, second.op} == {"<<", ">>"}
            and first.parts[0] is second.parts[0]
            and first.parts[0].type.bits >= 32
        ):
            counts = plain(first.parts[1]), plain(second.parts[1])
            pairs = ((count.parts, other) for count, other in (counts, counts[::-1]) if count.op == "-")
            is_unsigned = not first.type.is_signed
            if is_unsigned and any(
                whole.number == first.type.bits and plain(part) is other for (whole, part), other in pairs
            ):
                partners |= {first: second, second: first}
    uses = Counter(step.term for step in flow.each(Does.SHIFT))
    return {term for term in partners if uses[term] == uses[partners[term]]}


RULE = Rule("wide-shift", check, __doc__)
