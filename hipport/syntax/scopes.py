"""The functions, classes and namespaces of a source, found from its braces."""

import re
from bisect import bisect_right
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from hipport.syntax.code import Code, Token
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.spans import starting_in

# Names that take parentheses in a function's head and are not the function's name.
_NOT_THE_NAME = frozenset(
    b"__attribute__ __launch_bounds__ __maxnreg__ __cluster_dims__ __align__ __declspec alignas decltype noexcept "
    b"throw requires sizeof __builtin_align__".split()
)
_NO_PART_OF_TYPE = (b"const", b"__restrict__", b"__restrict")
_PARAMETER_NAME = rb"(?<=[\s*&])(?<!^const )(?!(?:int|long|short|char|double)$)\w+(?=\s*(?:\[.*\])?$)"
_DEVICE_WORDS = frozenset((b"threadIdx", b"blockIdx", b"__syncthreads", b"__shared__"))


class Function(NamedTuple):
    """A function's definition or, if its body is empty, its declaration."""

    name: Token
    start: int
    """Where its head begins, template line and qualifiers included."""
    parameters: Span
    """Between the parentheses."""
    body: Span
    """From the opening brace to past the closing one."""
    qualifiers: frozenset[bytes]
    """The words before the name."""
    container: "Container | None"

    @property
    def is_defined(self) -> bool:
        return self.body[0] < self.body[1]

    @property
    def is_member(self) -> bool:
        return self.container is not None and self.container.keyword != b"namespace"

    @property
    def may_hide_qualifiers(self) -> bool:
        """A word in capitals before the name may be a macro for `__host__ __device__`."""
        return any(word.isupper() and len(word) > 2 for word in self.qualifiers)

    @property
    def is_kernel(self) -> bool:
        return b"__global__" in self.qualifiers


class Container(NamedTuple):
    """A class, struct, union, enum or named namespace."""

    keyword: bytes
    name: bytes
    body: Span


class Scopes:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.functions: list[Function] = []
        self.containers: dict[int, Container] = {}
        """By the offset of the opening brace."""
        pending: list[tuple[Span, Container | None]] = [((0, len(code.text)), None)]
        while pending:
            pending += self._read_level(*pending.pop())
        self.functions.sort(key=lambda function: function.start)
        self.definitions = [function for function in self.functions if function.is_defined]
        self._starts = [function.start for function in self.definitions]
        self._has_device_words: dict[Span, bool] = {}

    def function_at(self, offset: int) -> Function | None:
        """The definition whose head or body holds an offset."""
        index = bisect_right(self._starts, offset) - 1
        return self.definitions[index] if index >= 0 and offset < self.definitions[index].body[1] else None

    @cached_property
    def by_name(self) -> dict[bytes, list[Function]]:
        found: dict[bytes, list[Function]] = {}
        for function in self.functions:
            found.setdefault(function.name.text, []).append(function)
        return found

    def functions_in(self, start: int, end: int) -> list[Function]:
        """The declarations and definitions that begin in a span."""
        return list(starting_in(self.functions, (start, end), attrgetter("start")))

    def runs_on_device(self, function: Function) -> bool:
        """Whether a function is marked as device code or, its qualifiers hidden in a macro, plainly is."""
        if function.is_kernel or b"__device__" in function.qualifiers:
            return True
        if function.body not in self._has_device_words:
            self._has_device_words[function.body] = not _DEVICE_WORDS.isdisjoint(self.code.words_in(*function.body))
        return self._has_device_words[function.body]

    def parameter_types(self, function: Function) -> tuple[bytes, ...]:
        """The tokens of the parameters without their names and defaults, a comma after each parameter."""
        texts = (self.code.text[start:end].partition(b"=")[0] for start, end in self.code.split(*function.parameters))
        unnamed = (re.sub(_PARAMETER_NAME, b"", text.strip()) + b"," for text in texts)
        return tuple(
            token for text in unnamed for token in re.findall(rb"\w+|\S", text) if token not in _NO_PART_OF_TYPE
        )

    def _read_level(self, span: Span, container: Container | None) -> list[tuple[Span, Container | None]]:
        """Record what is declared directly in a span, and return the inner scopes that remain to be read."""
        text, pairs = self.code.statements, self.code.pairs
        inner: list[tuple[Span, Container | None]] = []
        head = offset = span[0]
        while mark := pattern_for(rb"[;{}(]").search(text, offset, span[1]):
            end = max(mark.start(), pairs.get(mark.start(), mark.start()))
            offset = end + 1
            if mark[0] == b"(" or self._is_member_initialiser(head, mark.start()):
                continue
            body = (mark.start(), offset if mark[0] == b"{" else mark.start())
            kind = pattern_for(_CONTAINER_HEAD).search(text, head, mark.start()) if mark[0] == b"{" else None
            if kind:
                named = Container(kind["keyword"], kind["name"] or b"", body) if kind["keyword"] else None
                transparent = named is None or (named.keyword == b"namespace" and not named.name)
                if named and not transparent:
                    self.containers[mark.start()] = named
                inner.append(((mark.end(), end), container if transparent else named))
            elif function := self._read_function(head, body, container):
                self.functions.append(function)
            head = offset
        return inner

    def _is_member_initialiser(self, head: int, brace: int) -> bool:
        text = self.code.statements
        if text[brace] != ord("{") or not pattern_for(rb"\)\s*(?:noexcept\s*)?:(?!:)").search(text, head, brace):
            return False
        return self.code.before(brace).text not in (b")", b"}")

    def _read_function(self, head: int, body: Span, container: Container | None) -> Function | None:
        code = self.code
        chosen = None
        offset = head
        while mark := pattern_for(_HEAD_PART).search(code.statements, offset, body[0]):
            if mark["template"]:
                offset = code.angle_end(mark.end() - 1) or mark.end()
                continue
            if not mark["name"]:
                break
            closing = max(mark.end(), code.pairs.get(mark.end() - 1, body[0]))
            offset = closing
            if mark["name"] not in _NOT_THE_NAME and not (chosen and mark["name"].isupper()):
                chosen = Token(mark["name"], mark.start()), (mark.end(), closing)
        if chosen is None:
            return None
        name, parameters = chosen
        start = name.start - len(code.statements[head : name.start].lstrip())
        return Function(name, start, parameters, body, frozenset(code.words_in(start, name.start)), container)


_CONTAINER_HEAD = rb"""(?x) (?:
    \b(?P<keyword>namespace|class|struct|union|enum)\b (?:\s+class\b)? (?:\s*(?:__\w+|alignas)\s*\([^{;]*?\)+)*
    \s*(?:[A-Z_]+\s+(?=\w+\s*(?::|$)))?(?P<name>\w+(?:::\w+)*)? \s*(?:<[^{;]*>\s*)?(?:final\s*)?(?::[^{;]*)?
  | \bextern\s*"[ ]*"\s* )$"""
# A template's parameter list, a name with its opening parenthesis, or what ends the search: `=` or a lone colon.
_HEAD_PART = rb"""(?x) \b(?P<template>template)\s*<
  | \b(?P<name>operator\s*(?:\(\s*\)|[^\s\w(]+)|\w++) \s*(?:<[^(){};=]*>\s*)?\(
  | = | \)\s*(?:noexcept\s*)?:(?!:)"""
