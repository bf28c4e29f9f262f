"""A `static` device variable that host code names only after a kernel has used it.

In relocatable device code, clang gives such a variable a new symbol once host code names it. The kernels that came
earlier keep the old one, and fail to link. So the host names it at once:

```cuda
static __constant__ float gain;
__global__ void amplify(float *p) { *p *= gain; }
void set(float value) { cudaMemcpyToSymbol(gain, &value, sizeof value); }
```

becomes

```cpp
static __constant__ float gain; HIPPORT_NAMED_BY_HOST(gain)
__global__ void amplify(float *p) { *p *= gain; }
void set(float value) { hipMemcpyToSymbol(gain, &value, sizeof value); }
```

The macro is empty without `-fgpu-rdc`. A variable of an unnamed namespace counts as static. In a header, so does any
such variable without an initial value, since the host code may be elsewhere.
"""

import re
from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text.findings import Finding
from hipport.text.suffixes import may_be_included

_MARK = b"HIPPORT_NAMED_BY_HOST"
_NEVER = {b"__shared__", b"__managed__", b"template", b"extern", b"constexpr", b"typedef"}
_DECLARATOR = rb"(?s)[^=]*?(?:\(\s*\*\s*(\w+)|\b(\w++)\s*(?=[\[={]|\Z))"


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    if b"static" not in code.words and b"namespace" not in code.words:
        return
    for start, end in _declarations(unit):
        names = []
        for first, last in code.split(start, end):
            found = re.compile(_DECLARATOR).match(code.statements, first, last)
            is_empty = not re.search(rb"[={]", code.statements[first:last])
            if found and _is_at_risk(unit, name := found[1] or found[2], is_empty):
                names.append(name)
        if names and not code.match(rb"\s*" + _MARK, end + 1):
            marks = b"".join(b" %s(%s)" % (_MARK, name) for name in names)
            message = f"the host names {names[0].decode()} here, so that it links in relocatable device code"
            yield unit.ported(start, message, unit.insert(end + 1, marks), needs=["dialect.h"])


def _declarations(unit: Unit) -> Iterator[tuple[int, int]]:
    """Of device variables that are private to a source, without the semicolon."""
    code, done = unit.code, 0
    for space in code.occurrences(b"__constant__", b"__device__"):
        if space.start < done or code.directive_at(space.start) or unit.scopes.function_at(space.start):
            continue
        start = space.start
        while (before := code.before(start)).is_name and not code.directive_at(before.start):
            start = before.start
        head = code.match(rb"[^;={(]*", start)
        assert head is not None
        words, done = code.words_in(*head.span()), head.end()
        is_function = code.match(rb"\((?!\s*\*)", done) and code.before(done).text not in (b"__align__", b"alignas")
        if before.text == b">" or is_function or words & _NEVER or not _is_private(unit, space, words):
            continue
        while (token := code.after(done)).text not in (b";", b"}", b""):
            done = code.pairs.get(token.start, 0) + 1 if token.text in (b"(", b"[", b"{") else token.end
            done = max(done, token.end)
        if token.text == b";" and not unit.scopes.functions_in(start, done):
            yield start, token.start


def _is_private(unit: Unit, space: Token, words: set[bytes]) -> bool:
    opening = unit.code.enclosing(space.start)
    if opening is not None and unit.code.before(opening).text == b"namespace":
        return True
    container = None if opening is None else unit.scopes.containers.get(opening)
    return b"static" in words and (container is None or container.keyword == b"namespace")


def _is_at_risk(unit: Unit, name: bytes, is_empty: bool) -> bool:
    if is_empty and may_be_included(unit.source.path):
        return True
    functions = (unit.scopes.function_at(use.start) for use in unit.code.occurrences(name))
    sides = [unit.scopes.runs_on_device(function) for function in functions if function]
    return False in sides and sides[0]


RULE = Rule("static-symbol", check, __doc__)
