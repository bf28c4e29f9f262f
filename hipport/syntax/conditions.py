"""Work out which `#if` branches a build takes, as far as the known macros decide it."""

import re
from collections.abc import Callable, Mapping
from enum import Enum
from operator import attrgetter
from typing import Final

from hipport.syntax.code import Code
from hipport.syntax.directives import ALTERNATIVES, OPENERS, Directive, Include, read_macro
from hipport.syntax.expressions import evaluate
from hipport.syntax.spans import Spans, starting_in
from hipport.text.edits import Edit, apply_edits


class Presence(Enum):
    UNDEFINED = 0
    DEFINED = 1
    """With a value that is not known."""


UNDEFINED: Final = Presence.UNDEFINED
KnownMacros = Mapping[bytes, int | Presence]
"""What is known of macros. A name that is missing may or may not be defined."""
Outcomes = dict[int, bool | None]
"""By the offset of its directive, whether a branch is taken once its conditional is reached. None is unknown."""


def condition_value(
    code: Code, directive: Directive, known: KnownMacros, absent: list[Include] | None = None
) -> bool | None:
    """Whether the condition of one directive holds. `absent` are headers that `__has_include` does not find."""
    if directive.keyword == b"else":
        return True
    text = code.text[directive.rest : directive.end]
    if absent and b"__has_include" in text:
        probes = starting_in(absent, (directive.rest, directive.end), attrgetter("start"))
        text = apply_edits(text, (Edit(at := probe.start - directive.rest, at + 1, b"0") for probe in probes))
    text = re.sub(rb'__has_include\s*\(\s*0\s*[>"]\s*\)', b"0", text)
    if directive.keyword.endswith(b"def"):
        text = (b"!defined " if directive.keyword.endswith(b"ndef") else b"defined ") + text
    value = evaluate(text, _lookup_in(known))
    return None if value is None else bool(value)


def _lookup_in(known: KnownMacros) -> Callable[[bytes], int | None]:
    def lookup(name: bytes) -> int | None:
        if name.startswith(b"defined("):
            state = known.get(name[len(b"defined(") : -1])
            return None if state is None else state is not UNDEFINED
        state = known.get(name)
        return 0 if state is UNDEFINED else state if isinstance(state, int) else None

    return lookup


def outcomes(
    code: Code, given: KnownMacros, absent: list[Include] | None = None, *, follow_defines: bool = True
) -> Outcomes:
    """Walk the directives as the preprocessor would, learning from the file's own `#define` lines on the way."""
    known = dict(given)
    result: Outcomes = {}
    reached: list[bool | None] = [True]
    nothing_taken: list[bool | None] = []
    guard = code.guard[0].directive if code.guard else None
    for directive in code.directives:
        if directive.keyword in OPENERS:
            nothing_taken.append(True)
            reached.append(None)
        if nothing_taken and directive.keyword in (*OPENERS, *ALTERNATIVES):
            holds = directive is guard or condition_value(code, directive, known, absent)
            result[directive.start] = _both(nothing_taken[-1], holds)
            nothing_taken[-1] = _both(nothing_taken[-1], None if holds is None else not holds)
            reached[-1] = _both(reached[-2], result[directive.start])
        elif nothing_taken and directive.keyword == b"endif":
            nothing_taken.pop()
            reached.pop()
        elif follow_defines and reached[-1] is not False:
            _learn(code, directive, known, certain=bool(reached[-1]))
    return result


def _learn(code: Code, directive: Directive, known: dict[bytes, int | Presence], *, certain: bool) -> None:
    macro = read_macro(code.text, directive)
    if macro is None and directive.keyword != b"undef":
        return
    name = macro.name if macro else code.after(directive.rest).text
    if not certain:
        known.pop(name, None)
    elif macro is None:
        known[name] = UNDEFINED
    else:
        value = None if macro.parameters else evaluate(code.text[macro.body : macro.end], _lookup_in(known))
        known[name] = Presence.DEFINED if value is None else value


def _both(first: bool | None, second: bool | None) -> bool | None:
    return False if first is False or second is False else first and second


def skipped(code: Code, taken: Outcomes) -> Spans:
    """The code in branches that are certainly not taken."""
    branches = (branch for group in code.conditionals for branch in group)
    return Spans((branch.start, branch.end) for branch in branches if taken[branch.directive.start] is False)
