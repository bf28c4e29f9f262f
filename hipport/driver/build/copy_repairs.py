"""Repair a ported copy from what its build has printed."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from hipport.compat.headers import is_helper_file
from hipport.porter.compile_errors import as_findings
from hipport.porter.repairing import MOST_ROUNDS, Files, repaired
from hipport.porter.sources import Ported
from hipport.project.compiled import Repairs
from hipport.project.discovery import exclusion
from hipport.project.kept_repairs import with_repairs
from hipport.project.output import write_copy
from hipport.project.tree import TreePort
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.syntax.code import Code
from hipport.syntax.compiler_output import Diagnostic
from hipport.text.findings import Finding, Severity
from hipport.text.paths import PathEndings
from hipport.text.source import Source
from hipport.text.suffixes import is_hip, is_source, may_be_included
from hipport.toolchain.rocm import Rocm


class CopyRepairs:
    """`port` is what the copy holds."""

    def __init__(self, port: TreePort, copy: Path, settings: Settings, rocm: Rocm, users: Collection[str] = ()) -> None:
        """`users` are the files that the user has changed in the copy, which therefore hold another text."""
        self.port = port
        self._copy = copy.resolve()
        self._settings = settings
        self._names = frozenset(name for name in port.names if not is_helper_file(name))
        self._endings = PathEndings(self._names)
        self._rounds: Counter[str] = Counter()
        self._original = cache(lambda name: Source.read(port.root / name, name))
        self._code = cache(lambda name: Code(self._original(name)))
        self.name_of = cache(self._name_of)
        excluded = exclusion(port.root, settings)
        code = {name for name in self._names if is_source(name) or (may_be_included(name) and name in port.files)}
        editable = {name for name in code.difference(users) if not (excluded(name) or (port.root / name).is_symlink())}
        others = self._names - editable
        self._fixed = {name for name in others if is_source(name) or is_hip(name) or may_be_included(name)}
        self._files = Files(editable, self._ported, self._context, self.name_of, rocm.include, self._fixed_sources)

    def _fixed_sources(self) -> Iterator[Source]:
        """A link to a file of the copy is as editable as that file."""
        for name in self._fixed:
            path = self._copy / name
            if path.is_file() and self.name_of(name, "") not in self._files.editable:
                yield Source.read(path, name)

    def _ported(self, name: str) -> Ported:
        original = self._original(name)
        return Ported(original, self.port.files.get(name, original.data), [])

    def _context(self, name: str) -> Context:
        return Context(self._settings, None, '"' + "../" * name.count("/"), for_both=self._settings.both)

    def _name_of(self, path: str, folder: str) -> str | None:
        """The project's file that a path in a message means, if that is certain."""
        for start in (folder or self._copy, self._copy, Path.cwd()):
            name = os.path.relpath(os.path.realpath(Path(start, path)), self._copy)
            if name in self._names:
                return name
        # A recipe may change folder without saying so.
        matches = [] if Path(path).is_absolute() else self._endings.matching(os.path.normpath(path).replace("../", ""))
        return matches[0] if len(matches) == 1 else None

    def is_in_a_source(self, error: Diagnostic) -> bool:
        names = (self.name_of(item.path, error.folder) for item in (error.error, *error.includers) if item.path)
        return any(name and is_source(name) for name in names)

    def repair(self, errors: Sequence[Diagnostic]) -> dict[str, Repairs]:
        """Returns what it has done, which is nothing once that no longer helps."""
        repairs = {
            name: Repairs(self._ported(name).data, file.data, tuple(file.findings), file.helpers)
            for name, file in repaired(self._files, errors).items()
            if file.data != self._ported(name).data or self._lacks(name, file.helpers)
        }
        self._rounds.update(repairs.keys())
        if not repairs or any(self._rounds[name] > MOST_ROUNDS for name in repairs):
            return {}
        self.port = with_repairs(self.port, repairs)
        write_copy(self.port, self._copy)
        return repairs

    def _lacks(self, name: str, needs: Collection[str]) -> bool:
        """In a port for both vendors, a repair may change nothing but the headers."""
        made = self.port.repairs.get(name)
        return self._settings.both and not {*needs} <= {*(made.helpers if made else ())}

    def findings(self, errors: Sequence[Diagnostic], otherwise: str) -> list[Finding]:
        """Where the port has announced an error, that finding stands for the compiler's."""
        blocked = (item for item in reversed(self.port.findings) if item.severity is Severity.ERROR)
        announced = {(item.path, line): item for item in blocked for line in self._lines(item)}
        found = (announced.get((item.path, item.line), item) for item in as_findings(self._files, errors, otherwise))
        return [item for item in dict.fromkeys(found) if item.rule not in self._settings.ignore]

    def _lines(self, blocker: Finding) -> range:
        """clang reports blocked PTX at its operands, which may come lines later."""
        if blocker.rule != "inline-ptx":
            return range(blocker.line, blocker.line + 1)
        code = self._code(blocker.path)
        opening = code.enclosing(blocker.offset) or blocker.offset
        return range(blocker.line, code.source.position(code.pairs.get(opening, blocker.offset))[0] + 1)
