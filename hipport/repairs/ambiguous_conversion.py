"""A conversion that CUDA's types have and HIP's lack, or have twice.

These are between `half` and `nv_bfloat16`, from a 64-bit integer to `nv_bfloat16`, and between `uint3` and `dim3`. The
operand is converted first, and rounded once as in CUDA:

```cuda
template <class To, class From> __device__ To recast(From x) { return static_cast<To>(x); }
```

becomes

```cpp
template <class To, class From> __device__ To recast(From x) { return static_cast<To>(hipport::as<To>(x)); }
```

For all other types `hipport::as` hands its argument on untouched, so the template's other uses do not change. Casts,
initialisations and assignments are repaired; an argument of a call is not.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import expression_end, name_start, operand_end
from hipport.repairs.repair import Complaint, Repair
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span
from hipport.text.findings import Finding

_FIRST_OF_SEVERAL = rb"\s*(?:const\s+)?(?!return\b|else\b)([\w:]+)\s+\w+\s*[({=,]"

_Conversion = tuple[str, Span]
"""The wanted type, and the operand."""


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, token = complaint.error.spot
    code = unit.code
    if "_Float16" in complaint.error.text:
        conversion = _around_operand(unit, token)
    elif match["constructor"]:
        conversion = _constructed(unit, token)
    else:
        conversion = _cast(code, token) if match["cast"] else _assignment(code, token)
    if conversion and not code.match(rb"hipport::as\b", conversion[1][0]):
        wanted, (start, end) = conversion
        edits = unit.insert(start, f"hipport::as<{wanted}>("), unit.insert(end, ")")
        yield unit.note(start, "converted as in CUDA, for which HIP has no one way", *edits, needs=["conversions.h"])


def _cast(code: Code, token: Token) -> _Conversion | None:
    """The cast that begins with a token."""
    if token.text == b"(" and (closing := code.pairs.get(token.start)):
        end = operand_end(code, closing + 1)
        return (code.shown(token.end, closing), (code.after(closing + 1).start, end)) if end else None
    head = code.match(
        rb"static_cast\s*<([^;(){}]*)>\s*(?=\()|((?:typename\s+)?[\w:]+(?:<[^;(){}]*>[\w:]*)?)\s*(?=[({])", token.start
    )
    if head is None or len(arguments := code.split(head.end() + 1, code.pairs.get(head.end(), head.end()))) != 1:
        return None
    return code.shown(*head.span(head.lastindex or 0)), arguments[0]


def _constructed(unit: Unit, name: Token) -> _Conversion | None:
    """`name(x)` or `name{x}`, where the name is that of a type, of a new variable or of a member."""
    code = unit.code
    start = name_start(code, name)
    before = code.before(start)
    conversion = _cast(code, code.after(before.start if before.text == b"typename" else start))
    declared = _declared_type(unit, name) if conversion and start == name.start else None
    return (declared, conversion[1]) if conversion and declared else conversion


def _declared_type(unit: Unit, name: Token) -> str | None:
    """None if the name is not that of a member or a variable."""
    code = unit.code
    before, opening = code.before(name.start), code.enclosing(name.start)
    if before.text in (b":", b",") and (opening is None or opening in unit.scopes.containers):
        return f"decltype({name.text.decode()})"
    # A variable's own name would not do, since clang first tries to read `T y(...)` as a function.
    if before.is_name and before.text not in (b"return", b"else", b"do", b"new", b"typename", b"throw"):
        start = name_start(code, before)
        return code.shown(word.start if (word := code.before(start)).text == b"typename" else start, before.end)
    if before.text != b"," or opening is None or code.text[opening] != ord("{"):
        return None
    start = max(code.statements.rfind(b";", 0, name.start), opening) + 1
    first = re.match(_FIRST_OF_SEVERAL, code.statements[start : name.start])
    return first[1].decode() if first else None


def _around_operand(unit: Unit, token: Token) -> _Conversion | None:
    """clang has got as far as the constructor of `half`, whose argument begins with this token."""
    code = unit.code
    before = code.before(token.start)
    if before.text == b")" and before.start in code.pairs:
        return _cast(code, Token(b"(", code.pairs[before.start]))
    if before.text not in (b"(", b"{"):
        return None
    name = code.before(before.start)
    if name.text == b">":
        casts = [found.start() for found in code.find(rb"\bstatic_cast\b", (max(name.start - 400, 0), name.start))]
        conversion = _cast(code, code.after(casts[-1])) if casts else None
    else:
        conversion = _constructed(unit, name) if name.is_name else None
    return conversion if conversion and conversion[1][0] == code.after(before.end).start else None


def _assignment(code: Code, token: Token) -> _Conversion | None:
    """clang points at the `=` of an assignment, and at the name in a declaration."""
    sign = token if token.text == b"=" else code.after(token.end)
    if sign.text != b"=" or code.macro_at(sign.start):
        return None
    start = token.start
    if sign is token:
        start = max(code.statements.rfind(mark, 0, sign.start) for mark in b";{}") + 1
        start = code.after(start).start
        while (first := code.after(start)).text in (b"if", b"for", b"while", b"else"):
            following = code.after(first.end)
            start = (
                following.start if first.text == b"else" else code.after(code.pairs.get(following.start, 0) + 1).start
            )
        if operand_end(code, start) != code.before(sign.start).end:
            return None
    return f"decltype({code.shown(start, sign.start)})", (code.after(sign.end).start, expression_end(code, sign.end))


REPAIR = Repair(
    "ambiguous-conversion",
    r"(?P<cast>ambiguous conversion for \S+(?: cast)? from .* to .*'__hip_bfloat16'"
    r"|no matching conversion for .*HIP_vector_type<unsigned int, 3>)"
    r"|(?P<constructor>call to constructor of .*'(?:const )?__hip_bfloat16'.* is ambiguous)"
    r"|conversion from .*__hip_bfloat16.* is ambiguous|operator '=' is ambiguous \(with operand types .*__hip_bfloat16"
    r"|no viable conversion from (?=.*'(?:const )?dim3').*HIP_vector_type<unsigned int, 3>",
    mend,
    __doc__,
)
