"""Whether a source is a whole program, which calls nothing in another source of its project. In doubt it is not."""

import re
from collections import Counter

from hipport.compat.headers import is_helper_file
from hipport.rules.unit import Unit
from hipport.syntax.code import Code

_SYSTEM_HEADER = (
    r"\w+|(?:sys|bits|cuda|thrust|cub|hip|cooperative_groups)/.*|(?:assert|complex|ctype|errno|fcntl|fenv|float|getopt"
    r"|inttypes|limits|malloc|math|memory|omp|pthread|signal|std\w+|strings?|time|unistd)\.h"
)
_EXTERN = rb"\bextern\b(?!\s*\"[ ]*\")(?![^;(){}]*\b__shared__\b)"
_LOCAL_DECLARATION = rb"""(?x) [;{}] \s* (?!(?:return|else|do|throw)\b)
    [\w:] (?:(?!<<)[\w:<>,\s*&])* [\s*&] (\w+) \s* \([^;{}]*\) [\s\w]* (?=;)"""


def is_main_source(code: Code) -> bool:
    """Whether it defines `main` in every build, so that no other program links with it."""
    return any(
        code.before(call.name.start).text == b"int"
        and code.after(call.closing + 1).text in (b"{", b"try")
        and code.enclosing(call.name.start) is None
        and code.directive_at(call.name.start) is None
        and call.name.start not in code.conditional_spans
        for call in code.calls(b"main")
    )


def is_whole_program(unit: Unit) -> bool:
    return is_main_source(unit.code) and not unit.visible.any(_points_elsewhere) and not _has_undefined(unit)


def _points_elsewhere(unit: Unit) -> bool:
    return _has_unread_header(unit) or _calls_local_declaration(unit) or any(unit.code.find(_EXTERN))


def _has_unread_header(unit: Unit) -> bool:
    paths = (item.path for item in unit.code.includes if item not in unit.project_includes)
    return not all(
        unit.database.header(path) or is_helper_file(path) or re.fullmatch(_SYSTEM_HEADER, path) for path in paths
    )


def _calls_local_declaration(unit: Unit) -> bool:
    """In a function, `T name(x);` may as well make an object. That the name is then called tells them apart."""
    code = unit.code
    for function in unit.scopes.definitions:
        declared = {found.start(1): found[1] for found in code.find(_LOCAL_DECLARATION, function.body)}
        uses = code.occurrences(*set(declared.values()), within=function.body) if declared else ()
        if any(use.start not in declared and code.match(rb"\s*(?:\(|<<<)", use.end) for use in uses):
            return True
    return False


def _has_undefined(unit: Unit) -> bool:
    """Signatures are counted, since two classes may have the same. A definition in its class serves no declaration."""
    owed: Counter[tuple[bytes, ...]] = Counter()
    for source in unit.visible.in_any_order():
        for function in source.scopes.functions:
            if not (function.is_defined and function.is_member):
                parameters = source.scopes.parameter_types(function)
                signature = function.name.text, *(() if parameters == (b"void", b",") else parameters)
                owed[signature] += -1 if function.is_defined else 1
    return any(count > 0 for count in owed.values())
