"""A `__shared__` variable whose type has member initialisers.

nvcc leaves the memory uninitialised; hipcc refuses the declaration. The variable becomes a reference to raw storage:

```cuda
struct Tally { int count = 0; };
__global__ void count() { __shared__ Tally tallies[32]; }
```

becomes

```cpp
__global__ void count() {
  __shared__ hipport::Uninitialised<Tally[32]> tallies_storage; auto &tallies = tallies_storage.get();
}
```

Only `dim3` and the project's own classes are seen. Outside a function the declaration is an error to mend by hand.
"""

import re
from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.spans import blank
from hipport.text.findings import Finding

_DECLARATION = rb"__shared__\s+((?:\w+::)*(\w+)(?:\s*<[^;]*>)?)\s+(\w+)\s*((?:\[[^];]*\]\s*)*);"


def check(unit: Unit) -> Iterator[Finding]:
    for match in unit.code.find(_DECLARATION):
        is_extern = unit.code.before(match.start()).text == b"extern"
        if is_extern or not (match[2] == b"dim3" or unit.visible.has(_initialised_classes, match[2])):
            continue
        name = match[3].decode()
        if unit.scopes.function_at(match.start()) is None:
            yield unit.error(
                match.start(), f"hipcc refuses {name}, whose type has initialisers; declare it in the kernel"
            )
            continue
        ending = f"> {name}_storage; auto &{name} = {name}_storage.get()"
        edits = [
            unit.insert(match.start(1), "hipport::Uninitialised<"),
            unit.replace(match.end(1), match.end(3), ""),
            unit.insert(match.end(4), ending),
        ]
        yield unit.ported(match.start(), f"{name} stays uninitialised, as with nvcc", *edits, needs=["builtin_types.h"])


def _initialised_classes(unit: Unit) -> set[bytes]:
    """The classes of one source whose default constructor does something."""
    found = set()
    for container in unit.scopes.containers.values():
        if container.keyword not in (b"struct", b"class"):
            continue
        start, end = container.body
        methods = unit.scopes.functions_in(start, end)
        members = blank(
            unit.code.statements[start:end], ((item.start - start, item.body[1] - start) for item in methods)
        )
        statements = (
            item for item in members[1:].split(b";") if not re.search(rb"\b(?:static|using|enum|struct|union)\b", item)
        )
        constructors = (
            unit.code.statements[item.parameters[0] : item.body[1]]
            for item in methods
            if item.name.text == container.name
        )
        if any(re.search(rb"\w[\s\]]*[={]", item) for item in statements) or any(
            re.match(rb"\s*\)\s*(?::|\{\s*[^\s}])", text) for text in constructors
        ):
            found.add(container.name)
    return found


RULE = Rule("shared-initialiser", check, __doc__, (b"__shared__",))
