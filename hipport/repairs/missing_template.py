"""A member template of a dependent type without the `template` keyword, or the keyword where it has no place.

nvcc looks the member up when the template is used. Without the keyword, clang reads `<` as a comparison:

```cuda
template <int N> __device__ float *band(Tile<N> *tile) { return tile->skip<4>(0); }
```

becomes

```cpp
template <int N> __device__ float *band(Tile<N> *tile) { return tile->template skip<4>(0); }
```

If the name is no template after all, clang says so.
"""

import re
from collections.abc import Iterator

from hipport.repairs.extents import expression_end
from hipport.repairs.repair import Complaint, Repair
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text.findings import Finding

_ACCESS = (b".", b"->", b"::")


def mend(complaint: Complaint, match: re.Match[str]) -> Iterator[Finding]:
    if complaint.error.spot is None:
        return
    unit, token = complaint.error.spot
    if match["needless"]:
        if (keyword := unit.code.before(token.start)).text == b"template":
            message = "took out a template keyword that no template arguments follow"
            yield unit.note(keyword.start, message, unit.replace(keyword.start, token.start, ""))
    elif name := _named(unit, token, match["name"]) if match["name"] else _member_template(complaint, unit, token):
        message = f"added the template keyword before {name.text.decode()}, which clang needs here"
        yield unit.note(name.start, message, unit.insert(name.start, "template "))


def _named(unit: Unit, token: Token, name: str) -> Token | None:
    """clang points at the name, or at the start of its scope."""
    uses = unit.code.occurrences(name.encode(), within=(token.start, expression_end(unit.code, token.start)))
    return next((use for use in uses if unit.code.before(use.start).text in _ACCESS), None)


def _member_template(complaint: Complaint, unit: Unit, token: Token) -> Token | None:
    """clang has taken `a.f<1>(b)` for two comparisons, and points somewhere in `a.f`."""
    code = unit.code
    for found in code.find(rb"(\w+)\s*<", (token.start, expression_end(code, token.start) + 1)):
        name = Token(found[1], found.start())
        if code.before(name.start).text in _ACCESS and code.call_at(name):
            functions = (
                function
                for other in complaint.project.mentioning(name.text)
                for function in other.scopes.by_name.get(name.text, ())
            )
            if any(function.is_member and b"template" in function.qualifiers for function in functions):
                return name
    return None


REPAIR = Repair(
    "missing-template",
    r"(?:use 'template' keyword to treat|missing 'template' keyword prior to [\w ]+) '(?:.*::)?(?P<name>\w+)'"
    r"|(?P<needless>argument list is expected after a name prefixed by the template keyword)"
    r"|reference to non-static member function must be called|reference to overloaded function could not be resolved",
    mend,
    __doc__,
)
