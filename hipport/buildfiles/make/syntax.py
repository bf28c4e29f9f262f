"""Split a Makefile into statements, words and references, without expanding anything."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from hipport.buildfiles.changes import Word

MAX_NESTING = 50
"""References and function calls inside one another. Real Makefiles stay under ten."""

REFERENCE = r"\$[({]([\w.-]+)[)}]"
LOGICAL_LINE = r"(?>(?:[^\\\r\n]++|\\\r?\n|\\.?)+)"

_ARGUMENT_COUNTS = {
    **dict.fromkeys(("if", "foreach", "subst", "patsubst", "wordlist", "let"), 3),
    **dict.fromkeys(("addprefix", "addsuffix", "filter", "filter-out", "findstring", "join", "word", "file"), 2),
    **dict.fromkeys(("call", "and", "or"), 1000),
}
_MODIFIERS = r"(?:(?:override|export|private)[ \t]+)*"
_BLANK = r"(?:[ \t]|\\\r?\n)"


class TooDeepError(Exception):
    """References are nested deeper than MAX_NESTING."""


class Kind(Enum):
    ASSIGNMENT = auto()
    RECIPE = auto()
    CONDITION = auto()
    INCLUDE = auto()
    OTHER = auto()
    """A rule's own line, or bare function calls."""


class Statement(NamedTuple):
    kind: Kind
    body: Word
    """The value of an assignment, the commands of a recipe, or what follows a directive."""
    name: str = ""
    """The variable that is assigned, or that a line of a `define` belongs to."""
    operator: Word | None = None
    conditional: bool = False
    is_for_a_target: bool = False


class Line(NamedTuple):
    """A logical line, without its line end."""

    span: Word
    statements: tuple[Statement, ...]
    keyword: str
    """`if` for any that opens a conditional, `else`, `endif`, `define`, `endef`, or nothing."""
    is_defining: bool
    """A `define` is open at its end."""


class Reference(NamedTuple):
    """`$(NAME)`, `$(NAME:a=b)` or `$(function arguments)`."""

    span: Word
    name: str
    arguments: tuple[Word, ...] | None
    """None for a variable."""


def part(word: Word, start: int, end: int | None = None) -> Word:
    """A piece of a word, by offsets within it."""
    end = len(word.text) if end is None else end
    return Word(word.start + start, word.start + end, word.text[start:end])


def _reference_spans(text: str) -> Iterator[tuple[int, int]]:
    """The outermost references. One that is never closed runs to the end."""
    if "$" not in text:
        return
    opening, depth, start = "", 0, 0
    for match in re.finditer(r"\$[$({]|[({)}]", text):
        token = match[0]
        if not depth:
            if token in ("$(", "${"):
                opening, depth, start = token[1], 1, match.start()
        elif token[-1] == opening:
            depth += 1
            if depth > MAX_NESTING:
                raise TooDeepError
        elif opening + token in ("()", "{}"):
            depth -= 1
            if not depth:
                yield start, match.end()
    if depth:
        yield start, len(text)


@lru_cache(maxsize=1024)  # Each question about a statement or a word asks for this again.
def blanked(text: str) -> str:
    """The text with each reference filled with `$`, so that a pattern sees only what lies outside them."""
    pieces = []
    done = 0
    for start, end in _reference_spans(text):
        pieces += [text[done:start], "$" * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def references(word: Word) -> Iterator[Reference]:
    for start, end in _reference_spans(word.text):
        span = part(word, start, end)
        inside = part(span, 2, max(len(span.text) - 1, 2))
        if call := re.match(rf"([a-z-]+){_BLANK}+", inside.text):
            yield Reference(span, call[1], _arguments(part(inside, call.end()), _ARGUMENT_COUNTS.get(call[1], 1)))
        else:
            yield Reference(span, inside.text.partition(":")[0].strip(), None)


def _arguments(word: Word, count: int) -> tuple[Word, ...]:
    arguments: list[Word] = []
    depth = start = 0
    for match in re.finditer(r"[(),]", blanked(word.text)):
        depth += {"(": 1, ")": -1, ",": 0}[match[0]]
        if match[0] == "," and not depth and len(arguments) < count - 1:
            arguments.append(part(word, start, match.start()))
            start = match.end()
    return (*arguments, part(word, start))


def variables_in(text: str) -> list[str]:
    """The names of the variables that a text refers to, at any depth."""
    return re.findall(r"\$[({]([\w.-]+)[:)}]", text) + re.findall(r"\$[({]call[ \t]+([\w.-]+)", text)


def variable_of(text: str) -> str | None:
    """The variable, if the text is nothing but a reference to one."""
    match = re.fullmatch(r"""["']?\$[({]([\w.-]+)[)}]["']?""", text)
    return match[1] if match else None


def words(span: Word) -> list[Word]:
    """Words as a shell would split them. Its operators are words too."""
    start, _, text = span
    return [Word(start + first, start + last, text[first:last]) for first, last in _word_spans(text)]


@lru_cache(maxsize=1024)  # A statement is split for its facts, and again for its changes.
def _word_spans(text: str) -> list[tuple[int, int]]:
    quoted = r""""(?>(?:\\.|[^"\\])*)"|'[^']*+'"""
    word = rf"""(?>(?:[^ \t\r\n\\;|&`<>()"']++|{quoted}|\\[^\r\n]|["']|(?<=\$)<)+)"""
    pattern = rf"\d?>>?&?|&&|\|\||[;|&`()]|{word}|<"
    return [match.span() for match in re.finditer(pattern, blanked(text), re.DOTALL)]


def assignment(line: Word) -> Statement | None:
    """Read a line as an assignment, which may be for one target only."""
    outside = blanked(line.text)
    if "=" not in outside:
        return None
    pattern = rf"([^:=;]++::?(?!=))?[ \t]*+{_MODIFIERS}([^\s:=#]+?)(?>{_BLANK}*)(:{{1,3}}=|[+?!]?=)"
    match = re.match(pattern, outside)
    if not match:
        return None
    name = line.text[match.start(2) : match.end(2)]
    operator, has_target = part(line, *match.span(3)), bool(match[1])
    return Statement(Kind.ASSIGNMENT, part(line, match.end()), name, operator, has_target, has_target)


def _without_comment(line: Word) -> Word:
    comment = "#" in line.text and re.search(r"(?<!\\)#", blanked(line.text))
    return part(line, 0, comment.start()) if comment else line


class _Parser:
    def __init__(self) -> None:
        self.in_rule = False
        self.conditions = 0
        self.defining: list[str] = []
        self.recipe_prefix = "\t"
        self.keyword = ""

    def line(self, span: Word) -> Line:
        self.keyword = ""
        statements = tuple(self._read(span))
        return Line(span, statements, self.keyword, bool(self.defining))

    def _read(self, line: Word) -> Iterator[Statement]:
        owner = self.defining[-1] if self.defining else ""
        if line.text.startswith(self.recipe_prefix) and (self.in_rule or (owner and not assignment(line))):
            if not line.text[1:].lstrip(" \t@").startswith("#"):
                yield Statement(Kind.RECIPE, part(line, 1), owner)
            return
        line = _without_comment(line)
        directive = re.match(
            rf"[ \t]*{_MODIFIERS}(?:else[ \t]+(?=if))?([a-z-]+)(?![^ \t(])(?![ \t]*[:+?!]?=)", line.text
        )
        keyword, rest = (directive[1], part(line, directive.end())) if directive else ("", line)
        if keyword in ("ifeq", "ifneq", "ifdef", "ifndef"):
            self.keyword = "else" if line.text.lstrip().startswith("else") else "if"
            self.conditions += self.keyword == "if"
            yield Statement(Kind.CONDITION, rest)
        elif keyword in ("else", "endif"):
            self.keyword = keyword
            self.conditions -= keyword == "endif"
        elif keyword in ("define", "endef"):
            self.keyword, self.in_rule = keyword, False
            self.defining = [*self.defining, rest.text.strip(" \t:=+?")] if keyword == "define" else self.defining[:-1]
        elif keyword in ("include", "-include", "sinclude"):
            yield Statement(Kind.INCLUDE, rest)
        elif line.text.strip():
            yield from self._read_plain(line, owner)

    def _read_plain(self, line: Word, owner: str) -> Iterator[Statement]:
        outside = blanked(line.text)
        if assigned := assignment(line):
            self.in_rule = False
            if assigned.name == ".RECIPEPREFIX":
                self.recipe_prefix = assigned.body.text.strip()[:1] or "\t"
            yield assigned._replace(conditional=assigned.conditional or self.conditions > 0 or bool(owner))
        elif ":" in outside or not owner:
            self.in_rule = ":" in outside
            end = outside.find(";") if ";" in outside else len(outside)
            yield Statement(Kind.OTHER, part(line, 0, end))
            if end < len(outside):
                yield Statement(Kind.RECIPE, part(line, end + 1))
        else:
            yield Statement(Kind.RECIPE, line, owner)


def lines(text: str) -> Iterator[Line]:
    parser = _Parser()
    return (parser.line(Word(*line.span(), line[0])) for line in re.finditer(LOGICAL_LINE, text))


def parse(text: str) -> tuple[Statement, ...]:
    """The statements of every branch."""
    return tuple(statement for line in lines(text) for statement in line.statements)
