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
that one function both waits on and sets is reported and not changed.
"""

import re
from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_COUNTERS = (b"atomicInc", b"atomicAdd")
_CAST = rb"\w+_cast\s*<[^()]*>|\([\w\s:]+\*[\s*]*\)|\(\s*\w+\s*\)(?=\s*[&\w(])|\bthis\s*->"


def check(unit: Unit) -> Iterator[Finding]:
    yield from _counters(unit)
    yield from _flags(unit)


def _flags(unit: Unit) -> Iterator[Finding]:
    """An atomic that sets a flag or frees a lock which the same function waits on."""
    code = unit.code
    for signal in code.calls(b"atomicExch"):
        function = unit.scopes.function_at(signal.name.start)
        flag = _variable(code.text[slice(*signal.arguments[0])]) if signal.arguments else None
        if function is None or flag is None or code.before(signal.name.start).text not in (b";", b"{", b"}", b")"):
            continue
        if unit.analysis_of(_first_fence, function) is None and flag in unit.analysis_of(_awaited, function):
            message = (
                f"other blocks wait on {flag.decode()} and may then read stale data; put __threadfence() before "
                "this atomic and after the wait"
            )
            yield unit.warning(signal.name.start, message)


def _variable(address: bytes) -> bytes | None:
    """The variable that an address is made from, behind its casts."""
    name = re.search(rb"\w+", re.sub(_CAST, b"", address))
    return name[0] if name else None


def _first_fence(unit: Unit, function: Function) -> int | None:
    return next((match.start() for match in unit.code.find(rb"\b__threadfence", function.body)), None)


def _awaited(unit: Unit, function: Function) -> set[bytes]:
    """The words in the conditions of a function's `while` loops, but for those that belong to one block."""
    code = unit.code
    loops = code.calls(b"while", within=function.body)
    shared = {word for match in code.find(rb"__shared__[^;]*", function.body) for word in code.words_in(*match.span())}
    return {word for loop in loops for word in code.words_in(loop.opening, loop.closing)} - shared


def _counters(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for call in code.calls(*_COUNTERS) if b"gridDim" in code.words else ():
        function = unit.scopes.function_at(call.name.start)
        if function is None or code.directive_at(call.name.start) or not _finds_last_block(unit, function, call):
            continue
        fence = unit.analysis_of(_first_fence, function)
        if fence is None or fence > call.name.start:
            edits = (
                unit.insert(call.name.start, "(__threadfence(), hipport::acquired("),
                unit.insert(call.closing + 1, "))"),
            )
            message = (
                "blocks hand over data through this atomic with no fence, so the last may read stale values; the port "
                "fences the atomic, but add __threadfence() after the stores"
            )
            yield unit.warning(call.name.start, message, *edits, needs=["ordering.h"])


def _finds_last_block(unit: Unit, function: Function, call: Call) -> bool:
    """Whether the atomic's result is compared with the number of blocks."""
    code = unit.code
    before = code.before(call.name.start)
    compared = code.match(rb"[\s)+1]*(?:==|>=)\s*\(?\s*(\w+)", call.closing + 1)
    if compared and compared[1] in unit.analysis_of(_block_counts, function):
        return True
    target = re.search(rb"(\w+)(?:\[\w*\])?\s*$", code.text[max(0, before.start - 80) : before.start])
    if before.text != b"=" or target is None:
        return False
    return unit.analysis_of(_last_comparisons, function).get(target[1], -1) >= call.closing


def _block_counts(unit: Unit, function: Function) -> set[bytes]:
    """The names that stand for the number of blocks."""
    pattern = rb"\b(\w++)\s*=\s*gridDim\.\w(?:\s*\*\s*gridDim\.\w)*\s*(?:-\s*1\s*)?;"
    return {b"gridDim", *(match[1] for match in unit.code.find(pattern, function.body))}


def _last_comparisons(unit: Unit, function: Function) -> dict[bytes, int]:
    """Where each variable is last compared with the number of blocks."""
    counts = unit.analysis_of(_block_counts, function)
    found = unit.code.find(rb"\b(\w++)(?=[\s\[\]0)+1]*(?:==|>=|!=)\s*\(?\s*(\w+))", function.body)
    return {match[1]: match.start() for match in found if match[2] in counts}


RULE = Rule("block-handover", check, __doc__, (*_COUNTERS, b"atomicExch"))
