"""A kernel or device function that hipport could not read.

The rules for barriers, warp operations, waits, shifts and conversions follow a function's control flow, with the
project's macros expanded. That fails where a macro from outside the project stands for part of a statement, for a
kernel that a macro defines, for more than six combinations of `#if` branches, and for calls nested about sixty deep.
The function's names are still ported, and the summary counts it. A device function that another source defines is
read there alone, so a barrier in it is not seen from its callers.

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

from hipport.rules.analysis.own_branches import runs_in_port
from hipport.rules.flow.flows import analysed
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    for macro in unit.code.macros if b"__global__" in unit.code.words else ():
        if runs_in_port(unit, macro.start) and any(unit.code.find(rb"(?s)__global__[^;{]*\{", (macro.body, macro.end))):
            yield unit.note(macro.start, f"kernel in the macro {macro.name.decode()} was not checked for hazards")
    for function in unit.analysis(analysed).failed:
        kind, name = "kernel" if function.is_kernel else "function", function.name.text.decode(errors="replace")
        yield unit.note(function.name.start, f"{kind} {name} could not be read, so it was not checked for hazards")


RULE = Rule("not-analysed", check, __doc__)
