"""Find whole words in code."""

from bisect import bisect_left
from collections.abc import Iterator

from hipport.syntax.lexer import pattern_for

_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_SEARCHES_PER_INDEX = 200
"""Listing every word's places costs about as much as this many searches through the whole text."""
_BYTES_PER_MISS = 500
"""Finding the word inside a longer one costs about as much as searching this far."""
_BLANK = ord(" ")


def only_words(text: bytes) -> bytes:
    """The text with a blank for each byte that is no part of a word."""
    return text.translate(_WORDS_ONLY)


class WordFinder:
    """Searches the text until that has cost as much as an index would, and from then on uses one."""

    def __init__(self, text: bytes) -> None:
        self.spaced = b" %s " % only_words(text)
        """The words alone, one byte further on than in the text."""
        self._allowance = _SEARCHES_PER_INDEX * len(text)
        self._index: dict[bytes, list[int]] = {}

    def offsets(self, word: bytes, start: int, end: int) -> Iterator[int]:
        """Where a word stands whole in a span."""
        return self._searched(word, start, end) if self._allowance > 0 else self._looked_up(word, start, end)

    def _searched(self, word: bytes, start: int, end: int) -> Iterator[int]:
        # The text is mostly blanks, so a search with the blanks around the word would be several times slower.
        spaced, size = self.spaced, len(word)
        while (found := spaced.find(word, start + 1, end + 1)) >= 0:
            self._allowance -= found - start
            if spaced[found - 1] == _BLANK == spaced[found + size]:
                yield found - 1
                start = found + size
            else:
                self._allowance -= _BYTES_PER_MISS
                start = spaced.find(b" ", found)
        self._allowance -= max(end - start, 0)

    def _looked_up(self, word: bytes, start: int, end: int) -> Iterator[int]:
        if not self._index:
            for match in pattern_for(rb"\w+").finditer(self.spaced):
                self._index.setdefault(match[0], []).append(match.start() - 1)
        offsets = self._index.get(word, [])
        return map(offsets.__getitem__, range(bisect_left(offsets, start), bisect_left(offsets, end - len(word) + 1)))
