"""A project's own operator on a vector type such as `float2`, which HIP defines too.

Calls would be ambiguous. An operator that works component by component, as HIP's does, is made a template, so that
HIP's wins the tie. Any other is marked so that the project's wins:

```cuda
inline float2 operator/(float2 a, float2 b) { return make_float2(a.x / b.x, a.y / b.y); }
inline float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
```

becomes

```cpp
template <class = void> inline float2 operator/(float2 a, float2 b) { return make_float2(a.x / b.x, a.y / b.y); }
HIPPORT_PREFERRED inline float2 operator*(float2 a, float2 b) { return make_float2(/* as before */); }
```

An operator that mixes components is a warning all the same. HIP's templates take any scalar, so a call whose operands
need a conversion, such as `z + 1` for an operator that takes `float`, reaches HIP's and is computed per component.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.values import meaning
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_VECTOR = rb"(?:u?(?:char|short|int|long|longlong)|float|double)([1-4])|cu(?:fft)?(?:Float|Double)?Complex"
_HIPS_OPERATORS = rb"operator\s*((?:[-+*/%^|&]|<<|>>)=?|[=!]=|~)"


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.scopes.functions:
        operator = re.fullmatch(_HIPS_OPERATORS, function.name.text)
        if operator and not function.is_member and b"HIPPORT_PREFERRED" not in function.qualifiers:
            yield from _check_operator(unit, function, operator[1])


def _check_operator(unit: Unit, function: Function, symbol: bytes) -> Iterator[Finding]:
    parameters = [_parameter(unit, *span) for span in unit.code.split(*function.parameters)]
    widths = [width for _, width in parameters if width]
    if not widths or any(width is None for _, width in parameters):
        return
    body = b"".join(unit.code.statements[slice(*function.body)].split())
    by_component = _is_by_component(body, symbol, parameters)
    # HIP's are templates, and so lose, but for these.
    ties = len(widths) == 2 and symbol in (b"*", b"/", b"+=", b"-=", b"*=", b"/=")
    can_mark = ties and b"template" not in function.qualifiers
    name = f"operator{symbol.decode()}"
    if by_component and not _has_prototype(unit, function):
        if can_mark:
            yield unit.ported(
                function.start, f"HIP has this {name}", unit.insert(function.start, "template <class = void> ")
            )
        return
    edits = [unit.insert(function.start, "HIPPORT_PREFERRED ")] if can_mark else []
    needs = ["dialect.h"] if edits else []
    if not by_component and re.search(rb"\.[xyzw]\b|cuC", body) and not _treats_components_alike(body, widths[0]):
        message = (
            f"this {name} does not work component by component, and HIP has one that does; a call whose operands "
            "need a conversion reaches HIP's, so make it a named function"
        )
        yield unit.warning(function.start, message, *edits, needs=needs)
    elif edits:
        yield unit.ported(function.start, f"the project's {name} is preferred to HIP's", *edits, needs=needs)


def _parameter(unit: Unit, start: int, end: int) -> tuple[bytes, int | None]:
    """A parameter's name and its number of components: 0 for a scalar, None for a type of the project's own."""
    words = [word for word in re.findall(rb"\w+", unit.code.text[start:end]) if word not in (b"const", b"volatile")]
    if not words:
        return b"", None
    type_name = meaning(unit, words[0], start) or words[0]
    if vector := re.fullmatch(_VECTOR, type_name):
        return words[-1], int(vector[1] or 2)
    is_scalar = re.fullmatch(rb"(?:unsigned.*|u?(?:char|short|int|long)\w*|float|double|size_t)", type_name)
    return words[-1], 0 if is_scalar else None


def _is_by_component(body: bytes, symbol: bytes, parameters: list[tuple[bytes, int | None]]) -> bool:
    """Whether a body, its spaces removed, is one of the usual ways to apply the operator to each component."""
    components = [bytes([letter]) for letter in b"xyzw"[: max(width or 0 for _, width in parameters)]]

    def term(component: bytes) -> bytes:
        operands = [name + b"." + component if width else name for name, width in parameters]
        return re.escape(symbol.join(operands) if len(operands) == 2 else symbol + operands[0])

    listed = b",".join(map(term, components))
    assigned = b"".join(rb"\1\.%s=%s;" % (component, term(component)) for component in components)
    updated = b"".join(term(component) + b";" for component in components)
    forms = rb"\w+?(\w+);%sreturn\1;|return\w*[({]%s[)}];|%s(?:return\w+;)?" % (assigned, listed, updated)
    return re.fullmatch(rb"\{(?:%s)\}" % forms, body) is not None


def _treats_components_alike(body: bytes, width: int) -> bool:
    """Whether the pieces that name components name one each, and are the same but for that."""
    pieces = [piece for piece in re.split(rb"[,;]|&&|\|\|", body) if re.search(rb"\.[xyzw]\b", piece)]
    alone = all(len(set(re.findall(rb"\.([xyzw])\b", piece))) == 1 for piece in pieces)
    shapes = {re.sub(rb"^.*return\w*[({]|^\{|return|\.[xyzw]\b|[(){}]", b"", piece) for piece in pieces}
    return alone and len(pieces) == width and len(shapes) == 1


def _has_prototype(unit: Unit, definition: Function) -> bool:
    """A prototype is marked as preferred, having no body to judge by, and its definition has to match."""
    return unit.visible.has(_free_prototypes, definition.name.text)


def _free_prototypes(unit: Unit) -> set[bytes]:
    functions = unit.scopes.functions if b"operator" in unit.code.words else []
    return {item.name.text for item in functions if not item.is_defined and not item.is_member}


RULE = Rule("vector-operator", check, __doc__, (b"operator",))
