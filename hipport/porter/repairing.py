"""Answer a compiler's errors with repairs to the ported text."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from hipport.compat.headers import is_helper, with_siblings
from hipport.porter.comments import Steering, read_steering
from hipport.porter.positions import offset_of, shown_line, users_position
from hipport.porter.prelude import helpers_for, prelude
from hipport.porter.sources import Ported, shown
from hipport.repairs.registry import REPAIRS
from hipport.repairs.repair import Complaint, Remark, Spot
from hipport.rules.unit import Context, Unit
from hipport.syntax.amd_guards import amd_view
from hipport.syntax.code import Code
from hipport.syntax.compiler_output import Diagnostic, Message
from hipport.text.edits import Edit, apply_edits
from hipport.text.findings import Finding, located
from hipport.text.source import Source

MOST_ROUNDS = 20
"""For one file. A compiler shows only some of its errors at a time, and one repair may uncover the next."""


class Files(NamedTuple):
    """The ported files that a compiler has read."""

    editable: Collection[str]
    load: Callable[[str], Ported]
    context: Callable[[str], Context]
    named: Callable[[str, str], str | None]
    """The file that a path means in a message from a folder."""
    rocm_headers: Path
    fixed: Callable[[], Iterable[Source]] = tuple
    """The sources that are not editable, as the compiler reads them."""


def repaired(files: Files, errors: Iterable[Diagnostic]) -> dict[str, Ported]:
    """The files that change, each with no more than the findings and the helpers of these repairs."""
    workshop = _Workshop(files)
    for error in errors:
        workshop.attend_to(error)
    return {name: workshop.finished(name) for name in sorted(workshop.accepted)}


class _Workshop:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._ported = cache(files.load)
        self._unit = cache(lambda name: Unit(amd_view(self._written(name)), files.context(name)))
        self._steering: Callable[[str], Steering] = cache(
            lambda name: read_steering(self._unit(name).source, self._unit(name).code.comments)
        )
        self._holders = cache(lambda word: [name for name in sorted(files.editable) if word in self._ported(name).data])
        self._touched: set[tuple[str, int]] = set()
        self._seen: set[tuple[str, tuple[Edit, ...], tuple[str, ...]]] = set()
        self.accepted: dict[str, list[Finding]] = defaultdict(list)

    def _written(self, name: str) -> Source:
        return Source(name, self._ported(name).data)

    @cached_property
    def macros(self) -> set[bytes]:
        sources = (self._ported(name).source for name in self._files.editable)
        return {macro.name for source in sources if b"define" in source.data for macro in Code(source).macros}

    def mentioning(self, word: bytes) -> Iterator[Unit]:
        return (unit for unit in map(self._unit, self._holders(word)) if word in unit.code.words)

    def is_own(self, word: bytes) -> bool:
        whole = re.compile(rb"\b%s\b" % word).findall
        if any(word in source.data and word in Code(source).words for source in self._files.fixed()):
            return False
        ports = map(self._ported, self._holders(word))
        return all(len(whole(port.data)) == len(whole(port.source.data)) for port in ports)

    def library_headers(self, folder: str) -> Iterator[tuple[str, bytes]]:
        for header in sorted((self._files.rocm_headers / folder).glob("*.h")):
            yield f"{folder}/{header.name}", header.read_bytes()

    def attend_to(self, error: Diagnostic) -> None:
        for repair in REPAIRS:
            if match := re.search(repair.pattern, error.error.text):
                findings = [item._replace(rule=repair.name) for item in repair.mend(self._complaint(error), match)]
                if findings:
                    self._accept(findings)
                    return

    def _complaint(self, error: Diagnostic) -> Complaint:
        messages = [error.error, *error.notes]
        spots = [self._spot(message, error.folder) for message in messages]
        # From a macro's use, notes lead inwards. A token that is not the next macro's name is spelled where it stands.
        for index in reversed(range(len(messages) - 1)):
            macro, spot = re.fullmatch(r"expanded from macro '(\w+)'", messages[index + 1].text), spots[index]
            if macro and spot and spot.token.text == macro[1].encode() and spots[index + 1]:
                spots[index] = spots[index + 1]
        first, *notes = (Remark(*item[:3], spot) for item, spot in zip(messages, spots, strict=True))
        main = self._unit_at(error.includers[-1], error.folder) if error.includers else None
        chain = (item.path for item in (error.error, *error.includers))
        outside = ["", *takewhile(lambda path: not self._files.named(path, error.folder), chain)]
        return Complaint(first, notes, main, outside[-1], self)

    def _unit_at(self, message: Message, folder: str) -> Unit | None:
        name = self._files.named(message.path, folder) if message.path else None
        return self._unit(name) if name is not None and name in self._files.editable else None

    def _spot(self, message: Message, folder: str) -> Spot | None:
        unit = self._unit_at(message, folder)
        offset = offset_of(unit.source, message.line, message.column) if unit else None
        return None if unit is None or offset is None else Spot(unit, unit.code.after(offset))

    def _accept(self, findings: list[Finding]) -> None:
        """All of one repair or none. One that meets another waits for the next round."""
        new = {key: item for item in findings if (key := (item.path, item.edits, item.needs)) not in self._seen}
        edits = [(item.path, edit) for item in new.values() for edit in item.edits]
        touched = {(name, offset) for name, edit in edits for offset in range(edit.start, edit.end + 1)}
        if self._touched.isdisjoint(touched) and not any(
            offset in self._steering(name).off for name, offset in touched
        ):
            self._touched |= touched
            self._seen.update(new)
            for finding in new.values():
                self.accepted[finding.path].append(finding)

    def finished(self, name: str) -> Ported:
        unit, findings, original = self._unit(name), self.accepted[name], self._ported(name).source
        needs = {need for finding in findings for need in finding.needs}
        seen = shown(findings, self._steering(name), unit.settings)
        if unit.context.for_both:
            from hipport.porter.both.sources import with_repairs

            written = self._written(name)
            starts = (written.line_span(item.line)[0] + item.column - 1 for item in seen)
            notes = [
                _in_original(item._replace(offset=at), original, written) for item, at in zip(seen, starts, strict=True)
            ]
            system = (need for need in needs if not is_helper(need))
            return Ported(original, with_repairs(unit, written, findings), notes, (*helpers_for(needs), *system))
        edits = [*prelude(unit, needs), *(edit for finding in findings for edit in finding.edits)]
        notes = [_in_original(item, original, unit.source) for item in seen]
        return Ported(original, apply_edits(unit.source.data, edits), notes, tuple(with_siblings(helpers_for(needs))))


def _in_original(finding: Finding, original: Source, ported: Source) -> Finding:
    line, column = users_position(original, ported, finding.offset)
    moved = located(original, finding._replace(offset=original.line_span(line)[0] + column - 1, needs=()))
    return moved._replace(line=shown_line(original, line))
