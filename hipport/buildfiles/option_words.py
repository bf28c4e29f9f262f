"""Translate nvcc's options where they stand as words in a build file, among references to variables."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, replaced
from hipport.nvcc.options import HEADER_SWITCHES, Reading, read_option
from hipport.text.findings import Finding, Severity

_FIRST_STAND_IN = 0x10000
STAND_IN = r"[\U00010000-\U0010ffff]"

_NO_PLACE_IN_A_BUILD = {
    "-odir": "has no counterpart in hipcc; name the output with -o",
    "-run": "has no counterpart in hipcc; run the program in a command of its own",
    "-run-args": "has no counterpart in hipcc; run the program in a command of its own",
}


class Masks:
    """Lets one character stand in for a piece of text, such as a variable, whose inside must not be read."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def hide(self, piece: str) -> str:
        self._pieces.append(self.reveal(piece))
        return chr(_FIRST_STAND_IN + len(self._pieces) - 1)

    def reveal(self, text: str) -> str:
        return re.sub(STAND_IN, lambda match: self._pieces[ord(match[0]) - _FIRST_STAND_IN], text)


class Found(NamedTuple):
    """An option that has to change."""

    span: Word
    """The option and its value."""
    reading: Reading
    first: int
    """The index of its first word."""

    def change(self, text: str | None) -> Finding:
        reading = self.reading
        rule = pages.LIBRARY if reading.name in ("-l", "") else pages.OPTION
        remark = reading.remark or (f"becomes {text}" if text else "is dropped")
        text = None if reading.severity is Severity.ERROR else text
        message = f"{self.span.text} {remark}"
        return replaced(self.span.start, self.span.end, text, rule, message, reading.severity, not reading.remark)


def find_options(words: Sequence[Word], values: Sequence[str], *, for_nvcc: bool) -> Iterator[Found]:
    """The options to change. `values` holds the words as the compiler will see them, with masks for the unknown parts.

    Unless the words are known to be `for_nvcc`, only libraries and the spellings that no other program has count.
    """
    index = 0
    while index < len(words):
        if not values[index].startswith("-") and "lib" not in values[index]:  # neither an option nor a library's file
            index += 1
            continue
        reading = read_option(values, index)
        option = reading.option
        if option and option.shared and not for_nvcc and not _means_cuda_anywhere(reading):
            reading = Reading(1, (values[index],))
        stop = index + reading.length
        reading = _in_a_build(reading, tuple(values[index:stop]))
        if reading.becomes != tuple(values[index:stop]) or reading.severity is Severity.ERROR:
            text = " ".join(word.text for word in words[index:stop])
            yield Found(Word(words[index].start, words[stop - 1].end, text), reading, index)
        index = stop


def _means_cuda_anywhere(reading: Reading) -> bool:
    if reading.name == "-arch":
        return reading.value.startswith(("sm_", "compute_"))
    return reading.name == "-l" or (reading.name in ("-D", "-U") and bool(re.match(HEADER_SWITCHES, reading.value)))


def _in_a_build(reading: Reading, written: tuple[str, ...]) -> Reading:
    """Adjust for what a command line translator does itself, and for a value that a later word will supply."""
    if reading.name in _NO_PLACE_IN_A_BUILD:
        return reading._replace(remark=_NO_PLACE_IN_A_BUILD[reading.name], severity=Severity.ERROR)
    if reading.option and reading.severity is Severity.ERROR and not reading.value and len(written) == 1:
        if reading.name == "-Xcompiler":
            return reading._replace(becomes=(), remark="", severity=Severity.NOTE)
        if reading.option.shared and reading.option.severity is not Severity.ERROR:
            return Reading(1, written)
    if reading.name == "-optf" and reading.value:
        remark = "becomes a response file; hipport has not read it, so replace nvcc's options in it"
        return reading._replace(becomes=(f"@{reading.value}",), remark=remark, severity=Severity.WARNING)
    if len(written) == 1 and written[0] == "".join(reading.becomes):
        return reading._replace(becomes=written)
    return reading
