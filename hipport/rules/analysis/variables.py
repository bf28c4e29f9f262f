"""The variables, parameters and members that a source declares, with their types as they are spelled."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hipport.rules.analysis.heads import past_template_lines
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Container, Function

_SPECIFIER = rb"""(?: (?:static|const|constexpr|volatile|inline|extern|mutable|typename|struct|thread_local|register
                      |friend|virtual|explicit)\b
  | (?:alignas|__align__|__attribute__|HIPPORT_\w+)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\) | __\w+__\b
  | [A-Z][A-Z_\d]+(?=\s+(?!const\b\s*\w+\s*[=;,\[{])\w+[\s*&:<]+\w) )\s*"""
_HEAD = rb"""(?x) \s*+ (?:(?:public|private|protected)\s*:\s*)? (?P<specifiers>(?>(?:%s)*))
  (?!(?:return|else|new|delete|throw|case|goto|using|typedef|namespace|class|enum|union|template|do|sizeof|operator)\b)
  (?P<type> (?>(?:(?:unsigned|signed|long|short|int|char|double)\b\s*)+) | decltype\s*\([^()]*\)
          | [A-Z][A-Z_\d]+\([\w\s,]*\) | (?:::)?[A-Za-z_]\w*+ ) (?=\s*(?:<|::)|[\s*&]*[A-Za-z_])"""
_DECLARATOR = rb"""(?x) \s*+ (?P<between>(?>(?:(?:[*&]|(?:const|volatile|__\w+__|__restrict)\b)\s*)*))
  (?P<name>[A-Za-z_]\w*+) \s*+ (?P<bounds>(?>(?:\[[^]]*\]\s*)*)) (?=[=;,(){]|:(?!:)|__attribute__|$)"""


class Variable(NamedTuple):
    name: Token
    type: bytes
    """Without qualifiers, stars or array bounds."""
    specifiers: frozenset[bytes] = frozenset()
    indirection: bytes = b""
    """The stars and ampersands of its declarator."""
    bounds: bytes = b""
    start: int = 0
    """Of the declaration."""
    end: int = 0
    """Where its initialiser would start."""
    owner: Container | None = None
    """The class that it is a member of."""

    @property
    def type_name(self) -> bytes:
        return head_of(self.type)


def head_of(type_text: bytes) -> bytes:
    """The last name of a type outside its template arguments: `vector` for `std::vector<int>`."""
    count = 1
    while count:
        type_text, count = re.subn(rb"<[^<>]*>|\([^()]*\)", b"", type_text)
    names: list[bytes] = re.findall(rb"\w+", type_text)
    return names[-1] if names else b""


def _declared(code: Code, text: bytes, span: Span, parameters: Span | None) -> Iterator[Variable]:
    """`parameters` is None outside functions, where nothing in parentheses counts."""
    marks = pattern_for(rb"[;{}(,]" if parameters else rb"[;{}]").finditer(text, *span)
    head_pattern = pattern_for(_HEAD % _SPECIFIER)
    for mark, offset in ((b";", span[0]), *((mark[0], mark.end()) for mark in marks)):
        if head := head_pattern.match(text, offset, span[1]):
            is_listed = mark == b"," or (mark == b"(" and code.before(offset - 1).text != b"for")
            for variable in islice(_declarators(code, text, head, span[1]), 1 if is_listed else None):
                if not (is_listed and variable.indirection) or _is_parameter(code, offset, parameters):
                    yield variable


def _is_parameter(code: Code, offset: int, parameters: Span | None) -> bool:
    """Tells `(T *p)` from a product."""
    opening = code.enclosing(offset)
    is_lambdas = opening is not None and code.before(opening).text == b"]"
    return is_lambdas or (parameters is not None and parameters[0] <= offset < parameters[1])


def _type_end(code: Code, text: bytes, offset: int) -> int:
    while more := pattern_for(rb"\s*(?:(<)|::\s*(?:template\s+)?\w+)").match(text, offset):
        if (end := code.angle_end(more.start(1)) if more[1] else more.end()) is None:
            break
        offset = end
    return offset


def _declarators(code: Code, text: bytes, head: re.Match[bytes], limit: int) -> Iterator[Variable]:
    offset = _type_end(code, text, head.end())
    spelled = b" ".join(text[head.start("type") : offset].split())
    specifiers = frozenset(re.findall(rb"\w+", head["specifiers"]))
    while found := pattern_for(_DECLARATOR).match(text, offset, limit):
        words = specifiers.union(re.findall(rb"\w+", found["between"]))
        name, stars = Token(found["name"], found.start("name")), re.sub(rb"[^*&]", b"", found["between"])
        yield Variable(name, spelled, words, stars, found["bounds"].strip(), head.start("specifiers"), found.end())
        offset = found.end()
        while (mark := pattern_for(rb"[,;(){}\[]").search(text, offset, limit)) and mark[0] in b"({[":
            offset = max(code.pairs.get(mark.start(), limit), mark.start()) + 1
        if mark is None or mark[0] != b",":
            return
        offset = mark.end()


def _by_name(variables: Iterator[Variable]) -> dict[bytes, list[Variable]]:
    found: dict[bytes, list[Variable]] = {}
    for variable in sorted(variables, key=lambda item: item.name.start):
        found.setdefault(variable.name.text, []).append(variable)
    return found


def local_variables(unit: Unit, parameters: Span, body: Span) -> dict[bytes, list[Variable]]:
    """Those of a function or a lambda, with its parameters and those of its lambdas."""
    return _by_name(_declared(unit.code, unit.code.statements, (parameters[0] - 1, body[1]), parameters))


def _in_macro(unit: Unit, span: Span) -> dict[bytes, list[Variable]]:
    return _by_name(_declared(unit.code, unit.code.text, span, (0, 0)))


def _outside_functions(unit: Unit) -> Iterator[Variable]:
    code, scopes = unit.code, unit.scopes
    bounds = [0, *(offset for item in scopes.definitions for offset in (item.start, item.body[1])), len(code.text)]
    for span in zip(bounds[::2], bounds[1::2], strict=True):
        for variable in _declared(code, code.statements, span, None):
            around = scopes.containers.get(code.enclosing(variable.name.start) or -1)
            yield variable._replace(owner=around) if around and around.keyword != b"namespace" else variable


def _outer(unit: Unit) -> dict[bytes, list[Variable]]:
    return _by_name(_outside_functions(unit))


def outer_variables(unit: Unit) -> dict[bytes, list[Variable]]:
    """The globals and the members of one source. A prototype is among them, since it reads like `Engine e(seed);`."""
    return unit.analysis(_outer)


def _members(unit: Unit) -> dict[bytes, list[Variable]]:
    found: dict[bytes, list[Variable]] = {}
    variables = (item for items in outer_variables(unit).values() for item in items)
    for item in sorted(variables, key=lambda item: item.name.start):
        if item.owner and b"static" not in item.specifiers and unit.code.text[item.end : item.end + 1] != b"(":
            found.setdefault(class_name(unit, item.owner), []).append(item)
    return found


def members(unit: Unit) -> dict[bytes, list[Variable]]:
    """The data members of the classes of one source, in order."""
    return unit.analysis(_members)


def class_name(unit: Unit, container: Container) -> bytes:
    """For a class without a name, that of its typedef."""
    return container.name or unit.code.after(container.body[1]).text


def class_of(unit: Unit, function: Function) -> bytes | None:
    """What a function is a member of, or is qualified with."""
    if function.is_member and function.container:
        return function.container.name
    colons = unit.code.before(function.name.start)
    return head_of(unit.code.text[function.start : colons.start]) if colons.text == b"::" else None


def local_variable(unit: Unit, name: bytes, offset: int) -> Variable | None:
    """The latest declaration before an offset in its function or macro."""
    if macro := unit.code.macro_at(offset):
        declared = unit.analysis_of(_in_macro, (macro.body, macro.end)).get(name, [])
    elif function := unit.scopes.function_at(offset):
        declared = unit.analysis_of(local_variables, function.parameters, function.body).get(name, [])
    else:
        return None
    index = bisect_right(declared, offset, key=lambda item: item.name.start)
    return declared[index - 1] if index else None


def variable_at(unit: Unit, name: bytes, offset: int) -> tuple[Unit, Variable] | None:
    """What a name means at an offset, and the source that declares it: a local, else a member, else a global."""
    if local := local_variable(unit, name, offset):
        return unit, local
    own = outer_variables(unit).get(name, [])
    index = bisect_right(own, offset, key=lambda item: item.name.start)
    if index and own[index - 1].name.start == offset:
        return unit, own[index - 1]
    function = unit.scopes.function_at(offset)
    owner = class_of(unit, function) if function else None
    return (member_of(unit, owner, name) if owner else None) or member_of(unit, None, name)


def _by_owner(unit: Unit) -> dict[tuple[bytes | None, bytes], Variable]:
    variables = (item for items in outer_variables(unit).values() for item in items)
    return {(class_name(unit, item.owner) if item.owner else None, item.name.text): item for item in variables}


def _owned(unit: Unit) -> dict[tuple[bytes | None, bytes], Variable]:
    return unit.analysis(_by_owner)


def member_of(unit: Unit, owner: bytes | None, name: bytes) -> tuple[Unit, Variable] | None:
    """A member of a class, or with no owner a global."""
    key = owner, name
    holder = unit if key in _owned(unit) else next(unit.visible.holding(_owned, key).in_any_order(), None)
    return (holder, _owned(holder)[key]) if holder else None


def parameters_of(unit: Unit, function: Function) -> list[Variable | None]:
    """None for one that has no name."""
    code = unit.code
    return [next(_declared(code, code.statements, span, span), None) for span in code.split(*function.parameters)]


def return_type(unit: Unit, function: Function) -> bytes:
    """Empty for a pointer, a reference or a constructor."""
    code = unit.code
    if trailing := code.match(rb"\)[\s\w]*->\s*([^{;*&]+)[{;]", function.parameters[1]):
        return trailing[1].strip()
    head = pattern_for(_HEAD % _SPECIFIER).match(code.statements, past_template_lines(code, function))
    end = _type_end(code, code.statements, head.end()) if head else len(code.text)
    if head is None or end > function.name.start or re.search(rb"[*&]", code.statements[end : function.name.start]):
        return b""
    return b" ".join(code.statements[head.start("type") : end].split())
