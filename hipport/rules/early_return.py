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

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.analysis.branches import skipped_on_device
from hipport.rules.analysis.origins import Mentions, comes_from
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
from hipport.syntax.spans import starting_in
from hipport.syntax.trees import Body, parse_body
from hipport.text.findings import Finding

if TYPE_CHECKING:
    from tree_sitter import Node

_BARRIER = rb"sync(?:threads|\s*\(\s*(?:cta|block|tb)\s*\)|(?:(?<=cta\.sync)|(?<=block\.sync)|(?<=tb\.sync))\b)"
_THREAD = Mentions(rb"threadIdx|thread_rank|meta_group_rank")
_WARP = Mentions(
    rb"(?i)(?:/\s*\(?\s*(?:32\b|\w*warp_?size)|>>\s*5\b|meta_group_rank|[<>]=?\s*(?:32|64|96|128|\w*warp_?size)\b)"
)
_PLACE_IN_GRID = Mentions(rb"blockIdx\s*\.\w\s*\*|\*\s*blockIdx")
_NO_BRANCH = ("compound_statement", "function_definition", "translation_unit")
_STORE = rb"(?<![=!<>])=(?!=)|\+\+|--|\b(?!printf|assert|if)\w+\s*\("


class _Place(NamedTuple):
    """A node with what lies around it. Asking a node for its parent would search the tree from the top each time."""

    node: "Node"
    outer: "_Place | None" = None
    is_last: bool = True
    runs_for_all: bool = True
    """It is outside every branch and loop, so that all remaining lanes meet after it."""
    depends_on: frozenset[Mentions] = frozenset()
    """What the conditions of the `if` statements around it are computed from."""


def check(unit: Unit) -> Iterator[Finding]:
    skipped = unit.analysis(skipped_on_device)
    for function in unit.scopes.definitions:
        returns = unit.code.occurrences(b"return", within=function.body) if function.is_kernel else []
        last_barrier = _last_barrier(unit, function) if returns else 0
        early = [item.start for item in returns if item.start not in skipped and item.end <= last_barrier]
        if not early:
            continue
        body = parse_body(unit.code, function, skipped)
        if body is None:
            name = function.name.text.decode()
            yield unit.note(early[0], f"{name} could not be parsed, so its returns ahead of a barrier were not checked")
            continue
        for place in _returns(unit, function, body, early):
            if _THREAD in place.depends_on:
                yield from _check_return(unit, body, place)


def _last_barrier(unit: Unit, function: Function) -> int:
    """Where a function last has a barrier, or calls a device function that holds one."""
    code = unit.code
    synchronising = unit.visible.among(_synchronising, code.words_in(*function.body))
    calls = [token.start for token in code.occurrences(*synchronising, within=function.body)]
    return max([0, *calls, *(match.start() for match in code.find(_BARRIER, function.body))])


def _synchronising(unit: Unit) -> set[bytes]:
    functions = unit.scopes.definitions if unit.has_device_code else []
    return {item.name.text for item in functions if not item.is_kernel and any(unit.code.find(_BARRIER, item.body))}


def _returns(unit: Unit, function: Function, body: Body, offsets: list[int]) -> Iterator[_Place]:
    """The return statements at some offsets, other than those of lambdas, from one walk down the tree."""
    pending = [_Place(body.root)]
    while pending:
        place = pending.pop()
        node, depends_on = place.node, place.depends_on
        if node.type == "return_statement" and next(starting_in(offsets, body.span(node), int)) == body.span(node)[0]:
            yield place
        if node.type == "if_statement" and (condition := node.child_by_field_name("condition")):
            traits = (_THREAD, _WARP, _PLACE_IN_GRID)
            depends_on |= {trait for trait in traits if comes_from(unit, function, body.span(condition), trait)}
        runs_for_all = place.runs_for_all and node.type in _NO_BRANCH
        for index, child in enumerate(reversed(node.named_children)):
            if child.type != "lambda_expression" and any(starting_in(offsets, body.span(child), int)):
                pending.append(_Place(child, place, index == 0, runs_for_all, depends_on))


def _check_return(unit: Unit, body: Body, place: _Place) -> Iterator[Finding]:
    start, end = body.span(place.node)
    block = place.outer
    if block is None or not _stores_before(unit, body, block.node, start):
        is_wide = any(target.wavefront > 32 for target in unit.targets)
        if is_wide and _WARP in place.depends_on and _PLACE_IN_GRID not in place.depends_on:
            message = "whole warps return here and the rest go on to a barrier; on 64 lanes that is half a wavefront"
            yield unit.warning(start, f"{message}, so let all threads reach the barrier")
        return
    if block.outer and _is_plain_if(block.outer) and place.is_last and place.node.named_child_count == 0:
        first, last = body.span(block.outer.node)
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


def _is_plain_if(place: _Place) -> bool:
    node = place.node
    return place.runs_for_all and node.type == "if_statement" and node.child_by_field_name("alternative") is None


def _stores_before(unit: Unit, body: Body, block: "Node", offset: int) -> bool:
    """Whether the block that a return ends may write memory first."""
    return block.type == "compound_statement" and unit.analysis_of(_first_store_end, body.span(block)) <= offset


def _first_store_end(unit: Unit, block: Span) -> int:
    store = pattern_for(_STORE).search(unit.code.statements, *block)
    return store.end() if store else block[1]


RULE = Rule("early-return", check, __doc__, (b"__global__",))
