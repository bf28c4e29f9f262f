"""Pair the brackets of code whose `#if` branches and macro bodies need not balance."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from hipport.syntax.directives import ALTERNATIVES, OPENERS, Directive

MAX_NESTING = 1000
_ALIKE = bytes.maketrans(b")[]{}", b"(((((")
_BRACE = ord("{")
_OPENER_OF = bytes.maketrans(b")]}([{", b"([{\0\0\0")


class TooDeep(Exception):
    """Brackets or conditionals nest past MAX_NESTING at the offset that is the argument."""


def pair_brackets(text: bytes, directives: Iterable[Directive]) -> dict[int, int]:
    """Map the offset of each paired bracket to its partner's.

    Each branch of a conditional starts from the brackets that were open at its `#if`, so two function heads may share
    one body. A macro's brackets pair only with each other.
    """
    pairs: dict[int, int] = {}
    stack: list[int] = []
    at_ifs: list[list[int]] = []
    offsets = _bracket_offsets(text)
    done = 0
    for directive in directives:
        first = bisect_left(offsets, directive.start, done)
        _scan(text, offsets[done:first], stack, pairs)
        done = bisect_left(offsets, directive.end, first)
        _scan(text, offsets[first:done], [], pairs)
        if directive.keyword in OPENERS:
            at_ifs.append(stack.copy())
            if len(at_ifs) > MAX_NESTING:
                raise TooDeep(directive.start)
        elif at_ifs and directive.keyword in ALTERNATIVES:
            stack = at_ifs[-1].copy()
        elif at_ifs and directive.keyword == b"endif":
            at_ifs.pop()
    _scan(text, offsets[done:], stack, pairs)
    return pairs


def _bracket_offsets(text: bytes) -> list[int]:
    """Adding up the lengths of what lies between the brackets is several times faster than a pattern."""
    *pieces, _ = text.translate(_ALIKE).split(b"(")
    return list(accumulate([len(piece) + 1 for piece in pieces], initial=-1))[1:]


def _scan(text: bytes, offsets: list[int], stack: list[int], pairs: dict[int, int]) -> None:
    for offset in offsets:
        opener = _OPENER_OF[text[offset]]
        if not opener:
            stack.append(offset)
            continue
        if len(stack) > MAX_NESTING:
            raise TooDeep(offset)
        while opener == _BRACE and stack and text[stack[-1]] != opener:
            stack.pop()  # a stray parenthesis must not spoil the rest of the file
        if stack and text[stack[-1]] == opener:
            pairs[offset] = partner = stack.pop()
            pairs[partner] = offset
    if len(stack) > MAX_NESTING:
        raise TooDeep(stack[MAX_NESTING])
