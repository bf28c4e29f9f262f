"""A texture or a surface that is passed as the other, or as a 64-bit number.

In CUDA all three are `unsigned long long`. In HIP each kind of object is a pointer of its own type, so the argument is
cast, which keeps its bits:

```cuda
struct Layer { unsigned long long texture; };
void close(Layer layer) { cudaDestroyTextureObject(layer.texture); }
```

becomes

```cpp
struct Layer { unsigned long long texture; };
void close(Layer layer) { hipDestroyTextureObject((hipTextureObject_t)(layer.texture)); }
```

Only arguments of calls are repaired, and not in a macro's body, which other types may reach too.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding

_TYPE = r"'([^']*)'(?: \(aka '([^']*)'\))?"
_MISMATCH = rf"(?:no known conversion from|argument of incomplete type) {_TYPE} to {_TYPE} for (\d+)\w\w argument"
_HANDLE = r"(?:const )?(?:__hip_(texture|surface) \*|unsigned long(?: long)?)(?:const)? ?(\*?)"
_NAMES = {"texture": "hipTextureObject_t", "surface": "hipSurfaceObject_t", None: "unsigned long long"}


def mend(complaint: Complaint, _: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, name = complaint.error.spot
    casts = {cast for note in complaint.notes if (cast := _cast_for(note.text))}
    call = unit.code.call_at(name)
    if call and len(casts) == 1 and not unit.code.macro_at(name.start):
        index, wanted = casts.pop()
        for start, end in call.arguments[index : index + 1]:
            message = f"cast to {wanted.rstrip(' *')}, which in CUDA is the same type"
            yield unit.note(start, message, unit.insert(start, f"({wanted})("), unit.insert(end, ")"))


def _cast_for(note: str) -> tuple[int, str] | None:
    """The argument, and the type that it needs."""
    if found := re.search(_MISMATCH, note):
        given, wanted = (re.fullmatch(_HANDLE, found[at + 1] or found[at]) for at in (1, 3))
        if given and wanted and given[1] != wanted[1] and given[2] == wanted[2]:
            return int(found[5]) - 1, _NAMES[wanted[1]] + " *" * len(wanted[2])
    return None


REPAIR = Repair("handle-as-number", r"no matching (?:member )?function for call", mend, __doc__)
