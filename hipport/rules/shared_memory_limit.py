"""More shared memory for one block than the target has.

Most AMD GPUs have 64 KiB, where recent NVIDIA GPUs allow up to 227. Too much static memory fails to compile, and too
much dynamic memory fails at the launch. Constant sizes are worked out through macros, constants, `sizeof` and a
launch's template arguments; an element of a type of your own counts as one byte. A request for a higher limit is a
warning, since the launches that follow may need less, and a note if the code has another way to go when it fails.

```cuda
cudaFuncSetAttribute(blur, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 * 1024);
blur<<<blocks, threads, 96 * 1024>>>(image);
```

becomes, by hand and with smaller tiles,

```cpp
blur<<<blocks, threads, 48 * 1024>>>(image);
```
"""

import math
import re
from collections.abc import Iterator

from hipport.rules.analysis.branches import skipped_on_device, taken_on_device
from hipport.rules.analysis.launches import Launch, launches
from hipport.rules.analysis.values import constant, size_of
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call, Token
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans, starting_in
from hipport.text.findings import Finding

_OPT_INS = (b"cudaFuncAttributeMaxDynamicSharedMemorySize", b"CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES")


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    target = min(unit.targets, key=lambda item: item.shared_memory)
    limit = f"{target.name} has {target.shared_memory:,} for a block"
    static = {}
    for function in unit.scopes.definitions if b"__shared__" in code.words else ():
        static[function.name.text], offset = _static_bytes(unit, function, ())
        if static[function.name.text] > target.shared_memory:
            used = f"{function.name.text.decode()} declares {static[function.name.text]:,} bytes of shared memory"
            yield unit.error(offset, f"{used}, and {limit}; use smaller tiles")
    for launch in unit.analysis(launches):
        if (size := _instance_bytes(unit, launch)) > target.shared_memory >= static.get(launch.kernel, 0):
            message = f"this instance of {launch.kernel.decode()} declares {size:,} bytes of shared memory, and {limit}"
            yield unit.error(launch.opening[0], message)
        for start, end in launch.configuration[2:3]:
            dynamic = constant(unit, code.text[start:end], start)
            if dynamic and (total := dynamic + static.get(launch.kernel, 0)) > target.shared_memory:
                yield unit.error(
                    start, f"this launch needs {total:,} bytes of shared memory, and {limit}; it will fail"
                )
    for call in code.calls(b"cudaFuncSetAttribute", b"cuFuncSetAttribute"):
        if len(call.arguments) == 3 and code.text[slice(*call.arguments[1])] in _OPT_INS:
            start, end = call.arguments[2]
            asked = constant(unit, code.text[start:end], start)
            amount = code.shown(start, end) if asked is None else f"{asked:,}"
            if (asked is None and "sharedMemPerBlock" not in amount) or (asked and asked > target.shared_memory):
                message = f"this asks for {amount} bytes of shared memory, and {limit}; above that the call fails"
                yield (unit.note if _has_fallback(unit, call) else unit.warning)(call.name.start, message)


def _has_fallback(unit: Unit, call: Call) -> bool:
    """Whether the call's result decides between two ways to go on."""
    code = unit.code
    function = unit.scopes.function_at(call.name.start)
    before = code.before(call.name.start)
    status = code.before(before.start).text if before.text == b"=" else call.name.text
    tests = unit.analysis_of(_tests_by_word, function).get(status, []) if function else []
    test = next(starting_in(tests, (before.start - 8, len(code.text)), lambda item: item.name.start), None)
    if test is None:
        return False
    first = code.after(test.closing + 1)
    end = code.pairs.get(first.start, 0) if first.text == b"{" else code.text.find(b";", first.start)
    return code.after(end + 1).text == b"else"


def _tests_by_word(unit: Unit, function: Function) -> dict[bytes, list[Call]]:
    """A function's `if` statements, under each word of their conditions."""
    found: dict[bytes, list[Call]] = {}
    for test in unit.code.calls(b"if", within=function.body):
        for word in unit.code.words_in(test.opening, test.closing):
            found.setdefault(word, []).append(test)
    return found


def _instance_bytes(unit: Unit, launch: Launch) -> int:
    """The static shared memory of a template kernel, with the arguments that a launch spells out."""
    code = unit.code
    kernels = unit.scopes.by_name.get(launch.kernel, []) if code.before(launch.opening[0]).text == b">" else []
    head = code.match(rb"template\s*<([^<>]*)>", kernels[0].start) if len(kernels) == 1 else None
    if head is None or not unit.analysis_of(_shared_keywords, kernels[0]):
        return 0
    names = [re.findall(rb"\w+", text.partition(b"=")[0])[-1:] for text in head[1].split(b",")]
    first = code.text.index(b"<", code.text.rindex(launch.kernel, 0, launch.opening[0])) + 1
    given = {}
    for name, (start, end) in zip(names, code.split(first, code.before(launch.opening[0]).start), strict=False):
        value = constant(unit, code.text[start:end], start)
        given.update(dict.fromkeys(name, code.text[start:end] if value is None else b"%d" % value))
    return unit.analysis_of(_static_bytes, kernels[0], tuple(given.items()))[0]


def _shared_keywords(unit: Unit, function: Function) -> list[Token]:
    return unit.code.occurrences(b"__shared__", within=function.body)


def _static_bytes(unit: Unit, function: Function, arguments: tuple[tuple[bytes, bytes], ...]) -> tuple[int, int]:
    """The least that a function's `__shared__` arrays take, and the offset of the largest."""
    code, given = unit.code, dict(arguments)

    def filled(text: bytes) -> bytes:
        return re.sub(rb"\w+", lambda word: given.get(word[0], word[0]), text)

    sizes = []
    for token in unit.analysis_of(_shared_keywords, function):
        match = code.match(rb"(?:\s*(?:__align__|alignas)\s*\([^()]*\))?([\w\s:*]*?)(\w+\s*\[[^;]*);", token.end)
        if match is None or token.start in unit.analysis(skipped_on_device) or token.start in unit.analysis(_undecided):
            continue
        element = size_of(unit, filled(match[1].strip() or code.before(token.start).text), token.start) or 1
        for start, end in code.split(*match.span(2)):
            extents = [
                constant(unit, filled(text), start) or 0 for text in re.findall(rb"\[([^]]*)\]", code.text[start:end])
            ]
            sizes.append((element * math.prod(extents), token.start))
    return sum(size for size, _ in sizes), max(sizes, default=(0, 0))[1]


def _undecided(unit: Unit) -> Spans:
    """Later branches of conditionals that may go either way. Counting them too would add up what never coexists."""
    taken = unit.analysis(taken_on_device)
    later = (branch for group in unit.code.conditionals for branch in group[1:])
    return Spans((branch.start, branch.end) for branch in later if taken[branch.directive.start] is None)


RULE = Rule("shared-memory-limit", check, __doc__)
