"""Where host code keeps its state, and what an expression does to that."""

import re
from collections.abc import Iterable

from hipport.rules.analysis.types import WIDTHS, classes
from hipport.rules.analysis.variables import Variable, variable_at
from hipport.rules.unit import Unit
from hipport.syntax.code import Code
from hipport.syntax.lexer import Span, pattern_for

Place = tuple[bytes, ...]
"""A variable, then members, `*` for what it points to, and subscripts. A global starts with `::`."""

_PLACE = rb"([&*]?)\s*([A-Za-z_][\w:]*)((?:\s*(?:\.|->)\s*\w+)*)"


class Effects:
    def __init__(self, changes: Iterable[Place] = (), reads: Iterable[Place] = ()) -> None:
        self.changes = set(changes)
        self.reads = set(reads)
        self.is_object = False
        """The value is of a class, so that an operator on it is a call."""
        self.variable: Place | None = None
        """What the value is the same object as, if it is no temporary."""

    def add(self, other: "Effects") -> None:
        self.changes |= other.changes
        self.reads |= other.reads

    def advance(self, place: Place) -> None:
        self.changes.add(place)
        self.reads.add(place)


class Names:
    """What the names mean in a piece of a source, or in what a macro becomes at the offset `anchor`."""

    def __init__(self, unit: Unit, code: Code, own: dict[bytes, list[Variable]], anchor: int = -1) -> None:
        """`own` has the variables of the function that is being summarised."""
        self.unit, self.code, self.own, self.anchor = unit, code, own, anchor

    def text(self, span: Span) -> bytes:
        return b"".join(self.code.statements[slice(*span)].split())

    def variable(self, name: bytes, offset: int) -> tuple[Unit, Variable] | None:
        if name in self.own:
            return self.unit, self.own[name][0]
        return variable_at(self.unit, name, offset if self.anchor < 0 else self.anchor)

    def root(self, name: bytes, found: tuple[Unit, Variable] | None) -> Place:
        if name == b"this" or name in self.own:
            return (name,)
        if found and found[1].owner and b"static" not in found[1].specifiers:
            return (b"this", b"*", name)
        is_local = found and found[0].scopes.function_at(found[1].name.start)
        return (name,) if is_local else (b"::" + name,)

    def place(self, span: Span) -> Place:
        """Of an argument. `&x` ends in `&`, which a later `*` undoes."""
        found = pattern_for(_PLACE).fullmatch(self.code.statements, *span)
        if not found:
            return (b"::" + self.text(span),)
        name = found[2].rpartition(b":")[2]
        steps = re.findall(rb"\w+|\*", found[3].replace(b"->", b"*"))
        return (*self.root(name, self.variable(name, span[0])), *steps, *filter(None, [found[1]]))

    def is_class(self, kinds: set[bytes]) -> bool:
        return any(kind in WIDTHS or kind == b"complex" or self.unit.visible.has(classes, kind) for kind in kinds)
