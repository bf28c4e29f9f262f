"""What a repair is, and what it is given."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, Protocol

from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding


class Spot(NamedTuple):
    """A token in the ported text of one of the project's files."""

    unit: Unit
    token: Token

    @property
    def function(self) -> Function | None:
        """The function, declared or defined, whose name this is."""
        near = self.unit.scopes.functions_in(max(self.token.start - 4096, 0), self.token.end)
        return next(
            (item for item in near if 0 <= item.name.start - self.token.start <= (self.token.text == b"~")), None
        )


class Remark(NamedTuple):
    """An error, or a note that follows one."""

    text: str
    path: str
    line: int
    spot: Spot | None
    """Where the code is spelled, which may be in a macro's body. None outside the project."""

    @property
    def is_vendors(self) -> bool:
        """Whether it points into HIP's headers, clang's among them."""
        return self.spot is None and re.search(r"/include/(?:hip/|__clang_hip_)", self.path) is not None


class Project(Protocol):
    @property
    def macros(self) -> Collection[bytes]:
        """The names that any of its files defines."""

    def mentioning(self, word: bytes) -> Iterator[Unit]:
        """The ported files that hold a word."""

    def is_own(self, word: bytes) -> bool:
        """Whether the user wrote this word wherever it stands, and all those files can be edited."""

    def library_headers(self, folder: str) -> Iterator[tuple[str, bytes]]:
        """The names and texts of ROCm's headers in one of its include folders."""


class Complaint(NamedTuple):
    """One error of the compiler's."""

    error: Remark
    notes: list[Remark]
    main: Unit | None
    """The file that was being compiled, if the error lies in a header."""
    header: str
    """If the error lies outside the project, the header through which the project includes it."""
    project: Project

    def notes_saying(self, pattern: str) -> list[Remark]:
        return [note for note in self.notes if re.search(pattern, note.text)]


class Repair(NamedTuple):
    """A repair module ends with `REPAIR = Repair("its-name", pattern, mend, __doc__)`."""

    name: str
    pattern: str
    """Searched for in the error's text."""
    mend: Callable[[Complaint, re.Match[str]], Iterable[Finding]]
    """Yields notes with edits, which are made together or not at all. In doubt it yields nothing."""
    page: str
