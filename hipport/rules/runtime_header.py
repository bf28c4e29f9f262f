"""Code that relies on the headers that nvcc includes unasked.

nvcc puts its runtime header in front of every `.cu` file; hipcc does not, so `threadIdx` and `__forceinline__` would be
unknown. The include goes after the licence comment and the include guard, and `#line` keeps the line numbers.

```cuda
__global__ void clear(int *cells) { cells[threadIdx.x] = 0; }
```

becomes

```cpp
#include <hip/hip_runtime.h>
#line 1
__global__ void clear(int *cells) { cells[threadIdx.x] = 0; }
```

A file also gets the helpers that its plain C++ headers rely on, such as CUDA's `max` for floats in host code. One
that asks `std::is_trivial` or `std::is_pod` gets CUDA's answer for vector types such as `float3`. One that relies
on Thrust for `<cfloat>` or `<optional>` gets that header.
"""

import re
from collections.abc import Iterator

from hipport.compat.headers import RUNTIME
from hipport.rules.analysis.branches import nvidia_only
from hipport.rules.analysis.references import all_references, compiled_for_device, references
from hipport.rules.rule import Rule
from hipport.rules.unit import DEVICE_WORDS, Unit
from hipport.text import suffixes
from hipport.text.findings import Finding
from hipport.text.source import STDIN

_TRIVIALITY = (b"is_trivial", b"is_trivial_v", b"is_pod", b"is_pod_v")
_TRIVIAL_VECTORS = "trivial_vectors.h"
_WITH_THRUST = {
    ("cfloat", "float.h"): rb"\b(?:FLT|L?DBL)_[A-Z]|\bDECIMAL_DIG\b",
    ("optional",): rb"\bstd\s*::\s*(?:(?:make_)?optional|nullopt)|(?<!::)\boptional\s*<",
}
_BUILT_IN_TYPE = rb"dim3|blockDim|gridDim|(?:make_)?(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]"


def check(unit: Unit) -> Iterator[Finding]:
    uses = _uses(unit)
    if uses:
        # A header's conditional code may be meant for no compiler but hipcc; base.h waits for that one.
        always = unit.is_cuda_file or any(offset not in unit.code.conditional_spans for offset in uses)
        if not _is_included_before(unit, min(uses)):
            need = RUNTIME if always and (unit.is_cuda_file or unit.has_device_code) else "base.h"
            yield unit.ported(min(uses), "nvcc includes its runtime header unasked, and hipcc does not", needs=[need])
    if unit.analysis(compiled_for_device):
        yield from _needs_of_plain_headers(unit)
    if (asked := unit.code.occurrences(*_TRIVIALITY)) and unit.visible.any(_has_built_in_types):
        yield unit.ported(asked[0].start, "CUDA's vector types count as trivial", needs=[_TRIVIAL_VECTORS])
    if includes := unit.code.includes:
        for header in _relied_on_through_thrust(unit):
            yield unit.ported(includes[0].start, f"Thrust includes {header}, and rocThrust does not", needs=[header])


def _relied_on_through_thrust(unit: Unit) -> list[str]:
    """Other libraries have rows that say what they bring in. A row would make HIP code with Thrust pass for CUDA."""
    if not unit.visible.any(_includes_thrust):
        return []
    return sorted(unit.visible.union(_used_without_include))


def _includes_thrust(unit: Unit) -> bool:
    return any(item.path.startswith("thrust/") and item not in unit.project_includes for item in unit.code.includes)


def _used_without_include(unit: Unit) -> set[str]:
    included = {include.path for include in unit.code.includes}
    lacking = (paths for paths in _WITH_THRUST if included.isdisjoint(paths))
    return {f"<{paths[0]}>" for paths in lacking if re.search(_WITH_THRUST[paths], unit.code.text)}


def _has_built_in_types(unit: Unit) -> bool:
    """Whether nvcc or an include gives a source CUDA's vector types."""
    includes = (include for include in unit.code.includes if include not in unit.project_includes)
    return unit.analysis(compiled_for_device) or any(unit.database.header(include.path) for include in includes)


def _uses(unit: Unit) -> list[int]:
    """The places where the file needs the runtime header."""
    code = unit.code
    words = [*DEVICE_WORDS]
    if unit.is_cuda_file and (unit.source.path != STDIN or unit.analysis(compiled_for_device)):
        words += filter(re.compile(_BUILT_IN_TYPE).fullmatch, code.words)
    offsets = [token.start for token in code.occurrences(*words) if token.text != b"__CUDA_ARCH__"]
    offsets += [match.start() for match in code.find(rb"<<<")]
    if unit.is_cuda_file or not suffixes.is_host_source(unit.source.path):
        offsets += [item.start for item in unit.analysis(references) if item.row.kind != "macro"]
    return [offset for offset in offsets if offset not in unit.analysis(nvidia_only)]


def _is_included_before(unit: Unit, offset: int) -> bool:
    for include in unit.code.includes:
        row = None if include in unit.project_includes else unit.database.header(include.path)
        path = f"<{row.hip if row else include.path}>"
        if path == RUNTIME and not include.is_probe and include.start not in unit.code.conditional_spans:
            return include.start < offset
    return False


def _plain_needs(unit: Unit) -> set[str]:
    """What a header would need if the GPU compiler read it, unless it shows that by itself."""
    if unit.analysis(compiled_for_device):
        return set()
    needs = {need for item in unit.analysis(all_references) if item.row.hip == item.row.cuda for need in item.row.needs}
    return needs if unit.code.words.isdisjoint(_TRIVIALITY) else {*needs, _TRIVIAL_VECTORS}


def _needs_of_plain_headers(unit: Unit) -> Iterator[Finding]:
    if needs := unit.visible.included.union(_plain_needs):
        start = next(iter(unit.project_includes)).start
        yield unit.ported(start, "the project's headers use functions that nvcc supplies unasked", needs=sorted(needs))


RULE = Rule("runtime-header", check, __doc__)
