"""Walk a Makefile's statements, words and function calls, and collect the changes."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, applied, caveat, closing_gaps, renamed, replaced, span_of, taken_in
from hipport.buildfiles.make import probes
from hipport.buildfiles.make.commands import PRINTERS, commands, program_name, without_prefix
from hipport.buildfiles.make.compiler import comparison_with_nvcc, looks_for_nvcc, names_nvcc
from hipport.buildfiles.make.options import host_options, port_options
from hipport.buildfiles.make.paths import port_paths, port_toolkit_variable
from hipport.buildfiles.make.syntax import (
    Kind,
    Reference,
    Statement,
    assignment,
    part,
    references,
    variable_of,
    variables_in,
    words,
)
from hipport.buildfiles.make.variables import Variables
from hipport.nvcc.libraries import find_library
from hipport.nvcc.options import identify
from hipport.settings import Settings
from hipport.syntax.spans import Spans
from hipport.text.findings import Finding, Severity

COMPILER = "$(HIPCC_COMMAND)"
"""A whole command, with its options."""
COMPILER_PATH = "$(HIPCC)"

_TAKE_A_PATH = (*probes.SEARCHES, "test", "[", "[[", "dirname", "readlink", "realpath", "ls", "find")
_PATH_FUNCTIONS = ("wildcard", "dir", "notdir", "realpath", "abspath")
_LIST_ARGUMENTS = {
    **dict.fromkeys(("if", "foreach", "call", "patsubst", "addprefix", "addsuffix"), 1),
    **dict.fromkeys(("or", "and", "strip", "sort", "filter-out", "firstword"), 0),
    "subst": 2,
}
"""The first argument of each function whose words go on to wherever the call stands."""


class Role(Enum):
    """What a list of words is known to be."""

    NVCC_COMMAND = auto()
    NVCC_OPTIONS = auto()
    """They reach nvcc through a variable, which a host compiler may share."""
    UNKNOWN = auto()
    LIBRARY_NAMES = auto()
    PATHS = auto()
    TEXT = auto()


_FOR_NVCC = (Role.NVCC_COMMAND, Role.NVCC_OPTIONS)


class Rewriter:
    def __init__(self, variables: Variables, settings: Settings) -> None:
        self.variables = variables
        self.settings = settings

    def statement(self, statement: Statement) -> list[Finding]:
        name, variables = statement.name, self.variables
        role = Role.NVCC_OPTIONS if name in variables.options else Role.UNKNOWN
        if statement.kind is Kind.RECIPE or (statement.operator and statement.operator.text == "!="):
            return self._script(statement.body, role)
        if (compared := comparison_with_nvcc(statement)) and compared["variable"] in variables.compilers:
            return [renamed(part(statement.body, *compared.span("nvcc")), COMPILER, pages.COMPILER)]
        if statement.kind is not Kind.ASSIGNMENT:
            return [change for reference in references(statement.body) for change in self._call(reference, Role.TEXT)]
        if name in variables.toolkits:
            return list(port_toolkit_variable(statement))
        if name in variables.compilers:
            return self._script(statement.body, role)
        return self._list(statement.body, Role.LIBRARY_NAMES if name in variables.library_names else role)

    def _script(self, span: Word, role: Role) -> list[Finding]:
        found = words(span)
        changes = [change for command in commands(found) for change in self._command(command, role)]
        if re.search(probes.PACKAGE_LISTS, span.text):
            taken = Spans(map(span_of, changes))
            free = (word for word in found if word.start not in taken)
            changes += (change for word in free for change in probes.port_package(word))
        return closing_gaps(changes, found, span.start)

    def _command(self, command: Sequence[Word], role: Role) -> list[Finding]:
        if answered := probes.answer(command, self.variables, self.settings):
            return [answered]
        index = self.variables.compiler_index(command)
        if index is not None:
            compiler = without_prefix(command[index])
            before = self._words(command[:index], Role.TEXT)
            return [*before, *self._compiler(compiler), *self._words(command[index + 1 :], Role.NVCC_COMMAND)]
        program = program_name(command)
        role = Role.TEXT if program in PRINTERS else Role.PATHS if program in _TAKE_A_PATH else role
        changes = [*probes.tool_caveats(command, self.variables), *self._words(command, role)]
        if role in (Role.UNKNOWN, Role.NVCC_OPTIONS):
            changes += _hidden_compilers(command)
        return changes

    def _compiler(self, word: Word) -> Iterator[Finding]:
        if quiet := re.match(r"\$[({]\w+[)}](?=nvcc|\$[({][\w.-]+[)}]$)", word.text):
            word = part(word, quiet.end())  # Such as $(Q), which is @ or nothing.
        # Quotes and a folder in front suit a path, and the variable now holds a command.
        variable = re.search(r"\$[({]([\w.-]+)[)}]$", word.text.strip("\"'"))
        text = variable[0] if variable and variable[1] in self.variables.compilers else COMPILER
        if text != word.text:
            yield renamed(word, text, pages.COMPILER)

    def _list(self, span: Word, role: Role) -> list[Finding]:
        found = words(span)
        return closing_gaps(self._words(found, role), found, span.start)

    def _words(self, found: Sequence[Word], role: Role) -> list[Finding]:
        inner = {word.start: self._word(word, role) for word in found}
        if role in (Role.PATHS, Role.TEXT):
            return [change for changes in inner.values() for change in changes]
        ported = [word._replace(text=applied(word, inner[word.start])) for word in found]
        for_host = role is not Role.NVCC_COMMAND
        outer = list(port_options(ported, self.variables, for_nvcc=role in _FOR_NVCC, for_host=for_host))
        rewritten = Spans(span_of(change) for change in outer if change.edits)
        for start, changes in inner.items():
            outer += taken_in(changes) if start in rewritten else changes
        return [*outer, *self._platform_macro(found, rewritten)] if for_host else outer

    def _platform_macro(self, found: Sequence[Word], rewritten: Spans) -> Iterator[Finding]:
        """Where CUDA's headers were put in reach of a host compiler, HIP's need to be told their platform."""
        texts = [word.text for word in found]
        for previous, word in zip(["", *texts], found, strict=False) if "$(HIP_CPPFLAGS)" not in texts else ():
            folder = word.text if previous in ("-I", "-isystem") else word.text[2:] * word.text.startswith("-I")
            if folder and word.start not in rewritten and self.variables.is_include_folder(folder):
                message = "a host compiler needs HIP's platform macro beside its headers"
                yield replaced(word.end, word.end, " $(HIP_CPPFLAGS)", pages.PATH, message, routine=True)
                return

    def _word(self, word: Word, role: Role) -> list[Finding]:
        if role is Role.PATHS and (names_nvcc(word.text) or (variable_of(word.text) or "") in self.variables.compilers):
            return [renamed(word, COMPILER_PATH, pages.COMPILER)]
        if role is not Role.TEXT and names_nvcc(word.text) and "/" in word.text:
            return [renamed(word, COMPILER_PATH, pages.COMPILER)]
        if role is Role.LIBRARY_NAMES and (library := find_library(word.text)):
            message = f"{word.text} {library.remark or f'becomes {library.hip}'}"
            routine = not library.remark
            return [replaced(word.start, word.end, library.hip, pages.LIBRARY, message, library.severity, routine)]
        changes = [] if role is Role.TEXT else list(port_paths(word, self.variables, is_searched=role is Role.PATHS))
        if "$" not in word.text:
            return changes
        paths = Spans(map(span_of, changes))
        for reference in references(word):
            if reference.span.start not in paths:
                changes += self._call(reference, role)
        return changes

    def _call(self, call: Reference, role: Role) -> list[Finding]:
        if call.arguments is None:
            return list(self._substitution(call))
        if call.name == "shell":
            return self._script(call.arguments[0], Role.UNKNOWN)
        if call.name == "eval" and (inner := assignment(call.arguments[0])):
            return self.statement(inner)
        if call.name == "addprefix" and len(call.arguments) == 2 and (change := self._prefixed(call, role)):
            return change
        is_search = call.name == "findstring" and call.arguments[0].text.strip() == "nvcc"
        if is_search and any(name in self.variables.compilers for name in variables_in(call.span.text)):
            return [renamed(call.arguments[0], "hipcc", pages.COMPILER)]
        if call.name in _PATH_FUNCTIONS:
            return self._list(call.arguments[0], Role.PATHS)
        first = _LIST_ARGUMENTS.get(call.name, len(call.arguments))
        return [
            change
            for index, argument in enumerate(call.arguments)
            for change in self._list(argument, role if index >= first else Role.TEXT)
        ]

    def _prefixed(self, call: Reference, role: Role) -> list[Finding]:
        """`$(addprefix -Xcompiler ,LIST)` and the like, where the option stands apart from its values."""
        prefix, values = call.arguments or ()
        option, _ = identify(prefix.text.strip())
        if option and option.name == "-l":
            return self._list(values, Role.LIBRARY_NAMES)
        if option and option.name == "-Xcompiler":
            changes = self._list(values, role)
            text = host_options(applied(values, changes).strip(), self.variables)
            return [*taken_in(changes), renamed(call.span, text, pages.OPTION)]
        if option and option.remark and not option.becomes and (role in _FOR_NVCC or not option.shared):
            return [replaced(call.span.start, call.span.end, "", pages.OPTION, f"{option.name} {option.remark}")]
        return []

    def _substitution(self, reference: Reference) -> Iterator[Finding]:
        """The options in `$(LIST:%=-gencode %)`."""
        if match := re.match(r"\$[({][\w.-]+:%=(?=-)", reference.span.text):
            yield from self._list(part(reference.span, match.end(), len(reference.span.text) - 1), Role.UNKNOWN)


def _hidden_compilers(command: Sequence[Word]) -> Iterator[Finding]:
    """CUDA compilers that are not the program of a command, or not nvcc."""
    for word in command:
        if re.match(r"--cuda-(?:gpu-arch|path)=(?!gfx)|--offload-arch=sm_", word.text):
            message = "this command compiles CUDA with clang; run $(HIPCC_COMMAND) here, without the --cuda options"
        elif re.fullmatch(r"""(?:[\w-]+=)?["']?nvcc(?:\s.*)?["']?""", word.text) or looks_for_nvcc(word.text):
            message = "nvcc is handed to another program here; give it $(HIPCC_COMMAND), with hipcc's options"
        else:
            continue
        yield caveat(word, pages.UNPORTED, message, Severity.WARNING)
