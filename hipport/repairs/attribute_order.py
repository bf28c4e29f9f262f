"""An attribute such as `alignas` that stands after the type.

nvcc warns that it does not apply there, and ignores it. clang stops, so it is taken out:

```cuda
struct Row { char tag; float alignas(16) cells[4]; };
```

becomes

```cpp
struct Row { char tag; float cells[4]; };
```

Moving it would change the layout that the CUDA program has. If the alignment is wanted, put it first in the original.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    # A macro may be used in the right place too.
    if complaint.error.spot is None or complaint.error.spot.unit.code.macro_at(complaint.error.spot.token.start):
        return
    unit, name = complaint.error.spot
    code = unit.code
    start = code.before(code.before(name.start).start).start
    if name.text == b"alignas" and (closing := code.pairs.get(code.after(name.end).start)):
        start, end = name.start, closing + 1
    elif listed := code.match(rb"\[\s*\[\s*\w+\s*\]\s*\]", start):
        end = listed.end()
    else:
        return
    end += unit.source.data[end : end + 1] == b" "
    yield unit.note(start, f"took out {match[1]}, which nvcc ignores after a type", unit.replace(start, end, ""))


REPAIR = Repair("attribute-order", r"'(\w+)' attribute cannot be applied to types", mend, __doc__)
