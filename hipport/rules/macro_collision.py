"""A project's macro that would rewrite a helper header.

A header's helpers are included where the header is, after whatever the including file has defined. A macro such as `N`
or `size` would then expand inside them. So the including file gets those helpers first:

```cuda
#define T float
#include "reduce.cuh"
```

becomes

```cpp
#include "hipport_compat/warp.h"
#line 1
#define T float
#include "reduce.cuh"
```

Macros on the command line are not seen.
"""

from collections.abc import Callable, Iterator
from functools import cache

from hipport.compat.headers import is_helper, words_among
from hipport.rules.analysis.declarations import macro_names
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    if not unit.is_cuda_file or not unit.project_includes:
        return
    needs = unit.visible.included.union(_helpers) if unit.visible.any(_risky_macros) else ()
    if exposed := sorted(need for need in needs if unit.visible.any(_macros_inside(need))):
        name = min(unit.visible.union(_macros_inside(exposed[0]))).decode()
        start = next(iter(unit.project_includes)).start
        yield unit.ported(start, f"the headers' helpers come first, ahead of the macro {name}", needs=exposed)


def _risky_macros(unit: Unit) -> set[bytes]:
    # Longer names in capitals are macros by convention, and the helpers' own all begin with HIPPORT_.
    return {name for name in macro_names(unit) if len(name) < 3 or not name.isupper()}


@cache
def _macros_inside(helper: str) -> Callable[[Unit], set[bytes]]:
    """The summary of a source's macros that would expand in a helper."""
    return lambda unit: words_among(helper, unit.analysis(_risky_macros))


def _helpers(unit: Unit) -> set[str]:
    includes = (include for include in unit.code.includes if include not in unit.project_includes)
    rows = [item.row for item in unit.analysis(references)] + [unit.database.header(item.path) for item in includes]
    return {need for row in rows if row for need in row.needs if is_helper(need)}


RULE = Rule("macro-collision", check, __doc__)
