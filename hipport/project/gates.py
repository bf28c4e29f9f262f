"""What a build has to switch on before it compiles a place: a condition that is necessary, if not sufficient."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from hipport.syntax.guards import MOST_GUARDS
from hipport.syntax.include_graph import cycles

Gate = tuple[frozenset[str], ...]
"""One switch out of each set is needed. Without any set, every build may get there."""

_MOST_ALTERNATIVES = 3
N = TypeVar("N", bound=Hashable)


def both(*gates: Gate) -> Gate:
    return tuple(dict.fromkeys(choice for gate in gates for choice in gate))[-MOST_GUARDS:]


def either(gates: Iterable[Gate | None]) -> Gate | None:
    """The gate of a place with several ways to it. None is a way that no build takes."""
    ways = list(dict.fromkeys(gate for gate in gates if gate is not None))
    if not ways or not all(ways):
        return () if ways else None
    if common := tuple(choice for choice in ways[0] if all(choice in way for way in ways)):
        return common
    alternatives = frozenset(switch for way in ways for switch in way[-1])
    return (alternatives,) if len(alternatives) <= _MOST_ALTERNATIVES else ()


class Gates(Generic[N]):
    """The gates of things that lead to each other, such as files that include files."""

    def __init__(self, ways: Callable[[N], Iterable[tuple[Gate, N | None]]]) -> None:
        """Each way to a thing has a gate of its own, and comes from another thing or from the build itself."""
        self._find_ways = ways
        self._ways: dict[N, list[tuple[Gate, N | None]]] = {}
        self._gates: dict[N, Gate | None] = {}

    def of(self, thing: N) -> Gate | None:
        for group in cycles(thing, self._origins, self._gates) if thing not in self._gates else ():
            members = set(group)
            entries = (way for member in group for way in self._ways.pop(member) if way[1] not in members)
            self._gates.update(dict.fromkeys(group, either(self.through(*way) for way in entries)))
        return self._gates[thing]

    def through(self, gate: Gate, origin: N | None) -> Gate | None:
        outer = () if origin is None else self.of(origin)
        return None if outer is None else both(outer, gate)

    def _origins(self, thing: N) -> Iterator[N]:
        self._ways[thing] = list(self._find_ways(thing))
        return (origin for _, origin in self._ways[thing] if origin is not None)
