"""Expand the project's macros in a piece of source, and keep the way back from the result to the files."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from hipport.rules.analysis.own_branches import compiled_with, runs_in_port
from hipport.rules.flow.effort import TooMuch
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.directives import Macro
from hipport.syntax.lexer import Span, pattern_for

_TOKEN = (
    rb"""\.?\d(?:[eEpP][-+]|[\w.])*|\w+|"[^"]*"|'[^']*'|<<<|>>>|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||::|##"""
    rb"|[-+*/%&|^<>=!]=|\S"
)
_MOST_TOKENS = 20_000
"""For one use of a macro. A function may have a few such, and then so many for each byte of its own."""
_LONG_USES, _TOKENS_PER_BYTE = 5, 20
_DEEPEST = 64


class Stretch:
    """Text that stands in one piece in a file: the code itself, a macro's body or an argument, for one use."""

    __slots__ = ("is_repeated", "macro", "unit")

    def __init__(self, unit: Unit, macro: bytes = b"", *, is_repeated: bool = False) -> None:
        self.unit = unit
        self.macro = macro
        """The macro whose body holds the text."""
        self.is_repeated = is_repeated
        """It is an argument that its macro uses more than once."""


_Mark = tuple[Stretch, int]


class _Piece(NamedTuple):
    text: bytes
    starts: tuple[_Mark, ...]
    """Where it is written, then where each parameter or use of a macro begins that it is the first token of."""
    ends: tuple[_Mark, ...]


_GAP = _Piece(b" ", (), ())


class Written(NamedTuple):
    stretch: Stretch
    start: int
    end: int


class Definition(NamedTuple):
    unit: Unit
    macro: Macro


def live_macros(unit: Unit) -> dict[bytes, tuple[Definition, ...]]:
    """Those of one source that the device's pass may define."""
    found: dict[bytes, list[Definition]] = {}
    for macro in unit.code.macros:
        if runs_in_port(unit, macro.start):
            found.setdefault(macro.name, []).append(Definition(unit, macro))
    return {name: tuple(definitions) for name, definitions in found.items()}


def nearest_macros(unit: Unit, name: bytes) -> tuple[Definition, ...]:
    return next(unit.analysis(compiled_with).nearest_values(live_macros, name), ())


def _definition(unit: Unit, name: bytes, offset: int) -> Definition | None:
    """Of several, the one in force, or else the longest. A number that has several is left for the reader."""
    found = unit.analysis(live_macros).get(name) or unit.analysis_of(nearest_macros, name)
    if len(found) < 2:
        return found[0] if found else None
    if found[0].unit is unit:
        latest = found[max(bisect_left(found, offset, key=lambda item: item.macro.start) - 1, 0)]
        if latest.macro.start not in unit.code.conditional_spans:
            return latest
    longest = max(found[:8], key=lambda item: item.macro.end - item.macro.body)
    body = longest.unit.code.text[longest.macro.body : longest.macro.end]
    return None if not longest.macro.parameters and pattern_for(rb"[\s(]*\d\w*[\s)]*").fullmatch(body) else longest


def _tokens(text: bytes, start: int, end: int, shift: int = 0) -> list[Token]:
    return [Token(item[0], shift + item.start()) for item in pattern_for(_TOKEN).finditer(text, start, end)]


def _macro_tokens(unit: Unit, macro: Macro) -> list[Token]:
    return _tokens(unit.code.text, macro.body, macro.end)


def _pieces(tokens: list[Token], stretch: Stretch) -> list[_Piece]:
    return [_Piece(text, ((stretch, start),), ((stretch, start + len(text)),)) for text, start in tokens]


def _standing_for(pieces: list[_Piece], first: _Piece, last: _Piece) -> list[_Piece]:
    if pieces:
        pieces[0] = _Piece(pieces[0].text, pieces[0].starts + first.starts, pieces[0].ends)
        pieces[-1] = _Piece(pieces[-1].text, pieces[-1].starts, pieces[-1].ends + last.ends)
    return pieces


def _arguments(tokens: list[_Piece], opening: int) -> tuple[list[list[_Piece]], int] | None:
    """Those of the list that opens at an index, each with the comma or parenthesis that ends it, and the last index."""
    found: list[list[_Piece]] = [[]]
    depth = 0
    for index in range(opening + 1, len(tokens)):
        token = tokens[index]
        found[-1].append(token)
        depth += (token.text == b"(") - (token.text == b")")
        if depth < 0:
            return found, index
        if token.text == b"," and not depth:
            found.append([])
    return None


def _as_argument(tokens: list[_Piece], *, is_repeated: bool) -> list[_Piece]:
    """The tokens in stretches of their own, so that no span seems to run from one argument into another."""
    renamed: dict[Stretch, Stretch] = {}

    def moved(marks: tuple[_Mark, ...]) -> tuple[_Mark, ...]:
        for old, _ in marks:
            if old not in renamed:
                renamed[old] = Stretch(old.unit, old.macro, is_repeated=is_repeated or old.is_repeated)
        return tuple((renamed[old], offset) for old, offset in marks)

    return [_Piece(token.text, moved(token.starts), moved(token.ends)) for token in tokens]


class _Expander:
    def __init__(self, unit: Unit, offset: int) -> None:
        self.unit, self.offset = unit, offset
        self.allowance = _MOST_TOKENS

    def _spend(self, tokens: int) -> None:
        self.allowance -= tokens
        if self.allowance < 0:
            raise TooMuch

    def expanded(self, tokens: list[_Piece], active: frozenset[bytes]) -> list[_Piece]:
        self._spend(len(tokens) + 1)
        if len(active) > _DEEPEST:
            raise TooMuch
        names = self.unit.analysis(compiled_with).among(live_macros, {token.text for token in tokens} - active)
        result: list[_Piece] = []
        index = 0
        while index < len(tokens):
            name = tokens[index]
            found = _definition(self.unit, name.text, self.offset) if name.text in names else None
            opens = index + 1 < len(tokens) and tokens[index + 1].text == b"("
            call = _arguments(tokens, index + 1) if found and opens else None
            if found and opens and call is None:
                self._spend(len(tokens) - index)
            if found is None or (found.macro.parameters and call is None):
                result.append(name)
            else:
                index = call[1] if call else index
                body = self._body(found, call[0] if call else [], active)
                if call and not found.macro.parameters:  # It may be another name for a macro that takes them.
                    body = _standing_for(body, name, name) + tokens[index - sum(map(len, call[0])) : index + 1]
                result += _standing_for(self.expanded(body, active | {name.text}), name, tokens[index])
            index += 1
        return result

    def _body(self, definition: Definition, given: list[list[_Piece]], active: frozenset[bytes]) -> list[_Piece]:
        unit, macro = definition
        written = unit.analysis_of(_macro_tokens, macro)
        if len(written) > self.allowance:
            raise TooMuch
        body = _pieces(written, Stretch(unit, macro.name))
        names = [name.strip() for name in (macro.parameters or b"()")[1:-1].split(b",")]
        if names[-1].endswith(b"..."):
            names[-1] = names[-1][:-3].strip() or b"__VA_ARGS__"
            given = [*given[: len(names) - 1], [token for rest in given[len(names) - 1 :] for token in rest]]
        arguments = {name: tokens[:-1] for name, tokens in zip(names, given, strict=False)}
        texts = [b"", *(token.text for token in body), b""]
        uses = Counter(texts) if arguments else {}
        result: list[_Piece] = []
        for before, token, after in zip(texts, body, texts[2:], strict=False):
            pieces = [] if token.text in (b"#", b"##") else [token]
            if before == b"#":
                pieces = [token._replace(text=b'""')]
            elif (argument := arguments.get(token.text)) is not None:
                argument = argument if b"##" in (before, after) else self.expanded(argument, active)
                self._spend(len(argument))
                pieces = _standing_for(_as_argument(argument, is_repeated=uses[token.text] > 1), token, token)
            if before == b"##" and result and result[-1].text == b",":
                result = result if pieces else result[:-1]
            elif before == b"##" and result and pieces:
                result[-1] = _Piece(result[-1].text + pieces.pop(0).text, (), ())
                self._spend(len(result[-1].text) // 32)
            result += pieces
        return result


class Expansion:
    """`text` is a span of a source with the macros expanded, between a head and a tail that come from no file."""

    def __init__(self, unit: Unit, span: Span, text: bytes, around: tuple[bytes, bytes]) -> None:
        """`text` is that of the span, with blanks for what is not to be read."""
        self.unit = unit
        start, own = span[0], Stretch(unit)
        self._pieces, self._uses = [_Piece(around[0], (), ())], [start]
        done, allowance = start, _LONG_USES * _MOST_TOKENS + _TOKENS_PER_BYTE * len(text)
        names = unit.analysis(compiled_with).among(live_macros, unit.code.words_in(*span))
        for name in unit.code.occurrences(*names, within=span):
            if name.start >= done and text.startswith(name.text, name.start - start):
                opening = pattern_for(rb"\s*\(").match(text, name.end - start)
                end = unit.code.pairs.get(start + opening.end() - 1, 0) + 1 if opening else 0
                end = min(max(end, name.end), span[1])
                self._add(text[done - start : name.start - start], done, own)
                expander = _Expander(unit, name.start)
                tokens = _pieces(_tokens(text, name.start - start, end - start, start), own)
                for piece in expander.expanded(tokens, frozenset()):
                    self._pieces += (_GAP, piece)
                self._pieces.append(_GAP)
                self._uses += [name.start] * (len(self._pieces) - len(self._uses))
                if (allowance := allowance - _MOST_TOKENS + expander.allowance) < 0:
                    raise TooMuch
                done = end
        self._add(text[done - start :], done, own)
        self._bounds = list(accumulate((len(piece.text) for piece in self._pieces), initial=0))
        self.text = b"".join(piece.text for piece in self._pieces) + around[1]
        self.parsed = self.text
        """The same text as the parser gets it."""

    def _add(self, text: bytes, offset: int, stretch: Stretch) -> None:
        self._pieces.append(_Piece(text, ((stretch, offset),), ((stretch, offset + len(text)),)))
        self._uses.append(offset)

    def _starts(self, offset: int) -> tuple[list[_Mark], int]:
        index = min(bisect_right(self._bounds, offset), len(self._pieces)) - 1
        inside, marks = offset - self._bounds[index], self._pieces[index].starts
        return [(stretch, at + inside) for stretch, at in (marks[:1] if inside else marks)], self._uses[index]

    def origin(self, offset: int) -> _Mark | None:
        """Where the token at an offset of the text is written."""
        return next(iter(self._starts(offset)[0]), None)

    def place(self, offset: int) -> int:
        """The offset in the span itself: of the token, or of the use of the macro that it comes from."""
        marks, use = self._starts(offset)
        return next((at for stretch, at in marks if not stretch.macro), use)

    def written(self, start: int, end: int) -> list[Written]:
        """The spans of files that expand to just this span of the text, those outside macros' bodies first."""
        index = min(bisect_left(self._bounds, end), len(self._pieces)) - 1
        short, marks = self._bounds[index + 1] - end, self._pieces[index].ends
        ends = {stretch: at - short for stretch, at in (marks[:1] if short else marks)}
        found = [Written(stretch, at, ends[stretch]) for stretch, at in self._starts(start)[0] if stretch in ends]
        return sorted(found, key=lambda item: bool(item.stretch.macro))
