"""A member of a base class that depends on a template's parameter, named without `this->`.

nvcc finds it once the template is used. clang does not look in such a base unless it is told to:

```cuda
template <class T> struct Filter : Stage<T> {
  __device__ T apply(T x) { return scale(x); }
};
```

becomes

```cpp
template <class T> struct Filter : Stage<T> {
  __device__ T apply(T x) { return this->scale(x); }
};
```

A static function gets its class's name instead. A name in a macro's body is left alone, since the macro may be used
elsewhere too.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import name_start
from hipport.repairs.repair import Complaint, Repair
from hipport.text.findings import Finding


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, name = complaint.error.spot
    function = unit.scopes.function_at(name.start)
    if function is None or unit.code.macro_at(name.start) or name.text != match[1].encode():
        return
    prefix = b"this->"
    scope = unit.code.shown(name_start(unit.code, function.name), function.name.start).encode()
    if b"static" in function.qualifiers and function.container:
        prefix = function.container.name + b"::"
    elif scope and _is_declared_static(complaint, function.name.text, scope):
        prefix = scope
    if unit.code.after(name.end).text == b"<":
        prefix += b"template "
    if unit.code.before(name.start).text not in (b".", b"->", b"::", b"template"):
        message = f"{match[1]} is in a dependent base, where clang looks only after {prefix.decode().strip()}"
        yield unit.note(name.start, message, unit.insert(name.start, prefix))


def _is_declared_static(complaint: Complaint, name: bytes, scope: bytes) -> bool:
    """A definition outside its class does not say so. Overloads have to agree, as a scope stops a virtual call."""
    classes = re.findall(rb"(\w+)\s*(?:<.*>)?\s*::$", scope)
    namesakes = (item for unit in complaint.project.mentioning(name) for item in unit.scopes.by_name.get(name, ()))
    members = [item for item in namesakes if item.container and item.container.name in classes]
    return bool(members) and all(b"static" in item.qualifiers for item in members)


REPAIR = Repair("dependent-base", r"required to use member '(\w+)' from dependent base class", mend, __doc__)
