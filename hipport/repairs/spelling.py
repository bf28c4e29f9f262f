"""Whether the preprocessor may quote a name or paste it together, where a rename would not reach it."""

import re
from collections.abc import Iterator

from hipport.repairs.repair import Project
from hipport.syntax.code import Code
from hipport.syntax.directives import Macro

_Definition = tuple[Code, Macro]


def may_be_spelled(name: bytes, project: Project) -> bool:
    definitions = [(unit.code, macro) for unit in project.mentioning(b"define") for macro in unit.code.macros]
    quoting, pasting = (_leading_to(operator, definitions) for operator in (rb"(?<!#)#(?!#)", rb"##"))
    if any(_is_handed_to(quoting, name, unit.code) for unit in project.mentioning(name)):
        return True
    fixed = {piece for definition in definitions for piece in _fixed_pieces(*definition)}

    def is_piece(word: bytes) -> bool:
        return word in fixed or any(_is_handed_to(pasting, word, unit.code) for unit in project.mentioning(word))

    return bool(pasting) and any(is_piece(name[:cut]) and is_piece(name[cut:]) for cut in range(1, len(name)))


def _leading_to(operator: bytes, definitions: list[_Definition]) -> set[bytes]:
    """The macros with an operator in their bodies, and those that use such a macro."""
    found = {macro.name for code, macro in definitions if re.search(operator, code.text[macro.body : macro.end])}
    uses = [(macro.name, code.words_in(macro.body, macro.end)) for code, macro in definitions]
    while more := {name for name, words in uses if not found.isdisjoint(words)} - found:
        found |= more
    return found


def _parameters(macro: Macro | None) -> list[bytes]:
    return re.findall(rb"\w+", macro.parameters or b"") if macro else []


def _fixed_pieces(code: Code, macro: Macro) -> Iterator[bytes]:
    for found in code.find(rb"\w+(?=[\s\\]*##)|(?<=##)[\s\\]*\w+", (macro.body, macro.end)):
        if (piece := found[0].strip(b" \t\r\n\\")) not in _parameters(macro):
            yield piece


def _is_handed_to(macros: set[bytes], word: bytes, code: Code) -> bool:
    """As a whole argument. In a list such as `X(a) X(b)`, the parameter `X` may be any of the macros."""
    for use in code.occurrences(word) if macros else ():
        if code.before(use.start).text in (b"(", b",") and code.after(use.end).text in (b")", b","):
            token = code.before(use.start)
            while token.text not in (b"(", b"{", b";", b""):
                token = code.before(min(code.pairs.get(token.start, token.start), token.start))
            callee = code.before(token.start).text if token.text == b"(" else b""
            if callee in macros or callee in _parameters(code.macro_at(use.start)):
                return True
    return False
