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
