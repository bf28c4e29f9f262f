"""The few uses of the number of multiprocessors that are harmless however large it is.

This reads the text and not the flow, which may lose a value. What it does not recognise is not harmless.
"""

from collections.abc import Iterator

from hipport.database.cards import MOST_MULTIPROCESSORS
from hipport.rules.analysis.declarations import declaration_at
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import flows_of
from hipport.rules.flow.multiprocessors import ATTRIBUTES, COUNT
from hipport.rules.flow.ranges import value_range
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans

_LONGEST_STATEMENT = 2000
_TYPE = rb"(?>(?:\b(?:const|int|unsigned|long|float|double|auto|(?:std::)?(?:size|u?int32|u?int64)_t)\b\s*+)+)"
_DECLARATION = rb"(?<=[;{}])\s*+" + _TYPE + rb"((?>(?:\w++\s*+(?:=\s*+\w++\s*+)?,\s*+)*)\w++)\s*+[=;]"
_RUNNING_MAXIMUM = rb"\bif\s*+\(\s*+((?>(?:[\w.\[\]]|->)+))\s*+>=?\s*+(\w++)\s*+\)(?=[\s{]*+\2\s*+=\s*+\1\s*+;)"
_ASSIGNED = rb"\s*+(?:" + _TYPE + rb")?(\w++)\s*+[-+*]?=(?!=)"
_STREAMED = rb"\s*+(?:std::)?c(?:out|err|log)\s*+<<"
_PRINTED = rb"printf\s*+\(|fprintf\s*+\(\s*+std(?:out|err)\b"
_CAST = rb"(?:\(\s*+" + _TYPE + rb"\)|\bstatic_cast\s*+<\s*+" + _TYPE + rb">)\s*+$"
_MORE_THAN_ARITHMETIC = rb"[=?&|{]"
_ANSWERED = rb"\w++\s*+\(\s*+&\s*+(\w++)\s*+,"
_ASKING = rb"cu(?:da)?(?:DeviceGetAttribute|OccupancyMaxPotentialBlockSize\w*)"


def is_query(unit: Unit, token: Token) -> bool:
    """Not if a project only gives the name to a variable or an enumerator of its own."""
    if token.text != COUNT:
        return unit.code.after(token.end).text != b"="
    if unit.code.before(token.start).text in (b".", b"->"):
        return True
    function = unit.scopes.function_at(token.start)
    return not (declaration_at(unit, token) or (function and _is_local(unit, function, token)))


def first_doubtful(unit: Unit, function: Function | None, queries: list[Token]) -> Token | None:
    """The first of a function's queries whose answer is not seen to be harmless."""
    followed: set[bytes] = set()
    for query in queries:
        pending = [query]
        while pending:
            use = pending.pop()
            if is_printed(unit, use):
                continue
            if function is None or unit.code.directive_at(use.start):
                return query
            if _ends_here(unit, function, use):
                continue
            variable = _receiver(unit.code, use)
            if variable is None or not _is_local(unit, function, variable):
                return query
            if variable.text not in followed:
                followed.add(variable.text)
                pending += _reads(unit.code, function, variable.text)
    return None


def is_printed(unit: Unit, use: Token) -> bool:
    code = unit.code
    if (span := _expression(code, use)) is None:
        return False
    if code.text[span[0] - 1] != ord("("):
        return bool(code.match(_STREAMED, span[0])) and _is_arithmetic(code, span, use)
    return bool(code.match(_PRINTED, code.before(span[0] - 1).start)) and _is_arithmetic(code, span, use)


def _ends_here(unit: Unit, function: Function, use: Token) -> bool:
    """It picks the largest device, or is capped."""
    code = unit.code
    if use.start in unit.analysis_of(_choices, function):
        return True
    span = _expression(code, use)
    if not span or code.text[span[0] - 1] != ord("(") or code.before(span[0] - 1).text != b"min":
        return False
    # A port may have put a helper there, which the flow does not know, and porting again must change nothing.
    is_ported = b"hipport" in code.words
    return _is_arithmetic(code, span, use) and (is_ported or unit.analysis_of(_reaches_its_caps, function))


def _choices(unit: Unit, function: Function) -> Spans:
    return Spans(match.span() for match in unit.code.find(_RUNNING_MAXIMUM, function.body))


def _reaches_its_caps(unit: Unit, function: Function) -> bool:
    """A cap that the largest card stays under, such as a grid's 65,535, says nothing of the room that there is."""
    largest = {COUNT: (MOST_MULTIPROCESSORS, 2 * MOST_MULTIPROCESSORS)}
    flows = unit.analysis_of(flows_of, function)
    ranges = [
        value_range(term, flow.steps[0], given=largest)
        for flow in filter(None, flows)
        for term in flow.terms.all
        if term.op == "min" and term.sources & made_of.MULTIPROCESSORS
    ]
    return all(flows) and bool(ranges) and all(low == high for low, high in ranges)


def _expression(code: Code, use: Token) -> Span | None:
    """The arguments of the innermost call around a use, or else its statement."""
    opening = code.enclosing(use.start)
    while opening is not None and code.text[opening] == ord("("):
        if use.start - opening > _LONGEST_STATEMENT:
            return None
        before = code.before(opening)
        is_call = before.is_name or before.text in (b")", b"]", b">", b"}")
        if is_call and not pattern_for(_CAST).search(code.text, max(opening - 60, 0), opening):
            return opening + 1, code.pairs[opening]
        opening = code.enclosing(opening)
    first = max(use.start - _LONGEST_STATEMENT, 0)
    start = max(code.text.rfind(sign, first, use.start) for sign in (b";", b"{", b"}"))
    end = code.text.find(b";", use.end, use.end + _LONGEST_STATEMENT)
    return (start + 1, end) if min(start, end) >= 0 else None


def _is_arithmetic(code: Code, span: Span, use: Token) -> bool:
    """Whether a use in a span can decide nothing but its value: it is no index, and nothing is assigned or skipped."""
    if span[1] - span[0] > _LONGEST_STATEMENT:
        return False
    is_index = code.text.count(b"[", span[0], use.start) > code.text.count(b"]", span[0], use.start)
    return not is_index and not pattern_for(_MORE_THAN_ARITHMETIC).search(code.text, *span)


def _receiver(code: Code, use: Token) -> Token | None:
    """The variable that gets the value, if nothing else does."""
    if pattern_for(_ASKING).fullmatch(use.text):
        found = code.match(_ANSWERED, use.start)
    elif (span := _expression(code, use)) is None:
        return None
    elif code.text[span[0] - 1] == ord("("):
        call = code.before(span[0] - 1)
        is_asked = use.text in ATTRIBUTES and pattern_for(_ASKING).fullmatch(call.text)
        found = code.match(_ANSWERED, call.start) if is_asked else None
    else:
        found = code.match(_ASSIGNED, span[0])
        found = found if found and _is_arithmetic(code, (found.end(), span[1]), use) else None
    return Token(found[1], found.start(1)) if found else None


def _locals(unit: Unit, function: Function) -> dict[bytes, Spans]:
    """Where each of a function's numeric variables is visible."""
    code = unit.code
    scopes: dict[bytes, list[Span]] = {}
    for match in code.find(_DECLARATION, function.body):
        if (opening := code.enclosing(match.start(1))) is not None:
            for item in match[1].split(b","):
                scopes.setdefault(item.partition(b"=")[0].strip(), []).append((match.start(1), code.pairs[opening]))
    return {name: Spans(spans) for name, spans in scopes.items()}


def _macro_words(unit: Unit) -> set[bytes]:
    return {word for macro in unit.code.macros for word in unit.code.words_in(macro.body, macro.end)}


def _is_local(unit: Unit, function: Function, name: Token) -> bool:
    """And no macro can read it unseen."""
    is_declared = name.start in unit.analysis_of(_locals, function).get(name.text, ())
    return is_declared and not unit.visible.has(_macro_words, name.text)


def _reads(code: Code, function: Function, name: bytes) -> Iterator[Token]:
    for use in code.occurrences(name, within=function.body):
        before, after = code.before(use.start), code.after(use.end)
        if before.text in (b".", b"->") or after.text == b"=":
            continue
        if after.text in (b";", b",") and _is_declared(code, use):
            continue
        opening = code.before(before.start)
        is_answer = before.text == b"&" and opening.text == b"("
        if not (is_answer and pattern_for(_ASKING).fullmatch(code.before(opening.start).text)):
            yield use


def _is_declared(code: Code, name: Token) -> bool:
    span = _expression(code, name)
    found = code.match(_DECLARATION, span[0]) if span else None
    return found is not None and name.start < found.end(1) and code.before(name.start).text != b"="
