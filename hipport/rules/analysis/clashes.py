"""The places in host code where the order of operands matters, found without reading most statements."""

from collections.abc import Iterator
from operator import attrgetter

from hipport.rules.analysis import generators
from hipport.rules.analysis.effects import Clash, advances_state, clashes_in
from hipport.rules.analysis.functions import (
    functions_named,
    is_device_only,
    never_on_host,
    replacements,
)
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.lexer import Span, pattern_for

_LONGEST_STATEMENT = 2048
_STEPS = (rb"\+\+(?![\w\s]*\)\s*[{\n])", rb"--(?![\w\s]*\)\s*[{\n])", rb"\+=(?=[\w ]*(?:,|\)[;,)]))")
"""Those that may be in an argument, unlike that of a loop."""
_STEP = rb"\+\+|--|(?<![=!<>])=(?!=)"
_USED = rb"\b[A-Za-z_]\w*+(?!(?:\.|->)\w++(?!\s*\())"
"""A name, unless only a data member of it is wanted."""
_DEEPEST_MACRO = 4
_MOST_SUSPECTS = 16
_LIBRARY = generators.DISTRIBUTIONS.union(
    generators.SHARED_STATE, generators.STATE_ARGUMENT, generators.PARSERS, [b"fetch_add"]
)


def clashes(unit: Unit) -> list[Clash]:
    """Only statements that have several operands, and something in them that may change, are read."""
    text = unit.code.statements
    found: list[Clash] = []
    done = 0
    for name, offset in sorted(_suspects(unit), key=attrgetter("start")):
        if (
            offset < done
            or text[offset] == ord(" ")
            or not _has_rival(unit, span := _statement(unit, offset), Token(name, offset))
        ):
            continue
        function = unit.scopes.function_at(offset)
        if function and (is_device_only(unit, function) or offset < function.parameters[1]):
            continue
        if not name or unit.analysis_of(_may_change, name):
            found += clashes_in(unit, span)
            done = span[1]
    return [clash for clash in found if clash.start not in unit.analysis(never_on_host)]


def _suspect_names(unit: Unit) -> set[bytes]:
    words = unit.code.words
    names = unit.visible.among(generators.candidates, words)
    names |= {name for name in unit.visible.among(_suspect_macros, words) if _suspects_in(unit, name)}
    return names | (words & _LIBRARY) | (set() if words.isdisjoint(generators.STREAMS) else generators.STREAM_METHODS)


def _suspects(unit: Unit) -> Iterator[Token]:
    """Names, and with no text the places of steps."""
    code = unit.code
    yield from code.occurrences(*unit.analysis(_suspect_names))
    for step in _STEPS:
        yield from (Token(b"", match.start()) for match in pattern_for(step).finditer(code.statements))


def _suspect_macros(unit: Unit) -> set[bytes]:
    """Those that name or step something."""
    pattern = pattern_for(rb"\b[A-Za-z_]|\+\+|--|=")
    return {macro.name for macro in unit.code.macros if pattern.search(unit.code.text, macro.body, macro.end)}


def _suspects_in(unit: Unit, macro: bytes) -> list[bytes]:
    return unit.analysis_of(_read_suspects_in, macro, 0)


def _read_suspects_in(unit: Unit, macro: bytes, depth: int) -> list[bytes]:
    """The first few in what a macro becomes. A step has no text."""
    found: list[bytes] = []
    for definition in replacements(unit, macro) if depth < _DEEPEST_MACRO else ():
        if b";" not in definition.body:
            found += (b"" for _ in pattern_for(_STEP).finditer(definition.body))
        names = pattern_for(rb"[A-Za-z_]\w*")
        own = {macro, *names.findall(definition.parameters or b"")}
        for word in (word for word in names.findall(definition.body) if word not in own):
            if word in _LIBRARY or unit.visible.has(generators.candidates, word):
                found.append(word)
            elif unit.visible.has(_suspect_macros, word):
                found += unit.analysis_of(_read_suspects_in, word, depth + 1)
    return found[:_MOST_SUSPECTS]


def _may_change(unit: Unit, name: bytes) -> bool:
    words = _suspects_in(unit, name) if unit.visible.has(_suspect_macros, name) else [name]
    return any(advances_state(unit, word) for word in words)


def _statement(unit: Unit, offset: int) -> Span:
    """With the braces of initialisers in it."""
    code, text = unit.code, unit.code.statements
    start = end = offset
    while True:
        first = max(start - _LONGEST_STATEMENT, 0)
        start = (
            max(text.rfind(b";", first, start), text.rfind(b"{", first, start), text.rfind(b"}", first, start)) + 1
            or first
        )
        start = _past_loop_head(unit, start, offset)
        stop = pattern_for(rb"[;{}]").search(text, end, end + _LONGEST_STATEMENT)
        end = stop.start() if stop else min(end + _LONGEST_STATEMENT, len(text))
        if text.count(b"(", start, end) > text.count(b")", start, end) and text[end : end + 1] == b"{":
            end = max(code.pairs.get(end, end), end) + 1
        elif text.count(b"(", start, end) < text.count(b")", start, end) and text[start - 1 : start] == b"}":
            start = min(code.pairs.get(start - 1, start - 1), start - 1)
        else:
            return start, end
        if end - start > _LONGEST_STATEMENT:
            return start, min(end, len(text))


def _past_loop_head(unit: Unit, start: int, offset: int) -> int:
    """A loop's body with no braces follows a semicolon in its head."""
    code = unit.code
    is_after_semicolon = code.statements[start - 1 : start] == b";"
    opening = code.enclosing(start) if is_after_semicolon and code.statements.find(b")", start, offset) >= 0 else None
    closing = offset if opening is None else code.pairs.get(opening, offset)
    return closing + 1 if start <= closing < offset else start


def _has_rival(unit: Unit, statement: Span, suspect: Token) -> bool:
    """Whether a suspect is one of several operands, and another may have to do with it."""
    code, text = unit.code, unit.code.statements
    if unit.visible.has(_suspect_macros, suspect.text) and len(_suspects_in(unit, suspect.text)) > 1:
        return True
    first, last = statement
    is_listed = text.count(b"(", first, suspect.start) > text.count(b")", first, suspect.start)
    if is_listed and text.find(b",", first, last) >= 0:
        first = text.find(b"(", first, last)
    elif not suspect.text or not pattern_for(rb"\)\s*[-+*/][^,]*\(").search(text, first, last):
        return False
    lead = pattern_for(rb"\s*[\w.>\]\[)*-]*").match(text[first : suspect.start][::-1])
    trail = pattern_for(rb"[-+]*\w*\s*(\()?").match(text, suspect.start)
    start = suspect.start - (lead.end() if lead else 0)
    end = (code.pairs.get(trail.start(1), last) if trail[1] else trail.end()) if trail else suspect.end
    others = code.words_in(first, start) | code.words_in(end, last)
    shared = others.intersection(pattern_for(_USED).findall(text, start, end))
    if shared or not others.isdisjoint(unit.analysis(_suspect_names)):
        return True
    return bool(suspect.text) and not others.isdisjoint(unit.analysis_of(_stepped_by, suspect.text))


def _stepped_by(unit: Unit, name: bytes) -> set[bytes]:
    """The variables that the short functions of a name update themselves."""
    bodies = ((holder.code, item.body) for holder, item in functions_named(unit, name))
    short = ((code, body) for code, body in bodies if body[1] - body[0] < _LONGEST_STATEMENT)
    step = rb"(?:\+\+|--)\s*(\w+)|\b(\w++)\s*(?:\+\+|--|[-+*/^|&%]?=(?!=))"
    return {match[1] or match[2] for code, body in short for match in code.find(step, body)}
