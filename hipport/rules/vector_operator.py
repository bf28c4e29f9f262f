"""A project's own operator on a vector type such as `float2`, which HIP defines too.

CUDA's vectors have no operators. HIP's work component by component, and tie with the project's or win: when a scalar
needs a conversion, as in `z + 1` for an operator that takes `float`, and when the project's is a template for any type.
The port makes every call reach the project's, unless that plainly computes what HIP's does.

```cuda
inline float2 operator/(float2 a, float2 b) { return make_float2(a.x / b.x, a.y / b.y); }
inline float2 operator*(float2 a, float2 b) { return cuCmulf(a, b); }
inline float2 operator+(float2 z, float x) { return make_float2(z.x + x, z.y); }
```

becomes

```cpp
template <class = void> inline float2 operator/(float2 a, float2 b) { return make_float2(a.x / b.x, a.y / b.y); }
HIPPORT_PREFERRED inline float2 operator*(float2 a, float2 b) { return cuCmulf(a, b); }
inline float2 operator+(float2 z, float x) { /* as before */ } HIPPORT_CONVERT_RIGHT(__host__, +, float2, float);
```

A template with one open type is followed by `HIPPORT_OPERATOR_FOR`, once for each vector in use that HIP's operator
would get wrong. One with two open types gets a warning: make it a named function. An operator on a class of the
project's, which two vectors reach only by an implicit conversion, is not seen.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.branches import with_includers
from hipport.rules.analysis.heads import past_template_lines
from hipport.rules.analysis.operators import (
    Kind,
    Operator,
    differing_vectors,
    is_by_component,
    is_like_hips,
    operator_macros,
    operators,
)
from hipport.rules.analysis.types import WIDTHS, is_scalar
from hipport.rules.analysis.vector_types import has_vectors, plain_name, vector_names
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_PREFERRED = b"HIPPORT_PREFERRED"
_TIES = (b"*", b"/", b"+=", b"-=", b"*=", b"/=")
"""For two vectors, these of HIP's are no templates."""
_WORDS = dict(
    zip(b"+-*/%^|&<>=!", b"plus minus times over modulo xor or and left right equals not".split(), strict=True)
)


def check(unit: Unit) -> Iterator[Finding]:
    if not (b"operator" in unit.code.words or unit.visible.any(operator_macros)) or not has_vectors(unit):
        return
    followers: dict[int, tuple[Operator, list[bytes]]] = {}
    for operator in operators(unit):
        added = list(_conversions(unit, operator) if operator.vectors else _instances(unit, operator))
        if added and not unit.code.match(rb"\s*HIPPORT_(?:CONVERT|OPERATOR_FOR)", operator.end):
            followers.setdefault(operator.end, (operator, []))[1].extend(added)
        if not operator.macro:
            yield from _ranked(unit, operator) if operator.vectors else _unreachable(unit, operator)
    for end, (operator, added) in followers.items():
        text = b"".join(b" %s;" % line for line in dict.fromkeys(added))
        message = f"calls reach the project's operator{operator.symbol.decode()}, where HIP's would win"
        yield unit.note(_start(operator), message, unit.insert(end, text), needs=["vector_operators.h"])
    yield from _ranked_in_macros(unit)


def awaits_vectors(unit: Unit) -> bool:
    """Whether a header has a template that the vectors of its includers would need."""
    return b"operator" in unit.code.words and any(Kind.OPEN in item.kinds for item in operators(unit))


def _start(operator: Operator) -> int:
    return (operator.macro or operator.function).start


def _ties(operator: Operator) -> bool:
    return operator.kinds == (Kind.VECTOR, Kind.VECTOR) and operator.symbol in _TIES and not operator.is_template


def _ranked(unit: Unit, operator: Operator) -> Iterator[Finding]:
    """Settles a tie with HIP's."""
    function, name = operator.function, f"operator{operator.symbol.decode()}"
    if _PREFERRED in function.qualifiers or not (
        _ties(operator) or (operator.is_compound and Kind.OPEN in operator.kinds)
    ):
        return
    is_alike = _ties(operator) and not operator.delegates and is_like_hips(unit, operator)
    if is_alike and not unit.visible.has(_prototypes, operator.signature):
        yield unit.ported(
            function.start, f"HIP has this {name}", unit.insert(function.start, "template <class = void> ")
        )
    else:
        edit = unit.insert(past_template_lines(unit.code, function), _PREFERRED + b" ")
        yield unit.note(function.start, f"the project's {name} is preferred to HIP's", edit, needs=["dialect.h"])


def _ranked_in_macros(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    symbols = {item.symbol for item in operators(unit) if item.macro and _ties(item)}
    for keyword in operator_macros(unit) if symbols else ():
        symbol = code.match(rb"\s*([^(]*?)\s*\([^(),]*,", keyword.end)
        if (
            symbol
            and (symbol[1] in symbols or re.search(rb"\w", symbol[1]))
            and code.before(keyword.start).text != _PREFERRED
        ):
            edit = unit.insert(keyword.start, _PREFERRED + b" ")
            yield unit.ported(keyword.start, "the project's operator is preferred to HIP's", edit, needs=["dialect.h"])


def _prototypes(unit: Unit) -> set[tuple[object, ...]]:
    return {item.signature for item in operators(unit) if not item.function.is_defined}


def _signatures(unit: Unit) -> set[tuple[object, ...]]:
    return {item.signature for item in operators(unit)}


def _family(operator: Operator) -> tuple[object, ...]:
    """Overloads that differ only in their scalar."""
    return operator.symbol, *(item.meanings if item.kind is Kind.VECTOR else None for item in operator.operands)


def _converting_families(unit: Unit) -> set[tuple[object, ...]]:
    """A template of the project's that takes any scalar beats HIP's by itself."""
    mixed = [item for item in operators(unit) if item.vectors and item.kinds.count(Kind.VECTOR) == 1]
    differing = {_family(item) for item in mixed if not is_like_hips(unit, item)}
    return differing - {_family(item) for item in mixed if item.is_template}


def _first_prototypes(unit: Unit) -> dict[tuple[object, ...], Operator]:
    return {item.signature: item for item in reversed(operators(unit)) if not item.function.is_defined}


def _is_first(unit: Unit, operator: Operator) -> bool:
    """Whether no prototype comes before it. Several definitions stand in different branches."""
    first = unit.analysis(_first_prototypes).get(operator.signature, operator)
    return first is operator and not unit.visible.included.has(_prototypes, operator.signature)


def _conversions(unit: Unit, operator: Operator) -> Iterator[bytes]:
    if _family(operator) in unit.analysis(_converting_families) and _is_first(unit, operator):
        yield _conversion(operator, [_spelled(item.spelled) for item in operator.operands])


def _conversion(operator: Operator, types: list[bytes]) -> bytes:
    scalar = operator.kinds.index(Kind.SCALAR)
    types[scalar] = operator.operands[scalar].type
    return b"HIPPORT_CONVERT_%s(%s)" % (
        (b"LEFT", b"RIGHT")[scalar],
        b", ".join([operator.where, operator.symbol, *types]),
    )


def _spelled(text: bytes) -> bytes:
    """Under HIP's names."""
    return re.sub(rb"\w+", lambda word: plain_name(word[0]) if word[0] in WIDTHS else word[0], text)


def _vectors_in_use(unit: Unit) -> list[bytes]:
    names = unit.visible.among(vector_names, WIDTHS) | (unit.context.inherited.vectors & WIDTHS.keys())
    return sorted(set(map(plain_name, names)))


def _misled(unit: Unit, operator: Operator) -> list[bytes]:
    """The vectors for which HIP's operator is not the same as a template for any type."""
    vectors = unit.analysis(_vectors_in_use)
    if not operator.width and re.search(rb"[a-zA-Z_]\.[a-zA-Z_]", operator.body):
        return []  # It is meant for classes with other members.
    if operator.delegates:
        sources = unit.analysis(with_includers)
        return [name for name in vectors if any(item.visible.has(differing_vectors, name) for item in sources)]
    if Kind.SCALAR not in operator.kinds and is_by_component(operator, operator.width):
        return []
    return [name for name in vectors if WIDTHS[name] >= operator.width]


def _open_types(operator: Operator) -> set[bytes]:
    return {item.type for item in operator.operands if item.kind is Kind.OPEN}


def _result(unit: Unit, operator: Operator, vector: bytes) -> bytes | None:
    """None if the template cannot be called for one type."""
    if len(_open_types(operator)) != 1 or any(b"&&" in item.spelled for item in operator.operands):
        return None
    chosen = re.sub(rb".*enable_if\w*\s*<.*,\s*([\w&]+)\s*>(?:::type)?$", rb"\1", operator.result)
    if not chosen or chosen.rstrip(b"&") in _open_types(operator):
        return vector + b"&" * (not chosen or chosen.endswith(b"&"))
    return _spelled(chosen) if chosen == b"void" or chosen in WIDTHS or is_scalar(unit, chosen) else None


def _shapes(unit: Unit) -> dict[tuple[object, ...], Operator]:
    return {(item.signature, item.function.container): item for item in reversed(operators(unit))}


def _instances(unit: Unit, operator: Operator) -> Iterator[bytes]:
    if (
        Kind.OPEN not in operator.kinds
        or unit.analysis(_shapes)[operator.signature, operator.function.container] is not operator
    ):
        return
    if unit.visible.included.has(_signatures, operator.signature):
        return
    for vector in _misled(unit, operator):
        own = (frozenset([vector]) if item.kind is Kind.OPEN else item.meanings for item in operator.operands)
        signature: tuple[object, ...] = (operator.symbol, *own)
        result = _result(unit, operator, vector)
        if result is None or any(item.visible.has(_signatures, signature) for item in unit.analysis(with_includers)):
            continue
        types = [
            item.spelled.replace(item.type, vector) if item.kind is Kind.OPEN else item.spelled
            for item in operator.operands
        ]
        words = [re.sub(rb"\W", b"_", item.type) if item.kind is Kind.SCALAR else b"" for item in operator.operands]
        name = b"_".join(filter(None, [words[0], *(_WORDS[letter] for letter in operator.symbol), words[1]]))
        yield b"HIPPORT_OPERATOR_FOR(%s)" % b", ".join([vector, name, operator.where, result, operator.symbol, *types])
        if Kind.SCALAR in operator.kinds:
            yield _conversion(operator, types)


def _unreachable(unit: Unit, operator: Operator) -> Iterator[Finding]:
    if Kind.OPEN not in operator.kinds or _result(unit, operator, b"") is not None:
        return
    vectors = _misled(unit, operator)
    left, right = operator.operands
    if is_by_component(operator._replace(operands=(left, right._replace(kind=Kind.SCALAR))), operator.width):
        vectors = [name for name in vectors if not name.startswith((b"float", b"double"))]
    if vectors and (operator.width or operator.delegates):
        name = f"operator{operator.symbol.decode()}"
        message = (
            f"for {vectors[0].decode()}, HIP's own {name} is called in place of this one; make it a named function"
        )
        yield unit.warning(operator.function.start, message)


RULE = Rule("vector-operator", check, __doc__)
