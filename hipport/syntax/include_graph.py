"""Which files reach which through their includes, and what the reached files hold.

Walking the includes for each file would take time with the square of their depth. So every file has a number, a set of
files is an integer with a bit for each, and each file's reach is worked out once. A summary of a file, such as the
names of its macros, is also made once and goes into an index from each key to the files that hold it. A question
about everything that a file reaches is then the intersection of two integers.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

F = TypeVar("F", bound=Hashable)
K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)

Edges = Callable[[F], Iterable[F]]
"""The files that a file includes. Like a summary, it has to be the same function each time to be remembered."""


def _numbers(files: int) -> Iterator[int]:
    while files:
        number = files.bit_length() - 1
        yield number
        files ^= 1 << number


class _Holders(dict[Any, tuple[int, int]]):
    """A set of files for each key, shifted down by its lowest number, so that a key of one file takes little room."""

    def add(self, keys: Iterable[Hashable], number: int) -> None:
        alone = number, 1
        for key in keys:
            lowest, files = known = self.setdefault(key, alone)
            if known is not alone:
                first = min(lowest, number)
                self[key] = first, files << (lowest - first) | 1 << (number - first)

    def of(self, key: Hashable) -> int:
        lowest, files = self.get(key, (0, 0))
        return files << lowest


class _Index:
    """One summary of each of the files that have been asked about."""

    def __init__(self) -> None:
        self.summaries: dict[int, Any] = {}
        self.files = 0
        self.by_key = _Holders()
        self._itemised = 0
        self._by_item = _Holders()

    def add(self, number: int, summary: Collection[Hashable]) -> None:
        self.summaries[number] = summary
        self.by_key.add(summary, number)
        self.files |= 1 << number

    def distinct_values(self, key: Hashable, files: int) -> Iterator[Any]:
        """One step for each value, however many of the files agree on it."""
        while files:
            value = self.summaries[files.bit_length() - 1][key]
            yield value
            if files.bit_count() == 1:
                return
            for number in _numbers(files & ~self._itemised):
                self._by_item.add(self.summaries[number].items(), number)
            self._itemised |= files
            files &= ~self._by_item.of((key, value))


class IncludeGraph(Generic[F]):
    """Grows as files are asked about."""

    def __init__(self) -> None:
        self.files: list[F] = []
        self.numbers: dict[F, int] = {}
        self.indexes: dict[Hashable, _Index] = defaultdict(_Index)
        self.reaches: dict[Edges[F], dict[F, int]] = defaultdict(dict)

    def reached(self, root: F, edges: Edges[F]) -> "Reached[F]":
        if root not in self.reaches[edges]:
            for cycle in cycles(root, edges, self.reaches[edges]):
                self._record(cycle, edges)
        return Reached(self, root, edges, self.reaches[edges][root])

    def _record(self, cycle: list[F], edges: Edges[F]) -> None:
        reaches = self.reaches[edges]
        reach = 0
        for file in cycle:
            if file not in self.numbers:
                self.numbers[file] = len(self.files)
                self.files.append(file)
            reach |= 1 << self.numbers[file]
            for included in edges(file):
                reach |= reaches.get(included, 0)
        reaches.update(dict.fromkeys(cycle, reach))


def cycles(root: F, edges: Edges[F], done: Container[F]) -> Iterator[list[F]]:
    """The groups of files that all reach each other, each after those that it includes. The caller marks them done.

    This is the path-based search for strongly connected components, with its own stack in place of recursion.
    """
    waiting, places, group_starts = [root], {root: 0}, [0]
    path = [(root, iter(edges(root)))]
    while path:
        file, rest = path[-1]
        included = next((each for each in rest if each not in done), None)
        if included is None:
            path.pop()
            if group_starts[-1] == places[file]:
                yield waiting[group_starts[-1] :]
                del waiting[group_starts.pop() :]
        elif included in places:
            while group_starts[-1] > places[included]:
                group_starts.pop()
        else:
            places[included] = len(waiting)
            group_starts.append(len(waiting))
            waiting.append(included)
            path.append((included, iter(edges(included))))


@cache
def _as_summary(test: Callable[[Any], object]) -> Callable[[Any], Collection[bool]]:
    return lambda file: (True,) if test(file) else ()


class Reached(Generic[F]):
    """A file and those that it reaches, or some of them. Iterating walks the includes; the questions do not."""

    def __init__(self, graph: IncludeGraph[F], root: F, edges: Edges[F], members: int) -> None:
        self._graph = graph
        self._root = root
        self._edges = edges
        self.members = members

    def __bool__(self) -> bool:
        return bool(self.members)

    def __iter__(self) -> Iterator[F]:
        """The nearest first, and at one distance in the order of the includes."""
        graph, left = self._graph, self.members
        reaches = graph.reaches[self._edges]
        queue, seen = [self._root], {self._root}
        for file in queue:
            if left.bit_count() < 2:
                break
            if left >> graph.numbers[file] & 1:
                left ^= 1 << graph.numbers[file]
                yield file
            for included in self._edges(file):
                if included not in seen and reaches[included] & left:
                    seen.add(included)
                    queue.append(included)
        yield from self._only(left).in_any_order()

    def in_any_order(self) -> Iterator[F]:
        return (self._graph.files[number] for number in _numbers(self.members))

    def __sub__(self, other: "Reached[F]") -> "Reached[F]":
        return self._only(~other.members) if other else self

    @property
    def included(self) -> "Reached[F]":
        """Without the file itself."""
        return self._only(~(1 << self._graph.numbers[self._root]))

    def holding(self, summary: Callable[[F], Collection[K]], key: K) -> "Reached[F]":
        """The files whose summary has a key."""
        return self._only(self._index(summary).by_key.of(key))

    def where(self, test: Callable[[F], object]) -> "Reached[F]":
        return self.holding(_as_summary(test), True)

    def has(self, summary: Callable[[F], Collection[K]], key: K) -> bool:
        """Whether some file's summary has a key. No more summaries are made than it takes to find one."""
        index = self._graph.indexes[summary]
        if index.by_key.of(key) & self.members:
            return True
        for number in _numbers(self.members & ~index.files):
            index.add(number, summary(self._graph.files[number]))
            if key in index.summaries[number]:
                return True
        return False

    def any(self, test: Callable[[F], object]) -> bool:
        return self.has(_as_summary(test), True)

    def among(self, summary: Callable[[F], Collection[K]], keys: Collection[K]) -> set[K]:
        """Those of some keys that a summary has."""
        by_key = self._index(summary).by_key
        fewer, more = (keys, by_key) if len(keys) < len(by_key) else (by_key, keys)
        return {key for key in fewer if key in more and by_key.of(key) & self.members}

    def union(self, summary: Callable[[F], Collection[K]]) -> set[K]:
        """The keys of all summaries. This suits a small vocabulary, such as the helpers, and not a project's names."""
        return self.among(summary, self._index(summary).by_key)

    def common(self, first: Callable[[F], Collection[K]], second: Callable[[F], Collection[K]]) -> set[K]:
        """The keys that both kinds of summary have, perhaps in different files."""
        anywhere = self._index(first).by_key.keys() & self._index(second).by_key.keys()
        return self.among(second, self.among(first, anywhere))

    def values(self, summary: Callable[[F], Mapping[K, V]], key: K) -> Iterator[V]:
        """The distinct values that the summaries have for a key, in any order."""
        index = self._index(summary)
        return index.distinct_values(key, index.by_key.of(key) & self.members)

    def nearest_values(self, summary: Callable[[F], Mapping[K, V]], key: K) -> Iterator[V]:
        """The same, the nearest first. The includes are walked only if the files disagree."""
        values = self.values(summary, key)
        first, second = next(values, None), next(values, None)
        if second is None:
            yield from () if first is None else (first,)
            return
        summaries, seen = self._index(summary).summaries, set()
        for file in self.holding(summary, key):
            if (value := summaries[self._graph.numbers[file]][key]) not in seen:
                seen.add(value)
                yield value

    def _only(self, files: int) -> "Reached[F]":
        return Reached(self._graph, self._root, self._edges, self.members & files)

    def _index(self, summary: Callable[[F], Collection[Any]]) -> _Index:
        index = self._graph.indexes[summary]
        if missing := self.members & ~index.files:
            for number in _numbers(missing):
                index.add(number, summary(self._graph.files[number]))
        return index
