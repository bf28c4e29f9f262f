"""Where a project declares a name of its own that CUDA has too."""

import re
from enum import Enum
from typing import NamedTuple

from hipport.rules.analysis.backends import other_backend
from hipport.rules.analysis.own_branches import aliases, is_compiled, is_renamed
from hipport.rules.analysis.platforms import has_helpers, includes_hip
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans
from hipport.text import suffixes

# Words after which a name is used, not declared.
_NOT_A_TYPE = frozenset(
    b"return else case do sizeof throw new delete goto using namespace struct class enum union typename typedef "
    b"extern static inline constexpr volatile const friend operator template and or not xor defined co_return unroll "
    b"public private protected virtual explicit mutable register thread_local if while for".split()
)
_SCALARS = frozenset(b"int unsigned long short char float double bool auto size_t const uint".split())
_LONGEST_TYPEDEF = 1000


class How(Enum):
    MACRO = 1
    FUNCTION = 2
    """At global scope, where it overloads CUDA's."""
    CLASS = 3
    OTHER = 4
    """A variable, parameter, enumerator or alias, or a function in a class or namespace. It hides CUDA's name."""


class Declaration(NamedTuple):
    how: How
    scope: Span | None
    """Where the name is visible. None is all of the file and of those that include it."""
    defines: bool = False
    """It has a body, so it is not just a prototype of CUDA's own function."""
    is_live: bool = True
    """An AMD build may compile it, unlike a fallback for old GPUs or releases."""
    is_certain: bool = True
    """Every build compiles it, unlike a stand-in for builds without CUDA."""


def candidates(unit: Unit) -> list[Token]:
    """The names in a source that the tables know, alone or in a family."""
    return unit.code.occurrences(*unit.database.known_among(unit.code.words))


def macro_names(unit: Unit) -> set[bytes]:
    """The macros that one source defines."""
    return {macro.name for macro in unit.code.macros}


class Declared(NamedTuple):
    """The declarations of one name in one source."""

    everywhere: set[Declaration]
    """Those that hold in all of the file and in those that include it, each kind once."""
    hidden_in: Spans
    """The scopes of the others."""
    at: dict[int, Declaration]


def _declared_at(unit: Unit) -> dict[bytes, dict[int, Declaration]]:
    found: dict[bytes, dict[int, Declaration]] = {}
    for token in unit.analysis(candidates):
        if declaration := declaration_at(unit, token):
            is_live = is_compiled(unit, token.start)
            is_certain = token.start not in unit.code.conditional_spans
            found.setdefault(token.text, {})[token.start] = declaration._replace(is_live=is_live, is_certain=is_certain)
    return found


def is_alias_header(unit: Unit) -> bool:
    """Whether a header has CUDA's names only to define them for HIP: `#define cudaMalloc hipMalloc` and so on."""
    code = unit.code
    if not any(macro.start not in code.conditional_spans for macro in unit.analysis(aliases)):
        return False
    if not suffixes.may_be_included(unit.source.path) or has_helpers(unit):
        return False
    if any(unit.database.header(include.path) for include in code.includes):
        return False
    own = unit.analysis(_declared_at)
    definitions = Spans((macro.start, macro.end) for macro in code.macros if macro.name in own)
    others = (token for token in unit.analysis(candidates) if token.start not in own.get(token.text, ()))
    used = {token.text for token in others if token.start not in definitions}
    rows = [row for name in used if name not in own or name.endswith(b"_sync") if (row := unit.database.name(name))]
    if not includes_hip(unit):
        return not rows and not unit.has_device_code
    return all(row.is_generic or (row.cuda.startswith("__") and not row.cuda.endswith("_sync")) for row in rows)


def declarations(unit: Unit) -> dict[bytes, Declared]:
    """The declarations in one source of names that have rows."""
    found = unit.analysis(_declared_at)
    if not found or unit.analysis(other_backend) is not None:
        return {}
    if unit.analysis(is_alias_header):  # It is left as it is, so a name that is renamed never meets it.
        found = {name: items for name, items in found.items() if not is_renamed(unit, name)}
    return {
        name: Declared(
            {item for item in items.values() if item.scope is None and item.is_live},
            Spans((item.scope[0], item.scope[1] + 1) for item in items.values() if item.scope),
            items,
        )
        for name, items in found.items()
    }


def global_declarations(unit: Unit) -> dict[bytes, frozenset[Declaration]]:
    """For each name that one source declares, those of the declarations that its includers see too."""
    return {name: frozenset(declared.everywhere) for name, declared in unit.analysis(declarations).items()}


def declaration_at(unit: Unit, token: Token) -> Declaration | None:
    """The declaration, if that is what this occurrence of a name is."""
    code = unit.code
    before = code.before(token.start)
    directive = code.directive_at(token.start)
    if directive and directive.keyword == b"define" and code.after(directive.rest) == token:
        return Declaration(How.MACRO, None, defines=True)
    if directive and directive.keyword != b"define":
        return None
    after = code.after(token.end).text
    if before.text in (b"struct", b"class", b"union", b"enum"):
        return Declaration(How.CLASS, None, defines=True) if after in (b"{", b":") else None
    if after == b"(":
        return None if directive else _function_at(unit, token, before)
    is_variable = after in (b"=", b";", b",", b")", b"[", b"{", b":") and _ends_a_type(code, before)
    is_typedef = after == b";" and before.text == b">" and _is_in_typedef(code, token)
    if is_variable or is_typedef or (after == b"=" and before.text in (b"{", b",", b"using")):
        return Declaration(How.OTHER, _scope_of(unit, token))
    return None


def _function_at(unit: Unit, token: Token, before: Token) -> Declaration | None:
    if not (before.text in (b"*", b"&", b">", b")") or (before.is_name and before.text not in (b"return", b"else"))):
        return None
    function = unit.analysis(_functions_by_offset).get(token.start)
    if function is None:
        return None
    if function.container:
        return Declaration(How.OTHER, function.container.body, function.is_defined)
    return Declaration(How.FUNCTION, None, function.is_defined)


def _functions_by_offset(unit: Unit) -> dict[int, Function]:
    return {function.name.start: function for function in unit.scopes.functions}


def _is_in_typedef(code: Code, token: Token) -> bool:
    head = code.text[max(token.start - _LONGEST_TYPEDEF, 0) : token.start].rpartition(b";")[2]
    return b"typedef" in head.split()


def _ends_a_type(code: Code, before: Token) -> bool:
    while before.text == b"const":
        before = code.before(before.start)
    if before.text in (b"*", b"&"):
        base = code.before(before.start).text
        return base in _SCALARS or base.endswith(b"_t")
    return before.is_name and before.text not in _NOT_A_TYPE


def _scope_of(unit: Unit, token: Token) -> Span | None:
    """From a variable's declaration to the end of its block, or all of the class that it is a member of."""
    code = unit.code
    if directive := code.directive_at(token.start):
        return token.start, directive.end
    opening = code.enclosing(token.start)
    if opening is None:
        return None
    closing = code.pairs[opening]
    if code.text[opening] == ord("("):
        # A parameter, or a loop's variable: it lives through the body that follows.
        mark = re.compile(rb"[;{]").search(code.statements, closing)
        return token.start, code.pairs.get(mark.start(), mark.start()) if mark else closing
    container = unit.scopes.containers.get(opening)
    if container and container.keyword == b"enum":
        outer = code.enclosing(opening)
        return None if outer is None else (outer, code.pairs[outer])
    return (opening if container else token.start), closing
