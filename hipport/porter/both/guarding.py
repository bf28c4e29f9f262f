"""Join NVIDIA's text and AMD's into one. No edit moves a line, so they are compared line by line, counting from 0."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from hipport.porter.positions import presumed_line
from hipport.rules.analysis.declarations import macro_names
from hipport.rules.analysis.functions import is_host_only, with_macros
from hipport.rules.unit import Unit
from hipport.syntax.amd_guards import CHOICE, OPENING, Guard, mark, unformatted
from hipport.syntax.directives import ALTERNATIVES, OPENERS, Directive
from hipport.syntax.lexer import lex
from hipport.syntax.scopes import Function
from hipport.text.source import Source

_LONGEST_GAP = 2
"""Repeating this many lines is shorter than a second guard."""
_LONGEST_BLOCK = 8
"""A brace that only AMD's side opens reads better if it is closed under the same guard."""
_TELLS_THE_LINE = rb"assert|__LINE__|__builtin_LINE|source_location|\w*_ASSERT\w*"


class Texts(NamedTuple):
    unit: Unit
    """Reads one vendor's view of `written`, in which the rest of each guard is empty lines."""
    written: Source
    earlier: Sequence[Guard]
    amd: Sequence[bytes]
    """The lines as hipcc has to see them."""
    shared: Sequence[bytes]
    """What stands where no guard does. A line that is to go is empty, without a line end."""
    parted: Collection[int]
    """The lines on which the two must not meet."""
    reasons: Callable[[range], Sequence[bytes]]
    """For the mark of a guard around some lines."""
    fixed: Mapping[range, bytes]
    """The earlier guards that stay, with their text."""
    inserted: Mapping[int, bytes] = {}
    """What goes in front of a line."""


def lines_of(source: Source) -> list[bytes]:
    return source.data[source.start :].splitlines(keepends=True)


def _own_lines(unit: Unit) -> list[bytes]:
    return lines_of(unit.source)


def merged(texts: Texts) -> bytes:
    layout = _Layout(texts)
    pieces = dict(texts.fixed)
    runs = []
    for lines in layout.parted_runs():
        line = layout.directive_on(lines)
        if line and line.keyword in (*OPENERS, *ALTERNATIVES):
            pieces[lines] = _choice(texts, lines)
        else:
            runs.append(lines)
    pieces |= _guards(texts, runs)
    result = list(texts.shared)
    for lines, text in pieces.items():
        result[lines.start : lines.stop] = [text, *[b""] * (len(lines) - 1)]
    for index, text in texts.inserted.items():
        result[index] = text + result[index]
    return texts.written.data[: texts.written.start] + b"".join(result)


class _Layout:
    """Where a directive may stand: between logical lines, and outside the arguments of macros."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._unit = unit = texts.unit
        ends = (self._line_at(match.end()) for match in unit.code.find(rb"\n(?!\Z)"))
        self._starts = [0, *ends, len(texts.shared)]
        directives = (self._line_at(line.start) for line in unit.code.directives)
        self._barriers = sorted([*directives, *(lines.start for lines in texts.fixed)])

    def _line_at(self, offset: int) -> int:
        return self._unit.source.position(offset)[0] - 1

    def _logical(self, first: int, last: int) -> range:
        starts = self._starts
        return range(starts[bisect_left(starts, first + 1) - 1], starts[bisect_left(starts, last + 1)])

    def _has_barrier(self, lines: range) -> bool:
        return bisect_left(self._barriers, lines.start) < bisect_left(self._barriers, lines.stop)

    def directive_on(self, lines: range) -> Directive | None:
        code = self._unit.code
        start, _ = self._unit.source.line_span(lines.start + 1)
        sign = code.match(rb"[^\S\n]*#", start)
        return code.directive_at(sign.end() - 1) if sign else None

    def parted_runs(self) -> list[range]:
        kept = {line for lines in self._texts.fixed for line in lines}
        runs: list[range] = []
        for lines in sorted({self._whole(line) for line in self._texts.parted if line not in kept}, key=min):
            if runs and self._belong_together(runs[-1], lines):
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, lines.stop))
            else:
                runs.append(lines)
        return runs

    def _belong_together(self, first: range, second: range) -> bool:
        gap = range(first.stop, second.start)
        if second.start < first.stop:
            return True
        lines = (self.directive_on(first), self.directive_on(second))
        if any(line and line.keyword in (*OPENERS, *ALTERNATIVES) for line in lines) or self._has_barrier(gap):
            return False
        if gap and len({self._function_on(line) for line in (first.stop - 1, second.start)}) > 1:
            return False
        own, amd = (
            b"".join(side[first.start : first.stop]) for side in (self._unit.analysis(_own_lines), self._texts.amd)
        )
        is_open = amd.count(b"{") - amd.count(b"}") != own.count(b"{") - own.count(b"}")
        return sum(bool(self._texts.shared[line]) for line in gap) <= (_LONGEST_BLOCK if is_open else _LONGEST_GAP)

    def _function_on(self, line: int) -> Function | None:
        return self._unit.scopes.function_at(self._unit.source.line_span(line + 1)[0])

    def _whole(self, line: int) -> range:
        """A logical line, or the whole call of a macro around it: the language allows no directive inside one."""
        code, lines = self._unit.code, self._logical(line, line)
        if self.directive_on(lines):
            return lines
        while True:
            edges = (self._unit.source.line_span(lines.start + 1)[0], self._unit.source.line_span(lines.stop)[1])
            calls = [opening for edge in edges for opening in self._macro_calls_around(edge)]
            ends = [self._line_at(at) for opening in calls for at in (code.before(opening).start, code.pairs[opening])]
            wider = self._logical(min([lines.start, *ends]), max([lines.stop - 1, *ends]))
            if wider == lines or self._has_barrier(wider):
                return lines
            lines = wider

    def _macro_calls_around(self, offset: int) -> Iterator[int]:
        code, opening = self._unit.code, self._unit.code.enclosing(offset)
        while opening is not None:
            name = code.before(opening).text
            is_macro = name.isupper() or name == b"assert" or self._unit.visible.has(macro_names, name)
            if code.text[opening] == ord("(") and is_macro:
                yield opening
            opening = code.enclosing(opening)


def _guards(texts: Texts, runs: Sequence[range]) -> dict[range, bytes]:
    """A new guard keeps the numbers of the lines after it if kernels report them, so that NVIDIA's code is the same."""
    old = {line for guard in texts.earlier for line in guard.lines}
    new = [lines for lines in runs if old.isdisjoint(lines)]
    telling = sorted(_telling_lines(texts.unit)) if new else []
    newline = texts.written.newline

    def tells(start: int, stop: int) -> bool:
        return bisect_left(telling, start) < bisect_left(telling, stop)

    def numbered(line: int, ahead: int = 0) -> bytes:
        number = presumed_line(texts.written, line + 1) - ahead
        return b"#line %d  // keeps __LINE__ and assert as they were%s" % (number, newline) if number > 0 else b""

    pieces = {lines: _guard(texts, lines) for lines in runs}
    for lines, following in zip(new, [*(lines.start for lines in new[1:]), len(texts.shared)], strict=False):
        before = numbered(lines.start, len(lines) + 2) if tells(lines.start, lines.stop) else b""
        pieces[lines] = before + pieces[lines] + (numbered(lines.stop) if tells(lines.stop, following) else b"")
    return pieces


def _guard(texts: Texts, lines: range) -> bytes:
    newline = texts.written.newline
    nvidia = texts.unit.analysis(_own_lines)

    def text(side: Sequence[bytes]) -> bytes:
        whole = b"".join(side[line] for line in lines if texts.shared[line] or side[line].strip())
        return whole if whole.endswith((b"\n", b"\r")) else whole + newline

    opening = OPENING + mark(texts.reasons(lines)) + newline
    return opening + text(texts.amd) + b"#else" + newline + text(nvidia) + b"#endif" + newline


def _telling_lines(unit: Unit) -> Iterator[int]:
    """All but those of host functions, whose messages had better name the line that an editor shows."""
    code = unit.code
    for use in code.occurrences(*(word for word in code.words if _tells_the_line(unit, word))):
        function = unit.scopes.function_at(use.start)
        is_host = function and unit.analysis_of(_is_all_host_code, function)
        if not is_host and not code.directive_at(use.start):
            yield unit.source.position(use.start)[0] - 1


def _is_all_host_code(unit: Unit, function: Function) -> bool:
    words = frozenset(unit.code.words_in(*function.body))
    return is_host_only(unit, function) and b"__device__" not in with_macros(unit, words)


def _tells_the_line(unit: Unit, word: bytes) -> bool:
    return any(re.fullmatch(_TELLS_THE_LINE, inner) for inner in with_macros(unit, frozenset([word])))


def _choice(texts: Texts, lines: range) -> bytes:
    """No guard can hold an `#if` without its `#endif`, so the condition itself chooses."""
    nvidia = b"".join(texts.unit.analysis(_own_lines)[lines.start : lines.stop])
    head, condition = _as_expression(nvidia)
    _, amd = _as_expression(b"".join(texts.amd[lines.start : lines.stop]))
    for start, end in reversed(lex(amd).comments):
        amd = amd[:start] + b" " + amd[end:]
    amd = re.sub(rb"\bdefined (\w+)", rb"defined(\1)", b" ".join(re.sub(rb"\\\s*[\r\n]", b" ", amd).split()))
    body = condition.rstrip(b"\r\n")
    choice = head + CHOICE + amd + b" : " + body + mark(texts.reasons(lines)) + condition[len(body) :]
    written = texts.written.data[texts.written.line_span(lines.start + 1)[0] : texts.written.line_span(lines.stop)[1]]
    return written if unformatted([written]) == unformatted([choice]) else choice


def _as_expression(directive: bytes) -> tuple[bytes, bytes]:
    """A conditional's line as `#if ` or `#elif `, and the rest."""
    found = re.search(rb"#\s*(?:el)?if(?:(n?)def\s+(\w+)|[ \t]*)", directive)
    assert found
    if found[2] is None:
        return directive[: found.end()].rstrip() + b" ", directive[found.end() :]
    test = b"%sdefined(%s)" % (b"!" if found[1] else b"", found[2])
    return directive[: found.start(1)] + b" ", test + directive[found.end() :]
