"""Give HIP's platform macro to a Makefile's host compilers. In a port for both vendors, the sources' guards test it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, replaced
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.host_sources import sources_with_cuda
from hipport.buildfiles.make.commands import PRINTERS, commands, program_candidates, program_name
from hipport.buildfiles.make.syntax import Kind, Statement, variable_of, variables_in, words
from hipport.buildfiles.make.variables import Variables
from hipport.text import suffixes
from hipport.text.findings import Finding

MACRO = "$(HIP_CPPFLAGS)"
_CARRIER = f"%: private override {{}} += {MACRO}"
"""Adds the macro to a variable when a recipe runs, whatever has been assigned to it by then."""

_OTHER_COMPILERS = r"(?:\S*/)?(?:mpi(?:cc|cxx|CC|c\+\+|icc|icpc|icpx)|ic[cx]|icp[cx]|nvc\+\+)|\$[({]\w*(?:CC|CXX)[)}]"
_HOLDS_OPTIONS = r"(?i)(?!LD).*(?:flags|opts|options|defs|defines)(?:_\w+)?"
_HOLDS_NO_SOURCE = r"(?i).*(?:obj|lib|flag|opt|inc|target|exe|out|bin|dir|path|home).*|LD.*"
_ELSEWHERE = r"\.\.(?!\.)|[)}]/|^vpath\b"
_TAKES_A_VALUE = r"-[oxDUILlz]|-X\w+|-M[FTQ]|-i\w+"


@lru_cache(maxsize=1)
def has_host_sources(context: BuildContext) -> bool:
    return any(map(suffixes.is_host_source, context.files))


def may_compile_cuda_users(path: str, statements: Sequence[Statement], context: BuildContext) -> bool:
    """Whether a Makefile that has no word of CUDA may be given a source that has. A vendored library's is not."""
    folder, name = posixpath.split(path)
    leaves_folder = not name.lower().endswith("makefile") or any(
        item.kind is Kind.INCLUDE or item.name == "VPATH" or re.search(_ELSEWHERE, item.body.text)
        for item in statements
    )
    return any(leaves_folder or each.startswith(posixpath.join(folder, "")) for each in sources_with_cuda(context))


def may_use_built_in_rules(statements: Sequence[Statement], context: BuildContext) -> bool:
    """Whether it names an object, a source, or a program that make can build from a source of that name."""
    bodies = (item.body.text for item in statements if item.kind in (Kind.ASSIGNMENT, Kind.OTHER))
    names = {name for body in bodies for name in re.findall(r"[\w.+-]+", body)}
    has_files = any(name.endswith(suffixes.OBJECTS) or suffixes.is_host_source(name) for name in names)
    return has_files or not names.isdisjoint(_programs(context))


@lru_cache(maxsize=1)
def _programs(context: BuildContext) -> set[str]:
    return {PurePosixPath(path).stem for path in sources_with_cuda(context)}


def platform_macro(statements: Sequence[Statement], variables: Variables, text: str) -> tuple[list[str], list[Finding]]:
    """The opening lines that have variables carry it, and the changes to the recipes that have no such variable."""
    is_open = "/rocm.mk" not in text  # Otherwise the opening lines are the maintainer's.
    theirs = set(re.findall(r"(\S+) \+= \$\(HIP_CPPFLAGS\)", text))
    carriers: set[str] = set()
    changes = []
    for compiler, arguments in _host_compiles(statements, variables):
        if not theirs.isdisjoint(variables_in(" ".join(arguments))):
            continue
        names = list(_option_variables(arguments, variables)) if is_open else []
        if not names:
            message = "a host compiler needs HIP's platform macro, which the guards in the sources test"
            changes.append(replaced(compiler.end, compiler.end, f" {MACRO}", pages.OPTION, message, routine=True))
        elif carriers.isdisjoint(names):
            carriers.add(names[0])
    return [_CARRIER.format(name) for name in sorted(carriers)], changes


def _host_compiles(statements: Sequence[Statement], variables: Variables) -> Iterator[tuple[Word, list[str]]]:
    prerequisites: list[str] = []
    for statement in statements:
        if statement.kind is Kind.OTHER and ":" in statement.body.text:
            prerequisites = statement.body.text.partition(":")[2].split()
        for command in commands(words(statement.body)) if statement.kind is Kind.RECIPE else ():
            if variables.compiler_index(command) is not None or program_name(command) in PRINTERS:
                continue
            for index, word in program_candidates(command):
                bare = word._replace(text=re.sub(r"^\$[({]\w+[)}](?=[$a-z])", "", word.text))  # Such as $(Q).
                if variables.runs_host_compiler(bare) or re.fullmatch(_OTHER_COMPILERS, bare.text):
                    arguments = [each.text for each in command[index + 1 :]]
                    if MACRO not in arguments and _may_compile(arguments, [] if statement.name else prerequisites):
                        yield word, arguments
                    break


def _may_compile(arguments: Sequence[str], prerequisites: Sequence[str]) -> bool:
    """Whether a command may be more than a link."""

    def may_be_source(text: str) -> bool:
        if re.search(r"\$[<^?+]", text):
            return not prerequisites or any(may_be_source(re.sub(r"\$[<^?+]", "", each)) for each in prerequisites)
        is_unknown = any(not re.fullmatch(_HOLDS_NO_SOURCE, name) for name in variables_in(text)) or "$$" in text
        return suffixes.is_host_source(text) or (is_unknown and not suffixes.is_binary(text.rstrip(")}")))

    return "-c" in arguments or any(map(may_be_source, _by_themselves(arguments)))


def _by_themselves(arguments: Sequence[str]) -> Iterator[str]:
    pairs = zip(["", *arguments], arguments, strict=False)
    return (text for before, text in pairs if not (text.startswith("-") or re.fullmatch(_TAKES_A_VALUE, before)))


def _option_variables(arguments: Sequence[str], variables: Variables) -> Iterator[str]:
    """A target's own value for a variable would hide what a pattern adds to it."""
    names = (variable_of(text) or "" for text in _by_themselves(arguments) if text.startswith("$"))
    return (name for name in names if re.fullmatch(_HOLDS_OPTIONS, name) and not variables.is_set_for_a_target(name))
