"""Host memory or a stream that is released while HIP may still need it.

CUDA has read pageable memory by the time an asynchronous copy returns, and lets an event outlive its stream. HIP may
read the source of a 2D copy later, and may look at an event's stream. Programs that rely on CUDA here have been
reported to copy garbage or crash on AMD GPUs. Wait first:

```cuda
cudaMemcpy2DAsync(image, pitch, rows, width, width, height, cudaMemcpyHostToDevice, stream);
free(rows);
```

becomes, by hand,

```cpp
hipMemcpy2DAsync(image, pitch, rows, width, width, height, hipMemcpyHostToDevice, stream);
hipStreamSynchronize(stream);
free(rows);
```

A source is released by `free`, by `delete`, or as a local array or vector by the end of its function. Only calls in one
function are compared, and any call between them that may wait is taken to do so.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.variables import local_variable
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call
from hipport.syntax.lexer import Span
from hipport.text.findings import Finding

_COPIES = {b"cudaMemcpy2DAsync": 2, b"cudaMemcpy2DToArrayAsync": 3}
"""With the index of the source."""
_WAITS = rb"(?i)sync(?<!async)|wait|\bcudaMemcpy(?:[23]D)?\b|\bcudaFree"
_EVENT_USES = rb"\bcuda(?:Event(?:Synchronize|Query|ElapsedTime)|StreamWaitEvent)\s*\([^;]*?\b%s\b"
_FARTHEST = 4096


def check(unit: Unit) -> Iterator[Finding]:
    for call in unit.code.calls(*_COPIES):
        yield from _released_source(unit, call)
    for call in unit.code.calls(b"cudaStreamDestroy") if b"cudaEventRecord" in unit.code.words else ():
        yield from _orphaned_events(unit, call)


def _around(unit: Unit, call: Call) -> Span | None:
    """The part of its function that is near a call."""
    function = None if unit.code.directive_at(call.opening) else unit.scopes.function_at(call.opening)
    if function is None or not call.arguments:
        return None
    return max(function.body[0], call.opening - _FARTHEST), min(function.body[1], call.closing + _FARTHEST)


def _released_source(unit: Unit, call: Call) -> Iterator[Finding]:
    code, around, index = unit.code, _around(unit, call), _COPIES[call.name.text]
    if around is None or len(call.arguments) <= index:
        return
    source = re.fullmatch(rb"&?(\w+)(\.data\(\)|\[0\])?", code.text[slice(*call.arguments[index])])
    if source is None:
        return
    freed = next(code.find(rb"\b(?:free\s*\(|delete\s*\[\s*\])\s*%s\b" % source[1], (call.closing, around[1])), None)
    local = local_variable(unit, source[1], call.opening)
    is_owner = local and not local.indirection and (local.bounds or local.type_name == b"vector")
    is_local = is_owner and local and b"static" not in local.specifiers and code.after(local.end).text not in b",)"
    end = freed.start() if freed else around[1] if is_local and around[1] < call.closing + _FARTHEST else None
    if end and not any(code.find(_WAITS, (call.closing, end))):
        message = f"HIP may read {source[1].decode()} after it is released; synchronise the stream before that"
        yield unit.warning(call.name.start, message)


def _orphaned_events(unit: Unit, destroy: Call) -> Iterator[Finding]:
    code, around = unit.code, _around(unit, destroy)
    if around is None:
        return
    stream, events = code.shown(*destroy.arguments[0]), {}
    for record in code.calls(b"cudaEventRecord", within=(around[0], destroy.opening)):
        if record.arguments:
            events[code.text[slice(*record.arguments[0])]] = [code.shown(*span) for span in record.arguments[1:]]
    again = code.first_occurrence(b"cudaEventRecord", (destroy.closing, around[1]))
    after = destroy.closing, again.start if again else around[1]
    for event in (event for event, rest in events.items() if rest == [stream] and re.fullmatch(rb"\w+", event)):
        if use := next(code.find(_EVENT_USES % event, after), None):
            message = f"{event.decode()} was recorded on a stream that is destroyed by now; destroy the stream later"
            yield unit.warning(use.start(), message)
            return


RULE = Rule("early-release", check, __doc__, (*_COPIES, b"cudaStreamDestroy"))
