"""A `__host__ __device__` function that calls host code, and that no kernel uses.

nvcc warns and goes on. clang compiles each such function for the GPU unless it is inline, so it is made inline there,
and only there:

```cuda
__host__ __device__ void describe(const Ray &ray) { std::cout << ray.length; }
```

becomes

```cpp
HIPPORT_ON_DEMAND __host__ __device__ void describe(const Ray &ray) { std::cout << ray.length; }
```

If a kernel does reach the host call, the error stays. From another file, that kernel fails to link.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair
from hipport.rules.analysis.heads import past_template_lines
from hipport.text.findings import Finding

_LEFT_ALONE = (b"HIPPORT_ON_DEMAND", b"__global__", b"inline", b"__inline__", b"__forceinline__", b"constexpr")


def mend(complaint: Complaint, _: re.Match[str]) -> Iterator[Finding]:
    outermost = [complaint.error, *complaint.notes_saying("^called by")][-1].spot
    function = outermost.unit.scopes.function_at(outermost.token.start) if outermost else None
    if outermost is None or function is None or function.is_member or not function.qualifiers.isdisjoint(_LEFT_ALONE):
        return
    unit = outermost.unit
    if b"__host__" in function.qualifiers or function.may_hide_qualifiers:
        offset = past_template_lines(unit.code, function)
        message = (
            f"{function.name.text.decode()} calls host code, so it is compiled for the GPU only if a kernel uses it"
        )
        yield unit.note(offset, message, unit.insert(offset, "HIPPORT_ON_DEMAND "), needs=["dialect.h"])


REPAIR = Repair(
    "one-sided-function",
    r"reference to __host__ (?:function|variable) .* in __host__ __device__ function",
    mend,
    __doc__,
)
