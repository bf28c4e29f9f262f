"""A `cub::DeviceRadixSort` of floating-point keys by some of their bits.

hipCUB sorts such keys only by all bits. Given another range it returns `hipErrorInvalidValue` and sorts nothing.

```cuda
float *keys, *sorted;
cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count, 16, 32);
```

becomes, by hand and where the order within a group of equal bits does not matter,

```cpp
hipcub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count, 0, 32);
```

The keys have to be a pointer that the calling function declares, and the range a literal. Elsewhere only the returned
status tells.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.local_types import REALS, type_of
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_SORTS = (b"SortKeys", b"SortKeysDescending", b"SortPairs", b"SortPairsDescending")
_KEYS = 2


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for call in code.calls(*_SORTS):
        owner = code.before(code.before(call.name.start).start)
        if owner.text != b"DeviceRadixSort" or len(call.arguments) <= _KEYS or owner.start in unit.analysis(unseen):
            continue
        kind = type_of(unit, call.arguments[_KEYS])
        buffers = 4 if b"Pairs" in call.name.text else 2
        bits = [code.text[slice(*span)] for span in call.arguments[_KEYS + buffers + 1 :][:2]]
        whole = b"0", b"32" if kind == b"float" else b"64"
        if kind in REALS and any(given.isdigit() and given != full for given, full in zip(bits, whole, strict=False)):
            message = f"hipCUB refuses to sort {kind.decode()} keys by some of their bits; sort by all of them"
            yield unit.warning(owner.start, message, library="cub")


RULE = Rule("radix-bit-range", check, __doc__, (b"DeviceRadixSort",))
