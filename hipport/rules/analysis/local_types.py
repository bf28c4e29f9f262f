"""The types with which a function declares its parameters and variables, as far as their spelling tells."""

from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function

REALS = (b"float", b"double")

_DECLARATION = (
    rb"\b(?!(?:return|else|case|const|__restrict_*)\b)(?:([A-Za-z_]\w*)\s+|(float|double|int|auto)\b[\s*&]+)"
    rb"(?:(?:const|__restrict_*)\s+)*([A-Za-z_]\w*)\s*(?=[=,;:)\[({])"
)


def _declared(unit: Unit, function: Function) -> dict[bytes, bytes]:
    """The last word of each name's type, which is empty if the name is declared in two ways."""
    types: dict[bytes, bytes] = {}
    for match in unit.code.find(_DECLARATION, (function.parameters[0], function.body[1])):
        kind = match[1] or match[2]
        types[match[3]] = kind if types.get(match[3], kind) == kind else b""
    return types


def type_of(unit: Unit, span: Span) -> bytes:
    """That of a literal, a local variable, or what a local pointer or array holds. It is empty for anything else."""
    text = unit.code.text[slice(*span)].lstrip(b"+-* ")
    if literal := pattern_for(rb"(?:\d*\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)([fF]?)").fullmatch(text):
        return b"float" if literal[1] else b"double"
    if text.isdigit():
        return b"int"
    named = pattern_for(rb"(\w+)\s*(?:\[[^\[\]]*\]\s*)*").fullmatch(text)
    function = unit.scopes.function_at(span[0]) if named else None
    return unit.analysis_of(_declared, function).get(named[1], b"") if named and function else b""
