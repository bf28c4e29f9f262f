"""A type that depends on a template's parameter, without `typename`.

nvcc reads a template when it is used, and sees that the name is a type. clang has to be told:

```cuda
template <class Plan> __device__ void run(float *data) { Plan::Step(data).go(); }
```

becomes

```cpp
template <class Plan> __device__ void run(float *data) { typename Plan::Step(data).go(); }
```

A name that is a type for one argument and a function for another stays an error.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import name_start
from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding


def mend(complaint: Complaint, _: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, token = complaint.error.spot
    start = name_start(unit.code, token)
    if unit.code.before(start).text not in (b"typename", b"##", b".", b"->"):
        yield unit.note(start, "added typename, which clang needs here", unit.insert(start, "typename "))


REPAIR = Repair(
    "missing-typename",
    r"missing 'typename'|did you forget 'typename'|resolved to type without 'typename'",
    mend,
    __doc__,
)
