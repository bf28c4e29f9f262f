"""`__host__` or `__device__` on a function's declaration and not on its definition, or the other way round.

nvcc joins the two; hipcc sees two functions. Where the pair is certain, the qualifiers are repeated:

```cuda
struct Ray { __device__ float length() const; };
float Ray::length() const { return 1; }
```

becomes

```cpp
struct Ray { __device__ float length() const; };
__device__ float Ray::length() const { return 1; }
```

A pair that spells its parameters' types differently is left to hipcc, which reports it.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from hipport.rules.analysis.heads import past_template_lines
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit, uses_device_language
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_SPACES = (b"__host__", b"__device__", b"__global__")
_Key = tuple[bytes, bytes, tuple[bytes, ...]]


def check(unit: Unit) -> Iterator[Finding]:
    headers = unit.visible.included.where(uses_device_language)
    if not headers and not unit.has_device_code:
        return
    declared = _prototypes(unit) | headers.among(_prototypes, unit.scopes.by_name)
    for key, functions in _by_signature(unit, declared).items():
        others = islice(headers.holding(_names, key[1]).holding(_signatures, key).in_any_order(), 2)
        alike = [*functions, *(item for header in others for item in header.analysis(_all_by_signature)[key][:2])]
        if len(alike) != 2 or alike[0].is_defined == alike[1].is_defined:
            continue
        wanted = [word for word in _SPACES if any(word in item.qualifiers for item in alike)]
        for function in functions if wanted not in ([], [b"__host__"]) else ():
            missing = b"".join(word + b" " for word in wanted if word not in function.qualifiers)
            if missing and not function.may_hide_qualifiers:
                offset = past_template_lines(unit.code, function)
                message = f"hipcc needs the same qualifiers on each declaration of {key[1].decode()}"
                yield unit.ported(offset, message, unit.insert(offset, missing), needs=["base.h"])


def _prototypes(unit: Unit) -> set[bytes]:
    return {function.name.text for function in unit.scopes.functions if not function.is_defined}


def _names(unit: Unit) -> Collection[bytes]:
    return unit.scopes.by_name


def _signatures(unit: Unit) -> Collection[_Key]:
    return unit.analysis(_all_by_signature)


def _all_by_signature(unit: Unit) -> dict[_Key, list[Function]]:
    return _by_signature(unit, unit.scopes.by_name)


def _by_signature(unit: Unit, names: Collection[bytes]) -> dict[_Key, list[Function]]:
    """Some functions of one source by class, name and parameter types."""
    code = unit.code
    found: dict[_Key, list[Function]] = {}
    for function in (item for name in sorted(names) for item in unit.scopes.by_name.get(name, ())):
        owner = function.container.name if function.container and b"friend" not in function.qualifiers else b""
        head = code.statements[max(function.start, function.name.start - 200) : function.name.start]
        if b"::" in head and (qualifier := re.search(rb"\b(\w++)\s*(?:<[^()]*>)?\s*::\s*~?$", head)):
            owner = qualifier[1]
        is_destructor = code.text[function.name.start - 1] == ord("~")
        types: tuple[bytes, ...] = (b"~",) if is_destructor else unit.scopes.parameter_types(function)
        types += tuple(sorted(code.words_in(function.parameters[1], function.body[0]) & {b"const", b"volatile"}))
        is_instantiation = code.match(rb"(?:extern\s+)?template\s*(?:<\s*>|[^<\s])", function.start)
        if not is_instantiation and (function.qualifiers or function.name.text == owner):
            found.setdefault((owner, function.name.text, types), []).append(function)
    return found


RULE = Rule("qualifier-mismatch", check, __doc__)
