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

Code that asks for the library with `__has_include` builds without it. That is a warning, since a feature is lost. If
every use is behind a switch of the build, the message names it. A use in a macro that nothing expands is a note.
"""

from collections.abc import Iterator

from hipport.database.rows import Row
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
    by_library: dict[str, list[tuple[int, str, Row]]] = {}
    for start, name, row in sorted(uses):
        if database.is_blocked_library(row.library) and start not in unit.analysis(unseen):
            by_library.setdefault(row.library, []).append((start, name, row))
    for library, places in by_library.items():
        # A macro may never be used, so a use outside one says more.
        start, name, row = next((place for place in places if not unit.code.macro_at(place[0])), places[0])
        lines = tuple(dict.fromkeys(unit.source.position(place[0])[0] for place in places))
        yield unit.error(start, f"{name} {row.note}", library=library)._replace(other_lines=lines)


RULE = Rule("blocked-library", check, __doc__)
