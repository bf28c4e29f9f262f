"""Say of each blocker which builds meet it: those with some switch, or none, if it is in a macro that nothing uses."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from hipport.buildfiles.context import as_text
from hipport.buildfiles.dispatch import is_build_file
from hipport.buildfiles.reach import reached_from
from hipport.database.rows import load_database
from hipport.errors import HipportError
from hipport.project.build_switches import BuildSwitches, is_feature
from hipport.project.gates import Gate, Gates, both, either
from hipport.rules.analysis.platforms import is_switch_name
from hipport.rules.unit import Unit
from hipport.syntax.guards import Guard, Guards
from hipport.syntax.spans import Spans
from hipport.syntax.words import only_words
from hipport.text import suffixes
from hipport.text.findings import Finding, Severity
from hipport.text.source import Source

_MOST_SWITCHES = 2
_Thing = tuple[str, str]
"""A file by its path, or a macro by its name."""


class _Outline(NamedTuple):
    """What is kept of a source, so that a large tree fits in memory."""

    guards: Guards
    macros: dict[int, str]
    """By each of its lines."""
    includes: dict[str, list[int]]
    """The lines that include each of the project's headers."""


class _Survey(NamedTuple):
    """One look at the bytes of every source, which says where a closer look is needed."""

    includers: dict[str, list[str]]
    """By the header's name without its folder."""
    defined: set[str]


class Blockers:
    def __init__(
        self,
        names: Collection[str],
        read: Callable[[str], Source],
        unit: Callable[[str], Unit],
        *,
        is_whole: bool = True,
    ) -> None:
        """Without `is_whole`, files that are not named may include these and use their macros."""
        self._is_whole = is_whole
        self._names, self._read, self._unit = names, read, unit
        self._outline = cache(self._read_outline)
        self._guard_gate = cache(self._gate_of_guard)
        self._gates: Gates[_Thing] = Gates(self._ways)
        self._uses: dict[str, list[tuple[str, int]]] = {}

    def explained(self, findings: Sequence[Finding]) -> list[Finding]:
        """The errors name their switches, and a blocked library is reported once for all of its uses."""
        groups: dict[object, list[Finding]] = defaultdict(list)
        for index, finding in enumerate(findings):
            groups[(finding.library, finding.severity) if finding.rule == "blocked-library" else index].append(finding)
        errors = [finding for finding in findings if finding.severity is Severity.ERROR and _is_source(finding)]
        places = ((item.path, self._outline(item.path).macros.get(line)) for item in errors for line in _lines(item))
        self._find_uses({(path, macro) for path, macro in places if macro and self._is_whole})
        return [
            self._explained(group) if group[0].severity is Severity.ERROR else group[0] for group in groups.values()
        ]

    def _explained(self, group: list[Finding]) -> Finding:
        used = [finding for finding in group if not self._is_unused(finding)]
        if not used:
            macro = self._outline(group[0].path).macros[group[0].line]
            message = f"{group[0].message} (no build needs it: nothing in the project uses the macro {macro})"
            return group[0]._replace(severity=Severity.NOTE, message=message)
        gate = either(self._gate_at(finding, line) for finding in used for line in _lines(finding))
        gate = (
            gate if gate is not None else either(self._own_gate(item.path, at) for item in used for at in _lines(item))
        )
        if not gate:
            return used[0]
        switches = " and ".join(" or ".join(sorted(choice)) for choice in gate[-_MOST_SWITCHES:])
        return used[0]._replace(message=f"{used[0].message} (optional: only builds with {switches} need it)")

    def _is_unused(self, finding: Finding) -> bool:
        """Without a source that includes it, a header is a library's, whose macros are for others to use."""
        if not _is_source(finding) or not self._is_whole:
            return False
        macros = (self._outline(finding.path).macros.get(line) for line in _lines(finding))
        is_idle = all(macro and macro not in self._expanded for macro in macros)
        return is_idle and self._gates.of(("file", finding.path)) is not None

    def _may_be_pasted(self, macro: str) -> bool:
        starts, ends = self._pasted
        return any(macro[:size] in starts or macro[-size:] in ends for size in range(1, len(macro)))

    def _gate_at(self, finding: Finding, line: int) -> Gate | None:
        if not _is_source(finding):
            return self._build.at(finding.path, finding.offset)
        macro = self._outline(finding.path).macros.get(line)
        here = self._gates.through(self._own_gate(finding.path, line), ("file", finding.path))
        if macro is None or here is None or not self._is_whole:
            return here
        uses = self._gates.of(("macro", macro))
        return None if uses is None else both(here, uses)

    def _own_gate(self, path: str, line: int) -> Gate:
        return both(*map(self._guard_gate, self._outline(path).guards.at(line)))

    def _gate_of_guard(self, guard: Guard) -> Gate:
        name = guard.macro
        # The cache tells `()` from no argument, and the rules have loaded the tables with one.
        is_toolchains = name.startswith(("_", "HIPPORT_")) or load_database(()).name(name.encode()) is not None
        if is_toolchains or not is_feature(name) or name in self._survey.defined:
            return ()
        if not guard.is_defined:
            return () if is_switch_name(name.encode()) else (frozenset([f"{name} undefined"]),)
        options = self._build.of_macro(name)
        return () if options == () else (frozenset([f"{name} defined"]), *(options or ()))

    def _ways(self, thing: _Thing) -> Iterator[tuple[Gate, _Thing | None]]:
        kind, name = thing
        if kind == "macro":
            if self._may_be_pasted(name):
                yield (), None
            for path, line in self._uses[name]:
                outer = self._outline(path).macros.get(line, "")
                yield self._own_gate(path, line), ("macro", outer) if outer in self._uses else ("file", path)
            return
        if not self._is_whole or (suffixes.language_of(name) and not suffixes.is_header(name)):
            yield self._build.of_source(name) or (), None
        for path in self._survey.includers.get(posixpath.basename(name), ()):
            for line in self._outline(path).includes.get(name, ()):
                yield self._own_gate(path, line), ("file", path)

    def _find_uses(self, macros: set[tuple[str, str]]) -> None:
        """Where the macros stand, and those that their files build on them. A string counts: it may be compiled too."""
        named = {name for _, name in macros}
        for path in {path for path, _ in macros}:
            code = self._unit(path).code
            users = defaultdict(list)
            for macro in code.macros:
                for word in code.words_in(macro.body, macro.end):
                    users[word.decode(errors="replace")].append(macro.name.decode())
            named |= reached_from(named.intersection(users), users.__getitem__)
        self._uses = {name: [] for name in named}
        wanted = {name.encode() for name in named}
        for source in self._sources() if wanted else ():
            if wanted.isdisjoint(only_words(source.data).split()):
                continue
            code = self._unit(source.path).code
            silent = Spans([*code.comments, *((macro.start, macro.body) for macro in code.macros)])
            for use in (use for use in re.finditer(rb"\w+", source.data) if use[0] in wanted):
                directive = code.directive_at(use.start())
                if use.start() not in silent and (directive is None or directive.keyword == b"define"):
                    self._uses[use[0].decode()].append((source.path, source.position(use.start())[0]))

    @cached_property
    def _expanded(self) -> set[str]:
        """Those of the macros that some code expands, by itself or through another."""
        inner = defaultdict(list)
        for name, uses in self._uses.items():
            for outer in (self._outline(path).macros.get(line, "") for path, line in uses):
                inner[outer if outer in self._uses else ""].append(name)
        return reached_from(["", *filter(self._may_be_pasted, self._uses)], inner.__getitem__)

    def _read_outline(self, path: str) -> _Outline:
        unit = self._unit(path)

        def line(offset: int) -> int:
            return unit.source.position(offset)[0]

        macros = {
            at: item.name.decode() for item in unit.code.macros for at in range(line(item.start), line(item.end) + 1)
        }
        includes = defaultdict(list)
        for include, header in unit.project_includes.items():
            includes[header.source.path].append(line(include.start))
        return _Outline(Guards(unit.code), macros, includes)

    def _sources(self) -> Iterator[Source]:
        for name in self._names:
            if (
                suffixes.is_source(name)
                or suffixes.may_be_included(name)
                or suffixes.is_hip(name)
                or not self._is_whole
            ):
                with suppress(HipportError):  # An unreadable file is reported when it is ported itself.
                    yield self._read(name)

    @cached_property
    def _survey(self) -> _Survey:
        survey = _Survey(defaultdict(list), set())
        for source in self._sources():
            text = as_text(source)
            for name in dict.fromkeys(re.findall(r"""#\s*include\s*["<](?:[^">\n]*[/\\])?([^">/\\\n]+)""", text)):
                survey.includers[name].append(source.path)
            # `#ifndef X`, `#define X 0` is a switch's default.
            defaults = re.findall(r"#\s*ifndef\s+(\w++)\s*#\s*define\s+\1[ \t]+[01]\b", text)
            survey.defined.update(set(re.findall(r"\n[ \t]*+#\s*define\s+(\w+)", f"\n{text}")).difference(defaults))
        return survey

    @cached_property
    def _pasted(self) -> tuple[set[str], set[str]]:
        """The beginnings and the ends of names that macros paste together."""
        starts, ends = set(), set()
        for text in (as_text(source) for source in self._sources() if b"##" in source.data):
            starts.update(re.findall(r"\b(\w{3,}+)\s*##", text))
            ends.update(re.findall(r"##\s*(\w{3,})", text))
        return starts, ends

    @cached_property
    def _build(self) -> BuildSwitches:
        def text_of(name: str) -> str:
            with suppress(HipportError):
                return as_text(self._read(name))
            return ""

        return BuildSwitches(self._names, text_of)


def _lines(finding: Finding) -> tuple[int, ...]:
    return (finding.line, *finding.other_lines)


def _is_source(finding: Finding) -> bool:
    return suffixes.is_source(finding.path) or not is_build_file(finding.path)
