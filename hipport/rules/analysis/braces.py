"""The type that a pair of braces initialises, where the source says it."""

import re
from bisect import bisect_right
from itertools import islice
from typing import NamedTuple

from hipport.rules.analysis.functions import functions_named
from hipport.rules.analysis.variables import (
    Variable,
    head_of,
    member_of,
    members,
    parameters_of,
    return_type,
    variable_at,
)
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token

_DEEPEST = 8
_NO_TYPES = frozenset(b"else do try const noexcept mutable override struct class union enum namespace".split())
_PLAIN_TYPES = frozenset(b"bool char short int long unsigned float double size_t dim3".split())
"""A declaration with one of these need not be read."""
_LEADS = (b"return", b"(", b"=", b"{", b"::", b"")
"""What comes before a value, and never before a variable that braces initialise."""
_CONTAINERS = (b"vector", b"host_vector", b"device_vector", b"initializer_list", b"deque", b"list")


class Braced(NamedTuple):
    type: bytes
    rank: int = 0
    """How many array dimensions it has."""
    spelling: bytes | None = None
    """How to name the type between the braces, if that is possible."""


def braced_type(unit: Unit, opening: int, depth: int = 0) -> Braced | None:
    code = unit.code
    before = code.before(opening)
    if before.text == b"return":
        return _returned(unit, opening)
    if before.text in (b"{", b"(", b","):
        return _listed(unit, opening, depth) if depth < _DEEPEST else None
    if before.text == b"=":
        return _assigned(unit, code.before(before.start), depth)
    if before.text == b"]":
        return _assigned(unit, before, depth)
    if before.text in _NO_TYPES or not (before.is_name or before.text in (b">", b")")):
        return None
    if before.text == b")" and (literal := _compound_literal(code, before)):
        return literal
    earlier = code.before(before.start).text
    if earlier in _PLAIN_TYPES or earlier in (b"struct", b"class", b"union", b"enum"):
        return None
    if before.is_name and earlier not in _LEADS and (found := variable_at(unit, before.text, before.start)):
        is_initialiser = earlier in (b":", b",") and found[1].owner
        if found[1].name == before or is_initialiser:
            return _of_variable(found[1], before.text)
    start = _type_start(code, before)
    if start is None or code.before(start).text in (b"struct", b"class", b"union", b"enum", b"->", b"public"):
        return None
    text = b" ".join(code.text[start : before.end].split())
    return Braced(text, 0, text)


def _compound_literal(code: Code, closing: Token) -> Braced | None:
    """C's `(float4){1}`."""
    opening = code.pairs.get(closing.start, closing.start)
    lead = code.before(opening)
    if lead.text in (b"]", b">", b")") or (lead.is_name and lead.text != b"return"):
        return None
    name = code.match(rb"\(\s*(?:(?:const|struct)\s+)*([\w:]+)\s*\)", opening)
    return Braced(name[1], 0, name[1]) if name else None


def _of_variable(variable: Variable, name: bytes | None, subscripts: int = 0) -> Braced | None:
    rank = variable.bounds.count(b"[") + variable.indirection.count(b"*") - subscripts
    if rank < 0 or (rank and b"*" in variable.indirection) or variable.type == b"auto":
        return None
    if name is None or rank or subscripts or variable.indirection:
        return Braced(variable.type, rank)
    is_word = re.fullmatch(rb"\w+", variable.type)
    return Braced(variable.type, 0, variable.type if is_word and not variable.owner else b"decltype(%s)" % name)


def _assigned(unit: Unit, last: Token, depth: int) -> Braced | None:
    """For the declarator, or the left side of an assignment, that ends in a token."""
    code = unit.code
    subscripts = 0
    while last.text == b"]" and last.start in code.pairs:
        last, subscripts = code.before(code.pairs[last.start]), subscripts + 1
    before = code.before(last.start)
    if before.text in _PLAIN_TYPES:
        return None
    if before.text in (b".", b"->"):
        whole = _owner(unit, before, depth) if depth < _DEEPEST else None
        found = member_of(unit, head_of(whole.type), last.text) if whole else None
        return _of_variable(found[1], None, subscripts) if found else None
    found = variable_at(unit, last.text, last.start) if last.is_name else None
    if found is None:
        return None
    if found[1].name == last:
        return _of_variable(found[1], last.text)
    return _of_variable(found[1], last.text, subscripts + (before.text == b"*"))


def _owner(unit: Unit, access: Token, depth: int) -> Braced | None:
    code = unit.code
    last = code.before(access.start)
    if last.text in (b"{", b","):  # a designator
        opening = code.enclosing(access.start)
        return None if opening is None else braced_type(unit, opening, depth + 1)
    if access.text == b"->":
        found = variable_at(unit, last.text, last.start)
        return Braced(found[1].type) if found else None
    return _assigned(unit, last, depth + 1)


def _type_start(code: Code, last: Token) -> int | None:
    """Of a name with its qualifiers and template arguments, a `decltype` or a macro's call."""
    if last.text == b")":
        name = code.before(code.pairs.get(last.start, last.start))
        return name.start if name.text == b"decltype" or name.text.isupper() else None
    line = max(last.end - 400, 0)
    text = code.text[line : last.end]
    count = 1
    while count:
        text, count = re.subn(rb"<[^<>;{}]*>", lambda match: b"_" * len(match[0]), text)
    backwards = re.match(rb"\w+(?:::\w+)*(?:\s+emanepyt\b)?", text[::-1])
    return last.end - backwards.end() if backwards else None


def _returned(unit: Unit, opening: int) -> Braced | None:
    """Unless the statement is a lambda's."""
    code = unit.code
    function = unit.scopes.function_at(opening)
    block = code.enclosing(opening)
    while function and block is not None and block > function.body[0]:
        if trailing := re.search(rb"->\s*([\w:]+)\s*$", code.text[max(block - 80, 0) : block]):
            return Braced(trailing[1], 0, trailing[1])
        block = code.enclosing(block)
    text = return_type(unit, function) if function else b""
    return Braced(text, 0, text if re.fullmatch(rb"\w+", text) else None) if text else None


def _starts(unit: Unit, opening: int) -> list[int]:
    return [start for start, _ in unit.code.split(opening + 1, unit.code.pairs[opening])]


def _listed(unit: Unit, opening: int, depth: int) -> Braced | None:
    """An argument, or an element of other braces."""
    outer = unit.code.enclosing(opening)
    if outer is None or unit.code.directive_at(opening):
        return None
    starts = unit.analysis_of(_starts, outer)
    index = bisect_right(starts, opening) - 1
    if unit.code.text[outer] == ord("("):
        return _argument(unit, unit.code.before(outer), index)
    whole = unit.analysis_of(braced_type, outer, depth + 1)
    if whole is None:
        return None
    if whole.rank:
        return Braced(whole.type, whole.rank - 1)
    name = head_of(whole.type)
    if name in (*_CONTAINERS, b"array") and (element := re.search(rb"<\s*(\w+)\s*[,>]", whole.type)):
        return Braced(element[1], int(name == b"array" and len(starts) == 1))
    if any(functions_named(unit, name)):
        return _argument(unit, Token(name, opening), index)
    holders = list(islice(unit.visible.holding(members, name).in_any_order(), 2))
    fields = members(holders[0])[name] if len(holders) == 1 else []
    # An earlier member that has no braces of its own may have taken several of the values.
    is_elided = any(
        (field.bounds or not re.search(rb"^(?:int|float|double|bool|char|short|long|unsigned)\b|_t$", field.type))
        and unit.code.match(rb"[-+.\d]", start)
        for field, start in zip(fields[:index], starts, strict=False)
    )
    return _of_variable(fields[index], None) if index < len(fields) and not is_elided else None


def _argument(unit: Unit, callee: Token, index: int) -> Braced | None:
    """The type on which all overloads agree."""
    code = unit.code
    if callee.text == b">" and (
        launch := re.search(rb"(\w+)\s*<<<[^;]*$", code.text[max(callee.start - 200, 0) : callee.start])
    ):
        callee = Token(launch[1], callee.start)
    if callee.text == b"push_back":
        owner = _owner(unit, code.before(callee.start), 0)
        element = re.search(rb"vector\s*<\s*(\w+)\s*>", owner.type) if owner else None
        return Braced(element[1]) if element else None
    lead = code.before(callee.start)
    is_declared = callee.is_name and (lead.is_name or lead.text in (b">", b","))
    found = variable_at(unit, callee.text, callee.start) if is_declared else None
    overloads = list(functions_named(unit, callee.text))
    if found and found[1].name == callee and not overloads:
        overloads = list(functions_named(unit, found[1].type_name))
    lists = [holder.analysis_of(parameters_of, function) for holder, function in overloads]
    types = {(item.type, item.bounds) for items in lists if index < len(items) and (item := items[index])}
    return Braced(types.pop()[0]) if len(types) == 1 and not next(iter(types))[1] else None
