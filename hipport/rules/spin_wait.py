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

A compare-and-swap loop that retries with a new value waits for no one, and is not reported. Nor is a wait for other
blocks in which one thread of each block takes part.
"""

import re
from collections.abc import Iterable, Iterator

from hipport.rules.analysis.leaders import is_alone_in_block
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call, Token
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding

_POLL = (
    rb"\batomic(?:CAS|Exch)\w*|\batomic(?:Add|Or)\w*\s*\([^;]*,\s*0[uU]?\s*\)"
    rb"|\b__ldc[gv]\b|\bvolatile\b|[.>](?:load|exchange)\s*\("
)
# What a loop may do while it waits: sleep, fence, and count or lengthen its delay.
_IDLING = (
    rb"\b(?:__nanosleep|__threadfence\w*|__syncwarp)\s*\([^;]*\)|\bcontinue\b"
    rb"|\bif\s*\([^;{}]*\)|\b\w+\s*(?:\*=|<<=|\+\+)\s*\d*|\+\+\w+"
)


def check(unit: Unit) -> Iterator[Finding]:
    endless = [match.start() for match in unit.code.find(rb"for\s*\(\s*;\s*;")]
    for loop in [*unit.code.calls(b"while"), *filter(None, (unit.code.call_at(Token(b"for", at)) for at in endless))]:
        function = unit.scopes.function_at(loop.name.start)
        if function and unit.scopes.runs_on_device(function) and _only_waits(unit, function, loop):
            words = unit.code.words_in(loop.opening, loop.closing)
            is_lock = not words.isdisjoint((b"atomicCAS", b"atomicExch"))
            is_shared = _declares(unit, function, b"__shared__", words)
            if is_shared or not is_alone_in_block(unit, function, _start(unit, loop), on_every_axis=is_lock):
                message = (
                    "this loop waits for another thread, and hangs if that one is in the same wavefront; do the work "
                    "inside the loop, or use a barrier"
                )
                yield unit.warning(loop.name.start, message)


def _only_waits(unit: Unit, function: Function, loop: Call) -> bool:
    """Whether a loop polls memory and does nothing else."""
    code = unit.code
    condition = code.text[loop.opening + 1 : loop.closing]
    body = _body(unit, loop)
    if re.fullmatch(rb"[\s;]*|\s*(?:1|true)\s*", condition):  # `for (;;) { if (POLL) break; }`
        leaving = re.search(rb"(?s)\bif\s*\(([^;{}]*)\)[\s{]*(?:break|return)\s*;", body)
        if leaving is None:
            return False
        condition, body = leaving[1], body.replace(leaving[0], b"")
    # `do { seen = POLL; } while (seen != 0)` polls in its body. A retry loop computes something from what it saw.
    if poll := re.fullmatch(
        rb"[\s{]*(\w+)\s*=([^;]*);[\s}]*", re.sub(_IDLING + rb"(?=;)", b"", body).replace(b";;", b";")
    ):
        if re.search(rb"\b%s\b" % poll[1], poll[2]) or not re.search(rb"\b%s\b" % poll[1], condition):
            return False
        condition = poll[2]
    elif re.sub(_IDLING + rb"|[\s;{}]", b"", body):
        return False
    if re.search(rb"\+\+|--|(?<![=!<>])=(?!=)\s*atomicCAS", condition):
        return False
    return bool(re.search(_POLL, condition)) or _declares(unit, function, b"volatile", re.findall(rb"\w+", condition))


def _start(unit: Unit, loop: Call) -> int:
    """Where a loop begins, which for `do ... while` is not at the `while`."""
    code = unit.code
    before = code.before(loop.name.start)
    opening = code.pairs.get(before.start) if before.text == b"}" else None
    keyword = code.before(opening) if opening is not None else loop.name
    return keyword.start if keyword.text == b"do" else loop.name.start


def _body(unit: Unit, loop: Call) -> bytes:
    code = unit.code
    if (start := _start(unit, loop)) < loop.name.start:
        return code.statements[start + len(b"do") : loop.name.start]
    after = code.after(loop.closing + 1)
    end = code.pairs.get(after.start, after.start) if after.text == b"{" else code.statements.find(b";", after.start)
    return code.statements[after.start : end + 1]


def _qualified_names(unit: Unit) -> dict[tuple[bytes, Function | None], set[bytes]]:
    found: dict[tuple[bytes, Function | None], set[bytes]] = {}
    for token in unit.code.occurrences(b"volatile", b"__shared__"):
        if name := unit.code.match(rb"[\w\s*&:]*?(\w+)\s*[,;=\[)]", token.end):
            found.setdefault((token.text, unit.scopes.function_at(token.start)), set()).add(name[1])
    return found


def _declares(unit: Unit, function: Function, qualifier: bytes, words: Iterable[bytes]) -> bool:
    """Whether the function, or the file outside all functions, declares one of some words with a qualifier."""
    names = unit.analysis(_qualified_names)
    return any(word in names.get((qualifier, scope), ()) for word in words for scope in (function, None))


RULE = Rule("spin-wait", check, __doc__, (b"while", b"for"))
