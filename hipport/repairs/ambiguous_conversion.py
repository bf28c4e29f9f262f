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
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span
from hipport.text.findings import Finding

_Conversion = tuple[str, Span]
"""The wanted type, and the operand."""


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, token = complaint.error.spot
    code = unit.code
    find = _around_operand if "_Float16" in complaint.error.text else _cast if match["cast"] else _assignment
    if (conversion := find(code, token)) and not code.match(rb"hipport::as\b", conversion[1][0]):
        wanted, (start, end) = conversion
        edits = unit.insert(start, f"hipport::as<{wanted}>("), unit.insert(end, ")")
        yield unit.note(start, "converted as in CUDA, for which HIP has no one way", *edits, needs=["conversions.h"])


def _cast(code: Code, token: Token) -> _Conversion | None:
    """The cast that begins with a token."""
    if token.text == b"(" and (closing := code.pairs.get(token.start)):
        end = operand_end(code, closing + 1)
        return (code.shown(token.end, closing), (code.after(closing + 1).start, end)) if end else None
    head = code.match(
        rb"static_cast\s*<([^;(){}]*)>\s*(?=\()|((?:typename\s+)?[\w:]+(?:<[^;(){}]*>[\w:]*)?)\s*(?=\()", token.start
    )
    if head is None or len(arguments := code.split(head.end() + 1, code.pairs.get(head.end(), head.end()))) != 1:
        return None
    return code.shown(*head.span(head.lastindex or 0)), arguments[0]


def _around_operand(code: Code, token: Token) -> _Conversion | None:
    """clang has got as far as the constructor of `half`, whose argument begins with this token."""
    before = code.before(token.start)
    if before.text == b")" and before.start in code.pairs:
        return _cast(code, Token(b"(", code.pairs[before.start]))
    if before.text != b"(":
        return None
    name = code.before(before.start)
    if name.text == b">":
        casts = [found.start() for found in code.find(rb"\bstatic_cast\b", (max(name.start - 400, 0), name.start))]
        conversion = _cast(code, code.after(casts[-1])) if casts else None
    else:
        conversion = _cast(code, code.after(name_start(code, name))) if name.is_name else None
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
    r"|conversion from .*__hip_bfloat16.* is ambiguous|operator '=' is ambiguous \(with operand types .*__hip_bfloat16"
    r"|no viable conversion from (?=.*'(?:const )?dim3').*HIP_vector_type<unsigned int, 3>",
    mend,
    __doc__,
)
