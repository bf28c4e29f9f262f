"""Host code that reads a `const` variable of the device directly.

With nvcc the host has its own copy of a `const` variable that is `__device__` or `__constant__`. With hipcc it has an
empty placeholder, and reads zeros from a table, a struct, or anything that is passed by address or by reference. A
plain `constexpr` variable has its values on both sides:

```cuda
__constant__ const float weights[3] = {1, 2, 1};
float total() { return weights[0] + weights[1] + weights[2]; }
```

becomes

```cpp
constexpr float weights[3] = {1, 2, 1};
```

That is done if the same source, not a header, defines the variable from literals and never names it as a symbol.
Otherwise the read gets a warning, and so does a host's call of a `__host__ __device__` function that reads it. Copies
from the symbol and `sizeof` are fine. A variable that is not `const` reads as zero under both compilers.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hipport.rules.analysis.functions import (
    Located,
    functions_named,
    host_calls_reaching,
    host_function_at,
    never_on_host,
    replacements,
    with_macros,
)
from hipport.rules.analysis.macros import changed_macros
from hipport.rules.analysis.types import is_scalar
from hipport.rules.analysis.variables import variable_at
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call, Token
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans
from hipport.text import suffixes
from hipport.text.edits import Edit
from hipport.text.findings import Finding

_SPACES = frozenset((b"__device__", b"__constant__"))
_DEFINITION = rb"(?!\s*\()(?>(?:[\w\s:*<>,]|(?<=__)\([^()]*\)|(?<=alignas)\([^()]*\))*)(?:\[[^];]*\]\s*)*[={]"
_DECLARATOR = rb"(\w+)\s*((?:\[[^];]*\]\s*)*)[={]"
_SYMBOL_ARGUMENTS = {b"ToSymbol": 0, b"ToSymbolAsync": 0, b"FromSymbol": 1, b"FromSymbolAsync": 1}
_LITERAL = rb"\d|f$|M_[A-Z\d_]+$|true$|false$"
_LONGEST_HEAD = 200


class _Constant(NamedTuple):
    name: Token
    is_folded: bool
    """The compiler fills in its values where no address is needed."""
    rank: int
    repair: tuple[Edit, ...]
    declared_with: tuple[bytes, ...]


def check(unit: Unit) -> Iterator[Finding]:
    if not unit.visible.any(_constants):
        return
    own = _constants(unit)
    repairs: dict[tuple[Edit, ...], Token] = {}
    for use, name in _host_reads(unit):
        if name in own and own[name].repair and unit.analysis(_symbols).isdisjoint(own[name].declared_with):
            repairs.setdefault(own[name].repair, own[name].name)
        else:
            message = f"{name.decode()} is on the device, and host code reads zeros from it; make it a plain constexpr"
            yield unit.warning(use.start, message)
    for edits, token in repairs.items():
        yield unit.note(token.start, f"host code reads {token.text.decode()}, so it becomes a plain constexpr", *edits)


def _space_macros(unit: Unit) -> set[bytes]:
    code = unit.code
    macros = (code.macro_at(token.start) for token in code.occurrences(*_SPACES)) if code.macros else ()
    return {macro.name for macro in macros if macro and re.fullmatch(rb"[\w\s]*", code.text[macro.body : macro.end])}


def _constants(unit: Unit) -> dict[bytes, _Constant]:
    return unit.analysis(_read_constants)


def _read_constants(unit: Unit) -> dict[bytes, _Constant]:
    code = unit.code
    marks = code.occurrences(*_SPACES, *unit.visible.among(_space_macros, code.words))
    return {
        item.name.text: item for mark in marks if code.match(_DEFINITION, mark.end) for item in _defined(unit, mark)
    }


def _defined(unit: Unit, mark: Token) -> Iterator[_Constant]:
    code, macro = unit.code, unit.code.macro_at(mark.start)
    text, first, last = (code.text, macro.body, macro.end) if macro else (code.statements, 0, len(code.text))
    first = max(first, mark.start - _LONGEST_HEAD)
    start = max(first, *(text.rfind(letter, first, mark.start) + 1 for letter in b";{}"))
    end = text.find(b";", mark.end, last) % (last + 1)
    leading = re.compile(_DECLARATOR).search(text, mark.end, end)
    if leading is None or leading[1] == b"operator" or (not macro and unit.scopes.function_at(mark.start)):
        return
    head = text[start : leading.start()]
    words = with_macros(unit, frozenset(re.findall(rb"\w+", head)))
    is_const = b"const" in with_macros(unit, frozenset(re.findall(rb"\w+", head.rpartition(b"*")[2])))
    if not (is_const or b"constexpr" in words) or not words.isdisjoint((b"__managed__", b"operator")):
        return
    is_number = b"*" in head or any(is_scalar(unit, word) for word in re.findall(rb"\w+", head))
    repair = () if macro else _repair(unit, mark, (start, leading.start()), (leading.start(), end))
    matches = (re.compile(_DECLARATOR).match(text, *span) for span in code.split(leading.start(), end))
    ranks = {Token(match[1], match.start()): match[2].count(b"[") for match in matches if match}
    names = tuple(name.text for name in ranks)
    for name, rank in ranks.items():
        if not macro or not (name.text in re.findall(rb"\w+", macro.parameters or b"") or b"##" in head):
            yield _Constant(name, b"constexpr" in words or (is_number and not rank), rank, repair, names)


def _repair(unit: Unit, mark: Token, head: Span, declarators: Span) -> tuple[Edit, ...]:
    """If no other file can name the variable, and its values are sure to be constant expressions."""
    code, said = unit.code, unit.code.words_in(*head)
    is_alone = len(said & _SPACES) <= 1 and len(with_macros(unit, frozenset([mark.text])) - {mark.text}) <= 1
    if suffixes.may_be_included(unit.source.path) or unit.is_c or b"extern" in said or not is_alone:
        return ()
    values = re.sub(_DECLARATOR, b"", code.statements[slice(*declarators)])
    words = with_macros(unit, frozenset(re.findall(rb"(?<![\w.])[A-Za-z_]\w*", values)))
    if not all(re.match(_LITERAL, word) or unit.visible.has(changed_macros, word) for word in words):
        return ()
    space, keyword = (mark.start, code.after(mark.end).start), code.first_occurrence(b"const", head)
    if b"constexpr" in said:
        return (unit.replace(*space, ""),)
    if keyword and b"*" not in code.text[slice(*head)]:
        return tuple(sorted((unit.replace(*space, ""), unit.replace(keyword.start, keyword.end, "constexpr"))))
    return (unit.replace(mark.start, mark.end, "constexpr"),)


def _externs(unit: Unit) -> set[bytes]:
    code = unit.code
    declarations = (code.match(rb"[^;{(]{1,200};", keyword.end) for keyword in code.occurrences(b"extern"))
    return {word for match in declarations if match for word in code.words_in(*match.span())}


def _symbols(unit: Unit) -> set[bytes]:
    """The constants that have to stay symbols of the device."""
    code = unit.code
    calls = code.calls(*(word for word in code.words if b"symbol" in word.lower()))
    arguments = (span for call in calls for span in _symbol_arguments(call))
    named = {word for start, end in arguments for word in re.findall(rb"\w+", code.text[start:end])}
    return named | unit.visible.among(_externs, _constants(unit))


def _symbol_arguments(call: Call) -> list[Span]:
    index = next((at for end, at in _SYMBOL_ARGUMENTS.items() if call.name.text.endswith(b"Memcpy" + end)), None)
    return call.arguments if index is None else call.arguments[index : index + 1]


def _host_reads(unit: Unit) -> list[tuple[Token, bytes]]:
    """The first read of each constant in each function, and the calls that lead to one."""
    found: dict[tuple[Function | None, bytes], Token] = {}
    for use, name in unit.analysis(_reads):
        function = unit.scopes.function_at(use.start)
        if host_function_at(unit, use.start) or (function is None and _initialises_host_variable(unit, use)):
            found.setdefault((function, name), use)
    for use, located in host_calls_reaching(unit, _read_by):
        for name in sorted(_read_by(located)):
            found.setdefault((unit.scopes.function_at(use.start), name), use)
    return [(use, name) for (_, name), use in found.items()]


def _initialises_host_variable(unit: Unit, use: Token) -> bool:
    text = unit.code.statements
    head = text[
        text.rfind(b";", max(use.start - _LONGEST_HEAD, 0), use.start) + 1
        or max(use.start - _LONGEST_HEAD, 0) : use.start
    ]
    return b"=" in head and _SPACES.isdisjoint(with_macros(unit, frozenset(re.findall(rb"\w+", head))))


def _by_function(unit: Unit) -> dict[int, set[bytes]]:
    found: dict[int, set[bytes]] = {}
    for use, name in unit.analysis(_reads):
        if (function := unit.scopes.function_at(use.start)) and use.start not in unit.analysis(never_on_host):
            found.setdefault(function.start, set()).add(name)
    return found


def _read_by(located: Located) -> set[bytes]:
    return located.unit.analysis(_by_function).get(located.function.start, set())


def _reading_macros(unit: Unit) -> dict[bytes, bytes]:
    code = unit.code
    uses = code.occurrences(*unit.visible.among(_constants, code.words))
    macros = ((code.macro_at(use.start), use) for use in uses if code.after(use.end).text in (b"[", b"."))
    return {
        macro.name: use.text
        for macro, use in macros
        if macro and not re.search(rb"sizeof|__(?:device|constant)__", code.text[macro.body : macro.end])
    }


def _reads(unit: Unit) -> list[tuple[Token, bytes]]:
    """The places where code of either side needs a constant's memory."""
    code = unit.code
    names = {name: name for name in unit.visible.among(_constants, code.words)}
    for macro in unit.visible.among(_reading_macros, code.words):
        names[macro] = next(unit.visible.values(_reading_macros, macro))
    uses = (use for use in code.occurrences(*names) if not code.directive_at(use.start))
    return [(use, names[use.text]) for use in uses if _is_read(unit, use, names[use.text])]


def _is_read(unit: Unit, use: Token, name: bytes) -> bool:
    code = unit.code
    before = code.before(use.start)
    if before.text in (b".", b"->", b"sizeof") or use.start in unit.analysis(_unevaluated):
        return False
    constant = _constants(next(iter(unit.visible.holding(_constants, name))))[name]
    if found := variable_at(unit, use.text, use.start):
        holder, variable = found
        is_other = variable.owner or holder.scopes.function_at(variable.name.start)
        if is_other or (holder is unit and variable.name == use):
            return False
    return not constant.is_folded or before.text == b"&" or _needs_address(unit, use, constant.rank)


def _needs_address(unit: Unit, use: Token, rank: int) -> bool:
    """Whether an array is used as a whole, or a value is an argument that is taken by reference."""
    code, opening = unit.code, unit.code.enclosing(use.start)
    path = code.match(rb"((?:\s*\[(?:[^][]|\[[^][]*\])*\])*)(?:\s*\.\s*\w+)*", use.end)
    end = path.end() if path else use.end
    if (path and path[1].count(b"[") < rank and not any(replacements(unit, use.text))) or code.after(end).text == b"(":
        return True
    if opening is None or code.before(use.start).text not in b"(," or code.after(end).text not in b"),":
        return False
    callee = code.before(opening)
    if code.before(callee.start).text in (b"::", b".", b"->") and re.match(
        rb"min|max|clamp|make_|push|emplace|fill|insert|assign", callee.text
    ):
        return True
    index = len(code.split(opening + 1, use.end)) - 1
    lists = [(holder.code, holder.code.split(*item.parameters)) for holder, item in functions_named(unit, callee.text)]
    return any(b"&" in inner.text[slice(*spans[index])] for inner, spans in lists if index < len(spans))


def _unevaluated(unit: Unit) -> Spans:
    """The arguments of which only the symbol, the size or the type is wanted."""
    code = unit.code
    names = (
        word for word in code.words if re.search(rb"(?i)symbol|(?<!re)size$|sizeof|countof|decltype|alignof", word)
    )
    calls = code.calls(*(name for name in names if not _takes_values(unit, name)))
    return Spans(span for call in calls for span in _symbol_arguments(call))


def _takes_values(unit: Unit, name: bytes) -> bool:
    """Whether a name that suggests a size is a plain function of the project's, such as `window_size`."""
    found = () if b"symbol" in name.lower() else functions_named(unit, name)
    return any(b"template" not in function.qualifiers for _, function in found)


RULE = Rule("device-variable-on-host", check, __doc__)
