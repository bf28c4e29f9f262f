"""The syntax tree of PTX, NVIDIA's virtual instruction set."""

from typing import NamedTuple


class PtxError(ValueError):
    """Text that is not valid PTX."""


class Name(NamedTuple):
    """A register, variable, label or function, with any suffix: `%r1`, `%tid.x`, `a.b0`, or the sink `_`."""

    text: str


class Integer(NamedTuple):
    value: int


class Real(NamedTuple):
    """A floating-point literal, as the bits of a binary32 or binary64 number."""

    bits: int
    width: int


class Unary(NamedTuple):
    """`!p` or `-a`; in an initialiser also `generic(v)`, whose operator is `generic`."""

    operator: str
    operand: "Operand"


class Binary(NamedTuple):
    """An expression that is not constant, such as `table+4`. A pair of destinations, `d|p`, is one too."""

    operator: str
    left: "Operand"
    right: "Operand"


class Address(NamedTuple):
    """`[base+offset]`. Only texture and tensor instructions have `extra` items after a comma."""

    location: "Operand"
    extra: tuple["Operand", ...] = ()


class Vector(NamedTuple):
    """`{a, b}`, or the parenthesised results or arguments of a call."""

    items: tuple["Operand", ...]


Operand = Name | Integer | Real | Unary | Binary | Address | Vector


class Instruction(NamedTuple):
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[Operand, ...]
    guard: Operand | None = None

    @property
    def spelling(self) -> str:
        return ".".join((self.opcode, *self.modifiers))


class Variable(NamedTuple):
    """One declared name in any state space, `reg` and `param` included."""

    space: str
    type: str
    name: str
    lanes: int = 1
    """More than 1 for `.v2` and `.v4`."""
    length: int = 1
    """The number of elements over all dimensions; 0 for an array of unknown size."""
    alignment: int = 0
    numbered: int | None = None
    """`%r<8>` declares %r0 to %r7."""
    initial: tuple[Operand, ...] = ()
    linkage: str = ""
    managed: bool = False


class Label(NamedTuple):
    name: str


class BranchTargets(NamedTuple):
    """The table of a `brx.idx`."""

    name: str
    labels: tuple[str, ...]


class Location(NamedTuple):
    """The source line of the instructions that follow."""

    file: int
    line: int
    column: int = 0
    inlined_at: "Location | None" = None
    """The call. Its own caller is in the latest location at that place."""


class Block(NamedTuple):
    statements: tuple["Statement", ...]


Statement = Instruction | Variable | Label | BranchTargets | Location | Block


class Function(NamedTuple):
    name: str
    is_kernel: bool
    linkage: str
    results: tuple[Variable, ...]
    parameters: tuple[Variable, ...]
    tuning: dict[str, tuple[int, ...]]
    """Directives such as `maxntid`, with their numbers."""
    body: Block | None


class Module(NamedTuple):
    variables: tuple[Variable, ...]
    functions: tuple[Function, ...]
    """Declarations and definitions, in order."""
    aliases: dict[str, str]
    files: dict[int, str]
