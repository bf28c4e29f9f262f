"""A kernel launched from device code.

HIP cannot do that, and hipcc refuses it. Launch from the host, or call the child's work as a device function:

```cuda
__global__ void parent(float *rows) { child<<<1, 256>>>(rows + 256 * threadIdx.x); }
```

becomes, by hand,

```cpp
void parent(float *rows, int count) { child<<<count, 256>>>(rows); }
```
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import skipped_on_device
from hipport.rules.analysis.launches import launches
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    for launch in unit.analysis(launches):
        offset = launch.opening[0]
        function = unit.scopes.function_at(offset)
        if function is None or offset in unit.analysis(skipped_on_device):
            continue
        if function.is_kernel or (b"__device__" in function.qualifiers and b"__host__" not in function.qualifiers):
            message = f"{function.name.text.decode()} launches a kernel, which HIP allows only from the host"
            yield unit.error(offset, message)


RULE = Rule("dynamic-parallelism", check, __doc__, (b"__global__", b"__device__"))
