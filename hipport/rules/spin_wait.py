"""A thread that spins until another thread of its block acts.

NVIDIA GPUs schedule the threads of a warp independently. The lanes of an AMD wavefront move together, so those that
wait keep the one they wait for from running, and the kernel hangs. On 64-lane targets this also happens between two
warps that share a wavefront. Do the work inside the loop, so that the holder never waits for the others:

```cuda
while (atomicCAS(lock, 0, 1) != 0) {}
*total += value;
atomicExch(lock, 0);
```

becomes, by hand,

```cpp
for (bool done = false; !done;) {
  if (atomicCAS(lock, 0, 1) == 0) { *total += value; __threadfence(); atomicExch(lock, 0); done = true; }
}
```

A loop that retries a compare-and-swap with a new value, walks through memory or gives up after some rounds waits for
no one, and is not reported. Nor is a wait for other blocks in which one thread of a wavefront takes part. A wait by
many threads for a flag that none of their wavefront is seen to set afterwards gets a note.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from hipport.rules.analysis.launches import launches
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import analysed, has_unknown_callers
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.threads import OWN, Threads, groups
from hipport.rules.flow.waits import Wait, waits
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text import suffixes
from hipport.text.findings import Finding, Severity

_MOST_STORES = 16
_HANGS = (
    "this loop waits for another thread, and hangs if that one is in the same wavefront; do the work inside the loop, "
    "or use a barrier"
)
_WAITS = "this loop waits for another thread, which is safe so long as that one is not in the same wavefront"


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow in unit.analysis(analysed).roots:
        is_alone = (
            flow.each(Does.POLL) and flow.callee and flow.callee.function.name.text in unit.analysis(_of_one_thread)
        )
        for wait in () if is_alone else unit.analysis_of(waits, flow):
            threads = unit.analysis(Threads)
            waiting = _by_wavefront(threads, flow, wait.head)
            is_crowded = any(lanes.bit_count() > 1 for lanes in waiting)
            if wait.is_lock:
                hangs = is_crowded and not has_unknown_callers(unit, flow)
            else:
                hangs = _is_set_by_neighbour(threads, flow, wait, waiting)
            if hangs or is_crowded:
                yield Hazard(wait.head, _HANGS) if hangs else Hazard(wait.head, _WAITS, Severity.NOTE)


def _of_one_thread(unit: Unit) -> set[bytes]:
    """The kernels that the source launches only with one thread in a block. A header's may have other launches."""
    if suffixes.may_be_included(unit.source.path):
        return set()
    sizes = [
        (item.kernel, unit.code.text[slice(*span)])
        for item in unit.analysis(launches)
        for span in item.configuration[1:2]
    ]
    return {kernel for kernel, _ in sizes} - {kernel for kernel, size in sizes if size != b"1"}


def _layouts(flow: Flow) -> tuple[bool, ...]:
    """Whether a block is one row: both ways, if the kernel has a use for more."""
    return (True, False) if flow.has_rows else (True,)


def _by_wavefront(threads: Threads, flow: Flow, step: Step) -> list[int]:
    """The lanes that get to a step, for each wavefront of each sample."""
    samples = (sample for is_flat in _layouts(flow) for sample in threads.reaching(step, is_flat=is_flat))
    return [lanes for sample in samples for lanes in groups(sample, threads.wavefront)]


def _stores_by_slot(_: Unit, flow: Flow) -> dict[tuple[object, ...], list[Step]]:
    found: dict[tuple[object, ...], list[Step]] = {}
    for step in flow.each(Does.STORE):
        found.setdefault(made_of.slot(step.term), []).append(step)
    return found


def _is_set_by_neighbour(threads: Threads, flow: Flow, wait: Wait, waiting: list[int]) -> bool:
    stores = wait.head.expansion.unit.analysis_of(_stores_by_slot, flow).get(made_of.slot(wait.address))
    if not stores:
        return bool(wait.address.sources & made_of.SHARED)
    samples = (sample for is_flat in _layouts(flow) for sample in threads.masks(wait.test.term, is_flat=is_flat))
    leaving = (lanes for sample in samples for lanes in groups(sample, threads.wavefront))
    leave_apart = any(0 < lanes & some < lanes for lanes, some in zip(waiting, leaving, strict=True))
    after = bisect_left(stores, wait.head.end, key=lambda store: store.index)
    near = stores[max(after - _MOST_STORES, 0) : after + _MOST_STORES]
    for store in islice((store for store in reversed(near) if _may_be_held_up(flow, store, wait.head)), _MOST_STORES):
        setting = zip(waiting, _by_wavefront(threads, flow, store), strict=True)
        if leave_apart or any(lanes and others & ~lanes for lanes, others in setting):
            return True
    return False


def _may_be_held_up(flow: Flow, store: Step, head: Step) -> bool:
    """Whether a wavefront may run a store only after a loop, where NVIDIA's threads could run it meanwhile."""
    passed = set(head.guards())
    if parting := next((guard for guard in store.guards() if guard.other in passed), None):
        return bool(parting.term.sources & OWN)
    return store.index >= head.end and not flow.first(Does.BARRIER, head.index, store.index)


RULE = Rule("spin-wait", check, __doc__)
