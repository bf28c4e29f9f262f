"""One C++ source as the rules read it: its names, directives and brackets, in every branch and macro body."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.syntax.brackets import MAX_NESTING, TooDeep, pair_brackets
from hipport.syntax.directives import (
    Conditional,
    Directive,
    Macro,
    find_conditionals,
    find_directives,
    find_includes,
    read_macro,
)
from hipport.syntax.lexer import Span, lex, pattern_for
from hipport.syntax.spans import Spans, blank
from hipport.syntax.words import WordFinder
from hipport.text.source import Source

_TOKEN = rb"\w+|::|->|\#\#|&&|\|\||[-+*/%&|^<>=!]=|\S"
_TWO_CHARACTERS = frozenset(b":: -> ## && || -= += *= /= %= &= |= ^= <= >= == !=".split())
_LONGEST_TOKEN = 256
_BLANK = ord(" ")


class Token(NamedTuple):
    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.text[:1].isalpha() or self.text.startswith(b"_")


class Call(NamedTuple):
    """A name followed by a parenthesised list."""

    name: Token
    opening: int
    closing: int
    arguments: list[Span]


class Code:
    """`text` is the source with comments, the insides of literals, header names and `#error` prose blanked."""

    def __init__(self, source: Source, hidden: Sequence[Span] = ()) -> None:
        """`hidden` is read as if it were not there."""
        self.source = source
        text, self.comments, self.strings = lex(blank(source.data, hidden) if hidden else source.data, source.start)
        self.directives = find_directives(text)
        self.includes = list(find_includes(source.data, text, self.directives))
        prose = [(line.rest, line.end) for line in self.directives if line.keyword in (b"error", b"warning")]
        self.text = blank(text, prose + [(include.start + 1, include.end - 1) for include in self.includes])
        self._finder = WordFinder(self.text)
        self._spaced = self._finder.spaced
        self.words = frozenset(self._spaced.split())
        self._directive_starts = [directive.start for directive in self.directives]

    def occurrences(self, *words: bytes, within: Span | None = None) -> list[Token]:
        """Every place where one of the words stands whole, in order."""
        if not (present := self.words.intersection(words)):
            return []
        first, last = within or (0, len(self.text))
        found = [Token(word, offset) for word in present for offset in self._finder.offsets(word, first, last)]
        return sorted(found, key=attrgetter("start")) if len(present) > 1 else found

    def first_occurrence(self, word: bytes, within: Span) -> Token | None:
        return next((Token(word, offset) for offset in self._finder.offsets(word, *within)), None)

    def words_in(self, start: int, end: int) -> set[bytes]:
        return set(self._spaced[start + 1 : end + 1].split())

    def find(self, pattern: bytes, within: Span | None = None) -> Iterator[re.Match[bytes]]:
        return pattern_for(pattern).finditer(self.text, *(within or (0, len(self.text))))

    def match(self, pattern: bytes, offset: int) -> re.Match[bytes] | None:
        return pattern_for(pattern).match(self.text, offset)

    def shown(self, start: int, end: int) -> str:
        """A piece of code on one line, for a message."""
        return " ".join(self.text[start:end].decode().split())

    def directive_at(self, offset: int) -> Directive | None:
        index = bisect_right(self._directive_starts, offset) - 1
        return self.directives[index] if index >= 0 and offset <= self.directives[index].end else None

    def macro_at(self, offset: int) -> Macro | None:
        """The macro whose body holds an offset."""
        directive = self.directive_at(offset)
        macro = read_macro(self.text, directive) if directive else None
        return macro if macro and offset >= macro.body else None

    @cached_property
    def statements(self) -> bytes:
        """`text` with the directives blanked too."""
        return blank(self.text, ((directive.start, directive.end) for directive in self.directives))

    @cached_property
    def macros(self) -> list[Macro]:
        return [macro for directive in self.directives if (macro := read_macro(self.text, directive))]

    @cached_property
    def conditionals(self) -> list[Conditional]:
        return find_conditionals(self.directives, len(self.text))

    @cached_property
    def guard(self) -> Conditional | None:
        """The include guard: a leading `#ifndef X`, `#define X` with all of the file's statements inside."""
        lines = [line for line in self.directives[:4] if line.keyword != b"pragma"][:2]
        if len(lines) < 2 or not self.conditionals or len(self.conditionals[0]) > 1:
            return None
        branch = self.conditionals[0][0]
        pattern = rb"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1\b"
        outside = self.statements[: branch.start] + self.statements[branch.end :]
        return self.conditionals[0] if self.match(pattern, lines[0].start) and not outside.strip() else None

    @cached_property
    def conditional_spans(self) -> Spans:
        """What stands under some `#if` other than the include guard."""
        return Spans((group[0].start, group[-1].end) for group in self.conditionals if group is not self.guard)

    @cached_property
    def pairs(self) -> dict[int, int]:
        """The partner of each paired bracket."""
        try:
            return pair_brackets(self.text, self.directives)
        except TooDeep as error:
            line, _ = self.source.position(error.args[0])
            raise HipportError(f"{self.source.path}:{line}: nested deeper than the limit of {MAX_NESTING}") from None

    @cached_property
    def _nesting(self) -> tuple[list[int], list[int | None]]:
        """The offsets of the statements' parentheses and braces, and which one is the innermost open after each."""
        offsets = sorted(offset for offset in self.pairs if self.statements[offset] in b"(){}")
        outer: dict[int, int | None] = {}
        innermost: list[int | None] = [None]
        for offset in offsets:
            if self.pairs[offset] > offset:
                outer[offset] = innermost[-1]
            innermost.append(offset if offset in outer else outer.get(self.pairs[offset]))
        return offsets, innermost

    def enclosing(self, offset: int) -> int | None:
        """The innermost `(` or `{` that is open at an offset."""
        offsets, innermost = self._nesting
        return innermost[bisect_left(offsets, offset)]

    def _view(self, offset: int) -> tuple[bytes, int, int]:
        """The text and bounds in which an offset has neighbours: its macro's body, its directive, or all statements."""
        directive = self.directive_at(offset)
        if directive is None:
            return self.statements, 0, len(self.text)
        macro = read_macro(self.text, directive)
        return self.text, macro.body if macro and offset >= macro.body else directive.rest, directive.end

    def before(self, offset: int) -> Token:
        """The token that ends before an offset. Its text is empty if there is none."""
        text, first, _ = self._view(offset)
        window, start = b"", offset
        while not window:
            if start <= first:
                return Token(b"", first)
            end, start = start, max(first, start - _LONGEST_TOKEN)
            window = text[start:end].rstrip()
        end = start + len(window)
        if self._spaced[end] != _BLANK:
            word_start = max(first, self._spaced.rfind(b" ", 0, end))
            return Token(text[word_start:end], word_start)
        size = 2 if window[-2:] in _TWO_CHARACTERS else 1
        return Token(text[end - size : end], end - size)

    def after(self, offset: int) -> Token:
        """The token that starts at or after an offset. Its text is empty if there is none."""
        text, _, last = self._view(offset)
        match = pattern_for(_TOKEN).search(text, offset, last)
        return Token(match[0], match.start()) if match else Token(b"", last)

    def trimmed(self, start: int, end: int) -> Span:
        piece = self.text[start:end]
        start += len(piece) - len(piece.lstrip())
        return start, start + len(piece.strip())

    def split(self, start: int, end: int) -> list[Span]:
        """The comma-separated items of a span, trimmed. Commas inside brackets or template arguments do not split."""
        items = []
        offset = start
        while mark := pattern_for(rb"[,(\[{]|(?<=\w)\s*<(?![<=])").search(self.text, offset, end):
            offset = mark.end()
            if mark[0] == b",":
                items.append(self.trimmed(start, mark.start()))
                start = offset
            elif mark[0].endswith(b"<"):
                offset = self.angle_end(offset - 1, end) or offset
            else:
                offset = max(offset, self.pairs.get(mark.start(), offset))
        last = self.trimmed(start, end)
        return [*items, last] if items or last[0] < last[1] else []

    def angle_end(self, opening: int, limit: int | None = None) -> int | None:
        """The offset past the `>` that closes template arguments, or None if this `<` looks like a comparison."""
        depth = 0
        offset = opening
        limit = min(limit or len(self.text), opening + 4096)
        while mark := pattern_for(rb"->|<<|[<>]=(?!=)|&&|\|\||[<>(;{})]").search(self.text, offset, limit):
            offset = mark.end()
            if mark[0] == b"(":
                offset = max(offset, self.pairs.get(mark.start(), limit) + 1)
            elif mark[0] in (b"<", b">"):
                depth += 1 if mark[0] == b"<" else -1
                if depth == 0:
                    return offset
            elif mark[0] in b";{})":
                break
        return None

    def call_at(self, name: Token) -> Call | None:
        """The call, or declaration, that this name begins. Template arguments may come between."""
        following = self.after(name.end)
        if following.text == b"<" and (past := self.angle_end(following.start)):
            following = self.after(past)
        closing = self.pairs.get(following.start) if following.text == b"(" else None
        return None if closing is None else Call(name, following.start, closing, self.split(following.end, closing))

    def calls(self, *names: bytes, within: Span | None = None) -> list[Call]:
        return [call for name in self.occurrences(*names, within=within) if (call := self.call_at(name))]
