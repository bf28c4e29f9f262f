"""Follow a build file's variables to those that they are made from."""

from collections.abc import Callable, Iterable


def reached_from(names: Iterable[str], sources_of: Callable[[str], Iterable[str]]) -> set[str]:
    """The names, and every variable whose value can end up in one of them."""
    found = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += sources_of(name)
    return found


class LeadsTo:
    """The names from which some steps lead to a goal. Only those that are asked about are followed, and each once."""

    def __init__(self, is_goal: Callable[[str], bool], steps: Callable[[str], Iterable[str]]) -> None:
        self._is_goal = is_goal
        self._steps = steps
        self._answers: dict[str, bool] = {}

    def __contains__(self, name: str) -> bool:
        if name not in self._answers:
            self._explore(name)
        return self._answers[name]

    def _explore(self, start: str) -> None:
        came_from: dict[str, list[str]] = {start: []}
        goals, pending = [], [start]
        while pending:
            name = pending.pop()
            known = self._answers.get(name)
            if known or (known is None and self._is_goal(name)):
                goals.append(name)
            elif known is None:
                for following in self._steps(name):
                    pending += [] if following in came_from else [following]
                    came_from.setdefault(following, []).append(name)
        leading = reached_from(goals, came_from.__getitem__)
        self._answers.update({name: name in leading for name in came_from})
