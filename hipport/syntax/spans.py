"""Sets of offsets, held as ranges."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from hipport.syntax.lexer import Span

T = TypeVar("T")


class Spans:
    """Half-open ranges, merged where they overlap, with a fast test for an offset."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._bounds: list[int] = []
        for start, end in sorted(spans):
            if self._bounds and start <= self._bounds[-1]:
                self._bounds[-1] = max(end, self._bounds[-1])
            else:
                self._bounds += (start, end)

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._bounds, offset) % 2 == 1

    def within(self, start: int, end: int) -> list[Span]:
        """The parts of the ranges that lie in a span, counted from its start."""
        first, last = bisect_right(self._bounds, start), bisect_right(self._bounds, end)
        bounds = [start] * (first % 2) + self._bounds[first:last] + [end] * (last % 2)
        return [(low - start, high - start) for low, high in zip(bounds[::2], bounds[1::2], strict=True)]

    def __iter__(self) -> Iterator[Span]:
        return zip(self._bounds[::2], self._bounds[1::2], strict=True)


def starting_in(items: Sequence[T], span: Span, start_of: Callable[[T], int]) -> Iterator[T]:
    """Those that start in a span, out of some that are in order."""
    first, last = bisect_left(items, span[0], key=start_of), bisect_left(items, span[1], key=start_of)
    return map(items.__getitem__, range(first, last))


def blank(text: bytes, spans: Iterable[Span]) -> bytes:
    """The text with spaces in place of the spans."""
    result = bytearray(text)
    for start, end in spans:
        result[start:end] = b" " * (end - start)
    return bytes(result)
