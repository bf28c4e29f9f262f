"""Find a project's files by the end of their paths, however many share a name."""

import posixpath
from collections.abc import Iterable, Iterator


def endings_of(path: str) -> Iterator[str]:
    """`a/b/c.h`, `b/c.h` and `c.h`."""
    while path:
        yield path
        path = path.partition("/")[2]


def folders_of(path: str) -> Iterator[str]:
    """`a/b`, `a` and the root, which is empty, for `a/b/c.h`."""
    while path:
        path = path.rpartition("/")[0]
        yield path


class PathEndings:
    def __init__(self, paths: Iterable[str]) -> None:
        self._unsorted: dict[str, list[str]] = {}
        """By file name, until that name is asked for. Most never are."""
        self._by_ending: dict[str, list[str]] = {}
        for path in paths:
            self._unsorted.setdefault(posixpath.basename(path), []).append(path)

    def matching(self, ending: str) -> list[str]:
        """The paths whose last parts are these, in the order in which they were given."""
        for path in self._unsorted.pop(posixpath.basename(ending), ()):
            for each in endings_of(path):
                self._by_ending.setdefault(each, []).append(path)
        return self._by_ending.get(ending, [])
