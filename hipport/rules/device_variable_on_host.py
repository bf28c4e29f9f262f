"""Host code that reads a `__device__` or `__constant__` table directly.

With nvcc the host has its own copy of an initialised constant table. With hipcc it has an empty placeholder, and reads
zeros. A plain `constexpr` table works on both sides:

```cuda
__constant__ const float weights[3] = {1, 2, 1};
float total() { return weights[0] + weights[1] + weights[2]; }
```

becomes, by hand,

```cpp
constexpr float weights[3] = {1, 2, 1};
```

Passing the table to `cudaMemcpyToSymbol` and its relatives, or to `sizeof`, is fine.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.declarations import declaration_at
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans
from hipport.text.findings import Finding

_TABLE = rb"__(?:device|constant)__\b([^;(){}=]*?)\b(\w+)\s*(?:\[[^];]*\]\s*)+=?\s*\{"


def _tables(unit: Unit) -> set[bytes]:
    if not unit.has_device_code:
        return set()
    code = unit.code
    return {
        match[2]
        for match in code.find(_TABLE)
        if b"__managed__" not in code.text[max(0, match.start() - 16) : match.end(1)]
        and not _is_placeholder(unit, Token(match[2], match.start(2)))
    }


def _is_placeholder(unit: Unit, name: Token) -> bool:
    """Whether a name in a macro is one of its parameters, or only a piece of the name that the macro makes."""
    macro = unit.code.macro_at(name.start)
    if macro is None:
        return False
    return name.text in re.findall(rb"\w+", macro.parameters or b"") or unit.code.before(name.start).text == b"##"


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    said = set()
    for use in code.occurrences(*unit.visible.among(_tables, code.words)):
        function = unit.scopes.function_at(use.start)
        if function is None or (function, use.text) in said or unit.scopes.runs_on_device(function):
            continue
        if function.may_hide_qualifiers or _is_not_read(unit, function, use):
            continue
        said.add((function, use.text))
        if not declaration_at(unit, use):
            message = (
                f"{use.text.decode()} is on the device, and host code reads zeros from it; make it a plain constexpr"
            )
            yield unit.warning(use.start, message)


def _is_not_read(unit: Unit, function: Function, use: Token) -> bool:
    """Whether a name is a member, or its statement wants only its symbol, size or type."""
    before = unit.code.before(use.start)
    if before.text.endswith((b".", b">", b":")) or use.start in unit.analysis_of(_unevaluated, function):
        return True
    return before == Token(b"(", use.start - 1) and unit.code.before(before.start).text.lower().endswith(b"size")


def _unevaluated(unit: Unit, function: Function) -> Spans:
    rest = re.compile(rb"(?i)(?:symbol|sizeof|decltype)([^;{}]*)")
    return Spans(match.span(1) for match in rest.finditer(unit.code.statements, function.start, function.body[1]))


RULE = Rule("device-variable-on-host", check, __doc__)
