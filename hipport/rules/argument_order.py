"""Arguments in host code whose values depend on the order in which they are evaluated.

C++ leaves that order open. g++, which compiles host code for nvcc, goes from right to left on x86-64, and hipcc from
left to right. So a call gets other values if one argument advances what another reads: a random generator, a stream, an
index or a counter, directly or in the project's functions, methods, lambdas and macros.

```cuda
points[i] = make_float3(rand(), rand(), rand());
```

becomes

```cpp
points[i] = HIPPORT_RIGHT_TO_LEFT(make_float3, rand(), rand(), rand());
```

Where that would not be exact, there is a warning: give each value a variable first. This holds for launches, overloaded
operators, calls that a macro makes, `f(i, i++)`, arguments that no reference can hold, such as bit-fields, C, code
outside functions, and `__host__ __device__` functions that host code calls. Kernels, braces and `<<` go from left to
right under both compilers.

Calls are followed eight deep. A function that another source defines counts only if its name suggests a generator, and
an overloaded one only if all its overloads advance something. A host file with no sign of CUDA is read only by
`hipport cc`, `run` and `verify`, which know that hipcc compiles it. If the original's host compiler went from left to
right, as clang does, put `// hipport: off` and `// hipport: on` around the call.
"""

import re
from collections.abc import Iterator
from itertools import islice

from hipport.rules.analysis.clashes import clashes
from hipport.rules.analysis.effects import Clash
from hipport.rules.analysis.functions import (
    Located,
    functions_for_both,
    functions_named,
    host_calls_reaching,
    host_function_at,
    is_for_both,
    replacements,
)
from hipport.rules.analysis.references import meets_clang
from hipport.rules.analysis.variables import local_variable, outer_variables
from hipport.rules.math_overload import OVERLOADED
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span
from hipport.text.edits import Edit
from hipport.text.findings import Finding

_MACRO = "HIPPORT_RIGHT_TO_LEFT"
_MOST_ARGUMENTS = 9
_MOST_DECLARATIONS = 16
_STORAGE = frozenset((b"static", b"const", b"constexpr", b"inline"))
_ADVICE = "g++ evaluates them from right to left and hipcc from left to right, so give each a variable first"


def check(unit: Unit) -> Iterator[Finding]:
    if not meets_clang(unit):
        return
    for clash in unit.analysis(clashes):
        function = unit.scopes.function_at(clash.start)
        if (function and is_for_both(unit, function)) or unit.code.text.startswith(_MACRO.encode(), clash.start):
            continue
        if edits := _repair(unit, clash):
            message = "these arguments depend on their order, and are evaluated from right to left as by g++"
            yield unit.note(clash.start, message, *edits, needs=["argument_order.h"])
        else:
            yield unit.warning(clash.start, f"the values of these operands depend on their order; {_ADVICE}")
    if unit.visible.any(_functions_for_both_sides):
        for use, (_, function) in host_calls_reaching(unit, _has_clash):
            name = function.name.text.decode()
            yield unit.warning(
                use.start, f"{name} has operands whose values depend on their order; on the host {_ADVICE}"
            )


def depends_on_order(unit: Unit) -> bool:
    return bool(unit.analysis(clashes))


def _functions_for_both_sides(unit: Unit) -> set[int]:
    """The starts of those that have a clash."""
    found = unit.analysis(clashes) if functions_for_both(unit) else ()
    functions = (unit.scopes.function_at(clash.start) for clash in found)
    return {function.start for function in functions if function and is_for_both(unit, function)}


def _has_clash(located: Located) -> bool:
    return located.function.start in located.unit.analysis(_functions_for_both_sides)


def _repair(unit: Unit, clash: Clash) -> list[Edit]:
    code, opening = unit.code, clash.opening
    function = host_function_at(unit, clash.start)
    if opening is None or unit.is_c or not clash.is_by_value or len(clash.operands) > _MOST_ARGUMENTS:
        return []
    closing = code.pairs.get(opening, opening)
    callee = code.text[clash.start : opening].strip()
    if not function or clash.start < function.body[0] or code.text[opening:closing] != code.statements[opening:closing]:
        return []
    if not re.fullmatch(rb"[\w:]+(?:(?:\.|->)\w+|\[\w+\])*(?:<[\w\s:*]*>)?", callee) or any(replacements(unit, callee)):
        return []
    if not all(_can_be_passed_on(unit, callee, index, span) for index, span in enumerate(clash.operands)):
        return []
    variable = local_variable(unit, callee, clash.start)
    if variable and variable.name.start == clash.start:
        return [unit.insert(opening + 1, f"{_MACRO}(decltype({callee.decode()}), "), unit.insert(closing, ")")]
    before = code.before(clash.start)
    if before.text in (b".", b"->", b"::", b"template", b"typename") or code.before(opening).text == b"]":
        return []
    if before.text == b")" and code.before(code.pairs.get(before.start, 0)).text == b"new":
        return []
    start = before.start if before.text == b"new" else clash.start
    return [unit.insert(start, f"{_MACRO}("), unit.replace(opening, opening + 1, ", ")]


def _can_be_passed_on(unit: Unit, callee: bytes, index: int, span: Span) -> bool:
    """Whether an argument is one to the preprocessor too, and means the same through a reference."""
    text, count = unit.code.text[slice(*span)], 1
    while count:
        text, count = re.subn(rb"\([^()]*\)", b"", text)
    if any(
        b"," in macro.body and macro.parameters is None and b"(" not in macro.body.partition(b",")[0]
        for word in re.findall(rb"\w+", text)
        for macro in replacements(unit, word)
    ):
        return False
    if b"," in text or text.startswith(b"{") or text.endswith(b"...") or text == b"NULL":
        return False
    if not _can_be_bound(unit, text, span[0]):
        return False
    if text != b"0" or (callee.startswith(b"make_") and b"<" not in callee):
        return True
    lists = [(holder, holder.code.split(*item.parameters)) for holder, item in functions_named(unit, callee)]
    return bool(lists) and not any(
        b"*" in to.code.text[slice(*spans[index])] for to, spans in lists if index < len(spans)
    )


def _can_be_bound(unit: Unit, text: bytes, offset: int) -> bool:
    """No reference binds to a bit-field, an overloaded function, or a class's constant that may lack a definition."""
    name = re.fullmatch(rb"(?:[\w\[\]]*(?:\.|->|::))*([A-Za-z_]\w*)", text)
    if name is None or (name[1] == text and local_variable(unit, text, offset)):
        return True
    holders = islice(unit.visible.holding(outer_variables, name[1]).in_any_order(), _MOST_DECLARATIONS)
    found = [(holder, item) for holder in holders for item in outer_variables(holder)[name[1]][:_MOST_DECLARATIONS]]
    follows = [(item, holder.code.text[item.end : item.end + 1]) for holder, item in found]
    if any(
        item.owner and (mark == b":" or (mark == b"=" and item.specifiers & _STORAGE == {b"static", b"const"}))
        for item, mark in follows
    ):
        return False
    if re.search(rb"\.|->", text) or any(mark != b"(" for _, mark in follows):
        return True
    functions = [function for _, function in functions_named(unit, name[1]) if function.is_defined]
    return name[1] not in OVERLOADED and len(functions) < 2 and not any(b"template" in f.qualifiers for f in functions)


RULE = Rule("argument-order", check, __doc__)
