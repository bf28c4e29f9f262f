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
from hipport.syntax.code import Code, Token
from hipport.text.findings import Finding
from hipport.text.suffixes import may_be_included

_MARK = b"HIPPORT_NAMED_BY_HOST"
_NEVER = {b"__shared__", b"__managed__", b"template", b"extern", b"constexpr", b"typedef"}
_NOT_DECLARATORS = (b"__align__", b"alignas", b"__attribute__", b"decltype")
_POINTER_TO_FUNCTION = rb"\s*\(\s*\*[\w\s\[\]]*\)\s*\("
_TYPE_WITH_BODY = rb"(?:struct|class|union|enum)\b\s*(?:(?:__align__|alignas)\s*\(\w+\)\s*)?\w*\s*\{"


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    if b"static" not in code.words and b"namespace" not in code.words:
        return
    for start, end in _declarations(unit):
        names = []
        for first, last in code.split(start, end):
            name = _declared(code, first, last)
            if name and _is_at_risk(unit, name.text, not re.search(rb"[={]", code.statements[name.end : last])):
                names.append(name.text)
        if names and not code.match(rb"\s*" + _MARK, end + 1):
            marks = b"".join(b" %s(%s)" % (_MARK, name) for name in names)
            message = f"the host names {names[0].decode()} here, so that it links in relocatable device code"
            yield unit.ported(start, message, unit.insert(end + 1, marks), needs=["dialect.h"])


def _declared(code: Code, start: int, end: int) -> Token | None:
    """The last name ahead of the bounds and the initial value."""
    name = None
    while (token := code.after(start)).start < end and token.text not in (b"=", b"[", b"{", b""):
        if body := code.match(_TYPE_WITH_BODY, token.start):
            start = code.pairs.get(body.end() - 1, end) + 1
        elif token.text in _NOT_DECLARATORS:
            start = code.pairs.get(code.after(token.end).start, end) + 1
        elif token.text == b"(":
            pointer = code.match(rb"\(\s*\*\s*(?:const\s+)?(\w+)", token.start)
            return Token(pointer[1], pointer.start(1)) if pointer else name
        else:
            name = token if token.is_name else name
            start = (code.angle_end(token.start) if token.text == b"<" else None) or token.end
    return name


def _declarations(unit: Unit) -> Iterator[tuple[int, int]]:
    """Of device variables that are private to a source, without the semicolon."""
    code, done = unit.code, 0
    for space in code.occurrences(b"__constant__", b"__device__"):
        if space.start < done or code.directive_at(space.start) or unit.scopes.function_at(space.start):
            continue
        start = space.start
        while (before := code.before(start)).is_name and not code.directive_at(before.start):
            start = before.start
        done = _head_end(code, start)
        words, is_function = code.words_in(start, done), code.match(rb"\((?!\s*\*)", done)
        if before.text == b">" or is_function or words & _NEVER or not _is_private(unit, space, words):
            continue
        while (token := code.after(done)).text not in (b";", b"}", b""):
            done = code.pairs.get(token.start, 0) + 1 if token.text in (b"(", b"[", b"{") else token.end
            done = max(done, token.end)
        functions = unit.scopes.functions_in(start, done)
        if token.text == b";" and all(code.match(_POINTER_TO_FUNCTION, item.name.end) for item in functions):
            yield start, token.start


def _head_end(code: Code, offset: int) -> int:
    """The first sign that tells a function from a variable."""
    while mark := code.match(rb"[^;={(]*+(.)", offset):
        if mark[1] != b"(" or code.before(mark.start(1)).text not in _NOT_DECLARATORS:
            return mark.start(1)
        offset = max(code.pairs.get(mark.start(1), 0), mark.start(1)) + 1
    return len(code.text)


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
