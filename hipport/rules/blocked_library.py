"""A CUDA library whose ROCm substitute has another interface, so that renaming cannot port it.

cuDNN, NPP, NVML, CUPTI, CUTLASS and OptiX are of this kind. Each is reported once, at its first use, with the nearest
substitute. Rewrite that code for the substitute, or keep it from AMD builds:

```cuda
#include <cudnn.h>
```

becomes, by hand,

```cpp
#ifdef __HIP_PLATFORM_AMD__
#include <miopen/miopen.h>
#else
#include <cudnn.h>
#endif
```

Code that asks for the library with `__has_include` builds without it. That is a warning, since a feature is lost.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import absent_headers, unseen
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    database = unit.database
    for probe in unit.analysis(absent_headers):
        if row := database.header(probe.path):
            message = f"the code that needs {probe.path} is left out, since that {row.note}"
            yield unit.warning(probe.start, message, library=row.library)
    includes = (item for item in unit.code.includes if not item.is_probe and item not in unit.project_includes)
    uses = [(item.start, item.path, row) for item in includes if (row := database.header(item.path))]
    uses += [
        (start, unit.code.shown(start, end), row) for start, end, row, _ in unit.analysis(references) if row.is_blocked
    ]
    said = set()
    for start, name, row in sorted(uses):
        if row.library not in said and database.is_blocked_library(row.library) and start not in unit.analysis(unseen):
            said.add(row.library)
            yield unit.error(start, f"{name} {row.note}{_condition(unit, start)}", library=row.library)


def _condition(unit: Unit, offset: int) -> str:
    """Says which option a use depends on, since most projects can be built without such a library."""
    code = unit.code
    around = [
        item
        for group in code.conditionals
        if group is not code.guard
        for item in group
        if item.start <= offset < item.end
    ]
    directive = around[0].directive if around and around[0].directive.keyword != b"else" else None
    return f" (only builds that pass `{code.shown(directive.start, directive.end)}` need it)" if directive else ""


RULE = Rule("blocked-library", check, __doc__)
