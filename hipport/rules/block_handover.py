"""Blocks that hand over data through an atomic, with no fence.

On NVIDIA GPUs all blocks share one L2 cache, so this often works. An MI300 has several, and the last block can read
stale data. Where a counter finds the last block, hipport puts a fence on each side of the atomic:

```cuda
if (threadIdx.x == 0) is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
```

becomes

```cpp
if (threadIdx.x == 0) is_last = (__threadfence(), hipport::acquired(atomicInc(&finished, gridDim.x))) == gridDim.x - 1;
```

That covers what this thread wrote, and what its block wrote before a barrier. hipport cannot see that nothing else is
handed over, so this stays a warning until the source has a `__threadfence()` after its stores. A flag or a lock
that a kernel both waits on and sets is reported and not changed, if the kernel reads after the wait what it stores
before.
"""

from collections.abc import Iterable, Iterator

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import analysed, has_unknown_callers
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.terms import COMPARISONS, Term, slot
from hipport.rules.flow.threads import Threads
from hipport.rules.flow.waits import waits
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity

_COUNTERS = (b"atomicInc", b"atomicAdd", b"atomicDec", b"atomicSub")
_MOST_STORES = 8
_CARRYING = ("cast", "+", "-", "*", "%", "choice", "warp vote")
_UNIFORM = made_of.GRID | made_of.INPUT | made_of.SETTING
_COUNTER = (
    "blocks hand over data through this atomic with no fence, so the last may read stale values; {}add "
    "__threadfence() after the stores"
)
_UNREAD = "this atomic finds the last block, which needs a fence if it reads what the others have stored"
_FLAG = (
    "other blocks wait for this store and may then read stale data; put __threadfence() before it and after the wait"
)


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow in unit.analysis(analysed).roots:
        if flow.each(Does.POLL):
            unfenced = _unfenced(flow)
            yield from _counters(unit, flow, unfenced)
            yield from _flags(unit, flow, unfenced)


def _unfenced(flow: Flow) -> dict[Step, tuple[Step, ...]]:
    """For each store to global memory, the last few before it that need a fence and have had none."""
    found: dict[Step, tuple[Step, ...]] = {}
    pending: tuple[Step, ...] = ()
    is_fenced = False
    for step in flow.steps:
        if step.does is Does.FENCE:
            pending, is_fenced = (), True
        elif step.does is Does.STORE and not step.term.sources & made_of.SHARED:
            found[step] = pending
            # AMD writes a volatile store through its caches. A fence is taken to be meant for the atomics before it.
            is_volatile = step.term.type.element and step.term.type.element.is_volatile
            if not is_volatile and not (step.name and is_fenced):
                pending = (*[item for item in pending if slot(item.term) != slot(step.term)][-_MOST_STORES:], step)
    return found


def _last_loads(_: Unit, flow: Flow) -> dict[tuple[Term | bytes, ...], int]:
    return {slot(term.parts[0]): term.serial for term in flow.terms.all if term.op == "load"}


def _are_read_after(unit: Unit, flow: Flow, stores: Iterable[Step], poll: Term) -> bool:
    return any(unit.analysis_of(_last_loads, flow).get(slot(step.term), 0) > poll.serial for step in stores)


def _flags(unit: Unit, flow: Flow, unfenced: dict[Step, tuple[Step, ...]]) -> Iterator[Hazard]:
    found = unit.analysis_of(waits, flow)
    awaited, polls = {slot(wait.address): wait.poll for wait in reversed(found)}, {wait.poll for wait in found}
    for signal, stores in unfenced.items() if found else ():
        poll = awaited.get(slot(signal.term))
        data = (step for step in stores if not step.name and slot(step.term) not in awaited)
        if poll and signal.operands[-1] not in polls and _are_read_after(unit, flow, data, poll):
            yield Hazard(signal, _FLAG)


def _counters(unit: Unit, flow: Flow, unfenced: dict[Step, tuple[Step, ...]]) -> Iterator[Hazard]:
    for step, counts_blocks in _compared(flow).items():
        stores = [item for item in unfenced[step] if item.term is not step.term]
        if (
            not counts_blocks
            and not _counts_arrivals(unit, flow, step, stores)
            and not (stores := _climbing(unit, flow, step))
        ):
            continue
        if not stores and (flow.is_kernel or flow.last(Does.FENCE, step.index)):
            continue
        if not stores and has_unknown_callers(unit, flow):
            yield Hazard(step, "this atomic finds the last block, so its callers need a fence before it", Severity.NOTE)
        else:
            repair = _fenced(step) if step.expansion.unit is unit else ()
            advice = "the port fences the atomic, but " if repair else ""
            if stores and flow.is_kernel and not _may_be_read_after(unit, flow, stores, step):
                yield Hazard(step, _UNREAD, Severity.NOTE, repair, f"{_UNREAD}, and gets one", ("ordering.h",))
            else:
                yield Hazard(step, _COUNTER.format(advice), repair=repair, needs=("ordering.h",))


def _counts_arrivals(unit: Unit, flow: Flow, step: Step, stores: list[Step]) -> bool:
    """Whether one thread of a block draws a number, and what it has stored is read afterwards."""
    threads = filter(None, unit.analysis(Threads).reaching(step, is_flat=True))
    return _are_read_after(unit, flow, stores, step.operands[-1]) and min(map(int.bit_count, threads), default=0) == 1


def _may_be_read_after(unit: Unit, flow: Flow, stores: list[Step], step: Step) -> bool:
    """Also by an atomic, or by code that is not followed."""
    if any(flow.first(does, step.index, len(flow.steps)) for does in (Does.CALL, Does.POLL)):
        return True
    return _are_read_after(unit, flow, stores, step.operands[-1])


def _climbing(unit: Unit, flow: Flow, step: Step) -> list[Step]:
    """What a thread stores as it climbs a tree, at whose nodes the second to arrive goes on."""
    loop = flow.last(Does.LOOP, step.index)
    if (
        not loop
        or loop.end <= step.index
        or not step.term.sources & made_of.THREAD
        or flow.first(Does.FENCE, loop.index, loop.end)
    ):
        return []
    later = [item for item in flow.between(Does.STORE, step.index, min(loop.end, step.index + 64)) if not item.name]
    is_one = made_of.plain(step.operands[0]).number == 1 or step.name == b"atomicInc"
    moves = any(
        term.op == "round" and term.parts[-1].sources & made_of.DATA
        for term in made_of.ingredients([step.term], loop.term.serial)
    )
    return later if is_one and moves and _are_read_after(unit, flow, later, step.operands[-1]) else []


def _compared(flow: Flow) -> dict[Step, bool]:
    """The counters whose results are tested for being the last, and whether that is by the size of the grid."""
    stores = flow.each(Does.STORE)
    counters = (step for step in stores if step.name in _COUNTERS and not step.term.sources & made_of.SHARED)
    tickets = {step.operands[-1]: (step, _is_grid(step.operands[0]) and step.name == b"atomicInc") for step in counters}
    if not tickets:
        return {}
    _carry(flow, tickets, {})
    passed = (step for step in stores if step.term.sources & made_of.SHARED and step.operands[0] in tickets)
    _carry(flow, tickets, {slot(step.term): tickets[step.operands[0]] for step in passed})
    offsets = (term.parts[1] for term in flow.terms.all if term.op == "+" and term.type.kind == "pointer")
    indexing = {tickets[term][0] for term in offsets if term in tickets}
    found: dict[Step, bool] = {}
    for term in (term for term in flow.terms.all if term.op in COMPARISONS):
        for mine, other in (term.parts, term.parts[::-1]):
            if mine in tickets and not other.sources & ~_UNIFORM:
                step, by_grid = tickets[mine]
                is_first = other.number == 0 and mine is step.operands[-1] and not step.term.sources & made_of.THREAD
                if step in indexing and term.op not in ("==", "!="):
                    continue
                if by_grid or _is_grid(other) or (term.op in ("==", "!=") and not is_first and step not in indexing):
                    found[step] = found.get(step) or by_grid or _is_grid(other)
    return found


def _is_grid(term: Term) -> bool:
    return bool(term.sources & made_of.GRID) and not term.sources & ~_UNIFORM


def _carry(
    flow: Flow, tickets: dict[Term, tuple[Step, bool]], kept: dict[tuple[Term | bytes, ...], tuple[Step, bool]]
) -> None:
    """Add the terms that are made from a counter's result, directly or through the shared variables in `kept`."""
    for term in flow.terms.all:
        if term.type.kind == "pointer":
            continue
        if term.op in ("load", "poll") and kept and (ticket := kept.get(slot(term.parts[0]))):
            tickets[term] = ticket
        elif term.op in _CARRYING and (ticket := next(filter(None, map(tickets.get, term.parts)), None)):
            tickets[term] = ticket[0], ticket[1] or any(map(_is_grid, term.parts))


def _fenced(step: Step) -> tuple[Edit, ...]:
    unit = step.expansion.unit
    for stretch, start, end in step.written():
        if stretch.unit is unit:
            return unit.insert(start, "(__threadfence(), hipport::acquired("), unit.insert(end, "))")
    return ()


RULE = Rule("block-handover", check, __doc__)
