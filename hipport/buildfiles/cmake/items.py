"""Split a command's arguments into the items that a compiler would be given."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hipport.buildfiles.changes import Word, by_offset, closing_gaps, deletes
from hipport.buildfiles.cmake.syntax import unquoted
from hipport.nvcc.options import identify
from hipport.nvcc.table import Value
from hipport.syntax.spans import starting_in
from hipport.text.findings import Finding

_CONDITION = r"\$<(?:\$<(?>(?:[^<>]|<(?>(?:[^<>]|<[^<>]*+>)*)>)*)>|\$\{\w+\}|[01]|(?:BUILD|INSTALL)_INTERFACE):"
_QUOTED = r"""\\"(?>(?:(?!\\").)*)\\"|"[^"]*+"|'[^']*+'"""
_ITEM = rf"(?>(?:{_QUOTED}|\$<[A-Z_]+(?::[^<>]*+)?>|\\[^\r\n]|[^\s;>\\$]|\$(?!<))+)"
_FOR_CUDA = r"(?<!NOT:\$<)COMPILE_LANG(?:UAGE|_AND_ID):(?:CUDA|HIP)\b"


class Item(NamedTuple):
    word: Word
    argument: Word
    """The argument that it is in."""
    for_cuda: bool
    """A generator expression around it selects the CUDA language."""
    in_shell: bool = False
    """It follows `SHELL:`."""
    among_blanks: bool = False
    """Its argument holds a blank."""


def split_items(arguments: Sequence[Word]) -> Iterator[Item]:
    """Items end at blanks, semicolons and the borders of generator expressions, which may span arguments."""
    conditions: list[bool] = []
    previous = ""
    for argument in arguments:
        inside = unquoted(argument)
        if argument.text.startswith("[") or (_awaits_value(previous) and not re.search("[;>]", inside.text)):
            yield Item(argument, argument, any(conditions))
            previous = ""
            continue
        in_shell, has_blank = False, " " in argument.text
        previous = argument.text
        for match in re.finditer(rf"({_CONDITION})|(SHELL:)|({_ITEM})|>|\$<", inside.text):
            if match[1] or match[0] == "$<":
                conditions.append(re.search(_FOR_CUDA, match[0]) is not None)
            elif match[2]:
                in_shell = True
            elif match[3]:
                word = Word(inside.start + match.start(), inside.start + match.end(), match[3])
                yield Item(word, argument, any(conditions), in_shell, has_blank)
            else:
                del conditions[-1:]


def _awaits_value(argument: str) -> bool:
    option, value = identify(argument.strip('"'))
    return option is not None and option.name.startswith("-X") and option.value is not Value.NONE and value is None


def closing_blank_gaps(changes: list[Finding], words: Sequence[Word], text: str) -> list[Finding]:
    """Close the gaps that deleted words leave, but for those with a comment or a piece of syntax in them."""
    if not any(map(deletes, changes)):
        return changes
    ordered = sorted(changes, key=by_offset)
    closed: dict[Finding, Finding] = {}
    start = 0
    for index, word in enumerate(words, 1):
        if index == len(words) or text[word.end : words[index].start].strip(" \t\r\n;\\"):
            own = list(starting_in(ordered, (words[start].start, word.end), by_offset))
            closed.update(zip(own, closing_gaps(own, words[start:index], words[start].start), strict=True))
            start = index
    return [closed.get(change, change) for change in changes]
