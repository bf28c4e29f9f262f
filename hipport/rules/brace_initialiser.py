"""Braces that initialise one of CUDA's built-in types in a way that HIP reads differently.

CUDA's vectors are plain structs, so components that are left out are zero. HIP's have constructors: one value is copied
to every component, and two of four do not compile. The missing zeros are written out:

```cuda
float4 colour{1.0f};
dim3 grid{columns, rows};
```

becomes

```cpp
float4 colour{1.0f, 0, 0, 0};
dim3 grid{columns, rows};
```

`dim3` stays as it is, but the file gets a header that lets braces narrow an `int`, as nvcc does. Braces that name no
type, as in `return {1.0f};`, are not seen; hipcc refuses those. Nor are those of a template's own type, as in `T v{1}`,
which hipcc accepts: write `T v{}` and set `x`.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.references import compiled_for_device
from hipport.rules.analysis.values import meaning
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text.findings import Finding

_BASES = b"char uchar short ushort int uint long ulong longlong ulonglong float double".split()
_WIDTHS = {
    **{base + b"%d" % width: width for base in _BASES for width in (1, 2, 3, 4)},
    **{base + b"4_%da" % alignment: 4 for base in _BASES for alignment in (16, 32)},
    **dict.fromkeys(b"cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex".split(), 2),
}
_LONGEST_DECLARATION = 4096
_NUMBER = rb"[-+]?\s*\.?\d[\w.]*(?:(?<=[eE])[-+]\w+)?"


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    if not unit.analysis(compiled_for_device) and not any(unit.database.header(item.path) for item in code.includes):
        return
    for token in code.occurrences(b"dim3"):
        braces = code.match(rb"\s*(?:\w+\s*=?\s*)?\{([^{};]*)\}", token.end)
        if braces and not re.fullmatch(rb"[\d\s,uU]*", braces[1]):
            yield unit.ported(token.start, "nvcc lets these braces narrow", needs=["dialect.h"])
    widths = _WIDTHS | {name: _alias_width(unit, name) for name in unit.visible.among(_aliases, code.words)}
    for token in code.occurrences(*widths):
        if code.before(token.start).text not in (b"struct", b"class", b"union", b"->", b":", b"public"):
            yield from _vectors(unit, token, widths[token.text])


def _aliases(unit: Unit) -> dict[bytes, int]:
    """The names that one source gives to vector types."""
    found = {}
    for token in unit.code.occurrences(*_WIDTHS):
        before = unit.code.before(token.start)
        if before.text == b"typedef":
            found[unit.code.after(token.end).text] = _WIDTHS[token.text]
        elif before.text == b"=" and unit.code.after(token.end).text == b";":
            found[unit.code.before(before.start).text] = _WIDTHS[token.text]
    return {name: width for name, width in found.items() if meaning(unit, name, 0) in _WIDTHS}


def _alias_width(unit: Unit, name: bytes) -> int:
    return [*unit.visible.nearest_values(_aliases, name)][-1]


def _vectors(unit: Unit, type_name: Token, width: int) -> Iterator[Finding]:
    """The temporary `float2{1}`, or each declarator of `float2 a = f(), b{1}, c = {2};`."""
    code = unit.code
    following = code.after(type_name.end)
    if following.text == b"{" and following.start in code.pairs:
        yield from _values(unit, type_name, width, following.start)
    if not following.is_name and following.text != b"*":
        return
    enclosing = code.enclosing(type_name.start)
    is_parameter = enclosing is not None and code.text[enclosing] == ord("(")
    end = code.text.find(b";", type_name.end, type_name.end + _LONGEST_DECLARATION)
    is_function = code.match(rb"\s*\w+\s*\(", type_name.end) and (
        enclosing is None or enclosing in unit.scopes.containers
    )
    if end < 0 or is_function:
        return
    for start, _ in code.split(type_name.end, end)[: 1 if is_parameter else None]:
        declarator = code.match(rb"(?:const\s+)?(\w+)\s*+(?>(\[[^]]*\]\s*)*)=?\s*(\{)?", start)
        if declarator and declarator[3] and declarator.start(3) in code.pairs:
            yield from _values(unit, type_name, 0 if declarator[2] else width, declarator.start(3))
        if declarator and not declarator[2] and enclosing in unit.scopes.containers:
            owner = unit.scopes.containers[enclosing].name
            for brace in unit.analysis_of(_member_initialisers, owner).get(declarator[1], ()):
                yield from _values(unit, type_name, width, brace)


def _member_initialisers(unit: Unit, owner: bytes) -> dict[bytes, list[int]]:
    """The braces of each `Owner() : member{1}`, by member."""
    found: dict[bytes, list[int]] = {}
    for constructor in unit.scopes.by_name.get(owner, ()):
        for member in unit.code.find(rb"\w+", (constructor.parameters[1], constructor.body[0])):
            brace = unit.code.after(member.end())
            if brace.text == b"{" and brace.start in unit.code.pairs:
                found.setdefault(member[0], []).append(brace.start)
    return found


def _values(unit: Unit, type_name: Token, width: int, opening: int) -> Iterator[Finding]:
    """A width of 0 stands for an array."""
    code = unit.code
    closing = code.pairs[opening]
    values = [span for span in code.split(opening + 1, closing) if span[0] < span[1]]
    text = code.text[opening + 1 : closing].strip()
    message = "CUDA makes the components zero that these braces leave out"
    if not width:
        if re.fullmatch(rb"0[0.fFuUlL]*", text):
            yield unit.ported(opening, message, unit.replace(opening + 1, closing, ""))
    elif not 0 < len(values) < max(width, 2) or re.search(
        rb";|\.\.\.|__VA_ARGS__|^\.[a-z]|^hipport\s*::\s*braced", text
    ):
        return
    elif len(values) > 1 or (width > 1 and re.fullmatch(_NUMBER, text)):
        yield unit.ported(opening, message, unit.insert(values[-1][1], ", 0" * (width - len(values))))
    elif not unit.is_c and b"," not in (meaning(unit, text, opening) or b""):
        row = unit.database.name(type_name.text)
        spelled = row.hip if row and row.hip else type_name.text.decode()
        edits = unit.insert(values[0][0], f"hipport::braced<{spelled}>("), unit.insert(values[0][1], ")")
        yield unit.ported(opening, message, *edits, needs=["builtin_types.h"])


RULE = Rule("brace-initialiser", check, __doc__)
