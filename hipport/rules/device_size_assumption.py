"""Code that relies on how large an NVIDIA GPU, or how small a launch, is.

An MI300X has 304 compute units where an H100 has 132 multiprocessors, so an assertion that bounds a size computed from
their number may fail. And HIP refuses a launch with 2^32 or more threads along one axis, which CUDA allows.

```cuda
int blocks = properties.multiProcessorCount * 4;
assert(blocks < 1024);
```

becomes, by hand,

```cpp
int blocks = std::min(properties.multiProcessorCount * 4, 1023);
```

A launch is reported only if its sizes are written as numbers. Use a grid-stride loop where a size can be that large.
"""

from collections.abc import Iterator

from hipport.rules.analysis.launches import launches
from hipport.rules.analysis.origins import Mentions, comes_from
from hipport.rules.analysis.values import constant
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.expressions import evaluate
from hipport.text.findings import Finding

_COUNT = Mentions(rb"multiProcessorCount")


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for call in code.calls(b"assert") if b"multiProcessorCount" in code.words else ():
        function = unit.scopes.function_at(call.name.start)
        bound = code.match(rb"([^<>;]*)<=?([^<>&|;]*)\)\s*;", call.opening + 1)
        if function is None or bound is None or not comes_from(unit, function, bound.span(1), _COUNT):
            continue
        if (limit := constant(unit, bound[2], call.opening)) is not None:
            message = (
                f"{code.shown(*bound.span(1))} grows with the number of multiprocessors, 304 on an MI300X against "
                f"132 on an H100, and may pass {limit}; cap it"
            )
            yield unit.warning(call.name.start, message)
    for launch in unit.analysis(launches):
        if len(launch.configuration) < 2:
            continue
        blocks, threads = (evaluate(code.text[start:end], lambda _: None) for start, end in launch.configuration[:2])
        if blocks and threads and blocks * threads >= 1 << 32:
            message = (
                f"HIP refuses {blocks * threads:,} threads along one axis; use fewer blocks and a grid-stride loop"
            )
            yield unit.error(launch.opening[0], message)


RULE = Rule("device-size-assumption", check, __doc__)
