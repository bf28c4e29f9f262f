"""Tells the files on a command line from nvcc's options and their values."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.nvcc.options import read_option
from hipport.nvcc.table import Mode


class Argument(NamedTuple):
    words: tuple[str, ...]
    name: str
    """nvcc's short name for the option. Empty for a file, and for an option that nvcc does not know."""
    value: str

    @property
    def is_file(self) -> bool:
        return not self.words[0].startswith(("-", "@"))


def read_arguments(words: Sequence[str]) -> list[Argument]:
    arguments = []
    index = 0
    while index < len(words):
        reading = read_option(words, index)
        if reading.name == "-o" or (reading.option and reading.option.mode not in (None, Mode.LINK)):
            raise HipportError(f"{words[index]} cannot be used here: hipport builds the whole program, in its cache")
        arguments.append(Argument(tuple(words[index : index + reading.length]), reading.name, reading.value))
        index += reading.length
    return arguments


def split_files(words: Sequence[str]) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    """The files, and the options."""
    arguments = read_arguments(words)
    files = tuple(Path(argument.words[0]) for argument in arguments if argument.is_file)
    return files, tuple(word for argument in arguments if not argument.is_file for word in argument.words)
