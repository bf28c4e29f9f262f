"""What a source declares outside its functions: variables, constants, aliases, records and the functions themselves."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hipport.rules.analysis.own_branches import runs_in_port
from hipport.rules.flow.datatypes import split_list
from hipport.rules.unit import Unit
from hipport.syntax.code import Code
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Container, Function

_DECLARATOR = (
    rb"(?s)(?P<type>[^=\[]*?)(?P<stars>[\s*&]*)\b(?P<name>[A-Za-z_]\w*+)\s*+(?P<array>\[[^=]*)?(?P<end>=|:(?!:)|$)"
)
_DEEPEST = 16
_LONGEST_HEAD = 400


class Parameter(NamedTuple):
    """Of a template."""

    name: bytes
    is_type: bool
    default: bytes


class Symbol(NamedTuple):
    kind: Literal["variable", "alias", "record", "enum"]
    unit: Unit
    text: bytes = b""
    """The type with its qualifiers; for a record, its bases."""
    dimensions: int = 0
    value: Span | None = None
    addend: int = 0
    """An enumerator is this much more than `value`, or than 0."""
    parameters: tuple[Parameter, ...] = ()


class Callee(NamedTuple):
    unit: Unit
    function: Function
    owner: bytes
    """The record that it is a member of, or the namespace that its name is qualified with."""


def template_parameters(head: bytes) -> tuple[Parameter, ...]:
    found = []
    for opening in pattern_for(rb"\btemplate\s*<").finditer(head):
        depth, end = 1, len(head)
        for mark in pattern_for(rb"<<|[<>]=|[<>()]").finditer(head, opening.end()):
            if not (depth := depth + (mark[0] in b"<(") - (mark[0] in b">)")):
                end = mark.start()
                break
        for item in split_list(head[opening.end() : end]):
            declared, _, default = item.partition(b"=")
            words = pattern_for(rb"\w+").findall(declared) or [b""]
            found.append(Parameter(words[-1], words[0] in (b"typename", b"class") and len(words) < 3, default.strip()))
    return tuple(found)


def _head(code: Code, container: Container) -> bytes:
    text = code.statements[max(0, container.body[0] - _LONGEST_HEAD) : container.body[0]]
    return text[max(map(text.rfind, (b";", b"{", b"}"))) + 1 :]


def _name_of(code: Code, container: Container) -> bytes:
    return container.name or (code.after(container.body[1]).text if b"typedef" in _head(code, container) else b"")


def callees(unit: Unit) -> dict[bytes, tuple[Callee, ...]]:
    """The functions that one source defines, by name, and also as `Record::name` or `namespace::name`."""
    found: dict[bytes, list[Callee]] = {}
    for function in unit.scopes.definitions:
        if runs_in_port(unit, function.start):
            name = b"".join(function.name.text.split())
            callee = callee_of(unit, function)
            scope = callee.owner or (function.container.name if function.container else b"")
            for key in (name, scope + b"::" + name) if scope else (name,):
                found.setdefault(key, []).append(callee)
    return {name: tuple(items) for name, items in found.items()}


def prototypes(unit: Unit) -> dict[bytes, tuple[Callee, ...]]:
    """The functions that one source declares there without a body, other than members."""
    found: dict[bytes, list[Callee]] = {}
    for function in unit.scopes.functions:
        if not function.is_defined and not function.is_member and function.qualifiers:
            found.setdefault(function.name.text, []).append(Callee(unit, function, b""))
    return {name: tuple(items) for name, items in found.items()}


def callee_of(unit: Unit, function: Function) -> Callee:
    if function.container and function.is_member:
        return Callee(unit, function, _name_of(unit.code, function.container))
    head = unit.code.statements[function.start : function.name.start]
    owner = pattern_for(rb"(\w++)\s*(?:<[^<>]*>\s*)?::\s*~?$").search(head) if b"::" in head else None
    return Callee(unit, function, owner[1] if owner else b"")


def symbols(unit: Unit) -> dict[bytes, tuple[Symbol, ...]]:
    """Those of one source. A member is under `Record::name`, and namespaces are not told apart."""
    found: dict[bytes, list[Symbol]] = {}
    for name, offset, symbol in (*_containers(unit), *_declarations(unit)):
        if runs_in_port(unit, offset):
            found.setdefault(name, []).append(symbol)
    return {name: tuple(items) for name, items in found.items()}


def _containers(unit: Unit) -> Iterator[tuple[bytes, int, Symbol]]:
    code = unit.code
    for start, container in unit.scopes.containers.items():
        if container.keyword == b"namespace":
            continue
        head = _head(code, container)
        bases = pattern_for(rb"(?s)(?<!:):(?!:)(.*)").search(head)
        kind: Literal["enum", "record"] = "enum" if container.keyword == b"enum" else "record"
        text = pattern_for(rb"\b(?:public|private|protected)\b").sub(b"", bases[1]) if bases else b""
        yield _name_of(code, container), start, Symbol(kind, unit, text, parameters=template_parameters(head))
        value, addend = None, -1
        for first, last in code.split(start + 1, container.body[1] - 1) if kind == "enum" else ():
            if item := pattern_for(rb"\s*(\w+)\s*(=)?").match(code.statements, first, last):
                value, addend = ((item.end(), last), 0) if item[2] else (value, addend + 1)
                yield item[1], first, Symbol("variable", unit, b"const int", 0, value, addend)


def _gaps(unit: Unit) -> Iterator[Span]:
    done = 0
    for function in unit.scopes.functions:
        yield done, function.start
        done = max(done, function.body[1])
    yield done, len(unit.code.text)


def _declarations(unit: Unit) -> Iterator[tuple[bytes, int, Symbol]]:
    code = unit.code
    waiting = [item for _, item in sorted(unit.scopes.containers.items(), reverse=True) if item.keyword != b"namespace"]
    around: list[tuple[Container, bytes]] = []
    for gap in _gaps(unit):
        for piece in pattern_for(rb"[A-Za-z_][^;{}]*").finditer(code.statements, *gap):
            while waiting and waiting[-1].body[0] < piece.start():
                inner = waiting.pop()
                around = [item for item in around[-_DEEPEST:] if item[0].body[1] > inner.body[0]]
                is_anonymous = around and not inner.name and code.after(inner.body[1]).text == b";"
                around.append((inner, around[-1][1] if is_anonymous else _name_of(code, inner)))
            while around and around[-1][0].body[1] <= piece.start():
                around.pop()
            if (
                code.statements.startswith((b";", b"{"), piece.end(), gap[1])
                and piece.end() not in unit.scopes.containers
            ):
                prefix = around[-1][1] + b"::" if around else b""
                yield from ((prefix + name, piece.start(), item) for name, item in _declared(unit, piece.span()))


def _declared(unit: Unit, span: Span) -> Iterator[tuple[bytes, Symbol]]:
    code, (start, end) = unit.code, span
    if label := pattern_for(rb"(?:public|private|protected)\s*:\s*").match(code.statements, start, end):
        start = label.end()
    if alias := pattern_for(rb"(?s)(template\b.*>\s*)?using\s+(\w+)\s*=(.*)").match(code.statements, start, end):
        yield alias[2], Symbol("alias", unit, alias[3], parameters=template_parameters(alias[1] or b""))
        return
    base = b""
    for first, last in code.split(start, end):
        item = pattern_for(_DECLARATOR).match(code.statements, first, min(last, first + _LONGEST_HEAD))
        if item is None or not (base := base or item["type"]) or base.startswith((b"using", b"namespace")):
            return
        if base.split()[-1] in (b"struct", b"class", b"union", b"enum") or base.endswith(b":"):
            return
        value = (item.end(), last) if item["end"] == b"=" else None
        if last == end or not code.statements[last:end].strip():
            braces = code.pairs.get(end) if code.statements[end] == ord("{") and not item["array"] else None
            value = (end + 1, braces) if braces else value
        kind: Literal["alias", "variable"] = "alias" if b"typedef" in base else "variable"
        yield item["name"], Symbol(kind, unit, base + item["stars"], (item["array"] or b"").count(b"["), value)
