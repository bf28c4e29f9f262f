"""Syntax trees of single functions and of fragments, as the device's pass of the compiler would meet them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.analysis.branches import taken_on_device
from hipport.rules.analysis.own_branches import switched_off
from hipport.rules.flow.effort import TooMuch
from hipport.rules.flow.macros import Expansion
from hipport.rules.unit import Unit
from hipport.syntax.directives import Branch
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
from hipport.syntax.spans import blank, starting_in

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

SHARED = b"register"
"""Stands for `__shared__` in the trees, as a storage class that the grammar knows."""
_STAND_INS = {b"__shared__": SHARED, b"__typeof__": b"decltype"}
# The grammar takes `T x(a[i]);` for a function's declaration, and reads it rightly with braces.
_DIRECT = rb"""(?x) ([;{]\s*+(?:const\s++)?(?!(?:return|else|do|new|throw|delete|asm|if)\b)
  [\w:]++(?:\s++(?:long|int|char|short)\b)*\s++\w++\s*+)
  \((\s*+\w++\s*+[\[*&][^();{}]{0,200}+)\)(?=\s*;)"""
# It may take `a < b && c > (d)` for a template's brackets. Such a sign is turned round, and read from the text.
_LESS = rb""" <(?= (?:[^;<>(){},&|]|->|\([^()]{0,80}\)){1,80}(?:&&|\|\||>> \d))"""
MOST_VARIANTS = 6
_FOREIGN = rb"""(?sx) __(?: (?:shared|device|host|constant|managed|restrict|forceinline|noinline|grid_constant)__\b
                       | (?:align|builtin_align)__\s*\([^()]*\) | attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)
                       | volatile(?:__)?\b | restrict\b | typeof__\b )
  | \\(?=\r?\n)
  | register\b | _Pragma\s*\((?:[^()]|\([^()]*\))*\) | <\s*<\s*<[^;]{1,2000}?>\s*>\s*>(?=\s*\() | '[ ]+' """


class Tree(NamedTuple):
    root: "Node"
    """A function's definition."""
    expansion: Expansion


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_cpp

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


def _known_to_grammar(match: re.Match[bytes]) -> bytes:
    """Text of the same length. A launch reads as two calls: `kernel(grid, block)(arguments)`."""
    text = match[0]
    if match.string[match.start() - 1 : match.start()].replace(b"_", b"a").isalnum() and text[:1] not in b"<'\\":
        return text
    if text.startswith(b"<"):
        inside = re.sub(rb"^<\s*<\s*<|>\s*>\s*>$", lambda bracket: b" " * len(bracket[0]), text)
        return b"(%s)" % inside[1:-1]
    return (b"0" if text.startswith(b"'") else _STAND_INS.get(text, b"")).ljust(len(text))


def _parse(unit: Unit, span: Span, text: bytes, head: bytes, tail: bytes) -> Tree | None:
    try:
        expansion = Expansion(unit, span, text, (b"struct S{" + head, tail + b"};"))
    except TooMuch:
        return None
    known = pattern_for(_FOREIGN).sub(_known_to_grammar, expansion.text)
    expansion.parsed = pattern_for(_LESS).sub(b" >", pattern_for(_DIRECT).sub(rb"\1{\2}", known))
    root = _parser().parse(expansion.parsed).root_node
    members = [] if root.has_error else root.children[0].children[-1].named_children
    return Tree(members[0], expansion) if members and members[0].type == "function_definition" else None


def _choices(unit: Unit, span: Span) -> Iterator[list[Span]]:
    """For each way to read a span, the branches that it leaves out. Between them, they read all that may be taken."""
    groups = list(starting_in(unit.code.conditionals, span, lambda group: group[0].directive.start))
    taken = unit.analysis(taken_on_device) if groups else {}
    off = unit.analysis(switched_off) if groups else ()
    possible = [
        [item for item in group if taken[item.directive.start] is not False and item.start not in off]
        for group in groups
    ]
    unread = sorted(branch.start for branches in possible for branch in branches)
    while True:
        left_out: list[Branch] = []
        read: set[int] = set()
        hidden: list[Span] = []
        for group, branches in zip(groups, possible, strict=True):
            while hidden and hidden[-1][1] <= group[0].start:
                hidden.pop()
            if hidden and hidden[-1][0] <= group[0].directive.start:
                continue
            wanted = (item for item in branches if any(starting_in(unread, (item.start, item.end), int)))
            chosen = next(wanted, branches[0] if branches else None)
            others = [branch for branch in group if branch is not chosen]
            read.update([chosen.start] if chosen else ())
            left_out += others
            hidden += [(branch.start, branch.end) for branch in reversed(others)]
        if groups and read.isdisjoint(unread) and len(unread) < sum(map(len, possible)):
            return
        yield [(branch.start - span[0], min(branch.end, span[1]) - span[0]) for branch in left_out]
        rest = [start for start in unread if start not in read]
        if not rest or len(rest) == len(unread):
            return
        unread = rest


def variants(unit: Unit, function: Function) -> list[Tree | None]:
    """A tree for each choice among the `#if` branches that the build decides. None is what could not be parsed."""
    span = function.parameters[0] - 1, function.body[1]
    text = unit.code.statements[slice(*span)]
    is_constructor = pattern_for(rb"\)[\s\w]*:(?!:)").match(unit.code.statements, function.parameters[1])
    trees: list[Tree | None] = []
    for left_out in _choices(unit, span):
        if len(trees) == MOST_VARIANTS:
            return [*trees, None]
        trees.append(_parse(unit, span, blank(text, left_out), b"S" if is_constructor else b"auto f", b""))
    return trees


def fragment(unit: Unit, span: Span, head: bytes = b"") -> Tree | None:
    """Statements, or with `return` for a head an expression, as the body of a function."""
    text = unit.code.text if unit.code.macro_at(span[0]) and span[1] <= _line_end(unit, span) else unit.code.statements
    return _parse(unit, span, blank(text[slice(*span)], next(_choices(unit, span))), b"auto f(){%s " % head, b";}")


def _line_end(unit: Unit, span: Span) -> int:
    directive = unit.code.directive_at(span[0])
    return directive.end if directive else span[0]
