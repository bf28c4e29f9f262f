"""What one Makefile says about each variable, whichever other files it is read with."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from hashlib import blake2b
from itertools import islice

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.commands import PRINTERS, commands, program_candidates, program_name
from hipport.buildfiles.make.compiler import comparison_with_nvcc, names_host_compiler, names_nvcc, possible_compilers
from hipport.buildfiles.make.syntax import (
    REFERENCE,
    Kind,
    Statement,
    TooDeepError,
    assignment,
    references,
    variable_of,
    variables_in,
    words,
)
from hipport.buildfiles.nvidia_tools import tool_advice
from hipport.nvcc.libraries import TOOLKIT_FOLDER

TOOLKIT_ITSELF = "<toolkit>"
"""Stands where a variable's name would, for the toolkit's folder written out."""

OPENMP = r"-fopenmp(?![\w-])"

_LISTED_LIBRARIES = (
    r"(?:(?<![\w-])-l|addprefix\s+-l\s*,\s*|patsubst\s+%,\s*-l%,\s*)\$[({]([\w.-]+)|\$[({]([\w.-]+):%=-l%"
    r"|foreach\s+(?:\w+)\s*,\s*\$[({]([\w.-]+)[)}]\s*,\s*-l\$"
)


class Fact(Enum):
    """Those with a comment have details: other variables, unless it says otherwise."""

    IS_SET = auto()
    IS_ALWAYS_SET = auto()
    IS_SET_FOR_A_TARGET = auto()
    IS_RUN = auto()
    IS_COMPARED_WITH_NVCC = auto()
    IS_ABOVE_NVCC = auto()
    IS_ABOVE_USUAL_FOLDERS = auto()
    IS_SET_FROM_OUTSIDE = auto()
    FOLLOWS_LIBRARY_OPTION = auto()
    HOLDS_COMMA_LIST = auto()
    HOLDS_HOST_COMPILER = auto()
    MENTIONS_CUDA = auto()
    """Of no variable, and without details."""
    NAMES_NVCC = auto()
    """Likewise."""
    GIVEN_OPENMP = auto()
    """Of no variable: the possible compilers of the commands that name OpenMP's option."""
    OPENMP_IN = auto()
    """Of no variable: those whose values name OpenMP's option."""
    MADE_FROM = auto()
    """Those that its values refer to."""
    GOES_INTO = auto()
    """Those whose values refer to it."""
    STARTS_WITH = auto()
    """The possible compilers of a value, read as a command."""
    COMES_AFTER = auto()
    """The possible compilers of a command that it is a part of."""
    IN_RECIPE = auto()
    """For each recipe's command that it is a part of, the possible compilers with blanks between."""
    EQUALS = auto()
    """The one that a value consists of."""
    HEADERS_OF = auto()
    """The one whose folder of headers a value names."""
    NEEDS_ADVICE = auto()
    """What to say about the program that a value names."""


class Facts:
    """Those of one file. Files that say the same of a variable, as most do of CFLAGS, have equal details."""

    def __init__(self, statements: Sequence[Statement] = ()) -> None:
        self.statements = statements

    @cached_property
    def details(self) -> dict[tuple[Fact, str], tuple[str, ...]]:
        found: dict[tuple[Fact, str], dict[str, None]] = {}
        with suppress(TooDeepError):  # porting this file reports it
            for statement in (inner for outer in self.statements for inner in _with_evaluated(outer)):
                for fact, name, detail in (*_uses(statement), *(_values(statement) if statement.name else ())):
                    found.setdefault((fact, name), {})[detail] = None
        return {key: tuple(details) for key, details in found.items()}


_Found = Iterator[tuple[Fact, str, str]]


def _each(fact: Fact, names: Iterable[str], detail: str = "") -> _Found:
    return ((fact, name, detail) for name in names)


def _uses(statement: Statement) -> _Found:
    text = statement.body.text
    if re.search(r"(?i)nvcc|cuda|HIPCC_COMMAND|ROCM_PATH|amdhip64", text):
        yield Fact.MENTIONS_CUDA, "", ""
        yield from _each(Fact.NAMES_NVCC, ("" for word in text.split() if names_nvcc(word) or word == "$(NVCC)"))
    if re.search(OPENMP, text):
        yield Fact.OPENMP_IN, "", statement.name
        for command in commands(words(statement.body)):
            if any(re.search(OPENMP, word.text) for word in command):
                yield from ((Fact.GIVEN_OPENMP, "", name) for _, name in possible_compilers(command))
    if "$" not in text:
        return
    if compared := comparison_with_nvcc(statement):
        yield Fact.IS_COMPARED_WITH_NVCC, compared["variable"], ""
    if "/" in text:
        yield from _each(Fact.IS_ABOVE_NVCC, re.findall(rf"{REFERENCE}/+bin/+nvcc\b", text))
        yield from _each(Fact.IS_ABOVE_USUAL_FOLDERS, re.findall(rf"{REFERENCE}/+(?:include|lib|lib64|bin)\b", text))
    if "-l" in text:
        yield from _each(Fact.FOLLOWS_LIBRARY_OPTION, map("".join, re.findall(_LISTED_LIBRARIES, text)))
    for command in commands(words(statement.body)):
        yield from _after_compilers(command)
        if statement.kind is Kind.RECIPE and program_name(command) not in PRINTERS:
            compilers = " ".join(name for _, name in islice(possible_compilers(command), 3))
            yield from _each(Fact.IN_RECIPE, (name for word in command for name in variables_in(word.text)), compilers)
        for _, word in islice(program_candidates(command), 2) if statement.kind is Kind.RECIPE else ():
            yield from _each(Fact.IS_RUN, variables_in(word.text))


def _after_compilers(command: Sequence[Word]) -> _Found:
    """Each word of `$(A) $(B) $(C)` may be the compiler, so each place refers to the one before and not to them all."""
    compilers = dict(possible_compilers(command))
    place = ""
    for index, word in enumerate(command):
        if index in compilers and place:
            earlier, place = place, _either(place, compilers[index])
            yield from ((Fact.STARTS_WITH, place, name) for name in (earlier, compilers[index]))
        elif index in compilers:
            place = compilers[index]
        if place:
            yield from _each(Fact.COMES_AFTER, variables_in(word.text), place)


def _either(first: str, second: str) -> str:
    """A short name for a made-up variable that holds nvcc if one of two does. It is the same in every file."""
    return f"<{blake2b(ascii((first, second)).encode(), digest_size=16).hexdigest()}>"


def _values(statement: Statement) -> _Found:
    name, text = statement.name, statement.body.text
    holds = {
        Fact.IS_SET: True,
        Fact.IS_ALWAYS_SET: not statement.conditional,
        Fact.IS_SET_FOR_A_TARGET: statement.is_for_a_target,
        Fact.IS_SET_FROM_OUTSIDE: re.search(r"nvcc|NVCC|^\s*/usr/?\s*$|/(?i:cuda)-\$", text),
        Fact.HOLDS_COMMA_LIST: has_comma_list(text),
        Fact.HOLDS_HOST_COMPILER: any(map(names_host_compiler, text.split()[:2])),
    }
    yield from ((fact, name, "") for fact, is_true in holds.items() if is_true)
    for inner in variables_in(text):
        yield from ((Fact.MADE_FROM, name, inner), (Fact.GOES_INTO, inner, name))
    if owner := headers_owner(text):
        yield Fact.HEADERS_OF, name, owner
    if advice := tool_advice(text.strip()):
        yield Fact.NEEDS_ADVICE, name, advice
    if statement.kind is Kind.ASSIGNMENT:
        for _, compiler in possible_compilers(next(commands(words(statement.body)))):
            yield Fact.STARTS_WITH, name, compiler
        value = text.strip().strip("\"'").rstrip("/")
        if equal := TOOLKIT_ITSELF if re.fullmatch(TOOLKIT_FOLDER, value) else variable_of(value):
            yield Fact.EQUALS, name, equal


def has_comma_list(text: str) -> bool:
    """Whether options are joined by commas, other than those for the linker, the assembler or the preprocessor."""
    return re.search(r",-|(?i:\$[({]comma[)}])", re.sub(r"-W[lap],\S*", "", text)) is not None


def headers_owner(text: str) -> str | None:
    """The variable, if the text is a path from it to a folder of headers such as the toolkit's."""
    if "/include" not in text:
        return None
    root = rf"{TOOLKIT_FOLDER}|\$[({{](?P<owner>[^$(){{}}]+)[)}}]"
    match = re.fullmatch(rf"""\s*["']?(?:{root})(?:/targets/[^/]+)?/+include/*["']?\s*""", text)
    return (match["owner"] or TOOLKIT_ITSELF) if match else None


def _with_evaluated(statement: Statement) -> Iterator[Statement]:
    """A statement, and the assignments that it makes through `$(eval ...)`."""
    yield statement
    pending = [statement.body] if "eval" in statement.body.text else []
    while pending:
        for reference in references(pending.pop()):
            pending += reference.arguments or ()
            if reference.name == "eval" and reference.arguments and (inner := assignment(reference.arguments[0])):
                yield inner._replace(conditional=True)
