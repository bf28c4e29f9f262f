"""A function with a result that can reach its closing brace.

nvcc runs such a function and returns whatever is at hand. hipcc takes the path for one that is never run, and deletes
it with all that leads there, which can be the whole kernel. The port adds the `return`:

```cuda
__device__ int store(float *out, float value) { *out = value; }
```

becomes

```cpp
__device__ int store(float *out, float value) { *out = value; return {}; }
```

Where no value can be written, as for a reference to anything but the object itself, this is a warning. A function that
returns a class and ends in a call that may not come back is left as it is.
"""

from collections.abc import Iterator

from hipport.rules.flow.flows import analysed, flows_of, live_functions
from hipport.rules.flow.functions import head_of
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.resolving import declared
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_MESSAGE = "the function can end here with no value, and hipcc may delete all that leads here; return one"
_REPAIRED = "the function can end here with no value, so a return is added to keep hipcc from deleting that path"


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards) if (unit.is_cuda_file or unit.has_device_code) and not unit.is_c else iter(())


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for function in unit.analysis(live_functions):
        for flow in filter(None, unit.analysis_of(flows_of, function) if _may_fall_off(unit, function) else ()):
            if (step := flow.last(Does.FALL_OFF, len(flow.steps))) and step.entry is flow.steps[0]:
                yield from _at_end(unit, flow, step, unit.analysis_of(head_of, function).result)
    for flow in unit.analysis(analysed).roots:
        for step in flow.each(Does.FALL_OFF):
            body = step.node.parent
            if body and body.parent and body.parent.type == "lambda_expression" and step.expansion.unit is unit:
                yield from _at_end(
                    unit, flow, step, (body.prev_sibling.text or b"").rpartition(b"->")[2] if body.prev_sibling else b""
                )


def _may_fall_off(unit: Unit, function: Function) -> bool:
    """Most functions plainly do not, and need not be read."""
    code, (first, last) = unit.code, function.body
    is_void = b"void" in function.qualifiers and code.before(function.name.start).text != b"*"
    if is_void or not function.qualifiers or function.name.text == b"main":
        return False
    start = code.statements.rfind(b"return", first, last)
    is_last = start >= 0 and code.before(start).text in b";{}" and code.enclosing(start) == first
    return not is_last or b"#" in code.text[start:last]


def _at_end(unit: Unit, flow: Flow, step: Step, result: bytes) -> Iterator[Hazard]:
    entry, type_ = step.entry, step.term.type
    returns = [
        item for item in flow.between(Does.RETURN, entry.index if entry else 0, step.index) if item.entry is entry
    ]
    gives_values = any(item.node.named_child_count for item in returns)
    is_settled_by_compiler = step.given and any(child.type == "constexpr" for child in step.given.node.children[:2])
    if (returns and not gives_values) or (gives_values and is_settled_by_compiler):
        return
    is_plain = type_.kind in ("integer", "real", "pointer") or type_.element or unit.database.name(type_.name)
    is_own = any(symbol.kind == "record" for symbol in declared(unit, type_.name))
    may_end = gives_values and any(earlier.does is Does.CALL for earlier in step.before)
    if not is_plain and (may_end or not (gives_values or is_own or type_.kind == "open")):
        return
    if type_.kind == "open" and not gives_values and not type_.arguments:
        return
    value = _value(unit, flow, step, result)
    written = next((item for item in step.written() if item.stretch.unit is unit), None)
    repair = (unit.insert(written.start, b"return %s; " % value),) if value and written else ()
    yield Hazard(step, _MESSAGE, repair=repair, repaired=_REPAIRED, is_routine=may_end)


def _value(unit: Unit, flow: Flow, step: Step, result: bytes) -> bytes:
    type_ = step.term.type
    if result.rstrip().endswith(b"&"):
        is_itself = flow.callee and flow.callee.owner == type_.name != b"" and b"static" not in result
        return b"*this" if is_itself else b""
    if type_.kind == "open":
        return type_.name + b"()"
    homes = (symbol.unit for symbol in declared(unit, type_.name) if symbol.kind == "record")
    makers = [
        (item, home.analysis_of(head_of, item)) for home in homes for item in home.scopes.by_name.get(type_.name, ())
    ]
    bare = (item for item, head in makers if all(b"=" in text for text in head.parameters))
    return b"{}" if not makers or any(b"explicit" not in item.qualifiers for item in bare) else b""


RULE = Rule("missing-return", check, __doc__)
