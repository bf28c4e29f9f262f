"""Syntax trees of single function bodies, for the rules that need statements and not just tokens."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hipport.syntax.code import Code
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans, blank

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_HEAD = b"void f()"
# What the C++ grammar does not know: CUDA's qualifiers and launch brackets, and character literals that are blanked.
_FOREIGN = rb"(?s)\b__(?:shared|device|host|constant|managed|restrict)__\b|\b__align__\s*\([^()]*\)|<<<.*?>>>"


class Body(NamedTuple):
    root: "Node"
    shift: int
    """Added to an offset in the tree, it gives the offset in the source."""

    def span(self, node: "Node") -> Span:
        return node.start_byte + self.shift, node.end_byte + self.shift


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_cpp

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


def parse_body(code: Code, function: Function, left_out: Spans) -> Body | None:
    """The tree of a function's body without the `#if` branches that are left out, or None if it does not parse."""
    start, end = function.body
    text = blank(code.statements[start:end], left_out.within(start, end))
    text = re.sub(_FOREIGN, lambda match: b" " * len(match[0]), text)
    text = re.sub(rb"' +'", lambda match: b"0".ljust(len(match[0])), text)
    root = _parser().parse(_HEAD + text).root_node
    return None if root.has_error else Body(root, start - len(_HEAD))
