"""Find the Makefiles that share variables with a given one."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from hipport.buildfiles.both import unguarded
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.kinds import is_makefile
from hipport.buildfiles.make.facts import Facts
from hipport.buildfiles.make.inquiry import Answers, Inquiry
from hipport.buildfiles.make.syntax import Kind, Statement, TooDeepError, blanked, parse, words
from hipport.buildfiles.make.variables import Variables
from hipport.syntax.include_graph import IncludeGraph
from hipport.text.paths import PathEndings, endings_of

_REMEMBERED_SCOPES = 16


class _Named(NamedTuple):
    """What an `include` names: one file, or every file whose path ends in this way."""

    path: str
    is_whole: bool


class Makefiles:
    """The Makefiles of a project as a graph.

    Beside the files it has nodes without statements: one for the files that an `include` may mean, and one for the
    files that have that `include`. Otherwise many includers of many `common.mk` would need an edge for each pair.
    """

    def __init__(self, context: BuildContext) -> None:
        self._context = context
        self._graph: IncludeGraph[Facts] = IncludeGraph()
        self._endings = PathEndings(sorted(context.files))
        self._edges: dict[Facts, list[Facts]] = {}
        self._unread: dict[Facts, str] = {}
        self._scopes: dict[int, Variables] = {}
        self.parse = cache(parse)
        self._file = cache(self._read_file)
        self._named = cache(self._files_named)
        self._includers: dict[_Named, Facts] = {}
        self._answers: Answers = {}
        paths = sorted(filter(is_makefile, context.files))
        for path in paths:
            for named in self._includes(path):
                self._edges.setdefault(self._includers.setdefault(named, Facts()), []).append(self._file(path))
        self._all = self._graph.reached(self._group(list(map(self._file, paths))), self._leads_to)

    def variables(self, path: str) -> Variables:
        """Those of a file, of the files that include it, and of all that any of these includes."""
        names = [_Named(path, is_whole=True), *(_Named(ending, is_whole=False) for ending in endings_of(path))]
        includers = [self._includers[named] for named in names if named in self._includers]
        scope = self._graph.reached(self._group([self._file(path), *includers]), self._leads_to).where(_has_statements)
        # The parts of one Makefile all have the same scope, and share what is found out about it.
        variables = self._scopes.pop(scope.members, None) or Variables(Inquiry(scope, self._all, self._answers))
        self._scopes[scope.members] = variables
        if len(self._scopes) > _REMEMBERED_SCOPES:
            del self._scopes[next(iter(self._scopes))]
        return variables

    def _leads_to(self, node: Facts) -> list[Facts]:
        if node not in self._edges:
            self._edges[node] = list(map(self._named, self._includes(self._unread.pop(node))))
        return self._edges[node]

    def _group(self, members: list[Facts]) -> Facts:
        self._edges[node := Facts()] = members
        return node

    def _read_file(self, path: str) -> Facts:
        self._unread[node := Facts(self._statements(path))] = path
        return node

    def _files_named(self, named: _Named) -> Facts:
        if named.is_whole:
            return self._file(named.path)
        return self._group(list(map(self._file, self._endings.matching(named.path))))

    def _statements(self, path: str) -> tuple[Statement, ...]:
        try:
            return self.parse(unguarded(path, self._context.text_of(path)))
        except TooDeepError:
            return ()

    def _includes(self, path: str) -> Iterator[_Named]:
        for statement in self._statements(path):
            for word in words(statement.body) if statement.kind is Kind.INCLUDE else ():
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), word.text))
                if beside in self._context.files:
                    yield _Named(beside, is_whole=True)
                else:
                    # The start of the path is a variable, or is relative to a folder that only make knows.
                    ending = re.sub(r"^(?:\.{0,2}/)+", "", word.text[blanked(word.text).rfind("$") + 1 :])
                    yield _Named(ending, is_whole=False)


def _has_statements(node: Facts) -> bool:
    return bool(node.statements)


@lru_cache(maxsize=1)
def makefiles_of(context: BuildContext) -> Makefiles:
    return Makefiles(context)
