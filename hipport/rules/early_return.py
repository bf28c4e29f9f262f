"""Some threads leave a function while the others go on to a barrier.

Threads that return are only part of a wavefront, and on 64-lane targets even a whole warp is only half of one. The
compiler may then run the rest first, through the barrier, and the stores of those that leave after it. Where the
`return` ends a branch of an `if` that all threads reach, hipport moves it behind a point where they meet, which keeps
the meaning:

```cuda
if (warp != 0) { partial[threadIdx.x] = sum; return; }
__syncthreads();
```

becomes

```cpp
{ bool hipport_leaves = false; if (warp != 0) { partial[threadIdx.x] = sum; hipport_leaves = true; }
  hipport::reconverge(); if (hipport_leaves) return; }
__syncthreads();
```

Any other way past a barrier is a warning, if the threads that take it store what the kernel reads: let them reach the
barrier too. A bounds check, which depends on the thread's place in the grid and stores nothing, is not reported.
"""

from collections.abc import Iterator
from itertools import takewhile

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import analysed
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.threads import BLOCK, OWN, Threads, Variation
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.spans import starting_in
from hipport.text.edits import Edit
from hipport.text.findings import Finding, Severity

_LATE = (
    "threads store and leave here while others go on to a barrier, which may not wait for those stores; let all "
    "threads reach the barrier"
)
_HARMLESS = "some threads return here ahead of a barrier, which is safe so long as they store nothing for the others"
_REPAIRED = "the stores before this return are made to finish ahead of the barrier that other threads go on to"


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow in unit.analysis(analysed).roots:
        if flow.each(Does.BARRIER):
            waiting = flow.leading_to(Does.BARRIER, across_returns=False)
            for step in flow.each(Does.RETURN):
                yield from _at_return(unit.analysis(Threads), flow, step, waiting)
            yield from _without_return(unit.analysis(Threads), flow, waiting)


def _at_return(threads: Threads, flow: Flow, step: Step, waiting: set[Step]) -> Iterator[Hazard]:
    around = [guard for guard in step.enclosing() if not guard.is_of_loop]
    leaving = list(takewhile(lambda guard: guard not in waiting, around))
    parting = [guard for guard in around if guard.term.sources & OWN and guard.other in waiting]
    if not leaving or not parting or any(earlier.does is Does.RECONVERGE for earlier in leaving[-1].before):
        return
    start = min(leaving[-1].index, parting[-1].index)
    if flow.first(Does.BARRIER, start, step.index):
        return
    effects = _effects(flow, start, step.index)
    condition = parting[0].term
    if not effects and (condition.sources & made_of.BLOCK or threads.variation(condition) is not Variation.WARP):
        return
    barrier = flow.last(Does.BARRIER, start)
    has_stored = effects or _effects(flow, barrier.index if barrier else 0, start)
    repair = _repair(flow, step) if has_stored and parting == around[:1] else ()
    is_late = _are_read(flow, effects) and any(_may_split(threads, guard) for guard in parting)
    severity = Severity.WARNING if is_late else Severity.NOTE
    yield Hazard(step, _LATE if is_late else _HARMLESS, severity, repair, _REPAIRED, ("ordering.h",))


def _without_return(threads: Threads, flow: Flow, waiting: set[Step]) -> Iterator[Hazard]:
    """One side of a branch jumps past the barriers, or runs on to the end while the other side holds one."""
    for guard in flow.each(Does.GUARD):
        other = guard.other
        if guard in waiting or other not in waiting or guard.is_of_loop or not guard.term.sources & OWN:
            continue
        effects = _effects(flow, guard.index, guard.end)
        if not guard.goes_on:
            last = flow.steps[guard.end - 1]
            effects = [] if last.does in (Does.RETURN, Does.STOP) else effects
        elif guard.entry and not other.goes_on:
            effects += _effects(flow, max(guard.end, other.end), guard.entry.end)
        if _are_read(flow, effects) and threads.splits(guard.term, threads.wavefront):
            yield Hazard(guard, _LATE)


def _effects(flow: Flow, start: int, end: int) -> list[Step]:
    return flow.between(Does.STORE, start, end) + flow.between(Does.CALL, start, end)


def _are_read(flow: Flow, effects: list[Step]) -> bool:
    stores = (step.term for step in effects if step.does is Does.STORE)
    return any(
        item.sources & made_of.SHARED or not flow.is_kernel or made_of.slot(item) in flow.slots_read for item in stores
    )


def _may_split(threads: Threads, guard: Step) -> bool:
    """Unless it is seen to part a block, and only between wavefronts."""
    return threads.splits(guard.term, threads.wavefront) or not threads.splits(guard.term, BLOCK)


def _repair(flow: Flow, step: Step) -> tuple[Edit, ...]:
    guard, node = step.inside, step.node
    if not guard or guard.node.type != "if_statement" or node.named_child_count:
        return ()
    while (
        (outer := node.parent) and outer.type in ("compound_statement", "else_clause") and not node.next_named_sibling
    ):
        node = outer
    if outer != guard.node or flow.first(Does.BARRIER, guard.other.index, guard.other.end):
        return ()
    whole, leaving = guard.written()[:1], step.written()[:1]
    if not whole or not leaving or whole[0].stretch is not leaving[0].stretch or whole[0].stretch.macro:
        return ()
    unit = step.expansion.unit
    lines = starting_in(unit.code.directives, whole[0][1:], lambda line: line.start)
    if any(line.keyword.startswith((b"if", b"el", b"endif")) for line in lines):
        return ()
    return (
        unit.insert(whole[0].start, "{ bool hipport_leaves = false; "),
        unit.replace(leaving[0].start, leaving[0].end, "hipport_leaves = true;"),
        unit.insert(whole[0].end, " hipport::reconverge(); if (hipport_leaves) return; }"),
    )


RULE = Rule("early-return", check, __doc__)
