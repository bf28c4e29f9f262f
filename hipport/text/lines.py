"""Work on a finding's source line, which may be a whole generated file that thousands of findings share."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from hipport.text.findings import Finding

T = TypeVar("T")

LONGEST_WHOLE = 1000
"""Reports and baselines repeat a line in full up to this many characters."""
_MARGIN = 250


def once_per_line(compute: Callable[[str], T]) -> Callable[[str], T]:
    """Remember the results for the latest lines. They are told apart by identity, which does not read them."""
    remembered = lru_cache(maxsize=8)(lambda _, line: compute(line))
    return lambda line: remembered(id(line), line)


class Window(NamedTuple):
    """A finding's line or, if that is overlong, the part around the finding."""

    skipped: int
    """How many characters of the line are left out in front."""
    before: str
    after: str
    """From the finding's column on."""
    is_whole: bool


def window(finding: Finding) -> Window:
    line, offset = finding.source_line, finding.column - 1
    index = min(offset if line.isascii() else bisect_left(_byte_offsets(line), offset), len(line))
    if len(line) <= LONGEST_WHOLE:
        return Window(0, line[:index], line[index:], is_whole=True)
    start = max(index - _MARGIN, 0)
    return Window(start, line[start:index], line[index : index + _MARGIN], is_whole=False)


@once_per_line
def _byte_offsets(line: str) -> Sequence[int]:
    """Where each character starts, since columns count bytes. U+FFFD stands for a byte of Latin-1."""
    sizes = (1 if character == "\ufffd" else len(character.encode()) for character in line)
    return array("I", accumulate(sizes, initial=0))
