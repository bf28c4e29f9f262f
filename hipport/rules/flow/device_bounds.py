"""The bounds on the number of multiprocessors that are in sight in host code.

They can only tighten a limit or give its reason. Finding none shows nothing: see harmless_counts.py.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from hipport.database.cards import MOST_MULTIPROCESSORS
from hipport.rules.analysis.own_branches import compiled_with
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import flow_of_fragment, flows_of
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.multiprocessors import COUNT
from hipport.rules.flow.ranges import Range, value_range
from hipport.rules.flow.resolving import declared
from hipport.rules.flow.symbols import callees
from hipport.rules.flow.terms import Term, comparisons, ingredients, plain, slot
from hipport.rules.unit import Unit

H100_MULTIPROCESSORS = 132
_MOST_THREADS = 1024
_MOST_KERNELS = 8
_COUNTLESS = 1 << 20
_LAUNCHER = re.compile(rb"(?i)(?:cuda|hip)?launch(?:cooperative)?kernel")
_ALLOCATOR = re.compile(rb"(?:cuda|hip)Malloc(?:Managed|Async|Host)?|cuMemAlloc")


class Bound(NamedTuple):
    step: Step
    reason: str
    """What becomes of a size that grows with the number of multiprocessors."""
    most: int
    """Never more than an H100 has: code that has one bound may have others, which were tried only on NVIDIA's GPUs."""


class _Launch(NamedTuple):
    step: Step
    kernel: bytes
    grid: Term
    block: Term
    arguments: Sequence[tuple[bytes, Term]]
    """The last name in each, and its value. Empty if they are passed as an array."""


def bounds(unit: Unit, flow: Flow) -> Iterator[Bound]:
    for step in flow.steps:
        if step.on_device:
            continue
        if launch := _launch(step):
            yield from _of_launch(unit, flow, launch)
        elif step.does is Does.STOP or (step.does is Does.RETURN and _is_in_root(step)):
            yield from _of_test(step)


def _is_in_root(step: Step) -> bool:
    return step.entry is not None and step.entry.entry is None


def _grows(size: Term, step: Step) -> bool:
    """Whether it is a whole number, or holds one, that has no ceiling but the number of multiprocessors."""
    pending, seen = [size] if size.type.kind not in ("real", "pointer") else [], {size}
    while pending:
        term = pending.pop()
        if not term.sources & made_of.MULTIPROCESSORS or term.op in ("%", "load", *made_of.COMPARISONS):
            continue
        if not term.parts:
            return not _is_clamped(size, step)
        parts = term.parts[:1] if term.op in ("/", "-", ">>") else term.parts[term.op == "choice" :]
        pending += (fresh := set(parts) - seen)
        seen |= fresh
    return False


def _is_clamped(size: Term, step: Step) -> bool:
    """By the program itself, as in `min(4 * count, 1024)`, and not by the range of its type."""
    return _extent(size, step, _COUNTLESS) == _extent(size, step, 2 * _COUNTLESS) < _COUNTLESS


def _axes(size: Term) -> list[Term]:
    """The sizes that a `dim3` has been given, or the one that a number is."""
    return list(plain(size).parts[1:]) if plain(size).op == "record" else [size]


def _extent(size: Term, step: Step, multiprocessors: int) -> float:
    extent = 1.0
    for axis in _axes(size):
        extent *= max(value_range(axis, step, given={COUNT: (1, multiprocessors)})[1], 1)
    return extent


def _bound(step: Step, reason: str, fits: Callable[[int], bool]) -> Iterator[Bound]:
    """Nothing if the largest card fits. If no number can be shown to fit, an H100's is taken to."""
    if not fits(MOST_MULTIPROCESSORS):
        most = bisect_left(range(1, H100_MULTIPROCESSORS + 1), True, key=lambda number: not fits(number))
        yield Bound(step, reason, most or H100_MULTIPROCESSORS)


def _within(step: Step, size: Term, limit: float, reason: str) -> Iterator[Bound]:
    return _bound(step, reason, lambda number: _extent(size, step, number) <= limit)


def _of_test(leaving: Step) -> Iterator[Bound]:
    """A test that ends the program, or that leaves the function with something else than the size or its ceiling."""
    if (guard := leaving.inside) is None:
        return
    for op, size, bound in comparisons(guard.term, not guard.holds):
        if op not in ("<", "<=") or bound.sources & made_of.MULTIPROCESSORS or not _grows(size, guard):
            continue
        limit = plain(bound).number
        if limit is not None and not (leaving.does is Does.RETURN and plain(leaving.term).number == limit):
            yield from _within(guard, size, limit - (op == "<"), f"is bounded by {limit}")


def _launch(step: Step) -> _Launch | None:
    if step.does is Does.LAUNCH and len(step.operands) > 1 and step.node.parent and step.node.parent.parent:
        names = (_last_name(item.text) for item in step.node.parent.parent.children[-1].named_children)
        kernel = _last_name((step.node.parent.children[0].text or b"").partition(b"<")[0])
        return _Launch(
            step, kernel, step.operands[0], step.operands[1], list(zip(names, step.operands[2:], strict=False))
        )
    if step.does is Does.CALL and _LAUNCHER.fullmatch(step.name) and len(step.operands) > 2:
        return _Launch(
            step, _last_name(_first_argument(step).partition(b"<")[0]), step.operands[1], step.operands[2], ()
        )
    return None


def _first_argument(call: Step) -> bytes:
    return b"".join(item.text or b"" for item in call.node.children[-1].named_children[:1])


def _last_name(text: bytes | None) -> bytes:
    return b"".join(re.findall(rb"\w+", text or b"")[-1:])


def _of_launch(unit: Unit, host: Flow, launch: _Launch) -> Iterator[Bound]:
    step = launch.step
    if _grows(launch.block, step):
        reason = f"is the size of a block, which has at most {_MOST_THREADS} threads"
        yield from _within(step, launch.block, _MOST_THREADS, reason)
    passed = [index for index, (_, value) in enumerate(launch.arguments) if _grows(value, step)]
    is_grid = _grows(launch.grid, step)
    if not (is_grid or passed):
        return
    groups = unit.analysis(compiled_with).nearest_values(callees, launch.kernel)
    found = islice((item for group in groups for item in group), _MOST_KERNELS)
    kernels = [flow for item in found for flow in item.unit.analysis_of(flows_of, item.function)]
    for kernel in filter(None, kernels):
        if is_grid:
            for store in filter(_is_for_each_block, kernel.each(Does.STORE)):
                yield from _of_storage(host, launch, kernel, store)
            continue
        for index in passed:
            if not any(_loops_to(kernel, parameter) for parameter in kernel.parameters[index : index + 1]):
                threads = _extent(launch.grid, step, 1) * _extent(launch.block, step, 1)
                reason = "goes to a kernel that has no loop over it"
                yield from _within(step, launch.arguments[index][1], threads, reason)


def _loops_to(kernel: Flow, parameter: Term) -> bool:
    """Whether a loop runs from some index up to it. One that halves a block's size does not."""
    tests = (guard for guard in kernel.each(Does.GUARD) if guard.is_of_loop and guard.holds)
    return any(
        op in ("<", "<=") and plain(index).op == "round" and parameter in ingredients([end], 0)
        for guard in tests
        for op, index, end in comparisons(guard.term, True)
    )


def _is_for_each_block(store: Step) -> bool:
    """Whether the memory that it reaches grows with the grid, since nothing holds its index below a size."""
    if not store.term.sources & made_of.BLOCK or store.term.sources & made_of.SHARED:
        return False
    parts = set(ingredients([store.term], 0))
    if any(part.op == "round" and part.sources & made_of.GRID for part in parts):
        return False
    return not any(
        op in ("<", "<=") and index.sources & made_of.BLOCK and plain(index) in parts and not end.sources & made_of.GRID
        for guard in store.guards()
        for op, index, end in comparisons(guard.term, guard.holds)
    )


def _of_storage(host: Flow, launch: _Launch, kernel: Flow, store: Step) -> Iterator[Bound]:
    step, root = launch.step, slot(store.term)[0]
    reason = "is the grid of a kernel that stores something for each block"
    length = _array_length(store.place.unit, root.name) if isinstance(root, Term) and root.op == "storage" else None
    passed = dict(zip(kernel.parameters, launch.arguments, strict=False))
    if isinstance(root, Term) and root in passed and root.type.element and root.type.element.bits >= 8:
        size = _allocated(host, passed[root][0])
        length = (plain(size).number or 0) * 8 // root.type.element.bits if size else None
    if not length or store.term.op != "+" or store.term.parts[0].op == "+":
        return

    def fits(number: int) -> bool:
        return value_range(store.term.parts[1], store, given=_coordinates(launch, number))[1] < length

    yield from _bound(step, f"{reason}, in room for {length} elements", fits)


def _coordinates(launch: _Launch, multiprocessors: int) -> Mapping[bytes, Range]:
    blocks, threads = (_extent(size, launch.step, multiprocessors) for size in (launch.grid, launch.block))
    threads = min(threads, _MOST_THREADS)
    return {
        b"blockIdx.x": (0, blocks - 1),
        b"gridDim.x": (1, blocks),
        b"x": (0, threads - 1),
        b"blockDim.x": (1, threads),
    }


def _allocated(host: Flow, name: bytes) -> Term | None:
    """The bytes of the one allocation that goes to a variable."""
    calls = (step for step in host.each(Does.CALL) if _ALLOCATOR.fullmatch(step.name) and len(step.operands) > 1)
    sizes = [step.operands[1] for step in calls if _last_name(_first_argument(step)) == name]
    return sizes[0] if len(sizes) == 1 else None


def _array_length(unit: Unit, name: bytes) -> int | None:
    for symbol in declared(unit, name)[:1]:
        code = symbol.unit.code
        for token in code.occurrences(name):
            extent = code.match(rb"\s*\[([^\]]+)\]", token.end)
            if extent and not symbol.unit.scopes.function_at(token.start):
                flow = flow_of_fragment(symbol.unit, extent.span(1), b"return")
                return next((plain(step.term).number for step in flow.each(Does.RETURN)), None) if flow else None
    return None
