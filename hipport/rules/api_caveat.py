"""A CUDA name whose port builds but does not behave quite the same.

The name is ported, and the first use in each file says what differs. It is a warning if results can change, and a
note if they cannot, as with calls that only talk to a profiler:

```cuda
cudaProfilerStart();
```

becomes a helper that does nothing and reports success, since HIP's own call returns an error:

```cpp
hipport::profilerStart();
```

`hipport explain NAME` shows the caveat of one name.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    said = set()
    for start, end, row, _ in unit.analysis(references):
        if row.status in ("warning", "note") and row.note not in said and start not in unit.analysis(unseen):
            said.add(row.note)
            report = unit.warning if row.status == "warning" else unit.note
            yield report(start, f"{unit.code.shown(start, end)} {row.note}", library=row.library)


RULE = Rule("api-caveat", check, __doc__)
