"""Code that relies on how large an NVIDIA GPU, or how small a launch, is.

An MI300X has 304 compute units where an H100 has 132 multiprocessors, so an assertion that bounds a size computed from
their number may fail. And HIP refuses a launch with 2^32 or more threads along one axis, which CUDA allows.

```cuda
int blocks = properties.multiProcessorCount * 4;
assert(blocks < 1024);
```

becomes, by hand,

```cpp
int blocks = std::min(properties.multiProcessorCount * 4, 1023);
```

A test that ends in `abort`, `exit` or `throw` counts as an assertion. A launch is reported only if its sizes are
constants. Use a grid-stride loop where a size can be that large.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import skipped_on_device
from hipport.rules.analysis.launches import launches
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.flows import flows_of
from hipport.rules.flow.graph import Does, Step
from hipport.rules.flow.hazards import Hazard, findings
from hipport.rules.flow.ranges import MOST_MULTIPROCESSORS, value_range
from hipport.rules.flow.terms import Term, comparisons, plain
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span, pattern_for
from hipport.syntax.scopes import Function
from hipport.text.findings import Finding, Severity

_COUNT = frozenset(
    (b"multiProcessorCount", b"cudaDevAttrMultiProcessorCount", b"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT")
)
_TEST = rb"\b(?:if|assert|return)\b|^\s*+(?!cuda|printf)[\w:.()]*\w\(|[^-<>][<>][^<>]"
_TARGET = rb"\b\w++(?=\s*[-+*]?=[^=])|(?<=&)\w+"
_DEEPEST = 4


def check(unit: Unit) -> Iterator[Finding]:
    return findings(unit, _hazards)


def _hazards(unit: Unit) -> Iterator[Hazard]:
    for function in dict.fromkeys((*_counting(unit), *_launching_constants(unit))):
        for flow in filter(None, unit.analysis_of(flows_of, function)):
            for step in flow.each(Does.STOP):
                yield from _bounds(step)
            for step in flow.each(Does.LAUNCH):
                yield from _sizes(step)


def _givers(unit: Unit) -> set[bytes]:
    """The macros of one source that ask for the count, and its functions that do and have a result."""
    tokens = unit.code.occurrences(*_COUNT)
    macros = (unit.code.macro_at(token.start) for token in tokens)
    functions = (unit.scopes.function_at(token.start) for token in tokens)
    giving = (
        item
        for item in functions
        if item and (b"void" not in item.qualifiers or b"&" in unit.code.text[slice(*item.parameters)])
    )
    return {macro.name for macro in macros if macro} | {function.name.text for function in giving}


def _counting(unit: Unit) -> Iterator[Function]:
    """Host code is read only where it may matter."""
    words = unit.visible.among(_givers, unit.code.words) | _COUNT
    functions = dict.fromkeys(unit.scopes.function_at(token.start) for token in unit.code.occurrences(*words))
    return (
        item
        for item in functions
        if item
        and item.body[0] not in unit.analysis(skipped_on_device)
        and _may_test(unit, item, words & unit.code.words_in(*item.body))
    )


def _may_test(unit: Unit, function: Function, counts: set[bytes]) -> bool:
    """Whether a statement that may hold a test names the count, or a variable that is made from it."""
    for statement in unit.code.find(rb"[^;{}]+", function.body):
        if not counts.isdisjoint(unit.code.words_in(*statement.span())):
            if pattern_for(_TEST).search(statement[0]):
                return True
            counts.update(pattern_for(_TARGET).findall(statement[0]))
    return False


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


def _bounds(stop: Step) -> Iterator[Hazard]:
    if (guard := stop.inside) is None:
        return
    for op, size, bound in comparisons(guard.term, not guard.holds):
        limit = plain(bound).number
        if (
            op in ("<", "<=")
            and limit is not None
            and _grows(size)
            and value_range(size, guard)[1] > limit - (op == "<")
        ):
            message = (
                f"this bounds a size by {limit} that grows with the number of multiprocessors, {MOST_MULTIPROCESSORS} "
                "on an MI300X against 132 on an H100; cap it"
            )
            yield Hazard(guard, message)


def _grows(term: Term, depth: int = 0) -> bool:
    if not term.sources & made_of.MULTIPROCESSORS or term.op == "%" or depth > 3 * _DEEPEST:
        return False
    parts = term.parts[:1] if term.op in ("/", "-", ">>") else term.parts
    return not parts or any(_grows(part, depth + 1) for part in parts)


def _sizes(launch: Step) -> Iterator[Hazard]:
    for blocks, threads in zip(*map(_axes, launch.operands), strict=False) if len(launch.operands) == 2 else ():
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
