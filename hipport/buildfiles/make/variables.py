"""Work out what a Makefile's variables are for, from how they are set and used in every branch."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, permutations

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.commands import commands, program_candidates
from hipport.buildfiles.make.syntax import Kind, Statement, assignment, references, variable_of, variables_in, words
from hipport.buildfiles.reach import reached_from
from hipport.nvcc.libraries import TOOLKIT_FOLDER, TOOLKIT_VARIABLE

_REFERENCE = r"\$[({]([\w.-]+)[)}]"
_LOOKS_FOR_NVCC = (
    r"""["']?(?:\$[({]shell\s+(?:which|command\s+-v|type\s+-[pP])\s+\S*\bnvcc\b[^|;]*[)}]"""
    r"|\$[({](?:firstword\s+\$[({])?(?:wildcard|realpath|or)\s.*/nvcc\b.*)[\"']?"
)
_NVCC = r"""["']?(?P<nvcc>nvcc)["']?"""
_OPERAND = r"""["']?\$[({](?P<variable>[\w.-]+)[)}]["']?"""
_BUILT_IN_RULE_FLAGS = {"CC": "CFLAGS", "CXX": "CXXFLAGS"}


def names_nvcc(text: str) -> bool:
    """Whether a word is nvcc, by name or by path."""
    return re.fullmatch(r"""["']?(?:[^-=][^=]*/|\$[({][\w.-]+[)}])?nvcc(?:\.exe|-[\d.]+)?["']?""", text) is not None


def looks_for_nvcc(text: str) -> bool:
    """Whether a word expands to the path of nvcc, if there is one."""
    return re.fullmatch(_LOOKS_FOR_NVCC, text, re.DOTALL) is not None


def comparison_with_nvcc(statement: Statement) -> re.Match[str] | None:
    """Matches `ifeq ($(NAME),nvcc)`, with the groups `variable` and `nvcc`."""
    if statement.kind is not Kind.CONDITION:
        return None
    patterns = (rf"\s*\(?\s*{left}[\s,]+{right}\s*\)?\s*" for left, right in permutations((_OPERAND, _NVCC)))
    return next(filter(None, (re.fullmatch(pattern, statement.body.text) for pattern in patterns)), None)


class Variables:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements = [inner for statement in statements for inner in _with_evaluated(statement)]
        self.values: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            if statement.name:
                self.values[statement.name].append(statement)
        self._text = "\n".join(statement.body.text for statement in self.statements)
        compared = {match["variable"] for match in map(comparison_with_nvcc, self.statements) if match}
        self._selectors = compared - self._reached(self._programs()) if compared else set()

        self.compilers = {"HIPCC_COMMAND"} | ({"NVCC"} - self.values.keys())
        """Those that start an nvcc command."""
        self._grow(self.compilers, self._starts_nvcc_command)
        self.toolkits = self._toolkit_seeds()
        """Those that hold the toolkit's folder."""
        self._grow(self.toolkits, self._names_toolkit)
        self.options = self._reached(self._option_seeds())
        """Those whose words end up on nvcc's command line."""
        listed = r"(?:(?<![\w-])-l|addprefix\s+-l\s*,\s*|patsubst\s+%,\s*-l%,\s*)\$[({]([\w.-]+)|\$[({]([\w.-]+):%=-l%"
        listed += r"|foreach\s+(?:\w+)\s*,\s*\$[({]([\w.-]+)[)}]\s*,\s*-l\$"
        self.library_names = self._reached("".join(match) for match in re.findall(listed, self._text))
        """Those that hold what follows `-l`."""

    def compiler_index(self, command: Sequence[Word]) -> int | None:
        """Where nvcc stands in a command, if the command runs it."""
        for index, word in program_candidates(command):
            last = re.search(rf"(?:^|[/)}}]){_REFERENCE}$", word.text.strip("\"'"))
            if names_nvcc(word.text) or looks_for_nvcc(word.text) or (last and last[1] in self.compilers):
                return index
        return None

    def texts_behind(self, text: str) -> Iterator[str]:
        """A text and the values of all the variables that it reaches."""
        yield text
        for name in self._reached(variables_in(text)):
            yield from (statement.body.text for statement in self.values.get(name, ()))

    def is_always_set(self, name: str) -> bool:
        return any(not statement.conditional for statement in self.values.get(name, ()))

    def _grow(self, found: set[str], belongs: Callable[[Statement], bool]) -> None:
        users = defaultdict(list)
        pending = [statement for statement in self.statements if statement.kind is Kind.ASSIGNMENT]
        for statement in pending:
            for name in variables_in(statement.body.text):
                users[name].append(statement)
        while pending:
            statement = pending.pop()
            if statement.name not in found and belongs(statement):
                found.add(statement.name)
                pending += users[statement.name]

    def _reached(self, names: Iterable[str]) -> set[str]:
        return reached_from(names, self._made_from)

    def _made_from(self, name: str) -> list[str]:
        return [inner for value in self.values.get(name, ()) for inner in variables_in(value.body.text)]

    def _programs(self) -> Iterator[str]:
        yield from _BUILT_IN_RULE_FLAGS
        for statement in self.statements:
            for command in commands(words(statement.body)) if statement.kind is Kind.RECIPE else ():
                for _, word in islice(program_candidates(command), 2):
                    yield from variables_in(word.text)

    def _starts_nvcc_command(self, statement: Statement) -> bool:
        if statement.name in self._selectors:
            return False  # Its value only chooses a branch, and is never run.
        return self.compiler_index(next(commands(words(statement.body)))) is not None

    def _toolkit_seeds(self) -> set[str]:
        found = set(re.findall(rf"{_REFERENCE}/+bin/+nvcc\b", self._text))
        # CUDA_DIR could be a folder of the project's own; it is not when the environment has to supply it.
        for name in re.findall(rf"{_REFERENCE}/+(?:include|lib|lib64|bin)\b", self._text):
            values = [statement.body.text for statement in self.values.get(name, ())]
            outside = not values or any(re.search(r"nvcc|NVCC|^\s*/usr/?\s*$|/(?i:cuda)-\$", text) for text in values)
            if outside and re.fullmatch(TOOLKIT_VARIABLE, name):
                found.add(name)
        return found - {"ROCM_PATH"}

    def _names_toolkit(self, statement: Statement) -> bool:
        value = statement.body.text.strip().strip("\"'").rstrip("/")
        name = variable_of(value) or ""
        from_environment = name not in self.values and re.fullmatch(TOOLKIT_VARIABLE, name)
        return bool(re.fullmatch(TOOLKIT_FOLDER, value) or name in self.toolkits or from_environment)

    def _option_seeds(self) -> Iterator[str]:
        yield from (name for name in self.values if re.search(r"(?i)^(?:nvcc|nvcu|cuda|cu)_?(?:flags|opts)$", name))
        for compiler, flags in _BUILT_IN_RULE_FLAGS.items():
            if compiler in self.compilers:
                yield from (flags, "CPPFLAGS", "LDFLAGS", "LDLIBS")
        for statement in self.statements:
            for command in commands(words(statement.body)):
                index = self.compiler_index(command)
                for word in command[index:] if index is not None else ():
                    yield from variables_in(word.text)


def _with_evaluated(statement: Statement) -> Iterator[Statement]:
    """A statement, and the assignments that it makes through `$(eval ...)`."""
    yield statement
    pending = [statement.body] if "eval" in statement.body.text else []
    while pending:
        for reference in references(pending.pop()):
            pending += reference.arguments or ()
            if reference.name == "eval" and reference.arguments and (inner := assignment(reference.arguments[0])):
                yield inner._replace(conditional=True)
