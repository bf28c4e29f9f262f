"""Atomics that may reach managed or pinned memory.

That memory lies across PCIe, which carries only integer addition, exchange and compare-and-swap. On gfx90a and
earlier, gfx10 and gfx11, the instructions for minima, maxima, bit operations, `atomicInc`, `atomicDec` and
floating-point addition do nothing there. In a program that has such memory, each source with atomics gets a header
whose overloads use a compare-and-swap loop instead. The calls stay as they are:

```cuda
__global__ void find_top(const int *values, int *top) { atomicMax(top, values[threadIdx.x]); }
// In this or another file: cudaMallocManaged(&top, sizeof *top);
```

becomes

```cpp
#include "hipport_compat/host_atomics.h"
__global__ void find_top(const int *values, int *top) { atomicMax(top, values[threadIdx.x]); }
```

The header also covers `cuda::atomic`, the `_block` and `_system` forms, PTX's `atom` and `red`, and the types and
functions that only HIP has. The exception is `unsafeAtomicAdd` of 16-bit floats, which gets a warning. Shared memory
keeps its instructions, and so do gfx942, gfx950 and gfx12, except at system scope. Elsewhere the loop is used wherever
a pointer leads, and is slower when many threads change one value.

A program has such memory if one of its files allocates, registers, maps or prefetches some, or has an atomic with
`_system`. In a folder with several programs, only a source that defines `main` and the headers that only it reaches
stand apart; every other file counts for all of them. The filter and `hipport cc -c` see one source only. Unless that is
plainly a whole program, they warn of managed or mapped memory if a target loses atomics, and note pinned memory.

`host-atomics = "always"` in the settings adds the header to every source with atomics. A library needs that if its
callers bring the memory. `"never"` says that no atomic reaches such memory. Atomics inside ROCm's libraries are not
changed; `hipport run` and `hipport verify` report those that are lost.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.host_memory import ATOMICS, FOR_KERNELS, PINNED, sign_in
from hipport.rules.analysis.references import all_references, compiled_for_device
from hipport.rules.analysis.whole_program import is_whole_program
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_HIPS_OWN = (
    b"atomicAddNoRet",
    *(way + name for way in (b"safeAtomic", b"unsafeAtomic") for name in (b"Add", b"Min", b"Max")),
)
_NAMES = (*(name + scope for name in ATOMICS for scope in (b"", b"_block", b"_system")), *_HIPS_OWN)
_NARROW = rb"\b_*(?:half|(?:nv|hip)_bfloat16)2?\b"
_ASSEMBLY = (b"asm", b"__asm", b"__asm__")
_NEEDS = ("host_atomics.h",)


def check(unit: Unit) -> Iterator[Finding]:
    if unit.settings.host_atomics == "never":
        return
    if unit.analysis(compiled_for_device) and (uses := unit.analysis(_uses) or _leading_to_uses(unit)):
        yield from _repairs(unit, uses)
    if unit.settings.host_atomics == "auto" and not _sees_whole_program(unit):
        yield from _unseen_users(unit)


def _uses(unit: Unit) -> list[int]:
    code = unit.code
    found = [token.start for token in code.occurrences(*_NAMES)]
    found += (token.start for token in code.occurrences(b"atomic") if code.after(token.end).text == b"##")
    if not code.words.isdisjoint((b"atomic", b"atomic_ref")):
        found += (item.start for item in unit.analysis(all_references) if "atomic.h" in item.row.needs)
    if not code.words.isdisjoint(_ASSEMBLY):
        found += (start for start, end in code.strings if re.search(rb"\b(?:atom|red)\.", unit.source.data[start:end]))
    return sorted(found)


def _has_stranded_uses(unit: Unit) -> bool:
    """Whether a header has atomics and no other sign of CUDA, as one that holds only macros."""
    return bool(unit.analysis(_uses)) and not unit.analysis(compiled_for_device)


def _has_uses(unit: Unit) -> bool:
    return bool(unit.analysis(_uses))


def _leading_to_uses(unit: Unit) -> list[int]:
    """The includes of headers with atomics that cannot be relied on to get the overloads themselves."""
    test = _has_stranded_uses if _sees_whole_program(unit) else _has_uses
    return [include.start for include, header in unit.project_includes.items() if header.visible.any(test)]


def _sees_whole_program(unit: Unit) -> bool:
    return unit.context.neighbours is not None and unit.context.neighbours.is_whole


def _sign(unit: Unit) -> str | None:
    return sign_in(unit.code)


def _reason(unit: Unit) -> str | None:
    if unit.settings.host_atomics == "always":
        return 'host-atomics = "always"'
    if unit.visible.any(_sign):
        return _sign(next(iter(unit.visible.where(_sign))))
    return unit.context.neighbours.host_memory(unit.source) if unit.context.neighbours else None


def _repairs(unit: Unit, uses: list[int]) -> Iterator[Finding]:
    if (reason := _reason(unit)) is None:
        return
    message = (
        f"atomics here may reach managed or pinned memory ({reason}), so those that PCIe does not carry become "
        "compare-and-swap loops on the GPUs that would lose them"
    )
    # An addition is most often of integers, or is a loop already.
    telling = (at for at in uses if at not in unit.analysis(unseen) and not unit.code.match(b"atomic(?:Add|Sub)", at))
    first = next(telling, None)
    for offset in uses:
        yield (unit.note if offset == first else unit.ported)(offset, message, needs=_NEEDS)
    yield from _narrow_additions(unit, reason)


def _names_narrow_floats(unit: Unit) -> bool:
    return any(unit.code.find(_NARROW))


def _narrow_additions(unit: Unit, reason: str) -> Iterator[Finding]:
    """The header cannot overload these without including HIP's headers for the types, which a project may not bear."""
    for token in unit.code.occurrences(b"unsafeAtomicAdd"):
        if token.start not in unit.analysis(unseen) and unit.visible.any(_names_narrow_floats):
            message = (
                f"unsafeAtomicAdd of 16-bit floats may be lost on managed or pinned memory ({reason}); "
                "call atomicAdd for those types"
            )
            yield unit.warning(token.start, message)


def _unseen_users(unit: Unit) -> Iterator[Finding]:
    for names, report in ((FOR_KERNELS, unit.warning), (PINNED, unit.note)):
        signs = [sign for sign in unit.code.occurrences(*names) if sign.start not in unit.analysis(unseen)]
        losing = [gpu.name for gpu in unit.targets if gpu.loses_host_atomics]
        if signs and losing and not is_whole_program(unit):
            message = (
                f"{losing[0]} loses most atomics on the memory of {signs[0].text.decode()}, and the program's other "
                'sources are not seen here; port its folder, or set host-atomics to "always" or "never"'
            )
            yield report(signs[0].start, message)
            return


RULE = Rule("host-atomics", check, __doc__)
