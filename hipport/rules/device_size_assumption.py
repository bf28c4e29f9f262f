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

The limit is an H100's 132, or less if a bound in sight needs that. It is set unless the number, and each local variable
that is worked out from it, is only printed, compared to find the largest device, or capped by `min` with a constant
that an MI300X reaches. So any grid or allocation that grows with it is limited, which can leave part of a large GPU
idle. The setting `multiprocessors`, or `HIPPORT_MULTIPROCESSORS` when the program runs, takes another number or `all`.
What PyTorch's device properties say is not limited, so there such a use is a warning.

HIP also refuses a launch with 2^32 or more threads along one axis, which CUDA allows. A launch is reported only if its
sizes are constants. Use a grid-stride loop where a size can be that large.
"""

from collections.abc import Iterator
from typing import NamedTuple

from hipport.compat.headers import LIMIT_NEED
from hipport.database.cards import MOST_MULTIPROCESSORS
from hipport.rules.analysis.launches import launches
from hipport.rules.analysis.own_branches import is_compiled
from hipport.rules.analysis.pytorch import meets_torch
from hipport.rules.flow.device_bounds import H100_MULTIPROCESSORS, bounds
from hipport.rules.flow.flows import flows_of
from hipport.rules.flow.graph import Does, Step
from hipport.rules.flow.harmless_counts import first_doubtful, is_printed, is_query
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.multiprocessors import ATTRIBUTES, COUNT, holders
from hipport.rules.flow.terms import Term, plain
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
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
_GROWING = "a size that grows with the number of multiprocessors"
_DEEPEST = 4


class _Risk(NamedTuple):
    most: int
    is_doubt: bool
    """No bound is in sight."""
    offset: int
    reason: str


def check(unit: Unit) -> Iterator[Finding]:
    yield from findings(unit, _hazards)
    if b"HIPPORT_LIMIT_MULTIPROCESSORS" in unit.code.words:
        return
    chosen = unit.settings.multiprocessors
    if chosen and (uses := unit.code.occurrences(*_QUERIES)):
        message = f"the program is shown at most {chosen} multiprocessors, as the settings say"
        yield unit.ported(uses[0].start, message, needs=[f"{LIMIT_NEED}{chosen}"])
    queries = unit.analysis(_queries)
    for function in dict.fromkeys((*queries, *_given_the_count(unit))):
        asked = queries.get(function, [])
        if risks := list(_risks(unit, function, asked)):
            yield from _limit(unit, min(risks), asked)


def _risks(unit: Unit, function: Function | None, queries: list[Token]) -> Iterator[_Risk]:
    if query := first_doubtful(unit, function, queries):
        yield _Risk(H100_MULTIPROCESSORS, True, query.start, "is not seen to be harmless")
    for flow in filter(None, unit.analysis_of(flows_of, function) if function else ()):
        for bound in bounds(unit, flow):
            yield _Risk(bound.most, False, bound.step.place_in(unit), bound.reason)


def _limit(unit: Unit, risk: _Risk, queries: list[Token]) -> Iterator[Finding]:
    chosen = unit.settings.multiprocessors
    are_properties = [query.text == COUNT for query in queries]
    is_pytorchs = (any(are_properties) or not queries) and unit.analysis(_may_have_pytorchs_properties)
    if is_pytorchs:
        is_unmet = not (risk.is_doubt and chosen == 0)
    else:
        is_unmet = chosen is not None and not risk.is_doubt and not 0 < chosen <= risk.most
    if is_unmet:
        sizes = f"{MOST_MULTIPROCESSORS} on an MI300X against {H100_MULTIPROCESSORS} on an H100"
        yield unit.warning(risk.offset, f"{_GROWING}, {sizes}, {risk.reason}; cap it")
    if chosen is None and (not is_pytorchs or not all(are_properties) or unit.visible.any(_gets_properties)):
        message = (
            f"{_GROWING} {risk.reason}, so the program is shown at most {risk.most} of an MI300X's "
            f"{MOST_MULTIPROCESSORS}; the setting `multiprocessors` changes that"
        )
        yield unit.note(risk.offset, message, needs=[f"{LIMIT_NEED}{risk.most}"])


def _may_have_pytorchs_properties(unit: Unit) -> bool:
    is_named = unit.visible.any(_gets_pytorchs_properties)
    return is_named or (unit.analysis(meets_torch) and not unit.visible.any(_gets_properties))


def _gets_pytorchs_properties(unit: Unit) -> bool:
    return any(unit.code.find(_FROM_PYTORCH))


def _gets_properties(unit: Unit) -> bool:
    return b"cudaGetDeviceProperties" in unit.code.words


def _queries(unit: Unit) -> dict[Function | None, list[Token]]:
    """But for those whose answer is printed on the spot."""
    found: dict[Function | None, list[Token]] = {}
    for use in unit.code.occurrences(*_QUERIES):
        if is_query(unit, use) and is_compiled(unit, use.start) and not is_printed(unit, use):
            found.setdefault(unit.scopes.function_at(use.start), []).append(use)
    return found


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


def _given_the_count(unit: Unit) -> Iterator[Function]:
    """Host code is read only where it may matter."""
    uses = unit.code.occurrences(*unit.visible.among(_givers, unit.code.words))
    live = (use.start for use in uses if is_compiled(unit, use.start) and not is_printed(unit, use))
    return filter(None, map(unit.scopes.function_at, live))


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
