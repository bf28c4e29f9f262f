"""Lanes of one warp meet at different statements.

Since Volta, a shuffle, vote or `__syncwarp` waits for all lanes of its mask, even for those that make the call in
another branch. An AMD wavefront runs one branch after the other, so each call sees only the lanes of its own branch,
and reads zeros or stale memory for the rest. Choose the operands in the branches and make one call:

```cuda
if (lane % 2) x = __shfl_xor_sync(0xffffffff, a, 1);
else x = __shfl_xor_sync(0xffffffff, b, 1);
```

becomes, by hand,

```cpp
x = __shfl_xor_sync(0xffffffff, lane % 2 ? a : b, 1);
```

This is reported where one operation is called with one mask, which all lanes share, on both sides of a
condition that parts the lanes of that mask. A condition on the warp or the block keeps the lanes together.
"""

from collections.abc import Hashable, Iterator

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import analysed
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.terms import Term, plain
from hipport.rules.flow.threads import OWN, WARP, Threads, groups
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_ALL_LANES = (1 << WARP) - 1


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow in unit.analysis(analysed).roots:
        for step, other in _pairs(unit.analysis(Threads), flow) if len(flow.each(Does.CROSS_LANES)) > 1 else ():
            message = (
                f"this {step.name.decode()} waits for lanes that call it in the branch at {other.place}, which AMD "
                "GPUs cannot do; choose the operands in the branches and make one call after them"
            )
            yield Hazard(step, message)


def _pairs(threads: Threads, flow: Flow) -> Iterator[tuple[Step, Step]]:
    """Each call with the first one after it that just the other lanes make."""
    unpaired: dict[Hashable, Step] = {}
    for step in flow.each(Does.CROSS_LANES):
        mask = plain(step.term)
        for guard in step.guards():
            if guard.is_of_loop or not guard.term.sources & OWN or not _parts_mask(threads, guard, mask):
                continue
            meeting = step.name, mask if mask.number is None else mask.number & _ALL_LANES
            if earlier := unpaired.pop((meeting, threads.passing(guard.other)), None):
                yield earlier, step
                break
            unpaired.setdefault((meeting, threads.passing(guard)), step)


def _parts_mask(threads: Threads, guard: Step, mask: Term) -> bool:
    if mask.number is None:
        is_of_warp = mask.op == "warp vote" or mask.sources == made_of.INPUT
        size = next((item for item in mask.type.arguments if isinstance(item, int)), 0)
        return threads.splits(guard.term, WARP if is_of_warp else size) if is_of_warp or size else False
    lanes = int(mask.number) & _ALL_LANES
    return any(0 < warp & lanes < lanes for sample in threads.passing(guard) for warp in groups(sample, WARP))


RULE = Rule("split-collective", check, __doc__)
