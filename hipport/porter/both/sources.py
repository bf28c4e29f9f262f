"""One source of a port for both vendors, from the findings of its plain port or from repairs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from hipport.porter.both.forms import Uses
from hipport.porter.both.guarding import Texts, lines_of, merged
from hipport.porter.both.homes import RUNTIME_API
from hipport.porter.both.sorting import QUALIFYING, sorted_out
from hipport.porter.prelude import first_free_line
from hipport.porter.sources import Decided, Ported, decided
from hipport.rules.unit import Unit
from hipport.syntax.amd_guards import OPENING, REPAIRED, Guard, guards_of, mark, seal, unformatted
from hipport.text.edits import apply_edits
from hipport.text.findings import Finding
from hipport.text.source import Source

SUITS_NVCC = frozenset(
    [
        "brace-initialiser",
        "launch-brackets",
        "literal-suffix",
        "qualifier-mismatch",
        "register-keyword",
        "torch-min-max",
        "dependent-base",
        "missing-template",
        "missing-typename",
        "name-collision",
        QUALIFYING,
    ]
)
"""The rules and repairs whose edits mean the same to nvcc, unless they need a helper. They get no guard."""


def port_for_both(unit: Unit) -> tuple[Ported, Uses]:
    result, earlier = decided(unit), guards_of(unit.written)
    data, uses = _joined(unit, earlier, result)
    return Ported(unit.written, data, [*_lost_repairs(unit, earlier, data), *result.shown]), uses


def _lost_repairs(unit: Unit, earlier: Sequence[Guard], data: bytes) -> Iterator[Finding]:
    for guard in earlier if "stale-port" not in unit.settings.ignore else ():
        if guard.reason.startswith(REPAIRED) and guard.reason not in data:
            message = "these lines have changed, so their repair is taken out; port with --compile to make it again"
            start, _ = unit.source.line_span(guard.nvidia.start + 1)
            yield unit.warning(start, message)._replace(rule="stale-port")


def _joined(first: Unit, earlier: Sequence[Guard], result: Decided) -> tuple[bytes, Uses]:
    last, findings, _, rewordings = result
    edited, uses, lacks_runtime = sorted_out(last, findings, first.context.forms)
    if not (edited or earlier or lacks_runtime or last is not first or first.source is not first.written):
        return first.written.data, uses
    nvidia, amd = lines_of(first.source), _edited(last, edited)
    reasons = _reasons(last, edited)
    names = {item.rule.encode() for item in rewordings}
    for line, (old, new) in enumerate(zip(nvidia, lines_of(last.source), strict=True)):
        if old != new:
            reasons[line] |= names
    written = lines_of(first.written)
    parted = {line for line in reasons if amd[line] != nvidia[line]}

    def is_current(guard: Guard) -> bool:
        """It holds a repair of these very lines, or differs from a new one only as a formatter has left it."""
        wanted = [amd[line] for line in guard.nvidia]
        is_same = unformatted(written[line] for line in guard.amd) == unformatted(wanted)
        return guard.reason == seal(wanted) or (is_same and not parted.isdisjoint(guard.nvidia))

    fixed = {guard.lines: _text(written, guard.lines) for guard in earlier if is_current(guard)}
    gone = {line for guard in earlier for line in guard.lines if line not in guard.nvidia}
    shared = [b"" if line in gone else text for line, text in enumerate(amd)]
    inserted = _runtime_include(first) if lacks_runtime else {}

    def reasons_in(lines: range) -> list[bytes]:
        return sorted({name for line in lines for name in reasons.get(line, ())})

    return merged(Texts(first, first.written, earlier, amd, shared, parted, reasons_in, fixed, inserted)), uses


def with_repairs(unit: Unit, written: Source, findings: Sequence[Finding]) -> bytes:
    """`unit` reads AMD's view of the written text."""
    before, after, shared = lines_of(unit.source), _edited(unit, findings), lines_of(written)
    changed = {line for line, text in enumerate(after) if text != before[line]}
    for line in changed:
        shared[line] = after[line]
    earlier = guards_of(written)
    fixed = {guard.lines: _text(shared, guard.lines) for guard in earlier}
    for guard in (guard for guard in earlier if not changed.isdisjoint(guard.amd)):
        fixed[guard.lines] = _sealed(guard, before, written) + _text(shared, guard.lines[1:])

    def reasons_in(lines: range) -> list[bytes]:
        return [seal(before[line] for line in lines)]

    return merged(
        Texts(unit, written, earlier, after, shared, changed & {*_reasons(unit, findings)}, reasons_in, fixed)
    )


def _sealed(guard: Guard, before: Sequence[bytes], written: Source) -> bytes:
    reason = guard.reason if guard.reason.startswith(REPAIRED) else seal(before[line] for line in guard.amd)
    return OPENING + mark([reason]) + written.newline


def _text(lines: Sequence[bytes], chosen: Iterable[int]) -> bytes:
    return b"".join(lines[line] for line in chosen)


def _edited(unit: Unit, findings: Collection[Finding]) -> list[bytes]:
    data = apply_edits(unit.source.data, (edit for finding in findings for edit in finding.edits))
    return lines_of(Source(unit.source.path, data))


def _reasons(unit: Unit, findings: Iterable[Finding]) -> dict[int, set[bytes]]:
    """The rules that call for a guard, by line."""
    reasons: dict[int, set[bytes]] = defaultdict(set)
    for finding in (item for item in findings if item.needs or item.rule not in SUITS_NVCC):
        for edit in finding.edits:
            for line in range(unit.source.position(edit.start)[0] - 1, unit.source.position(edit.end)[0]):
                reasons[line].add(finding.rule.encode())
    return reasons


def _runtime_include(unit: Unit) -> dict[int, bytes]:
    include = [OPENING + mark([b"runtime-header"]), b"#include <%s>" % RUNTIME_API.encode(), b"#endif", b""]
    return {first_free_line(unit) - 1: unit.source.newline.join(include)}
