"""Recognise nvcc in a Makefile's words."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.commands import program_candidates
from hipport.buildfiles.make.syntax import REFERENCE, Kind, Statement

NVCC_ITSELF = "<nvcc>"
"""Stands where a variable's name would, for nvcc written out."""

_NAMES_NVCC = r"""["']?(?:[^-=][^=]*/|\$[({][\w.-]+[)}])?nvcc(?:\.exe|-[\d.]+)?["']?"""
_LOOKS_FOR_NVCC = (
    r"""["']?(?:\$[({]shell\s+(?:which|command\s+-v|type\s+-[pP])\s+\S*\bnvcc\b[^|;]*[)}]"""
    r"|\$[({](?:firstword\s+\$[({])?(?:wildcard|realpath|or)\s.*/nvcc\b.*)[\"']?"
)
_NVCC = r"""["']?(?P<nvcc>nvcc)["']?"""
_OPERAND = r"""["']?\$[({](?P<variable>[\w.-]+)[)}]["']?"""


def names_nvcc(text: str) -> bool:
    """Whether a word is nvcc, by name or by path."""
    return "nvcc" in text and re.fullmatch(_NAMES_NVCC, text) is not None


def names_host_compiler(text: str) -> bool:
    """Whether a word is a compiler that takes C++, by name or by path."""
    return re.fullmatch(r"(?:[^-=][^=]*[/-])?(?:(?:g|c|clang)\+\+|gcc|cc|clang)(?:-[\d.]+)?", text) is not None


def looks_for_nvcc(text: str) -> bool:
    """Whether a word expands to the path of nvcc, if there is one."""
    return "nvcc" in text and re.fullmatch(_LOOKS_FOR_NVCC, text, re.DOTALL) is not None


def comparison_with_nvcc(statement: Statement) -> re.Match[str] | None:
    """Matches `ifeq ($(NAME),nvcc)`, with the groups `variable` and `nvcc`."""
    if statement.kind is not Kind.CONDITION or "nvcc" not in statement.body.text:
        return None
    patterns = (rf"\s*\(?\s*{left}[\s,]+{right}\s*\)?\s*" for left, right in permutations((_OPERAND, _NVCC)))
    return next(filter(None, (re.fullmatch(pattern, statement.body.text) for pattern in patterns)), None)


def possible_compilers(command: Sequence[Word]) -> Iterator[tuple[int, str]]:
    """The places in a command that run nvcc if a variable holds it, each with that variable."""
    for index, word in program_candidates(command):
        if names_nvcc(word.text) or looks_for_nvcc(word.text):
            yield index, NVCC_ITSELF
        elif last := re.search(rf"(?:^|[/)}}]){REFERENCE}$", word.text.strip("\"'")):
            yield index, last[1]
