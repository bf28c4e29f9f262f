"""What a Makefile's host compiler needs beside hipcc: LLVM's OpenMP library, and help with Thrust."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, replaced
from hipport.buildfiles.host_thrust import HOST_THRUST
from hipport.buildfiles.make.commands import PRINTERS, commands, program_candidates, program_name
from hipport.buildfiles.make.facts import OPENMP
from hipport.buildfiles.make.syntax import Kind, Statement, references, variables_in, words
from hipport.buildfiles.make.variables import Variables
from hipport.text import suffixes
from hipport.text.findings import Finding

LIBOMP = "$(HIP_OPENMP)"
LAUNCHER = "$(HIP_HOST)"

_LINKS_OPENMP = rf"{OPENMP}|(?:-Wl,(?:\S*,)?)?(?:-lgomp(?:,\S*)?|-l:libgomp\..*)|\S*/libgomp\.\S*"
_TAKE_ANY_WORDS = {"if": 1, "or": 0, "strip": 0, "foreach": 2}
"""The first argument of each function whose words go on, as they are, to wherever the call stands."""


def with_libomp(statement: Statement, variables: Variables) -> Iterator[Finding]:
    """Put LLVM's library before each mention of OpenMP that may reach a host compiler. launch.sh serves nvcc's."""
    if statement.kind not in (Kind.RECIPE, Kind.ASSIGNMENT) or not re.search("openmp|gomp", statement.body.text):
        return
    if statement.name in variables.options and statement.name not in variables.host_options:
        return
    for command in commands(words(statement.body)):
        if variables.compiler_index(command) is None and program_name(command) not in PRINTERS:
            yield from _before_openmp(command)


def _before_openmp(command: Sequence[Word]) -> Iterator[Finding]:
    before = ["", *(word.text for word in command)]
    for index, word in enumerate(command):
        option = index - (before[index] == "-Xlinker")
        is_value = re.match(r"-X\w+$|--\w+-options$", before[option])
        if re.fullmatch(_LINKS_OPENMP, word.text) and before[option] != LIBOMP and not is_value:
            message = f"{word.text} now links LLVM's OpenMP library, which hipcc's objects need"
            start = command[option].start
            yield replaced(start, start, f"{LIBOMP} ", pages.LIBRARY, message)
        for call in references(word):
            for argument in (call.arguments or ())[_TAKE_ANY_WORDS.get(call.name, len(call.span.text)) :]:
                yield from _before_openmp(words(argument))


def with_launcher(statement: Statement, variables: Variables) -> Iterator[Finding]:
    """Put host.sh before each host compiler in a recipe that may be given a C++ source."""
    for command in commands(words(statement.body)) if statement.kind is Kind.RECIPE else ():
        texts = [word.text for word in command]
        if variables.compiler_index(command) is not None or any(LAUNCHER in text for text in texts):
            continue
        for index, word in program_candidates(command):
            if quiet := re.match(r"\$[({]\w+[)}](?=.)(?![/-])", word.text):  # Such as $(Q), which is @ or nothing.
                word = Word(word.start + quiet.end(), word.end, word.text[quiet.end() :])
            if variables.runs_host_compiler(word):
                if any(map(_may_be_source, texts[index + 1 :])):
                    start = _launchers_start(command, index, word)
                    yield replaced(start, start, f"{LAUNCHER} ", pages.COMPILER, HOST_THRUST, routine=True)
                break


def _may_be_source(text: str) -> bool:
    return suffixes.language_of(text) == "c++" or bool(variables_in(text)) or re.search(r"\$[<^?+$]", text) is not None


def _launchers_start(command: Sequence[Word], index: int, compiler: Word) -> int:
    """A cache has to stay next to its compiler."""
    before = command[index - 1] if index else None
    if before and re.search(r"(?i)ccache|distcc|launcher", before.text):
        return before.end - len(before.text.lstrip("@+-"))
    return compiler.start
