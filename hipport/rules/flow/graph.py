"""The control-flow graph of one function, with the project's functions that it calls read in place."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.flow.macros import Expansion, Written
from hipport.rules.flow.symbols import Callee
from hipport.rules.flow.terms import ROW, Term, Terms, slot
from hipport.rules.unit import Unit

if TYPE_CHECKING:
    from tree_sitter import Node


class Does(Enum):
    ENTER = auto()
    """A function begins. Its `end` is where it has been left."""
    LEAVE = auto()
    GUARD = auto()
    """One way out of a branch, taken if `term` has the truth in `holds`. `other` is the other way."""
    LOOP = auto()
    """The head of a loop or a label. `term` is made at that time, so later terms have higher serial numbers."""
    RETURN = auto()
    FALL_OFF = auto()
    """The closing brace of a function whose result has the type of `term`."""
    STOP = auto()
    """A trap, an exit or a throw."""
    BARRIER = auto()
    CROSS_LANES = auto()
    """`term` is the mask or the group, and `operands` are the other arguments."""
    RECONVERGE = auto()
    FENCE = auto()
    """One that other blocks heed."""
    STORE = auto()
    """`term` is the address and the operand is the value. An atomic has its `name`, and its result comes last."""
    POLL = auto()
    """`term` is what is read."""
    CALL = auto()
    """Of a function that is not the project's and is not known."""
    LAUNCH = auto()
    """`operands` are the grid, the block and the arguments."""
    SHIFT = auto()
    """`node` is the count, and `operands` are the value and the count."""
    CONVERSION = auto()
    """Of the operand, which may be a real number, to the type of `term`, which may be an integer's.

    `name` is a compound assignment's sign, `prefix` if a sign before the node belongs to it, or `unclear` if no helper
    can stand there.
    """

    __hash__ = object.__hash__  # Enum's own is written in Python.


class Place(NamedTuple):
    unit: Unit
    offset: int

    def __str__(self) -> str:
        return f"{self.unit.source.path}:{self.unit.source.position(self.offset)[0]}"


class Step:
    """A node of the graph. Only what a rule may ask about has one."""

    __slots__ = (
        *("does", "index", "node", "expansion", "before", "entry", "inside", "given"),
        *("term", "operands", "name", "other", "holds", "end", "goes_on", "on_device"),
    )

    does: Does
    index: int
    """Steps are in the order of the source."""
    node: "Node"
    expansion: Expansion
    before: list["Step"]
    """Those from which control comes here."""
    entry: "Step | None"
    """The ENTER of the function that holds it."""
    inside: "Step | None"
    """The guard of the innermost branch or loop that holds it."""
    given: "Step | None"
    """The last guard that every path to it has passed."""
    term: Term
    operands: Sequence[Term]
    name: bytes
    other: "Step"
    holds: bool
    end: int
    """For a guard or an ENTER, the index after its last step."""
    goes_on: bool
    """For a guard, whether control reaches the end of its branch."""
    on_device: bool

    @property
    def place(self) -> Place:
        return Place(self.expansion.unit, self.expansion.place(self.node.start_byte))

    def place_in(self, unit: Unit) -> int:
        """Its own offset, or that of the call which leads to it from a unit."""
        step = self
        while step.expansion.unit is not unit and step.entry:
            step = step.entry
        return step.place.offset

    def written(self, node: "Node | None" = None) -> list[Written]:
        node = node or self.node
        return self.expansion.written(node.start_byte, node.end_byte)

    @property
    def is_of_loop(self) -> bool:
        """For a guard, whether it is a loop's own test."""
        return self.node.type in ("for_statement", "for_range_loop", "while_statement", "do_statement")

    def enclosing(self, limit: int = 24) -> Iterator["Step"]:
        """The guards of the branches and loops around it in its own function, from the innermost."""
        guard = self.inside
        while guard and guard.entry is self.entry and (limit := limit - 1) >= 0:
            yield guard
            guard = guard.inside

    def guards(self, limit: int = 24) -> Iterator["Step"]:
        """The nearest of those that every path to it has passed."""
        guard = self.given
        while guard and (limit := limit - 1) >= 0:
            yield guard
            guard = guard.given


class Summary(NamedTuple):
    """What a caller needs to know of a function that it does not read."""

    does: frozenset[Does]
    sources: int
    """Of its result, apart from its arguments."""


class Flow:
    def __init__(self, callee: Callee | None, *, is_kernel: bool) -> None:
        self.callee, self.is_kernel = callee, is_kernel
        self.steps: list[Step] = []
        self.terms = Terms()
        self.followed: set[Callee] = set()
        """The functions that were read in place."""
        self.skipped: set[Callee] = set()
        """Those that may be called and were not."""
        self.parameters: list[Term] = []
        """Their first values."""
        self.declares = False
        """It declares a variable or a type."""
        self.wavefront: Place | None = None
        """Where the first number is written that it takes for the width of a wavefront."""

    @cached_property
    def _by_kind(self) -> dict[Does, list[Step]]:
        found: dict[Does, list[Step]] = {}
        for step in self.steps:
            found.setdefault(step.does, []).append(step)
        return found

    def each(self, does: Does) -> list[Step]:
        return self._by_kind.get(does, [])

    def first(self, does: Does, start: int, end: int) -> Step | None:
        """The first step of a kind between two indexes."""
        steps = self.each(does)
        index = bisect_left(steps, start, key=lambda step: step.index)
        return steps[index] if index < len(steps) and steps[index].index < end else None

    def between(self, does: Does, start: int, end: int) -> list[Step]:
        steps = self.each(does)
        return steps[slice(*(bisect_left(steps, index, key=lambda step: step.index) for index in (start, end)))]

    @cached_property
    def slots_read(self) -> set[tuple[Term | bytes, ...]]:
        return {slot(term.parts[0]) for term in self.terms.all if term.op in ("load", "poll")}

    @cached_property
    def has_rows(self) -> bool:
        """It reads more of threadIdx than `x`."""
        return any(term.sources & ROW and term.op not in ("thread", "record") for term in self.terms.all)

    def last(self, does: Does, end: int) -> Step | None:
        """The last step of a kind before an index."""
        index = bisect_left(self.each(does), end, key=lambda step: step.index)
        return self.each(does)[index - 1] if index else None

    def leading_to(self, does: Does, *, across_returns: bool) -> set[Step]:
        """The steps from which control can reach one of a kind, perhaps without leaving their function."""
        found = set(pending := list(self.each(does)))
        while pending:
            step = pending.pop()
            skips_call = step.does is Does.LEAVE and not across_returns
            fresh = [earlier for earlier in ([step.other] if skips_call else step.before) if earlier not in found]
            found.update(fresh)
            pending += fresh
        return found

    @staticmethod
    def loop_at(head: Step) -> set[Step]:
        """The steps from which control can come round to the head of a loop, without leaving the loop."""
        found, pending = {head}, [step for step in head.before if step.index > head.index]
        while pending:
            if (step := pending.pop()) not in found and step.index > head.index:
                found.add(step)
                pending += step.before
        return found
