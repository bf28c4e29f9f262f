"""A macro of the project's that spoils a header which is included after it.

HIP's headers and hipport's helpers use other words than CUDA's, so a macro such as `xx` can break them and not
the original. Where `macro-collision` has not foreseen that, the header is included first, at the top of the file
that is compiled:

```cuda
#define xx 0.25f
#include "kernels.cuh"  // which includes <cuda_fp16.h>
```

becomes

```cpp
#include "hipport_compat/half.h"
#line 1
#define xx 0.25f
#include "kernels.cuh"  // which includes <cuda_fp16.h>
```

Only helpers and the headers of HIP, hipCUB, Thrust and the C++ library are moved, and none past a macro that configures
it. A macro from `-D` comes before every header, so its error stays.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from hipport.compat.headers import FOLDER
from hipport.repairs.repair import Complaint, Remark, Repair
from hipport.text.findings import Finding

_HELPER = rf"(?:.*/)?{FOLDER}/(\w+\.h)"
_MOVABLE = r".*/include/(?:c\+\+/[\d.]+/(\w+)|((?:hip|hipcub|thrust)/.*))"
_CONFIGURING = rb"(?:THRUST|CUB|HIPCUB|ROCPRIM|_GLIBCXX|__HIP)_\w+"


def mend(complaint: Complaint, _: re.Match[str]) -> Iterator[Finding]:
    main, header = complaint.main, complaint.header
    if main is None or (not (helper := re.fullmatch(_HELPER, header)) and not re.fullmatch(_MOVABLE, header)):
        return
    macros = complaint.project.macros
    culprits = [word for word in _words_at(complaint.error) if word in macros]
    if not culprits or any(re.fullmatch(_CONFIGURING, name) and _is_about(name, header) for name in macros):
        return
    name = helper[1] if helper else "".join(re.findall(_MOVABLE, header)[0])
    need = name if helper else f"<{name}>  // ahead of the project's macros"
    if need.encode() not in main.source.data:
        message = f"{name} is included first, since the project's macro {culprits[0].decode()} would spoil it"
        yield main.note(main.source.start, message, needs=[need])


def _words_at(error: Remark) -> list[bytes]:
    """Read from the file, since clang has no note for a macro that expands to nothing."""
    path = Path(error.path)
    lines = path.read_bytes().splitlines() if path.is_file() else []
    return re.findall(rb"\w+", b"".join(lines[error.line - 1 : error.line]).partition(b"//")[0])


def _is_about(macro: bytes, header: str) -> bool:
    """Thrust's and CUB's settings matter only to them. The others may reach any header."""
    return macro.startswith(b"_") or re.search(r"/(?:thrust/|hipcub/|cub_\w+\.h)", header) is not None


REPAIR = Repair("spoilt-header", r"", mend, __doc__)
