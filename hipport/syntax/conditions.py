"""Work out which `#if` branches a build takes, as far as the known macros decide it."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from operator import attrgetter
from typing import Final, NamedTuple

from hipport.syntax.code import Code
from hipport.syntax.directives import Directive, Include
from hipport.syntax.expressions import evaluate
from hipport.syntax.lexer import pattern_for
from hipport.syntax.spans import Spans, starting_in
from hipport.text.edits import Edit, apply_edits

_MOST_EXPANSIONS = 100
_LONGEST_EXPANSION = 4096
_UNKNOWN = b"unknown"


class Presence(Enum):
    UNDEFINED = 0
    DEFINED = 1
    """With a value that is not known."""


class Replacement(NamedTuple):
    """What a `#define` says."""

    parameters: bytes | None
    body: bytes


UNDEFINED: Final = Presence.UNDEFINED
MacroValue = int | Presence | Replacement | None
"""None if the macro may or may not be defined."""
KnownMacros = Mapping[bytes, int | Presence]
"""What is known of macros. A name that is missing may or may not be defined."""
Outcomes = dict[int, bool | None]
"""By the offset of its directive, whether a branch is taken once its conditional is reached. None is unknown."""


def condition_text(code: Code, directive: Directive, absent: Sequence[Include] = ()) -> bytes:
    """A directive's condition as `#if` would spell it. `absent` are headers that `__has_include` does not find."""
    if directive.keyword == b"else":
        return b"1"
    text = code.text[directive.rest : directive.end]
    if absent and b"__has_include" in text:
        probes = starting_in(absent, (directive.rest, directive.end), attrgetter("start"))
        text = apply_edits(text, (Edit(at := probe.start - directive.rest, at + 1, b"0") for probe in probes))
        text = re.sub(rb'__has_include\s*\(\s*0\s*[>"]\s*\)', b"0", text)
    if directive.keyword.endswith(b"def"):
        return (b"!defined " if directive.keyword.endswith(b"ndef") else b"defined ") + text
    return text


def holds(condition: bytes, value_of: Callable[[bytes], MacroValue]) -> bool | None:
    """Whether a condition holds once its macros are expanded."""
    value = evaluate(_expanded(condition, value_of), lambda _: None)
    return None if value is None else bool(value)


def condition_value(code: Code, directive: Directive, known: KnownMacros) -> bool | None:
    return holds(condition_text(code, directive), known.get)


def _expanded(text: bytes, value_of: Callable[[bytes], MacroValue]) -> bytes:
    """Numbers in place of the macros that are known. One that names itself, or grows too long, spoils the whole."""
    offset = expansions = 0
    while name := pattern_for(rb"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))|\b[A-Za-z_]\w*").search(text, offset):
        value = value_of(name[1] or name[2] or name[0])
        end, rescans = name.end(), False
        if name[1] or name[2]:
            new = _UNKNOWN if value is None else b"%d" % (value is not UNDEFINED)
        elif isinstance(value, Replacement):
            new, end = _substituted(value, text, end)
            expansions, rescans = expansions + 1, new is not _UNKNOWN
            if expansions > _MOST_EXPANSIONS or len(text) + len(new) > _LONGEST_EXPANSION:
                return _UNKNOWN
        elif value is None or value is Presence.DEFINED or text[end : end + 8].lstrip().startswith(b"("):
            new, end = _UNKNOWN, _arguments(text, end)[1]
        else:
            new = b"%d" % (0 if value is UNDEFINED else value)
        text = b"%s %s %s" % (text[: name.start()], new, text[end:])
        offset = name.start() + (0 if rescans else len(new) + 1)
    return text


def _substituted(macro: Replacement, text: bytes, offset: int) -> tuple[bytes, int]:
    """A macro's body with the arguments that follow an offset, and where those end."""
    if macro.parameters is None:
        return macro.body, offset
    arguments, end = _arguments(text, offset)
    names = re.findall(rb"\w+", macro.parameters)
    if end == offset or b"..." in macro.parameters or len(arguments) != max(len(names), 1):
        return _UNKNOWN, end
    given = dict(zip(names, arguments, strict=False))
    return re.sub(rb"\s*##\s*", b"", re.sub(rb"\w+", lambda word: given.get(word[0], word[0]), macro.body)), end


def _arguments(text: bytes, offset: int) -> tuple[list[bytes], int]:
    opening = pattern_for(rb"\s*\(").match(text, offset)
    if opening is None:
        return [], offset
    arguments, start, depth = [], opening.end(), 0
    for mark in pattern_for(rb"[(),]").finditer(text, start):
        if depth == 0 and mark[0] != b"(":
            arguments.append(text[start : mark.start()].strip())
            start = mark.end()
            if mark[0] == b")":
                return arguments, start
        elif mark[0] != b",":
            depth += 1 if mark[0] == b"(" else -1
    return [], offset


def outcomes(code: Code, known: KnownMacros) -> Outcomes:
    """By the known macros alone, whatever the source defines."""
    result: Outcomes = {}
    for group in code.conditionals:
        nothing_taken: bool | None = True
        for directive, _ in group:
            value = group is code.guard or condition_value(code, directive, known)
            result[directive.start], nothing_taken = choose(nothing_taken, value)
    return result


def choose(nothing_taken: bool | None, value: bool | None) -> tuple[bool | None, bool | None]:
    """Whether a branch whose condition has this value is taken, and whether still none is after it."""
    return both(nothing_taken, value), both(nothing_taken, None if value is None else not value)


def both(first: bool | None, second: bool | None) -> bool | None:
    return False if first is False or second is False else first and second


def skipped(code: Code, taken: Outcomes) -> Spans:
    """The code in branches that are certainly not taken."""
    branches = (branch for group in code.conditionals for branch in group)
    return Spans((branch.start, branch.end) for branch in branches if taken[branch.directive.start] is False)
