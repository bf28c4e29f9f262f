"""Code that relies on how large an NVIDIA GPU, or how small a launch, is.

An MI300X has 304 compute units where an H100 has 132 multiprocessors. A size that grows with their number may then fail
an assertion, overrun an array with an element for each block, or outgrow the one block that adds those up.

```cuda
int blocks = properties.multiProcessorCount * 4;
assert(blocks < 1024);
```

stays as it is, and the file gets this line, by which the whole process is shown no more than 132:

```cpp
HIPPORT_LIMIT_MULTIPROCESSORS(132)
```

The limit is an H100's 132, or less if a bound needs that. It is set unless every use of the number is seen to be
harmless: printed, compared, clamped, the size of an allocation, or the grid of a kernel that keeps within its data. So
a number that is kept for other files, or passed to a function out of sight, is limited too. That can leave part of a
large GPU idle. The setting `multiprocessors`, or `HIPPORT_MULTIPROCESSORS` when the program runs, takes another number
or `all`. What PyTorch tells an extension cannot be limited, so a bound on that is a warning.

HIP also refuses a launch with 2^32 or more threads along one axis, which CUDA allows. A launch is reported only if its
sizes are constants. Use a grid-stride loop where a size can be that large.
"""

from collections.abc import Iterator

from hipport.compat.headers import LIMIT_NEED
from hipport.database.cards import MOST_MULTIPROCESSORS
from hipport.rules.analysis.branches import skipped_on_device
from hipport.rules.analysis.launches import launches
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.device_bounds import H100_MULTIPROCESSORS, Bound, bounds
from hipport.rules.flow.flows import flows_of
from hipport.rules.flow.graph import Does, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.multiprocessors import ATTRIBUTES, COUNT, holders
from hipport.rules.flow.symbols import prototypes
from hipport.rules.flow.terms import Term, plain
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
from hipport.text import suffixes
from hipport.text.findings import Finding, Severity

_QUERIES = frozenset(
    (
        COUNT,
        *ATTRIBUTES,
        b"cuOccupancyMaxPotentialBlockSize",
        *(b"cudaOccupancyMaxPotentialBlockSize" + ending for ending in (b"", b"WithFlags", b"VariableSMem")),
        b"cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags",
    )
)
_FROM_PYTORCH = rb"\b(?:getCurrentDeviceProperties|cuda::getDeviceProperties)\b"
_PRINTING = rb"\s*(?:\w*printf\s*\(|(?:std::)?c(?:out|err)\b)"
_GROWING = "a size that grows with the number of multiprocessors"
_DEEPEST = 4
_LONGEST_STATEMENT = 2000


def check(unit: Unit) -> Iterator[Finding]:
    yield from findings(unit, _hazards)
    if b"HIPPORT_LIMIT_MULTIPROCESSORS" in unit.code.words:
        return
    chosen = unit.settings.multiprocessors
    if chosen and (uses := unit.code.occurrences(*_QUERIES)):
        message = f"the program is shown at most {chosen} multiprocessors, as the settings say"
        yield unit.ported(uses[0].start, message, needs=[f"{LIMIT_NEED}{chosen}"])
    for function in _counting(unit):
        yield from _limit(unit, list(_bounds(unit, function)))
    yield from _limit(unit, list(_outside_functions(unit)))


def _limit(unit: Unit, found: list[tuple[int, Bound]]) -> Iterator[Finding]:
    """For the tightest of some bounds."""
    chosen = unit.settings.multiprocessors
    is_from_pytorch = any(unit.code.find(_FROM_PYTORCH))
    # The calls of a port's helpers are out of sight, and porting it again must change nothing.
    if chosen is not None or is_from_pytorch or b"hipport" in unit.code.words:
        found = [item for item in found if item[1].is_certain and not 0 < (chosen or 0) <= item[1].most]
    if not found:
        return
    offset, bound = min(found, key=lambda item: (item[1].most, not item[1].is_certain, item[0]))
    if chosen is not None or is_from_pytorch:
        sizes = f"{MOST_MULTIPROCESSORS} on an MI300X against {H100_MULTIPROCESSORS} on an H100"
        yield unit.warning(offset, f"{_GROWING}, {sizes}, {bound.reason}; cap it")
    else:
        message = (
            f"{_GROWING} {bound.reason}, so the program is shown at most {bound.most} of an MI300X's "
            f"{MOST_MULTIPROCESSORS}; the setting `multiprocessors` changes that"
        )
        yield unit.note(offset, message, needs=[f"{LIMIT_NEED}{bound.most}"])


def _bounds(unit: Unit, function: Function) -> Iterator[tuple[int, Bound]]:
    """Each with its place in this source."""
    uses = unit.analysis(_queries).get(function, [])
    are_callers_read = bool(uses) and _is_called_only_here(unit, function)
    flows = unit.analysis_of(flows_of, function)
    for flow in filter(None, flows):
        for bound in bounds(unit, flow, are_callers_read=are_callers_read):
            yield bound.step.place_in(unit) if bound.step else (*uses, function.body[0])[0], bound
    is_followed = all(flows) and any(
        term.sources & made_of.MULTIPROCESSORS for flow in flows if flow for term in flow.terms.all
    )
    if uses and not is_followed:
        yield uses[0], Bound(None, "cannot be followed here")


def _queries(unit: Unit) -> dict[Function | None, list[int]]:
    found: dict[Function | None, list[int]] = {}
    for use in unit.code.occurrences(*_QUERIES):
        found.setdefault(unit.scopes.function_at(use.start), []).append(use.start)
    return found


def _outside_functions(unit: Unit) -> Iterator[tuple[int, Bound]]:
    for use in unit.code.occurrences(*_QUERIES):
        is_member = unit.code.before(use.start).text in (b".", b">", b"->")
        is_read = is_member if use.text == COUNT else unit.code.after(use.end).text != b"="
        if is_read and not (unit.scopes.function_at(use.start) or unit.code.directive_at(use.start)):
            yield use.start, Bound(None, "is kept for other functions")


def _is_called_only_here(unit: Unit, function: Function) -> bool:
    calls = [use for use in unit.code.occurrences(function.name.text) if use.start != function.name.start]
    are_in_functions = calls and all(unit.scopes.function_at(use.start) for use in calls)
    if suffixes.may_be_included(unit.source.path) or function.is_member or not are_in_functions:
        return False
    is_whole = b"main" in unit.scopes.by_name and not unit.visible.included.has(prototypes, function.name.text)
    return b"static" in function.qualifiers or is_whole


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for function in dict.fromkeys(_launching_constants(unit)):
        for flow in filter(None, unit.analysis_of(flows_of, function)):
            for step in flow.each(Does.LAUNCH):
                yield from _sizes(step)


def _givers(unit: Unit) -> set[bytes]:
    """The macros of one source that ask for the count, and its functions that do and have a result."""
    tokens = unit.code.occurrences(*_QUERIES)
    macros = (unit.code.macro_at(token.start) for token in tokens)
    functions = (unit.scopes.function_at(token.start) for token in tokens)
    giving = (
        item
        for item in functions
        if item and (b"void" not in item.qualifiers or b"&" in unit.code.text[slice(*item.parameters)])
    )
    return {macro.name for macro in macros if macro} | {function.name.text for function in giving} | holders(unit)


def _counting(unit: Unit) -> Iterator[Function]:
    """Host code is read only where it may matter."""
    words = unit.visible.among(_givers, unit.code.words) | _QUERIES
    uses = (use.start for use in unit.code.occurrences(*words) if not _is_printed(unit, use.start))
    functions = dict.fromkeys(map(unit.scopes.function_at, uses))
    return (item for item in functions if item and item.body[0] not in unit.analysis(skipped_on_device))


def _is_printed(unit: Unit, offset: int) -> bool:
    start = max(unit.code.text.rfind(sign, max(offset - _LONGEST_STATEMENT, 0), offset) for sign in (b";", b"{", b"}"))
    return start >= 0 and bool(unit.code.match(_PRINTING, start + 1))


def _launching_constants(unit: Unit) -> Iterator[Function]:
    for launch in unit.analysis(launches):
        function = unit.scopes.function_at(launch.opening[0])
        grid = launch.configuration[0] if launch.configuration else (0, 0)
        is_small = pattern_for(rb"\d{0,6}").fullmatch(unit.code.text, *grid)
        if function and not is_small and not _names_parameter(unit, function, grid):
            yield function


def _initialisers(unit: Unit, function: Function) -> dict[bytes, Span]:
    found = unit.code.find(rb"\b(\w++)\s*+(?==(?!=)|[({])(?=([^;]{0,200}))", function.body)
    return {match[1]: match.span(2) for match in reversed(list(found))}


def _parameters(unit: Unit, function: Function) -> set[bytes]:
    texts = (unit.code.text[slice(*item)] for item in unit.code.split(*function.parameters))
    declared = (text.partition(b"=")[0].replace(b"*", b" ").split() for text in texts)
    return {words[-1].lstrip(b"&") for words in declared if words}


def _names_parameter(unit: Unit, function: Function, span: Span) -> bool:
    """Whether an expression, or the first value of a variable in it, names a parameter of its function."""
    code, parameters = unit.code, unit.analysis_of(_parameters, function)
    words, values = code.words_in(*span), unit.analysis_of(_initialisers, function)
    for _ in range(_DEEPEST):
        if not parameters.isdisjoint(words):
            return True
        words = {word for name in words if name in values for word in code.words_in(*values[name])}
    return False


def _sizes(launch: Step) -> Iterator[Hazard]:
    for blocks, threads in zip(*map(_axes, launch.operands[:2]), strict=False) if len(launch.operands) > 1 else ():
        if blocks and threads and blocks * threads >= 1 << 32:
            message = (
                f"HIP refuses {blocks * threads:,} threads along one axis; use fewer blocks and a grid-stride loop"
            )
            yield Hazard(launch, message, Severity.ERROR)


def _axes(size: Term) -> list[int | None]:
    size = plain(size)
    given = dict(zip(size.name.split(b","), size.parts[1:], strict=False)) if size.op == "record" else {b"x": size}
    return [plain(given[axis]).number if axis in given else None for axis in (b"x", b"y", b"z")]


RULE = Rule("device-size-assumption", check, __doc__)
