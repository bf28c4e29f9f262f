"""`__isGlobal` in a program that has `__constant__` variables.

On AMD, constant memory is part of global memory, so the test holds for a pointer into it. On NVIDIA it does not.

```cuda
__constant__ float weights[16];
__device__ bool is_input(const float *p) { return __isGlobal(p); }
```

becomes, by hand,

```cpp
__device__ bool is_input(const float *p) { return hipport::isGlobal(p) && (p < weights || p >= weights + 16); }
```

A `__constant__` variable in a source that this one does not include is not seen.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    if unit.visible.any(_has_constants):
        for name in unit.code.occurrences(b"__isGlobal"):
            if name.start not in unit.analysis(unseen):
                message = (
                    "__isGlobal is also true for __constant__ memory on AMD; pass a flag if the pointer can be one"
                )
                yield unit.warning(name.start, message, library="intrinsics")


def _has_constants(unit: Unit) -> bool:
    return b"__constant__" in unit.code.words


RULE = Rule("constant-pointer", check, __doc__, (b"__isGlobal",))
