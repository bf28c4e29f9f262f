"""A kernel adds to memory that was allocated and never set.

Fresh memory is often zero on NVIDIA GPUs, by luck, and often holds old data on AMD's. Clear it:

```cuda
cudaMalloc(&total, sizeof(float));
add_up<<<blocks, threads>>>(values, total);  // atomicAdd(total, ...)
```

becomes, by hand,

```cpp
cudaMalloc(&total, sizeof(float));
cudaMemset(total, 0, sizeof(float));
add_up<<<blocks, threads>>>(values, total);
```

This is found when the allocation and the launch are in one function, the pointer is not used between them, and the
kernel does nothing but accumulate through it. `hipport verify` finds the other cases, since it fills fresh memory with
a pattern.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.launches import Launch, launches
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for allocation in code.calls(b"cudaMalloc"):
        pointer = allocation.arguments and re.search(rb"&\s*(\w+)\)?$", code.text[slice(*allocation.arguments[0])])
        function = unit.scopes.function_at(allocation.name.start)
        if not pointer or function is None:
            continue
        if use := code.first_occurrence(pointer[1], (allocation.closing, function.body[1])):
            launch, index = unit.analysis(_launch_arguments).get((use.start, use.end), (None, 0))
            if launch and unit.analysis_of(_only_accumulates, launch.kernel, index):
                message = (
                    f"{launch.kernel.decode()} adds to {use.text.decode()}, which was never set and may hold old data "
                    "on AMD; clear it after cudaMalloc"
                )
                yield unit.warning(use.start, message)


def _launch_arguments(unit: Unit) -> dict[Span, tuple[Launch, int]]:
    return {span: (item, index) for item in unit.analysis(launches) for index, span in enumerate(item.arguments)}


def _defined(unit: Unit) -> set[bytes]:
    return {function.name.text for function in unit.scopes.definitions}


def _only_accumulates(unit: Unit, name: bytes, index: int) -> bool:
    for header in unit.visible.holding(_defined, name):
        for kernel in header.scopes.by_name[name]:
            parameters = header.analysis_of(_parameter_names, kernel) if kernel.is_defined else []
            if index < len(parameters):
                return header.analysis_of(_only_adds_to, kernel, parameters[index])
    return False


def _parameter_names(unit: Unit, kernel: Function) -> list[bytes]:
    return [unit.code.before(end).text for _, end in unit.code.split(*kernel.parameters)]


def _only_adds_to(unit: Unit, kernel: Function, pointer: bytes) -> bool:
    code = unit.code
    uses = code.occurrences(pointer, within=kernel.body)
    return bool(uses) and all(
        re.search(rb"atomic(?:Add|Sub|Inc|Or)\s*\([\s&(]*$", code.text[max(0, use.start - 24) : use.start])
        or code.match(rb"\s*\[[^;=]*\]\s*[-+]=", use.end)
        for use in uses
    )


RULE = Rule("fresh-memory", check, __doc__, (b"cudaMalloc",))
