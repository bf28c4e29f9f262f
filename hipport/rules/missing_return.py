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

Where no value is sure to compile, as for a reference, a deduced type or a class without a default constructor, this is
a warning, or a note after a `switch`, which may cover every case. A function that returns a class and ends in a call
that may not come back is left as it is. Lambdas are read in device code only.
"""

from collections.abc import Iterator

from hipport.rules.flow.datatypes import Type, built_in
from hipport.rules.flow.flows import analysed, flows_of, live_functions, runs_on_device
from hipport.rules.flow.functions import gives_reference, head_of
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.resolving import declared, fields_of, record_named
from hipport.rules.flow.wrapping import may_be_read_as_c
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding, Severity

_STATUSES = (b"Error_t", b"cudaError", b"Status_t", b"cufftResult", b"Result_t", b"CUresult")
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
    is_keyword = start >= 0 and code.after(start).text == b"return"
    is_last = is_keyword and code.before(start).text in b";{}" and code.enclosing(start) == first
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
    is_known = _is_plain(type_) or declared(unit, type_.name) or _is_of_library(result)
    if not gives_values and not (is_known or (type_.kind == "open" and type_.arguments)):
        return
    may_end = gives_values and any(earlier.does is Does.CALL for earlier in step.before)
    value = _value(unit, flow, step, result)
    if may_end and not (value and _is_plain(type_)):
        return
    written = next((item for item in step.written() if item.stretch.unit is unit), None)
    repair = (unit.insert(written.start, b"return %s; " % value),) if value and written else ()
    last = step.node.prev_named_sibling
    severity = Severity.NOTE if gives_values and last and last.type == "switch_statement" else Severity.WARNING
    yield Hazard(step, _MESSAGE, severity, repair, _REPAIRED, is_routine=may_end)


def _is_plain(type_: Type) -> bool:
    return bool(type_.kind in ("integer", "real", "pointer") or type_.element or type_.name.endswith(_STATUSES))


def _is_of_library(result: bytes) -> bool:
    return (
        pattern_for(rb"\b(?:std|thrust)::(?:vector|string|pair|tuple|complex|array|optional)\b[^:]*$").search(result)
        is not None
    )


def _value(unit: Unit, flow: Flow, step: Step, result: bytes) -> bytes:
    """One that is sure to compile, or none."""
    type_, callee = step.term.type, flow.callee if step.entry is flow.steps[0] else None
    if result.rstrip().endswith(b"&") or (callee and gives_reference(unit, callee)):
        tail = unit.code.words_in(callee.function.parameters[1], callee.function.body[0]) if callee else set()
        is_itself = callee and callee.owner == type_.name != b"" and b"static" not in result
        return b"*this" if is_itself and (b"const" in result or b"const" not in tail) else b""
    if type_.kind == "open":
        is_sure = all(_is_plain(item) for item in type_.arguments if isinstance(item, Type)) or not flow.each(
            Does.RETURN
        )
        return type_.name + b"()" if is_sure else b""
    if unit.analysis(may_be_read_as_c):
        return b"0" if type_.kind == "pointer" or not built_in().keys().isdisjoint(result.split()) else b""
    return b"{}" if _is_plain(type_) or _is_of_library(result) or _can_be_made(unit, type_.name) else b""


def _can_be_made(unit: Unit, record: bytes) -> bool:
    """Whether one of the project's records has a default constructor for the device, or only plain members."""
    symbol = record_named(unit, record)
    if symbol is None:
        return False
    home = symbol.unit
    if makers := home.scopes.by_name.get(record):
        bare = (item for item in makers if all(b"=" in text for text in home.analysis_of(head_of, item).parameters))
        endings = ((item, home.code.match(rb"\)\s*=\s*default", item.parameters[1])) for item in bare)
        return any(
            b"explicit" not in item.qualifiers and (ending or (item.is_defined and runs_on_device(home, item)))
            for item, ending in endings
        )
    fields = [
        item.text for name in home.analysis(fields_of).get(record, ()) for item in declared(unit, record + b"::" + name)
    ]
    return not symbol.text and all(
        b"*" in text or (b"&" not in text and text.split()[-1] in built_in()) for text in fields
    )


RULE = Rule("missing-return", check, __doc__)
