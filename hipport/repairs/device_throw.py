"""A `constexpr` function that may throw, called in a kernel: `std::array::at`, `std::optional::value` or your own.

nvcc takes these with `--expt-relaxed-constexpr`. In the port a kernel traps where the host would throw, and host code
throws as before:

```cuda
#include <array>
__device__ float pick(const std::array<float, 4> &values, int i) { return values.at(i); }
constexpr int checked(int x) { return x < 0 ? throw std::domain_error("negative") : x; }
```

becomes

```cpp
#include "hipport_compat/device_throw.h"
#line 1
#include <array>
__device__ float pick(const std::array<float, 4> &values, int i) { return values.at(i); }
constexpr int checked(int x) { return x < 0 ? HIPPORT_THROW_AS_VALUE(std::domain_error("negative")) : x; }
```

The helper has to come before the standard headers, so it is of no use if `-include` brings those in.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import expression_end
from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding

_HELPER = "device_throw.h"


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if match["library"]:
        if (main := complaint.main) and not any(item.path.endswith(_HELPER) for item in main.code.includes):
            message = "kernels here trap where the standard library would throw"
            yield main.note(main.source.start, message, needs=[_HELPER])
    elif complaint.error.spot and complaint.error.spot.token.text == b"throw":
        unit, keyword = complaint.error.spot
        code = unit.code
        start, end = code.after(keyword.end).start, expression_end(code, keyword.end)
        # Beside a value, `throw` takes that value's type, which a call of a function cannot do.
        is_in_choice = code.before(keyword.start).text == b"?" or code.match(rb"\s*:", end) is not None
        is_in_choice |= code.before(keyword.start).text == b":" and b"?" in _statement_before(code.text, keyword.start)
        name = "HIPPORT_THROW_AS_VALUE" if is_in_choice else "HIPPORT_THROW"
        if start < end:
            edits = unit.replace(keyword.start, start, f"{name}("), unit.insert(end, ")")
            yield unit.note(keyword.start, "a kernel traps here, since it cannot throw", *edits, needs=[_HELPER])


def _statement_before(text: bytes, offset: int) -> bytes:
    return text[max(text.rfind(mark, 0, offset) for mark in b";{}") + 1 : offset]


REPAIR = Repair(
    "device-throw",
    r"(?P<library>reference to __host__ function '__(?:throw_\w+|glibcxx_assert_fail)')"
    r"|cannot use 'throw' in __host__ __device__ function",
    mend,
    __doc__,
)
