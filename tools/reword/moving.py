"""Rewordings that move an expression or some statements into a function, a member, a lambda or a macro."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from tree_sitter import Node

from hipport.text.edits import Edit
from tools.reword.meaning import Variable, in_device_code, is_written, jumps, statement_of, type_of, variable
from tools.reword.naming import values
from tools.reword.program import HEADER_END, Choices, Program, Rewording, above, below, children, parent

_LONGEST_RUN = 3


class Piece(NamedTuple):
    """One expression, or statements that follow each other."""

    program: Program
    nodes: list[Node]
    is_value: bool

    @property
    def text(self) -> str:
        return self.program.text[self.nodes[0].start_byte : self.nodes[-1].end_byte]

    @property
    def body(self) -> str:
        return f"{{ return {self.text}; }}" if self.is_value else f"{{\n  {self.text}\n}}"

    @property
    def result(self) -> str:
        return (type_of(self.program, self.nodes[0]) or "auto") if self.is_value else "void"

    @property
    def returns(self) -> bool:
        return any(jumps(self.program, node) for node in self.nodes)

    def inputs(self) -> dict[Variable, bool]:
        """The local variables from outside, and whether each has to be passed by reference."""
        found: dict[Variable, bool] = {}
        for use in (use for node in self.nodes for use in below(node, "identifier")):
            item = variable(self.program, use)
            if item and item.is_local and item.declaration.start_byte < self.nodes[0].start_byte:
                found[item] = found.get(item, False) or item.in_memory or is_written(self.program, use)
        return found

    def parameters(self) -> str | None:
        parameters = []
        for item, by_reference in self.inputs().items():
            if item.type is None:
                return None
            is_constant = re.match(r"[^=(]*\bconst(?:expr)?\b[^*]*$", self.program[item.declaration].split("=")[0])
            is_fixed = is_constant or "[" in self.program[item.declaration].split("=")[0]
            is_fixed = is_fixed or parent(item.declaration).type == "template_parameter_list"
            parameters.append(f"{item.type} {'&' * (by_reference and not is_fixed)}{item.name}")
        return ", ".join(parameters)

    @property
    def arguments(self) -> str:
        return ", ".join(item.name for item in self.inputs())

    def replaced(self, call: str) -> Edit:
        return Edit(self.nodes[0].start_byte, self.nodes[-1].end_byte, (call + ";" * (not self.is_value)).encode())


def expressions(program: Program) -> Iterator[Piece]:
    return (Piece(program, [node], True) for node in values(program))


def statements(program: Program) -> Iterator[Piece]:
    for block in program.code("compound_statement", "preproc_if", "preproc_else", "preproc_elif"):
        items = [item for item in children(block) if item.type.endswith(("_statement", "declaration", "preproc_if"))]
        for first in range(len(items)):
            for last in range(first, min(first + _LONGEST_RUN, len(items))):
                if _can_move(program, items[first : last + 1], block):
                    yield Piece(program, items[first : last + 1], False)


def _can_move(program: Program, run: list[Node], block: Node) -> bool:
    if any(item.type in ("case_statement", "return_statement") or jumps(program, item) - {"return"} for item in run):
        return False
    text = program.text[program.start_of(run[0]) : run[-1].end_byte]
    if "__shared__" in text or "case " in text or ("asm" in text and any(above(run[0], "preproc_if"))):
        return False
    later = (use for use in below(block, "identifier") if use.start_byte >= run[-1].end_byte)
    if any(item.type == "declaration" for item in run):
        if block.type != "compound_statement":
            return False
        return not any((found := variable(program, use)) and found.declaration in run for use in later)
    return True


def _function(piece: Piece, name: str, lead: str, tail: str = "") -> str | None:
    """The definition of a function that does what the piece does."""
    parameters = piece.parameters()
    is_member = any(above(piece.nodes[0], "field_declaration_list"))
    if parameters is None or is_member or piece.returns:
        return None
    space = "__device__ " if in_device_code(piece.program, piece.nodes[0]) else ""
    return f"{lead}{space}{piece.result} {name}({parameters}){tail} {piece.body}"


def helper(piece: Piece, random: Random) -> Choices:
    name = piece.program.fresh(random)
    if definition := _function(piece, name, random.choice(["", "static ", "inline "])):
        yield [piece.program.ahead_of(piece.nodes[0], definition), piece.replaced(f"{name}({piece.arguments})")]


def member(piece: Piece, random: Random) -> Choices:
    owner, name = piece.program.fresh(random).title(), piece.program.fresh(random)
    lead, name, tail, callee = random.choice(
        [("static ", name, "", f"{owner}::{name}"), ("", name, " const", f"{owner}().{name}"), ("", name, "", "")]
    )
    if (definition := _function(piece, name, lead, tail)) is None:
        return
    edits = [piece.program.ahead_of(piece.nodes[0], f"struct {owner} {{\n{definition}\n}};")]
    if callee:
        yield [*edits, piece.replaced(f"{callee}({piece.arguments})")]
    else:
        instance = piece.program.fresh(random)
        for local in _with_local(piece, f"{owner} {instance};", f"{instance}.{name}({piece.arguments})"):
            yield [*edits, *local]


def _with_local(piece: Piece, declaration: str, call: str) -> Choices:
    statement = statement_of(piece.nodes[0]) if piece.is_value else piece.nodes[0]
    if parent(statement).type != "case_statement":
        first, *last = piece.program.before(statement, declaration)
        yield [first, piece.replaced(call), *last]


def closure(piece: Piece, random: Random) -> Choices:
    if piece.returns:
        return
    name, parameters = piece.program.fresh(random), piece.parameters()
    start = statement_of(piece.nodes[0]).start_byte if piece.is_value else piece.nodes[0].start_byte
    if parameters is not None and random.random() < 0.4:
        yield from _with_local(piece, f"auto {name} = [&]({parameters}) {piece.body};", f"{name}({piece.arguments})")
    elif all(item.declaration.start_byte < start for item in piece.inputs()):
        yield from _with_local(piece, f"auto {name} = [&]() {piece.body};", f"{name}()")


def macro(piece: Piece, random: Random) -> Choices:
    names = [item.name for item in piece.inputs()]
    text = " ".join(re.sub(r"/\*.*?\*/", " ", piece.text).split())
    leaves_unseen = piece.returns and "return" not in text
    if "#" in piece.text or leaves_unseen or any(re.search(rf"[.>:]{name}\b", piece.text) for name in names):
        return
    call = f"{piece.program.fresh(random).upper()}({piece.arguments})"
    body = f"({text})" if piece.is_value else f"do {{ {text} }} while (0)"
    yield [piece.program.ahead_of(piece.nodes[0], f"#define {call} {body}"), piece.replaced(call)]


def header(piece: Piece, random: Random) -> Choices:
    if parent(piece.program.outermost(piece.nodes[0])).type == "translation_unit":
        for definition, *rest in random.choice([helper, member, macro])(piece, random):
            yield [definition._replace(text=definition.text + HEADER_END.encode()), *rest]


def moved(pieces: Callable[[Program], Iterator[Piece]], place: Callable[[Piece, Random], Choices]) -> Rewording:
    def rewording(program: Program, random: Random) -> Choices:
        found = list(pieces(program))
        random.shuffle(found)
        # Working out a move is slow, so only the first that is possible is offered.
        for piece in found:
            for edits in place(piece, random):
                yield edits
                return

    return rewording
