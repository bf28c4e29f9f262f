"""Pair the brackets of code whose `#if` branches and macro bodies need not balance."""

from collections.abc import Iterable

from hipport.syntax.directives import ALTERNATIVES, OPENERS, Directive
from hipport.syntax.lexer import pattern_for

MAX_NESTING = 1000
# One bracket, or a pair with none inside, which most are.
_BRACKETS = rb"[][(){}](?:(?<=\()[^][(){}]*+\)|(?<=\[)[^][(){}]*+\])?"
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
    done = 0
    for directive in directives:
        _scan(text, done, directive.start, stack, pairs)
        _scan(text, directive.start, directive.end, [], pairs)
        done = directive.end
        if directive.keyword in OPENERS:
            at_ifs.append(stack.copy())
            if len(at_ifs) > MAX_NESTING:
                raise TooDeep(directive.start)
        elif at_ifs and directive.keyword in ALTERNATIVES:
            stack = at_ifs[-1].copy()
        elif at_ifs and directive.keyword == b"endif":
            at_ifs.pop()
    _scan(text, done, len(text), stack, pairs)
    return pairs


def _scan(text: bytes, start: int, end: int, stack: list[int], pairs: dict[int, int]) -> None:
    for match in pattern_for(_BRACKETS).finditer(text, start, end):
        offset, past = match.span()
        if past - offset > 1:
            if len(stack) >= MAX_NESTING:
                raise TooDeep(past - 1)
            pairs[past - 1], pairs[offset] = offset, past - 1
            continue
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
