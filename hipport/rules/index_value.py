"""`threadIdx` or one of its relatives used as a whole value.

In CUDA these are a `uint3` or a `dim3`. In HIP each has a type of its own that does not convert to `uint3`. Nor
does a `uint3` convert to `dim3`, so one that gives a launch its size is spelled out.

```cuda
uint3 position = threadIdx;
```

becomes

```cpp
uint3 position = hipport::Index(threadIdx);
```
"""

from collections.abc import Iterator

from hipport.rules.analysis.declarations import declaration_at
from hipport.rules.analysis.launches import launches
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_BUILTINS = (b"threadIdx", b"blockIdx", b"blockDim", b"gridDim")


def check(unit: Unit) -> Iterator[Finding]:
    yield from _whole_builtins(unit)
    yield from _launch_sizes(unit)


def _launch_sizes(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for launch in unit.analysis(launches) if b"uint3" in code.words else ():
        function = unit.scopes.function_at(launch.opening[0])
        for start, end in launch.configuration[:2]:
            name = code.text[start:end]
            if function and unit.analysis_of(_first_uint3s, function).get(name, start) < start:
                edit = unit.replace(start, end, b"dim3(%s.x, %s.y, %s.z)" % (name, name, name))
                yield unit.ported(start, "HIP's uint3 does not convert to dim3", edit)


def _first_uint3s(unit: Unit, function: Function) -> dict[bytes, int]:
    """Where a function first declares each of its `uint3` variables."""
    types = unit.code.occurrences(b"uint3", within=(function.start, function.body[1]))
    names = (unit.code.after(token.end) for token in reversed(types))
    return {name.text: name.start for name in names if name.is_name}


def _first_declaration(unit: Unit, function: Function, name: bytes) -> int:
    uses = unit.code.occurrences(name, within=(function.start, function.body[1]))
    return next((use.start for use in uses if declaration_at(unit, use)), function.body[1])


def _whole_builtins(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for token in code.occurrences(*_BUILTINS):
        if not code.match(rb"\s*[,;)]", token.end):
            continue
        before = code.before(token.start)
        function = unit.scopes.function_at(token.start)
        if before.text not in (b"=", b"(", b",", b"return") or code.before(before.start).text == b"Index":
            continue
        if function is None or not unit.scopes.runs_on_device(function) or code.directive_at(token.start):
            continue
        if unit.analysis_of(_first_declaration, function, token.text) > token.start:
            edit = unit.replace(token.start, token.end, b"hipport::Index(%s)" % token.text)
            yield unit.ported(token.start, f"HIP's {token.text.decode()} is no uint3", edit, needs=["builtin_types.h"])


RULE = Rule("index-value", check, __doc__, (*_BUILTINS, b"uint3"))
