"""Follow variables through the facts of one scope, reusing what other scopes have found from the same facts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hipport.buildfiles.make.facts import Fact, Facts
from hipport.syntax.include_graph import Reached, cycles


class Answer(NamedTuple):
    holds: bool
    bearing: int
    """The project's files that have a fact which was looked for on the way."""
    seen: int
    """Those of them that were in scope. The answer is the same for every scope with just these."""


Answers = dict[tuple[str, str], Answer]
"""The latest of a project, by question and variable."""


def _details(facts: Facts) -> Mapping[tuple[Fact, str], tuple[str, ...]]:
    return facts.details


class Inquiry:
    """Reads the facts of a scope, and notes which files bear on what is being worked out."""

    def __init__(self, scope: Reached[Facts], project: Reached[Facts], answers: Answers) -> None:
        self.scope = scope
        self.answers = answers
        self.bearing = 0
        self._project = project

    def holds(self, fact: Fact, name: str) -> bool:
        holders = self._project.holding(_details, (fact, name)).members
        self.bearing |= holders
        return bool(holders & self.scope.members)

    def about(self, fact: Fact, name: str) -> Iterator[str]:
        found = self.scope.values(_details, (fact, name)) if self.holds(fact, name) else ()
        return (detail for details in found for detail in details)

    def nearest(self, fact: Fact, name: str) -> str | None:
        return next((details[0] for details in self.scope.nearest_values(_details, (fact, name))), None)


class LeadsTo:
    """The variables from which some steps lead to a goal. Only those that are asked about are followed."""

    def __init__(
        self, inquiry: Inquiry, question: str, is_goal: Callable[[str], bool], steps: Callable[[str], Iterable[str]]
    ) -> None:
        self._inquiry = inquiry
        self._question = question
        self._is_goal = is_goal
        self._steps = steps
        self._answers: dict[str, Answer] = {}
        self._opened: dict[str, tuple[bool, int, list[str]]] = {}
        """Whether a variable is known to hold without its steps, the files that bear on that, and the steps."""

    def __contains__(self, name: str) -> bool:
        outer = self._inquiry.bearing
        for cycle in () if name in self._answers else cycles(name, self._open, self._answers):
            self._settle(cycle)
        self._inquiry.bearing = outer | self._answers[name].bearing
        return self._answers[name].holds

    def _open(self, name: str) -> list[str]:
        inquiry = self._inquiry
        earlier = inquiry.answers.get((self._question, name))
        if earlier and earlier.bearing & inquiry.scope.members == earlier.seen:
            self._opened[name] = earlier.holds, earlier.bearing, []
            return []
        inquiry.bearing = 0
        is_goal = self._is_goal(name)
        steps = [] if is_goal else list(self._steps(name))
        self._opened[name] = is_goal, inquiry.bearing, steps
        return steps

    def _settle(self, cycle: list[str]) -> None:
        holds, bearing = False, 0
        for is_goal, own, steps in map(self._opened.pop, cycle):
            holds, bearing = holds or is_goal, bearing | own
            for answer in filter(None, map(self._answers.get, steps)):
                holds, bearing = holds or answer.holds, bearing | answer.bearing
        answer = Answer(holds, bearing, bearing & self._inquiry.scope.members)
        for name in cycle:
            self._answers[name] = self._inquiry.answers[self._question, name] = answer
