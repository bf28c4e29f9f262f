"""Some warps leave a kernel while the others go on to a barrier.

On 64-lane targets two warps share a wavefront, and a warp that returns is only half of one. The compiler may then run
the other half first, through the barrier, and the stores of the leaving half after it. Where the `return` ends a plain
`if`, hipport moves it behind a point where the halves meet, which keeps the meaning:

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

Any other return that depends on the warp is a warning: let those threads reach the barrier too. A bounds check, which
depends on the thread's place in the grid and stores nothing, is not reported. Barriers are followed one call deep.
A function that cannot be parsed gets a note that says so.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hipport.rules.analysis.branches import skipped_on_device
from hipport.rules.analysis.values import origins
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.scopes import Function
from hipport.syntax.trees import Body, ancestors, parse_body
from hipport.text.findings import Finding

if TYPE_CHECKING:
    from tree_sitter import Node

_BARRIER = rb"sync(?:threads|\s*\(\s*(?:cta|block|tb)\s*\)|(?:(?<=cta\.sync)|(?<=block\.sync)|(?<=tb\.sync))\b)"
_THREAD = rb"threadIdx|thread_rank|meta_group_rank"
_WARP = rb"(?i)(?:/\s*\(?\s*(?:32\b|\w*warp_?size)|>>\s*5\b|meta_group_rank|[<>]=?\s*(?:32|64|96|128|\w*warp_?size)\b)"
_PLACE_IN_GRID = rb"blockIdx\s*\.\w\s*\*|\*\s*blockIdx"
_STORE = rb"(?<![=!<>])=(?!=)|\+\+|--|\b(?!printf|assert|if)\w+\s*\("


def check(unit: Unit) -> Iterator[Finding]:
    skipped = unit.analysis(skipped_on_device)
    for function in unit.scopes.definitions:
        returns = unit.code.occurrences(b"return", within=function.body) if function.is_kernel else []
        early = [
            item.start for item in returns if item.start not in skipped and _barrier_follows(unit, function, item.end)
        ]
        if not early:
            continue
        body = parse_body(unit.code, function, skipped)
        if body is None:
            name = function.name.text.decode()
            yield unit.note(early[0], f"{name} could not be parsed, so its returns ahead of a barrier were not checked")
            continue
        for offset in early:
            if (node := body.node_at(offset)) and node.type == "return_statement":
                yield from _check_return(unit, function, body, node)


def _barrier_follows(unit: Unit, function: Function, offset: int) -> bool:
    span = offset, function.body[1]
    return any(unit.code.find(_BARRIER, span)) or not unit.analysis(_synchronising).isdisjoint(
        unit.code.words_in(*span)
    )


def _synchronising(unit: Unit) -> set[bytes]:
    """The device functions that hold a barrier, in the source and in its headers."""
    return {name for header in unit.visible for name in header.analysis(_own_synchronising)}


def _own_synchronising(unit: Unit) -> set[bytes]:
    functions = unit.scopes.definitions if unit.has_device_code else []
    return {item.name.text for item in functions if not item.is_kernel and any(unit.code.find(_BARRIER, item.body))}


def _check_return(unit: Unit, function: Function, body: Body, node: "Node") -> Iterator[Finding]:
    around = list(ancestors(node))
    conditions = [item.child_by_field_name("condition") for item in around if item.type == "if_statement"]
    source = b" ; ".join(origins(unit, function, body.span(item)) for item in conditions if item)
    start, end = body.span(node)
    if any(item.type == "lambda_expression" for item in around) or not re.search(_THREAD, source):
        return
    if not _stores(unit, body, node):
        is_wide = any(target.wavefront > 32 for target in unit.targets)
        if is_wide and re.search(_WARP, source) and not re.search(_PLACE_IN_GRID, source):
            message = "whole warps return here and the rest go on to a barrier; on 64 lanes that is half a wavefront"
            yield unit.warning(start, f"{message}, so let all threads reach the barrier")
        return
    statement = around[1]
    is_plain = statement.type == "if_statement" and statement.child_by_field_name("alternative") is None
    if is_plain and node.next_named_sibling is None and _runs_for_all(around[2:]) and node.named_child_count == 0:
        first, last = body.span(statement)
        edits = [
            unit.insert(first, "{ bool hipport_leaves = false; "),
            unit.replace(start, end, "hipport_leaves = true;"),
            unit.insert(last, " hipport::reconverge(); if (hipport_leaves) return; }"),
        ]
        message = "the stores before this return are made to finish ahead of the barrier that other threads go on to"
        yield unit.note(start, message, *edits, needs=["ordering.h"])
    else:
        message = "threads store and return here while others go on to a barrier, which may not wait for those stores"
        yield unit.warning(start, f"{message}; let all threads reach the barrier")


def _stores(unit: Unit, body: Body, node: "Node") -> bool:
    """Whether the block that a return ends may write memory first."""
    block = node.parent
    if block is None or block.type != "compound_statement":
        return False
    return re.search(_STORE, unit.code.statements[body.span(block)[0] : body.span(node)[0]]) is not None


def _runs_for_all(around: list["Node"]) -> bool:
    """Whether a statement is outside every branch and loop, so that all remaining lanes meet after it."""
    return all(item.type in ("compound_statement", "function_definition", "translation_unit") for item in around)


RULE = Rule("early-return", check, __doc__, (b"__global__",))
