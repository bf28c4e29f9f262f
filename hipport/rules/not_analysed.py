"""A kernel or device function that hipport could not read.

The rules for barriers, warp operations, waits, shifts and conversions follow a function's control flow, with the
project's macros expanded. That fails where a macro from outside the project stands for part of a statement, and for
more than six combinations of `#if` branches. The function's names are still ported, and the summary counts it.

```cuda
#include <loops.h>
__global__ void clear(float *cells) { FOR_EACH(int i, 0, 64) cells[i] = 0; }
```

is read once the header is in the project, or as

```cpp
__global__ void clear(float *cells) { for (int i = 0; i < 64; i++) cells[i] = 0; }
```

`hipport verify` checks such a function as it does any other.
"""

from collections.abc import Iterator

from hipport.rules.flow.flows import analysed
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.analysis(analysed).failed:
        kind, name = "kernel" if function.is_kernel else "function", function.name.text.decode(errors="replace")
        yield unit.note(function.name.start, f"{kind} {name} could not be read, so it was not checked for hazards")


RULE = Rule("not-analysed", check, __doc__)
