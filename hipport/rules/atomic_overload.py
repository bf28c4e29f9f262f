"""A project's own atomic function for a type that CUDA lacks and HIP has.

HIP declares `atomicMax` for `float`, among others, so the project's would be a redefinition, or in a namespace a
rival. It is marked so that it stays the one that is called:

```cuda
__device__ float atomicMax(float *address, float value) { /* a compare-and-swap loop */ }
```

becomes

```cpp
HIPPORT_PREFERRED __device__ float atomicMax(float *address, float value) { /* a compare-and-swap loop */ }
```
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.types import meanings
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_OPERATIONS = b"Add Sub Exch Min Max And Or Xor CAS".split()
_ATOMICS = (
    *(b"atomic" + name + scope for name in _OPERATIONS for scope in (b"", b"_system")),
    *(care + b"Atomic" + name for care in (b"safe", b"unsafe") for name in (b"Add", b"Min", b"Max")),
    b"atomicAddNoRet",
)
_HIPS_TYPES = frozenset(b"float double long size_t int64_t uint64_t".split())


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.scopes.functions:
        if (
            function.name.text in _ATOMICS
            and not function.is_member
            and function.qualifiers.isdisjoint((b"template", b"HIPPORT_PREFERRED"))
            and _has_hips_type(unit, function)
            and function.start not in unit.analysis(unseen)
        ):
            message = f"the project's {function.name.text.decode()} is preferred to HIP's"
            yield unit.ported(
                function.start, message, unit.insert(function.start, "HIPPORT_PREFERRED "), needs=["dialect.h"]
            )


def _has_hips_type(unit: Unit, function: Function) -> bool:
    words = unit.code.words_in(*function.parameters)
    meant = (part for word in words for meaning in meanings(unit, word) for part in meaning.split())
    return not _HIPS_TYPES.isdisjoint({*words, *meant})


RULE = Rule("atomic-overload", check, __doc__, _ATOMICS)
