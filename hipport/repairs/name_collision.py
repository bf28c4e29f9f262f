"""A name of the project's that HIP's headers declare and CUDA's do not, such as `uchar`, `powi` or `MASK1`.

The project's function stays the one that is called. A type, a variable or an enumerator is renamed in every file:

```cuda
typedef signed char uchar;
__device__ double powi(double x, int n);
```

becomes

```cpp
typedef signed char uchar_own;
HIPPORT_PREFERRED __device__ double powi(double x, int n);
```

A name is not renamed if it also stands in a string or in a file that is not repaired, if a macro may quote it or paste
it together, or if the port itself writes it. Code outside the port that uses one of these names has to follow.
"""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Complaint, Repair, Spot
from hipport.repairs.spelling import may_be_spelled
from hipport.rules.analysis.heads import past_template_lines
from hipport.text.findings import Finding

RENAMED = b"_own"


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    here = complaint.error.spot
    if match["macro"]:
        macros = complaint.notes_saying("^expanded from macro")[:1]
        if here and macros and macros[0].is_vendors and not re.match(rb"_|hip|HIP", here.token.text):
            yield from _renamed(complaint, here)
        return
    rivals = complaint.notes_saying(r"^previous |^candidate |^target of using|^conflicting declaration")
    own = [spot for spot in (None if match["use"] else here, *(note.spot for note in rivals)) if spot]
    # Two of the project's own would be ambiguous to nvcc too.
    if len(own) == 1 and any(note.is_vendors for note in rivals):
        is_overload = own[0].function is not None and not match["kind"] and not match[0].startswith("reference")
        yield from (_preferred if is_overload else _renamed)(complaint, own[0])


def _preferred(complaint: Complaint, spot: Spot) -> Iterator[Finding]:
    function, name = spot.function, spot.token.text
    if function is None or function.is_member or b"HIPPORT_PREFERRED" in function.qualifiers:
        return

    signature = spot.unit.scopes.parameter_types(function)
    space = function.container.name if function.container else b""
    for unit in complaint.project.mentioning(name):
        for other in unit.scopes.by_name.get(name, ()):
            is_alike = unit.scopes.parameter_types(other) == signature and other.qualifiers
            if is_alike and (other.container.name if other.container else b"") == space:
                offset = past_template_lines(unit.code, other)
                message = f"the project's {name.decode()} is preferred to HIP's"
                yield unit.note(offset, message, unit.insert(offset, "HIPPORT_PREFERRED "), needs=["dialect.h"])


def _renamed(complaint: Complaint, spot: Spot) -> Iterator[Finding]:
    name, project = spot.token.text, complaint.project
    if not spot.token.is_name or not project.is_own(name) or any(project.mentioning(name + RENAMED)):
        return
    units = list(project.mentioning(name))
    strings = (unit.source.data[start:end] for unit in units for start, end in unit.code.strings)
    if any(re.search(rb"\b%s\b" % name, string) for string in strings):
        return
    if may_be_spelled(name, project):
        return
    for unit in units:
        if places := unit.code.occurrences(name):
            message = f"{name.decode()} is {(name + RENAMED).decode()} in the port, since HIP has taken that name"
            yield unit.note(places[0].start, message, *(unit.insert(place.end, RENAMED) for place in places))


REPAIR = Repair(
    "name-collision",
    r"(?P<macro>^expected (?:unqualified-id|identifier|member name|'\)'))"
    r"|(?P<use>(?:call|reference) to '\w+' is ambiguous|target of using declaration conflicts)"
    r"|(?P<kind>as different kind of symbol)|^(?:typedef |type alias )?redefinition(?!.*different kind)"
    r"|conflicts with typedef|cannot overload|differ only in their return type|follows non-static declaration",
    mend,
    __doc__,
)
