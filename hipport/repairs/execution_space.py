"""`__host__` and `__device__` where nvcc infers or ignores them, and clang takes them as written.

| clang stops at | What nvcc does, and the repair spells out |
|---|---|
| Declarations of one function with different qualifiers | Each has all of them |
| A specialisation or an instantiation without its template's qualifiers | It has the template's |
| The other side's function, if it is `= default` or `constexpr`, or in `decltype` or `sizeof` | It serves both sides |

```cuda
template <class T> __device__ T bump(T x) { return x + 1; }
template <> int bump<int>(int x) { return x + 2; }
```

becomes

```cpp
template <class T> __device__ T bump(T x) { return x + 1; }
template <> __device__ int bump<int>(int x) { return x + 2; }
```

Any other call from one side to the other stays an error.
"""

import re
from collections.abc import Collection, Iterator

from hipport.repairs.repair import Complaint, Repair, Spot
from hipport.rules.analysis.heads import past_template_lines
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_BOTH = (b"__host__", b"__device__")
_SPACES = (*_BOTH, b"__global__")
_UNEVALUATED = (b"decltype", b"sizeof", b"noexcept", b"alignof", b"typeof", b"__typeof__")
_DEFAULTED = rb"\)[^;{=]*=\s*default\b"


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    here = complaint.error.spot
    if match["overload"]:
        # clang names the qualifiers, which macros may hide. A function without any counts as __host__.
        sides = [re.findall(rb"__\w+__", side) for side in complaint.error.text.encode().split(b"cannot overload")]
        spots = [here, *(note.spot for note in complaint.notes_saying("previous declaration"))]
        if len(spots) == 2 and all(spots):
            yield from _joined(list(filter(None, spots)), sides)
    elif match["template"]:
        templates = [note.spot and note.spot.function for note in complaint.notes_saying("target attributes do not")]
        spaces = {template.qualifiers.intersection(_SPACES) if template else None for template in templates}
        if here and len(spaces) == 1 and (shared := spaces.pop()):
            yield from _given(here, shared, "its template's qualifiers, which nvcc takes for granted")
    else:
        for note in complaint.notes_saying(r"not viable: call to __(?:host|device)__ function from|' declared here"):
            if note.spot and _serves_both(note.spot, here):
                yield from _given(note.spot, _BOTH, "both qualifiers, since nvcc lets either side use it in this way")


def _joined(spots: list[Spot], sides: list[list[bytes]]) -> Iterator[Finding]:
    stated = [
        set() if side == [b"__host__"] and spot.function and b"__host__" not in spot.function.qualifiers else set(side)
        for spot, side in zip(spots, sides, strict=True)
    ]
    for spot, own, other in zip(spots, stated, reversed(stated), strict=True):
        yield from _given(spot, other - own, "the qualifiers of its other declaration, as nvcc joins them")


def _serves_both(callee: Spot, use: Spot | None) -> bool:
    function = callee.function
    if function is None or function.is_kernel:
        return False
    if b"constexpr" in function.qualifiers or callee.unit.code.match(_DEFAULTED, function.parameters[1]):
        return True
    return use is not None and _is_unevaluated(use) and _is_made_on_demand(function)


def _is_made_on_demand(function: Function) -> bool:
    """Otherwise its body would be compiled for the other side too."""
    hints = (b"inline", b"__inline__", b"__forceinline__", b"template", b"static")
    return not function.is_defined or function.is_member or not function.qualifiers.isdisjoint(hints)


def _is_unevaluated(use: Spot) -> bool:
    code, offset = use.unit.code, use.token.start
    while (opening := code.enclosing(offset)) is not None and code.text[opening] == ord("("):
        if code.before(opening).text in _UNEVALUATED:
            return True
        offset = opening
    return False


def _given(spot: Spot, spaces: Collection[bytes], what: str) -> Iterator[Finding]:
    unit, function = spot.unit, spot.function
    if function and (missing := [word for word in _SPACES if word in spaces and word not in function.qualifiers]):
        offset = past_template_lines(unit.code, function)
        edit = unit.insert(offset, b"".join(word + b" " for word in missing))
        yield unit.note(offset, f"gave {function.name.text.decode()} {what}", edit, needs=["base.h"])


REPAIR = Repair(
    "execution-space",
    r"(?P<overload>__ function '.*' cannot overload __)"
    r"|(?P<template>no function template matches|explicit instantiation of .* does not refer)"
    r"|no matching (?:function|constructor|member function)|no viable |invalid operands|implicitly-deleted"
    r"|reference to __(?:host|device)__ function",
    mend,
    __doc__,
)
