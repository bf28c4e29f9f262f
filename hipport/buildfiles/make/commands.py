"""Find the commands, and the program that each one runs, in a list of shell words."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.syntax import blanked, part

PRINTERS = ("echo", "printf")

_SEPARATORS = (";", "&&", "||", "|", "&", "`", "(", ")")
_BEFORE_PROGRAM = r"if|then|else|elif|do|while|!|\{|time|env|exec|nice|ccache|sccache|distcc|[A-Za-z_]\w*=.*"


def commands(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    start = 0
    for index, word in enumerate(words):
        if word.text in _SEPARATORS:
            yield words[start:index]
            start = index + 1
    yield words[start:]


def without_prefix(word: Word) -> Word:
    """A word without the marks that tell make not to echo a command or to ignore its failure."""
    marks = len(word.text) - len(word.text.lstrip("@+-"))
    return part(word, marks) if marks else word


def program_candidates(command: Sequence[Word]) -> Iterator[tuple[int, Word]]:
    """The words that may be the program. One that is only references may be empty, or a launcher such as ccache."""
    for index, word in enumerate(command):
        bare = without_prefix(word) if index == 0 else word
        if bare.text and not re.fullmatch(_BEFORE_PROGRAM, bare.text, re.DOTALL):
            yield index, bare
            if blanked(bare.text).strip("$"):
                return


def program_name(command: Sequence[Word]) -> str:
    """The file name of the program, if it is written out."""
    candidates = list(program_candidates(command))
    return candidates[-1][1].text.strip("\"'").rpartition("/")[2] if candidates else ""
