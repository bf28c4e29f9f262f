"""A name whose header came in through one of CUDA's, and does not come in through HIP's.

The header is added, for the standard library's names and for Thrust's:

```cuda
#include <thrust/sort.h>
void number(int *first, int *last) { thrust::sequence(thrust::device, first, last); }
```

becomes

```cpp
#include <thrust/sequence.h>
#line 1
#include <thrust/sort.h>
void number(int *first, int *last) { thrust::sequence(thrust::device, first, last); }
```

A name that only the project or another library declares stays an error.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair
from hipport.repairs.standard_names import standard_headers
from hipport.text.findings import Finding

_QUOTED = r"['\u2018](?:\w+ )*([\w:]+)"


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    names = re.findall(_QUOTED, match.string.partition("did you mean")[0])
    if complaint.error.spot is None or not names:
        return
    unit, token = complaint.error.spot
    scope, _, name = "::".join(reversed(names[:2])).rpartition("::")
    present = {
        f"<{include.path}>" for include in unit.code.includes if include.start not in unit.code.conditional_spans
    }
    if scope.startswith("thrust"):
        headers = _thrusts(complaint, name)
    elif scope:
        headers = standard_headers(name, in_std=True) if scope.startswith("std") else []
    else:
        uses_std = b"using" in unit.code.words and any(unit.code.find(rb"\busing\s+namespace\s+std\b"))
        headers = standard_headers(name, in_std=False) or (standard_headers(name, in_std=True) if uses_std else [])
    if missing := [header for header in headers if header not in present]:
        message = f"added {' and '.join(missing)} for {name}, which CUDA's headers brought in"
        yield unit.note(token.start, message, needs=missing)


def _thrusts(complaint: Complaint, name: str) -> list[str]:
    """The public header that declares a name, by preference the one that is called after it."""
    declaration = rb"(?m)^(?!\s*(?:\*|/[*/]))(?:.*[\w>&*] +|\s*)%s\s*(?:[(;{:=]|$)" % name.encode()
    headers = [item for folder in ("thrust", "thrust/iterator") for item in complaint.project.library_headers(folder)]
    declaring = [path for path, text in headers if name.encode() in text and re.search(declaration, text)]
    namesakes = [path for path, _ in headers if path.endswith(f"/{name.removeprefix('make_')}.h")]
    return [f"<{path}>" for path in namesakes or declaring][:1]


REPAIR = Repair(
    "missing-header",
    r"use of undeclared identifier|unknown type name|no (?:member|template|type) named .* in namespace"
    r"|no template named|implicit instantiation of undefined template|call to undeclared (?:library )?function"
    r"|was not declared in this scope|is not a member of|does not name a|has not been declared|has incomplete type",
    mend,
    __doc__,
)
