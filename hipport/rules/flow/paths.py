"""Builds a graph while a function is read: where control can be, and what each variable holds there."""

from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import BOOL, Type
from hipport.rules.flow.effort import TERM, Effort
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.macros import Expansion
from hipport.rules.flow.terms import Term

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_CONDITIONS = 4


class Variable:
    __slots__ = ("address", "born", "is_constant", "members", "type", "value")

    def __init__(self, type_: Type, value: Term, born: int) -> None:
        self.type, self.value = type_, value
        self.born = born
        """The serial number of the next term when it was declared."""
        self.is_constant = False
        self.members: dict[bytes, Variable] = {}
        self.address: Term | None = None
        """Once its address has been taken, it is memory."""


class Arrival(NamedTuple):
    frontier: list[Step]
    values: dict[Variable, Term]
    given: Step | None


class Junction:
    """A place where paths will meet, such as the end of an `if`, a loop or a function."""

    __slots__ = ("arrivals", "born", "given", "inside", "mark")

    def __init__(self, paths: "Paths") -> None:
        self.mark, self.born = len(paths.journal), len(paths.terms.all)
        self.inside, self.given = paths.inside, paths.given
        self.arrivals: list[Arrival] = []


class Paths:
    def __init__(self, flow: Flow, expansion: Expansion, effort: Effort, *, on_device: bool) -> None:
        self.flow, self.terms, self.spend = flow, flow.terms, effort.spend
        self.expansion, self.on_device = expansion, on_device
        self.frontier: list[Step] = []
        """The steps that control has last passed. With none, the code cannot be reached."""
        self.entry: Step | None = None
        self.inside: Step | None = None
        self.given: Step | None = None
        self.journal: list[tuple[Variable, Term]] = []
        """The assignments on the way here, each with the value before it."""
        self.nothing = self.terms.unknown(Type())

    def add(self, does: Does, node: "Node", term: Term | None = None, *operands: Term, name: bytes = b"") -> Step:
        step = Step()
        step.does, step.index, step.node, step.expansion = does, len(self.flow.steps), node, self.expansion
        step.before, step.entry, step.inside, step.given = self.frontier, self.entry, self.inside, self.given
        step.term, step.operands, step.name, step.on_device = term or self.nothing, operands, name, self.on_device
        self.flow.steps.append(step)
        self.frontier = [step] if self.frontier or does is Does.ENTER else []
        return step

    def variable(self, type_: Type, value: Term) -> Variable:
        return Variable(type_, value, len(self.terms.all) - 1)

    def set(self, variable: Variable, value: Term) -> None:
        self.journal.append((variable, variable.value))
        variable.value = value

    def fork(self, node: "Node", condition: Term) -> tuple[Step, Step]:
        """The guards of the two ways. Each gets its place in the order when it is entered."""
        frontier, guards = self.frontier, []
        for holds in (True, False):
            self.frontier = frontier
            guard = self.add(Does.GUARD, node, condition)
            guard.holds, guard.end, guard.goes_on = holds, guard.index + 1, True
            guards.append(self.flow.steps.pop())
        guards[0].other, guards[1].other = guards[1], guards[0]
        return guards[0], guards[1]

    def enter(self, guard: Step) -> None:
        guard.index = len(self.flow.steps)
        guard.end = guard.index + 1
        self.flow.steps.append(guard)
        self.frontier = [guard] if guard.before else []
        self.inside = self.given = guard

    def leave(self, guard: Step, junction: Junction) -> None:
        """End a branch, and be ready for the next."""
        guard.end, guard.goes_on = len(self.flow.steps), bool(self.frontier)
        self.go_to(junction)
        self.rewind(junction)

    def go_to(self, junction: Junction) -> None:
        if self.frontier:
            changed = {item: item.value for item, _ in self.journal[junction.mark :] if item.born < junction.born}
            self.spend(len(self.journal) - junction.mark + len(self.frontier) + TERM * len(changed))
            junction.arrivals.append(Arrival(self.frontier, changed, self.given))
        self.frontier = []

    def rewind(self, junction: Junction) -> None:
        """Go back to the values and the guards that held when a junction was made."""
        while len(self.journal) > junction.mark:
            variable, earlier = self.journal.pop()
            variable.value = earlier
        self.inside, self.given = junction.inside, junction.given

    def join(self, junction: Junction) -> None:
        """Go to a junction, and on from it with all the paths that have."""
        self.go_to(junction)
        self.rewind(junction)
        arrivals = junction.arrivals
        self.frontier = list(dict.fromkeys(chain.from_iterable([arrival.frontier for arrival in arrivals])))
        if len(arrivals) == 1:
            self.given = arrivals[0].given
        values = dict(arrivals[-1].values) if arrivals else {}
        for arrival in arrivals[-2::-1]:
            condition = self._condition(arrival.given, junction.given) if arrival.values or values else self.nothing
            self.spend(TERM * len(values))
            for variable in dict.fromkeys([*arrival.values, *values]):
                mine, theirs = arrival.values.get(variable, variable.value), values.get(variable, variable.value)
                values[variable] = self.terms.choice(condition, mine, theirs)
        for variable, value in values.items():
            self.set(variable, value)

    def _condition(self, guard: Step | None, outer: Step | None) -> Term:
        """What tells a path from the later ones. Where its guards do not say all, something unknown is added."""
        conditions: list[Term] = []
        while guard and guard is not outer and len(conditions) < _MOST_CONDITIONS:
            conditions.append(guard.term if guard.holds else self.terms.negation(guard.term))
            guard = guard.given
        if guard is not outer or not conditions:
            conditions.append(self.terms.new("given", (), BOOL, made_of.INPUT))
        condition = conditions.pop()
        while conditions:
            condition = self.terms.binary("&&", condition, conditions.pop())
        return condition
