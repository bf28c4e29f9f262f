"""Threads of one wavefront wait at different barriers.

On NVIDIA GPUs, warps that call `__syncthreads()` in different branches meet each other. An AMD wavefront runs one
branch after the other and is counted at the barriers of both, so the two sides never wait for each other. On 64-lane
targets that holds for two neighbouring warps too. Do the work in the branches and wait outside them:

```cuda
if (warp == 0) { tile[lane] = in[lane]; __syncthreads(); }
else { __syncthreads(); out[lane] = tile[lane]; }
```

becomes, by hand,

```cpp
if (warp == 0) tile[lane] = in[lane];
__syncthreads();
if (warp != 0) out[lane] = tile[lane];
```

A condition is reported if it parts a wavefront for some likely values of what it depends on. A template's argument
that no launch in the source gives is taken to be 0, 32, 64 or 128. There is no report for a barrier under a bounds
check, if the other threads wait at none of their own.
"""

from collections.abc import Iterator

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import analysed
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.threads import OWN, Threads, Variation
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for flow in unit.analysis(analysed).roots:
        if len(flow.each(Does.BARRIER)) < 2:
            continue
        threads, waiting = unit.analysis(Threads), flow.leading_to(Does.BARRIER, across_returns=True)
        paired: set[Step] = set()
        for guard in flow.each(Does.GUARD):
            barrier = flow.first(Does.BARRIER, guard.index, guard.end) if guard.term.sources & OWN else None
            if not barrier or barrier in paired or guard.other not in waiting:
                continue
            if threads.splits(guard.term, threads.wavefront) and (other := _met_by_others(threads, flow, guard)):
                paired.add(other)
                message = (
                    f"some threads of a wavefront wait at this barrier and others at the one at {other.place}, which "
                    "AMD GPUs cannot do; do the work in the branches and wait outside them"
                )
                yield Hazard(barrier, message)


def _met_by_others(threads: Threads, flow: Flow, guard: Step) -> Step | None:
    """The barrier at which the threads wait that do not take a branch."""
    other, sources = guard.other, guard.term.sources
    if own := flow.first(Does.BARRIER, other.index, other.end):
        return own
    later = flow.first(Does.BARRIER, max(guard.end, other.end), len(flow.steps))
    if later is None or not guard.goes_on:
        return later
    is_by_warp = threads.variation(guard.term) is Variation.WARP
    is_fixed = not sources & ~(OWN | made_of.LOOP)
    if guard.is_of_loop:
        return later if is_by_warp and is_fixed else None
    is_for_others = any(
        threads.passing(item) == threads.passing(other) for item in later.guards() if item.term.sources & OWN
    )
    return later if is_for_others or is_fixed or (is_by_warp and not sources & made_of.BLOCK) else None


RULE = Rule("divergent-barrier", check, __doc__)
