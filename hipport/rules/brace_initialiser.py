"""Braces that initialise one of CUDA's built-in types in a way that HIP reads differently.

CUDA's vectors are plain structs, so components that are left out are zero. HIP's have constructors: one value is copied
to every component, and two of four do not compile. The missing zeros are written out. Where the type depends on the
build or on a template's argument, or the value may be a vector itself, a helper decides when the code is compiled:

```cuda
float4 colour{1.0f};
template <class T> T unit() { return T{1}; }
dim3 grid{columns, rows};
```

becomes

```cpp
float4 colour{1.0f, 0, 0, 0};
template <class T> T unit() { return T{hipport::braced<T>(1)}; }
dim3 grid{columns, rows};
```

Types are followed through aliases and macros, and to members, array elements, returns and arguments. A template is
changed only if its file, its headers or its includers use vectors. `dim3` stays as it is, but the file gets a header
that lets braces narrow an `int`, as nvcc does. Where the source does not say the type, as in an argument of a
library's function or an assignment to a container's element, or a struct's inner braces are left out, hipcc refuses the
braces.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hipport.rules.analysis.braces import Braced, braced_type
from hipport.rules.analysis.functions import replacements
from hipport.rules.analysis.references import compiled_for_device, includes_cuda
from hipport.rules.analysis.types import meanings, type_parameters
from hipport.rules.analysis.variables import head_of, variable_at
from hipport.rules.analysis.vector_types import certain_width, has_vectors, vectors_of
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.text.findings import Finding

_NUMBER = rb"[-+]?\s*\.?\d[\w.]*(?:(?<=[eE])[-+]\w+)?"
_ZERO = rb"0[0.fFuUlL]*|\.0+[fF]?|nullptr|NULL|false"
_OPAQUE = rb"\.\.\.|__VA_ARGS__|^\.[a-z]|^hipport\s*::\s*braced"
_MESSAGE = "CUDA makes the components zero that these braces leave out"


class _Braces(NamedTuple):
    opening: int
    closing: int
    values: list[Span]
    target: Braced


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    is_cuda = unit.analysis(compiled_for_device) or includes_cuda(unit)
    for token in code.occurrences(b"dim3") if is_cuda else ():
        braces = code.match(rb"\s*(?:\w+\s*=?\s*)?\{([^{};]*)\}", token.end)
        if braces and not re.fullmatch(rb"[\d\s,uU]*", braces[1]):
            yield unit.ported(token.start, "nvcc lets these braces narrow", needs=["dialect.h"])
    if (is_cuda or unit.context.inherited.vectors or unit.visible.any(includes_cuda)) and not unit.is_c:
        for item in _innermost_braces(unit) if has_vectors(unit) else ():
            if not unit.visible.has(_classes, head_of(item.target.type)):
                yield from _elements(unit, item) if item.target.rank else _components(unit, item)


def _classes(unit: Unit) -> set[bytes]:
    """A project may have a `float3` of its own for builds without CUDA, which stands under some `#if`."""
    containers = unit.scopes.containers.items()
    return {item.name for brace, item in containers if brace not in unit.code.conditional_spans}


def _innermost_braces(unit: Unit) -> Iterator[_Braces]:
    code = unit.code
    for match in code.find(rb"\{\s*+([^{};#\"]++)\}"):
        is_opaque = pattern_for(_OPAQUE).search(match[1])
        values = [] if is_opaque else [span for span in code.split(*match.span(1)) if span[0] < span[1]]
        may_lack_some = 0 < len(values) < 4 or (values and not re.search(rb"(?<![\w.])[A-Za-z_]", match[1]))
        if may_lack_some and match.start() in code.pairs and (target := braced_type(unit, match.start())):
            yield _Braces(match.start(), match.end() - 1, values, target)


def _elements(unit: Unit, braces: _Braces) -> Iterator[Finding]:
    """An array of vectors whose inner braces are left out."""
    texts = [unit.code.text[start:end] for start, end in braces.values]
    width = certain_width(unit, braces.target.type)
    if len(texts) == 1 and re.fullmatch(_ZERO, texts[0]) and vectors_of(unit, braces.target.type):
        yield unit.ported(braces.opening, _MESSAGE, unit.replace(braces.opening + 1, braces.closing, ""))
    elif width and width > 1 and braces.target.rank == 1 and all(re.fullmatch(_NUMBER, text) for text in texts):
        groups = [braces.values[start : start + width] for start in range(0, len(texts), width)]
        edits = [unit.insert(group[0][0], "{") for group in groups]
        edits += [unit.insert(group[-1][1], ", 0" * (width - len(group)) + "}") for group in groups]
        yield unit.ported(braces.opening, "HIP's vectors need braces of their own", *sorted(edits))


def _components(unit: Unit, braces: _Braces) -> Iterator[Finding]:
    target, values = braces.target, braces.values
    text = unit.code.text[slice(*values[0])]
    width = certain_width(unit, target.type)
    if len(values) >= max(width or 0, 2) or any(b"," in macro.body for macro in replacements(unit, text)):
        return
    if width and width > 1 and (len(values) > 1 or re.fullmatch(_NUMBER, text)):
        yield unit.ported(braces.opening, _MESSAGE, unit.insert(values[-1][1], ", 0" * (width - len(values))))
        return
    is_vector = bool(vectors_of(unit, target.type))
    if not (is_vector or _is_open(unit, target)) or _is_copy(unit, braces):
        return
    if re.fullmatch(_ZERO, text) and not is_vector:
        return  # It may be a null pointer, and copies of zero do no harm.
    if spelling := target.spelling or (target.type if is_vector else None):
        row = unit.database.name(spelling)
        opening = b"hipport::braced<%s>(" % (row.hip.encode() if row and row.hip else spelling)
        edits = unit.insert(values[0][0], opening), unit.insert(values[0][1], ")")
        yield unit.ported(braces.opening, _MESSAGE, *edits, needs=["braces.h"])


def _is_copy(unit: Unit, braces: _Braces) -> bool:
    """Whether the one value has the type of the whole."""
    start, end = braces.values[0]
    value = re.fullmatch(rb"\*?(\w+)(?:\[.*\])?", unit.code.text[start:end])
    found = variable_at(unit, value[1], start) if value else None
    return found is not None and found[1].type == braces.target.type


def _is_open(unit: Unit, target: Braced) -> bool:
    """Whether a template's or a macro's argument, or an expression, chooses the type."""
    parameters = type_parameters(unit)
    return any(
        text in parameters
        or text in unit.analysis(_macro_parameters)
        or text.startswith((b"typename ", b"decltype"))
        or (b"::" in text and not parameters.isdisjoint(re.findall(rb"\w+", text.rpartition(b"::")[0])))
        for text in meanings(unit, target.type)
    )


def _macro_parameters(unit: Unit) -> set[bytes]:
    return {name for macro in unit.code.macros for name in re.findall(rb"\w+", macro.parameters or b"")}


def awaits_vectors(unit: Unit) -> bool:
    """Whether a header would be ported differently if its includers used vectors."""
    if not type_parameters(unit) or has_vectors(unit):
        return False
    return any(len(item.values) == 1 and _is_open(unit, item.target) for item in _innermost_braces(unit))


RULE = Rule("brace-initialiser", check, __doc__)
