"""A function's basic blocks, with its nested scopes flattened."""

from collections import ChainMap, Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from hipport.execution.ptx.scope import Scope
from hipport.syntax.ptx import walk
from hipport.syntax.ptx_nodes import (
    Address,
    Binary,
    Block,
    BranchTargets,
    Instruction,
    Label,
    Location,
    Name,
    Operand,
    PtxError,
    Unary,
    Variable,
    Vector,
)

JUMPS = ("bra", "brx")
ENDS = ("ret", "exit", "trap")


class Step(NamedTuple):
    instruction: Instruction
    scope: Scope
    locations: tuple[Location, ...]
    """Its own, then those of the calls through which it was inlined."""


@dataclass
class BasicBlock:
    label: str
    steps: list[Step] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    """Where the last step jumps to; for brx, by index."""
    following: str | None = None
    """The block that control falls into."""

    @property
    def successors(self) -> list[str]:
        return [*([self.following] if self.following else []), *self.targets]


class _Lines:
    """Follows the `.loc` directives, each of which names only the nearest call that was inlined."""

    def __init__(self) -> None:
        self.current: tuple[Location, ...] = ()
        self._latest: dict[Location, tuple[Location, ...]] = {}

    def move_to(self, location: Location) -> None:
        call = location.inlined_at
        self.current = location, *(self._latest.get(call, (call,)) if call else ())
        self._latest[location._replace(inlined_at=None)] = self.current


def names_in(operand: Operand | None) -> Iterator[str]:
    match operand:
        case Name(text):
            yield text
        case Unary(_, inner) | Address(inner, _):
            yield from names_in(inner)
        case Binary(_, left, right):
            yield from names_in(left)
            yield from names_in(right)
        case Vector(items):
            for item in items:
                yield from names_in(item)


def count_mentions(body: Block) -> Counter[str]:
    """How often each name stands in an operand."""
    instructions = (each for each in walk(body.statements) if isinstance(each, Instruction))
    return Counter(name for each in instructions for op in (each.guard, *each.operands) for name in names_in(op))


def basic_blocks(body: Block, scope: Scope, declare: Callable[[Variable, Scope], None]) -> list[BasicBlock]:
    """The blocks in text order. `declare` is called for each variable, with the scope that it belongs to."""
    numbers = count(1)
    blocks = [BasicBlock("L0")]
    lines = _Lines()

    def start(label: str, reached: bool) -> None:
        blocks[-1].following = label if reached else None
        blocks.append(BasicBlock(label))

    def visit(block: Block, scope: Scope, outer: ChainMap[str, list[str]]) -> None:
        labels = _with_labels(outer, block, numbers)
        for statement in block.statements:
            if isinstance(statement, Instruction):
                blocks[-1].steps.append(Step(statement, scope, lines.current))
                if statement.opcode in JUMPS:
                    blocks[-1].targets = _targets(statement.operands[-1], labels)
                if statement.opcode in JUMPS + ENDS:
                    start(f"L{next(numbers)}", reached=statement.guard is not None)
            elif isinstance(statement, Label):
                start(labels[statement.name][0], reached=True)
            elif isinstance(statement, Location):
                lines.move_to(statement)
            elif isinstance(statement, Variable):
                declare(statement, scope)
            elif isinstance(statement, Block):
                visit(statement, scope.nested(), labels)

    visit(body, scope, ChainMap())
    return blocks


def _with_labels(outer: ChainMap[str, list[str]], block: Block, numbers: Iterator[int]) -> ChainMap[str, list[str]]:
    labels = outer.new_child({s.name: [f"L{next(numbers)}"] for s in block.statements if isinstance(s, Label)})
    for table in block.statements:
        if isinstance(table, BranchTargets):
            labels[table.name] = [_targets(Name(name), labels)[0] for name in table.labels]
    return labels


def _targets(operand: Operand, labels: ChainMap[str, list[str]]) -> list[str]:
    if not isinstance(operand, Name) or operand.text not in labels:
        raise PtxError(f"a branch goes to {' '.join(names_in(operand))}, which is not a label")
    return labels[operand.text]
