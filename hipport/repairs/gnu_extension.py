"""Arithmetic on `void *`, or a zeroed array of varying size.

nvcc takes both from GNU C, and clang allows neither in C++:

```cuda
void fill(void *buffer, int offset, int n) {
  float sums[n] = {0};
  store(buffer + offset, sums);
}
```

becomes

```cpp
void fill(void *buffer, int offset, int n) {
  float sums[n]; __builtin_memset(sums, 0, sizeof sums);
  store(buffer + hipport::in_bytes() + offset, sums);
}
```

The sum is still a `void *`. An array is repaired only if it is declared alone, of a built-in type, with `{0}` or `{}`.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import expression_end
from hipport.repairs.repair import Complaint, Repair
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text.findings import Finding

_ZEROED_ARRAY = rb"""(?x) \s*
    (?:(?:std::)?(?:unsigned|signed|long|short|int|char|bool|float|double|size_t|u?int\d+_t)\b\s*)+ (?:\*\s*)*
    (?P<name>\w+) (?:\s*\[[^;=]*?\])+
    (?P<zero>\s*=?\s*\{\s*(?:0(?:\.0*)?[fFuUlL]*|false|NULL|nullptr)?\s*\}) \s*;"""


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot:
        yield from (_void_pointer if match["pointer"] else _array)(*complaint.error.spot)


def _void_pointer(unit: Unit, operator: Token) -> Iterator[Finding]:
    code = unit.code
    if b"in_bytes" in code.text[max(operator.start - 12, 0) : operator.end + 20]:
        return
    if operator.text in (b"+", b"-") and not code.match(rb"\+\+|--", operator.start):
        edits = [unit.insert(operator.start, "+ hipport::in_bytes() ")]
    elif operator.text in (b"+=", b"-="):
        start, end = code.after(operator.end).start, expression_end(code, operator.end)
        edits = [unit.insert(start, "hipport::in_bytes("), unit.insert(end, ")")]
    else:
        return
    yield unit.note(operator.start, "a void pointer steps in bytes, as with nvcc", *edits, needs=["void_pointers.h"])


def _array(unit: Unit, token: Token) -> Iterator[Finding]:
    text = unit.code.statements
    start = max(text.rfind(mark, 0, token.start) for mark in b";{}") + 1
    if found := re.compile(_ZEROED_ARRAY).match(text, start):
        name = found["name"].decode()
        edit = unit.replace(*found.span("zero"), f"; __builtin_memset({name}, 0, sizeof {name})")
        yield unit.note(found.start("name"), f"{name} has a varying size, so it is zeroed by a call", edit)


REPAIR = Repair(
    "gnu-extension",
    r"(?P<pointer>arithmetic on (?:a pointer|pointers) to void)|variable-sized object may not be initialized",
    mend,
    __doc__,
)
