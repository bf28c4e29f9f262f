"""A kernel launched, or the runtime API called, from device code.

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
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_FOR_KERNELS = ("cudaGridDependencySynchronize", "cudaTriggerProgrammaticLaunchCompletion")


def check(unit: Unit) -> Iterator[Finding]:
    for launch in unit.analysis(launches):
        yield from _if_on_device(unit, launch.opening[0], "launches a kernel")
    for start, end, row, _ in unit.analysis(references):
        is_host_api = row.kind == "function" and row.cuda.startswith("cuda") and row.cuda not in _FOR_KERNELS
        if is_host_api and not row.is_blocked and unit.code.after(end).text in (b"(", b"<"):
            opening = unit.code.before(start)
            if not (opening.text == b"(" and unit.code.before(opening.start).text in (b"sizeof", b"decltype")):
                yield from _if_on_device(unit, start, f"calls {row.cuda}")


def _if_on_device(unit: Unit, offset: int, deed: str) -> Iterator[Finding]:
    function = unit.scopes.function_at(offset)
    if function is None or offset in unit.analysis(skipped_on_device):
        return
    may_serve_host = b"__host__" in function.qualifiers or any(b"HOST" in word for word in function.qualifiers)
    if function.is_kernel or (b"__device__" in function.qualifiers and not may_serve_host):
        yield unit.error(offset, f"{function.name.text.decode()} {deed}, which HIP allows only from the host")


RULE = Rule("dynamic-parallelism", check, __doc__, (b"__global__", b"__device__"))
