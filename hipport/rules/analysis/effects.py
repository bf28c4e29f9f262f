"""The state that host code advances and reads, and the operands whose values therefore depend on their order.

Only a change that feeds later values counts, as in `seed = seed * 5 + 1` or `buffer[at++]`. A cache that is filled once
or a counter that no result depends on is no reason to care about the order.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hipport.rules.analysis import generators
from hipport.rules.analysis.callees import (
    Body,
    Call,
    add_unread_call,
    bodies_of,
    gives_object,
    holds_engines,
    result_of,
    seen_by_caller,
    takes_reference,
)
from hipport.rules.analysis.functions import functions_named, replacements, substituted
from hipport.rules.analysis.places import Effects, Names, Place
from hipport.rules.analysis.types import is_scalar, meanings
from hipport.rules.analysis.variables import Variable, head_of, local_variables, variable_at
from hipport.rules.unit import Unit
from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span, pattern_for
from hipport.text.source import Source

_DEEPEST_CALL = 8
_DEEPEST_MACRO = 4
"""Unlike a function, a macro is read again at each use."""
_DEEPEST_BRACKET = 16
_MOST_STATEMENTS = 40
"""Of a longer function, only the calls of the C library's generators count."""
_LONGEST_MACRO = 120
"""A longer one of several statements, such as for logging, is taken for a call unless it draws a random number."""
_MOST_TARGETS = 4
_MOST_PLACES = 32
_LONGEST_TEXT = 4096
_TOKEN = rb"\+\+|--|->|&&|\|\||<<=?|>>=?|[-+*/%&|^=!<>]=|[A-Za-z_]\w*(?:\s*::\s*\w+)*|\.?\d[\w.]*|\S"
_UPDATES = frozenset(b"+= -= *= /= %= &= |= ^= <<= >>=".split())
_ARITHMETIC = frozenset(b"+ - * / % ^ | & ++ --".split())
_KEYWORDS = frozenset(
    b"if else while for do switch return case catch new throw const static unsigned int float".split()
)
_UNEVALUATED = frozenset(b"sizeof decltype alignof noexcept offsetof static_assert".split())
_SYMMETRIC = frozenset(b"min max fmin fmax fminf fmaxf hypot hypotf".split())


class Clash(NamedTuple):
    """Operands of which one changes what another reads."""

    start: int
    """Of the callee, the first operand or the macro."""
    operands: list[Span]
    opening: int | None = None
    """Of the arguments, if they stand in the source as those of a call."""
    is_by_value: bool = True
    """No operand is itself a variable that another one changes."""


def clashes_in(unit: Unit, span: Span) -> list[Clash]:
    reader = _Reader(Names(unit, unit.code, {}), 0)
    reader.read(span)
    return reader.clashes


def advances_state(unit: Unit, name: bytes) -> bool:
    """Whether some function of this name may."""
    found = [item for item in functions_named(unit, name) if item.function.is_defined]
    callables = ((holder, Body(function.parameters, function.body)) for holder, function in found)
    return not found or any(holder.analysis_of(_summary, item, 1).changes for holder, item in callables)


def _summary(unit: Unit, function: Body, depth: int) -> Effects:
    """What a caller can notice. A parameter's place starts with its number."""
    if unit.code.statements.count(b";", *function.statements) > _MOST_STATEMENTS:
        words = unit.code.words_in(*function.statements) & generators.SHARED_STATE.keys()
        shared = {
            (b"::" + generators.SHARED_STATE[word],)
            for word in words
            if unit.code.calls(word, within=function.statements)
        }
        return Effects(shared, shared)
    own = unit.analysis_of(local_variables, *function)
    parameters = unit.code.split(*function.parameters)
    reader = _Reader(Names(unit, unit.code, own), depth)
    inner = reader.read((function.statements[0] + 1, function.statements[1] - 1))

    def outside(places: set[Place]) -> Iterator[Place]:
        for root, *rest in sorted(places):
            if root.startswith(b"@") or (
                root[2:] in reader.in_macros and not variable_at(unit, root[2:], function.statements[0])
            ):
                continue
            if any(part.startswith(b"[") and not part[1:].isdigit() for part in rest):
                continue
            if root not in own:
                yield (root, *rest)
            elif not own[root][0].specifiers.isdisjoint((b"static", b"thread_local")):
                yield (b"::%s@%d" % (root, own[root][0].name.start), *rest)
            elif b"*" in rest or b"&" in own[root][0].indirection:
                start = own[root][0].name.start
                yield from ((b"%d" % at, *rest) for at, span in enumerate(parameters) if span[0] <= start < span[1])

    changes = set(islice(outside(inner.changes), _MOST_PLACES))
    reads = sorted(outside(inner.reads), key=lambda place: place not in changes)
    return Effects(changes, reads[:_MOST_PLACES])


def _contested(operands: list[Effects]) -> set[Place]:
    """What one changes and another reads."""
    changers: dict[Place, set[int]] = {}
    for index, operand in enumerate(operands):
        for place in operand.changes:
            changers.setdefault(place, set()).add(index)
    reads = ((index, place) for index, operand in enumerate(operands) for place in operand.reads & changers.keys())
    return {place for index, place in reads if changers[place] != {index}}


class _Reader:
    def __init__(self, names: Names, depth: int, macros: int = 0) -> None:
        self.unit, self.code, self.clashes = names.unit, names.code, list[Clash]()
        self._names, self._depth, self._macros = names, depth, macros
        self._brackets = self._start = 0
        self._known = Effects()
        """All that has been read so far."""
        self.in_macros: set[bytes] = set()
        """The words of statements that macros have made, which may declare them."""

    def read(self, span: Span) -> Effects:
        total = Effects()
        self._brackets += 1
        self._start = span[0] if self._brackets == 1 else self._start
        run: list[tuple[Span, Effects]] = []
        offset, end = span if self._brackets < _DEEPEST_BRACKET else (0, 0)
        first = self._next(offset, end)
        lead = self._next(first.end, end).start if first.text in (b"++", b"--", b"*") else first.start
        while found := pattern_for(_TOKEN).search(self.code.statements, offset, end):
            token, offset = Token(found[0], found.start()), found.end()
            if token.text in b"([{" or (token.is_name and token.text not in _KEYWORDS):
                if run and self._is_statement_head(*run[-1], token):
                    self._end_run(run)
                operand, offset = self._operand(token, end)
                total.add(operand)
                total.is_object |= operand.is_object
                run.append(((token.start, offset), operand))
                if token.text == b"(" and self.code.before(token.start).text in (b"if", b"while", b"for", b"switch"):
                    self._end_run(run)
                is_whole = not self._next(offset, end).text
                is_last = is_whole and (token.start == lead or self.code.before(token.start).text in (b":", b","))
                total.variable = operand.variable if is_last else None
            elif token.text not in _ARITHMETIC and not token.text.lstrip(b".")[:1].isdigit():
                self._end_run(run)
        self._end_run(run)
        self._brackets -= 1
        return total

    def _is_statement_head(self, span: Span, effects: Effects, following: Token) -> bool:
        """An operand that no operator follows is that, or a cast."""
        if self._names.text((span[1], following.start)):
            return False
        is_cast = self.code.statements[span[0]] == ord("(") and self.code.before(span[0]).text not in _KEYWORDS - {
            b"return"
        }
        return bool(effects.changes) or not is_cast

    def _end_run(self, run: list[tuple[Span, Effects]]) -> None:
        """Both compilers take the operands of a built-in operator from the left."""
        if len(run) > 1 and any(item.is_object for _, item in run) and _contested([item for _, item in run]):
            spans = [span for span, _ in run]
            is_alike = len(run) == 2 and self._names.text(spans[0]) == self._names.text(spans[1])
            if not (is_alike and self._names.text((spans[0][1], spans[1][0])) in (b"+", b"*")):
                self.clashes.append(Clash(spans[0][0], spans))
        run.clear()

    def _next(self, offset: int, end: int) -> Token:
        found = pattern_for(_TOKEN).search(self.code.statements, offset, end)
        return Token(found[0], found.start()) if found else Token(b"", end)

    def _closing(self, opening: int, end: int) -> int:
        return min(max(self.code.pairs.get(opening, end), opening), end)

    def _operand(self, first: Token, end: int) -> tuple[Effects, int]:
        name = first.text.rpartition(b":")[2].strip()
        following = self._next(first.end, end)
        if not first.is_name:
            closing = self._closing(first.start, end)
            effects, inside = self.read((first.end, closing)), self.code.trimmed(first.end, closing)
            if first.text == b"(" and self._next(closing + 1, end).text in (b"++", b"--", *_UPDATES):
                effects.advance(self._names.place(inside))
            elif (pointer := self.code.match(rb"\(\*(\w+)\)\s*\(\)", first.start)) and holds_engines(
                self._names.variable(pointer[1], first.start)
            ):
                effects.advance(self._names.place(inside))
                effects.variable = None
                return effects, pointer.end()
            return effects, closing + 1
        if name in _UNEVALUATED and following.text == b"(":
            return Effects(), self._closing(following.start, end) + 1
        if expanded := self._macro(first, following, end):
            return expanded
        found = self._names.variable(name, first.start)
        if found and name != first.text and found[0].scopes.function_at(found[1].name.start):
            found = None  # A qualified name is no local's.
        return self._chain(first, name, found, end)

    def _macro(self, name: Token, following: Token, end: int) -> tuple[Effects, int] | None:
        macro = next(replacements(self.unit, name.text), None) if self._macros < _DEEPEST_MACRO else None
        if macro is None or (macro.parameters is not None and following.text != b"("):
            return None
        if macro.parameters is None and re.fullmatch(rb"[\w\s.+-]*", macro.body):
            return None if macro.body.strip()[:1].isalpha() else (Effects(), name.end)
        is_long = macro.body.count(b";") > 1 and len(b" ".join(macro.body.split())) > _LONGEST_MACRO
        if is_long and generators.SHARED_STATE.keys().isdisjoint(re.findall(rb"\w+", macro.body)):
            return None
        past, arguments, earlier = name.end, [], len(self.clashes)
        if macro.parameters is not None:
            past = self._closing(following.start, end) + 1
            arguments = self.code.split(following.end, past - 1)
            for span in arguments if self._depth == 0 else ():
                self.read(span)
        text = substituted(macro, [self.code.statements[slice(*span)] for span in arguments])[:_LONGEST_TEXT]
        anchor = name.start if self._names.anchor < 0 else self._names.anchor
        names = Names(self.unit, Code(Source("", text)), self._names.own, anchor)
        inner = _Reader(names, self._depth + 1, self._macros + 1)
        effects = inner.read((0, len(text)))
        self.in_macros |= inner.in_macros | (inner.code.words if b";" in text else set())
        if inner.clashes and len(self.clashes) == earlier:
            self.clashes.append(Clash(name.start, []))
        return effects, past

    def _chain(self, first: Token, name: bytes, found: tuple[Unit, Variable] | None, end: int) -> tuple[Effects, int]:
        """A name with its members, subscripts and calls."""
        effects, place, offset = Effects(), self._names.root(name, found), first.end
        is_declared_here = found is not None and found[1].name.start == first.start and self._names.anchor < 0
        kinds = {head_of(text) for text in meanings(found[0], found[1].type)} if found else set()
        effects.is_object = bool(found and b"*" not in found[1].indirection) and self._names.is_class(kinds)
        is_value, method = True, None
        while (token := self._next(offset, end)).text:
            if token.text in (b".", b"->") and (member := self._next(token.end, end)).is_name:
                if token.text == b"->":
                    effects.reads.add(place)
                place, method = (*place, *[b"*"] * (token.text == b"->"), member.text), member.text
                offset, effects.is_object = member.end, False
            elif token.text == b"[":
                offset = self._closing(token.start, end) + 1
                effects.add(self.read((token.end, offset - 1)))
                effects.reads.add(place)
                place = (*place, b"*", b"[" + self._names.text((token.end, offset - 1))[:32])
                effects.is_object = self._names.is_class(kinds) and method is None
            elif token.text in (b"<", b"<<") and (past := self._past_angles(token, end, found is not None)):
                offset = past
            elif token.text == b"{" and place[-1].removeprefix(b"::") in generators.DISTRIBUTIONS:
                offset = self._closing(token.start, end) + 1
                place, is_value = (b"@%d" % first.start, name), False
            elif token.text == b"(":
                offset = self._closing(token.start, end) + 1
                arguments = self.code.split(token.end, offset - 1)
                callee = Call(first, method or name, place, method is not None, kinds, found, arguments)
                self._call(callee._replace(name=b"", found=None) if is_declared_here else callee, token.start, effects)
                place, is_value, method, kinds = result_of(self._names, callee), False, None, set()
            else:
                break
            if len(place) > _DEEPEST_BRACKET:
                break
        if is_value and not is_declared_here:
            offset = self._use(first, place, found, effects, (offset, end))
        self._known.reads |= effects.reads
        return effects, offset

    def _past_angles(self, token: Token, end: int, is_variable: bool) -> int | None:
        """Of a launch, or of the template arguments of a call."""
        if launch := self.code.match(rb"(?:<[^;<>]*>\s*)?<<<[^;]{1,400}?>>>", token.start):
            return launch.end()
        past = None if is_variable or token.text == b"<<" else self.code.angle_end(token.start, end)
        return past if past and self._next(past, end).text in (b"(", b"{") else None

    def _use(
        self, first: Token, place: Place, found: tuple[Unit, Variable] | None, effects: Effects, rest: Span
    ) -> int:
        """Notes what is done to a variable, and returns where that ends."""
        code = self.code
        before, after = code.before(first.start), self._next(*rest)
        is_unary = not re.match(rb"[\w)\]]", earlier := code.before(before.start).text) or earlier == b"return"
        is_pointer = found is not None and b"*" in found[1].indirection and len(place) == 1
        if before.text == b"*" and (is_unary or is_pointer) and after.text not in (b"++", b"--"):
            effects.reads.add(place)
            place, before = (*place, b"*"), code.before(before.start)
        effects.variable = place
        is_stepped = code.statements[max(before.end - 2, 0) : before.end] in (b"++", b"--")
        lead = code.before(before.start - 1) if is_stepped else before
        stands_alone = lead.text in (b";", b"{", b"}", b"else", b")")
        if after.text in _UPDATES or after.text == b"=":
            limit = min(rest[1], after.end + _LONGEST_TEXT)
            stop = semicolon if (semicolon := code.statements.find(b";", after.end, limit)) >= 0 else limit
            is_kept = place in self._known.reads and self._brackets == 1 and lead.text in (b";", b"{", b"}", b"return")
            is_kept = is_kept and code.first_occurrence(b"return", (self._start, lead.start)) is None  # a cache
            value = self.read((after.end, stop))
            if after.text != b"=" or place in value.reads or (is_kept and value.reads):
                effects.changes.add(place)
            effects.add(value)
            if stands_alone and semicolon >= 0:
                effects.reads.discard(place)
            elif place in effects.changes:
                effects.reads.add(place)
            effects.is_object = False
            return stop
        if is_stepped or after.text in (b"++", b"--"):
            effects.changes.add(place)
            if not (stands_alone and self._next(rest[0] if is_stepped else after.end, rest[1]).text == b";"):
                effects.reads.add(place)
        elif after.text == b">>" and (place == (b"::cin",) or (found and found[1].type_name in generators.STREAMS)):
            effects.advance(place)
        elif not (before.text == b"&" and is_unary) and not (found and self._is_passed_whole(first, found, rest[0])):
            effects.reads.add(place)
        return rest[0]

    def _is_passed_whole(self, first: Token, found: tuple[Unit, Variable], end: int) -> bool:
        """An object that is only named is most likely bound to a reference."""
        holder, variable = found
        is_plain = b"*" in variable.indirection or variable.type == b"auto" or is_scalar(holder, variable.type)
        return end == first.end and not is_plain

    def _summaries(self, call: Call, targets: list[tuple[Unit, Body]]) -> list[Effects]:
        """Overloads are not told apart, so they count only if all change something. Overrides are, if few."""
        found = []
        is_sure = len(targets) == 1 or (call.is_method and call.kinds - {b"auto"})
        for holder, target in targets if len(targets) <= _MOST_TARGETS else ():
            found.append(holder.analysis_of(_summary, target, self._depth + 1))
            if not is_sure and not found[-1].changes:
                return []
        return found

    def _call(self, call: Call, opening: int, effects: Effects) -> None:
        operands = [self.read(span) for span in call.arguments]
        targets = list(bodies_of(self._names, call)) if self._depth < _DEEPEST_CALL else []
        for index, (span, operand) in enumerate(zip(call.arguments, operands, strict=True)):
            if self.code.statements[span[0] : span[0] + 1] == b"[":
                operands[index] = Effects()
            elif operand.reads and not operand.changes and takes_reference(targets, index):
                operand.reads.discard(self._names.place(span))
        if contested := _contested(operands):
            texts = {self._names.text(span) for span in call.arguments}
            if len(texts) > 1 or call.name not in _SYMMETRIC:
                is_by_value = not any(operand.variable in contested for operand in operands)
                self.clashes.append(Clash(call.first.start, call.arguments, opening, is_by_value))
        for operand in operands:
            effects.add(operand)
        for summary in self._summaries(call, targets):
            effects.changes.update(seen_by_caller(self._names, call, summary.changes))
            effects.reads.update(seen_by_caller(self._names, call, summary.reads))
        if not targets:
            add_unread_call(self._names, call, effects)
        effects.is_object = self._depth == 0 and gives_object(self._names, call)
