"""The flows of a source's functions, which the hazard rules ask their questions of."""

from functools import cache
from typing import NamedTuple

from hipport.rules.analysis.own_branches import compiled_with, runs_in_port
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.effort import TooMuch
from hipport.rules.flow.graph import Does, Flow, Summary
from hipport.rules.flow.macros import live_macros
from hipport.rules.flow.parsing import Tree, fragment, variants
from hipport.rules.flow.reader import Frame, Grammar, Reader
from hipport.rules.flow.symbols import Callee, callee_of, prototypes
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.text import suffixes

_QUALIFIERS = (b"__global__", b"__device__")
_DEVICE_LAMBDA = rb"\]\s*(?:\([^()]*\)\s*)?(?:__host__\s+)?__device__"


@cache
def _grammar() -> Grammar:
    from hipport.rules.flow import assembly, calls, expressions, outer_names, statements

    values = {**expressions.VALUES, "call_expression": calls.call, "gnu_asm_expression": assembly.asm}
    locations = {**expressions.LOCATIONS, "call_expression": calls.locate_call}
    return Grammar(
        values,
        locations,
        statements.STATEMENTS,
        outer_names.constant,
        calls.construct,
        calls.element,
        calls.operator,
        summary,
    )


def _read(unit: Unit, tree: Tree | None, callee: Callee | None) -> Flow | None:
    from hipport.rules.flow.functions import read_body, result_type
    from hipport.rules.flow.templates import open_names

    if tree is None:
        return None
    flow = Flow(callee, is_kernel=callee is not None and b"__global__" in qualifiers(unit, callee.function))
    on_device = callee is None or runs_on_device(unit, callee.function)
    reader = Reader(unit, flow, tree, _grammar(), on_device=on_device)
    try:
        names, owner = open_names(reader, callee) if callee else ({}, reader.nothing.type)
        this = reader.variable(owner, flow.terms.new("given", (), owner, made_of.UNKNOWN)) if owner.name else None
        reader.calling.append(callee)
        result = result_type(reader, callee, names) if callee else reader.nothing.type
        read_body(reader, tree.root, Frame(names, owner, this), tree, result, None)
    except (RecursionError, TooMuch, LookupError, ValueError):  # The last two: a node of a shape that is not foreseen.
        return None
    flow.terms.settle()
    return flow


def flows_of(unit: Unit, function: Function) -> list[Flow | None]:
    """One for each choice among a function's `#if` branches. None is one that could not be read."""
    return [_read(unit, tree, callee_of(unit, function)) for tree in unit.analysis_of(variants, function)]


def flow_of_fragment(unit: Unit, span: Span, head: bytes = b"") -> Flow | None:
    return _read(unit, fragment(unit, span, head), None)


def _summaries(unit: Unit) -> dict[Function, Summary | None]:
    """Filled by `summary`. None is for a function that is past a limit, as its callers then are."""
    return {}


def summary(callee: Callee) -> Summary:
    known = callee.unit.analysis(_summaries)
    if callee.function not in known:
        known[callee.function] = Summary(frozenset(), 0)  # for a function that calls itself
        try:
            known[callee.function] = _summarise(callee.unit, callee.function)
        except RecursionError:
            known[callee.function] = None
    if (found := known[callee.function]) is None:
        raise TooMuch
    return found


def _summarise(unit: Unit, function: Function) -> Summary | None:
    flows = unit.analysis_of(flows_of, function)
    if any(tree and not flow for tree, flow in zip(unit.analysis_of(variants, function), flows, strict=True)):
        return None
    steps = [step for flow in flows if flow for step in flow.steps]
    does = {step.does for step in steps} | (set() if all(flows) else {Does.CALL})
    is_own = any(step.does is Does.RETURN and step.term.sources & made_of.THREAD for step in steps)
    return Summary(frozenset(does), made_of.THREAD * is_own)


def _qualifying_macros(unit: Unit) -> dict[bytes, frozenset[bytes]]:
    """The words in the bodies of the macros that may stand in a function's head."""
    return {
        name: frozenset(
            word for _, item in items[:4] for word in unit.code.words_in(item.body, min(item.end, item.body + 200))
        )
        for name, items in unit.analysis(live_macros).items()
    }


def _device_macros(unit: Unit) -> set[bytes]:
    """Those that may mark a lambda."""
    if b"__device__" not in unit.code.words:
        return set()
    return {name for name, words in unit.analysis(_qualifying_macros).items() if b"__device__" in words}


def qualifiers(unit: Unit, function: Function) -> frozenset[bytes]:
    """The words before a function's name, with those that macros stand for."""
    words = function.qualifiers
    for _ in range(3):
        if not words.isdisjoint(_QUALIFIERS):
            break
        macros = unit.analysis(compiled_with).among(live_macros, words)
        words = words.union(
            *(body for name in macros for body in unit.analysis(compiled_with).values(_qualifying_macros, name))
        )
    return words


def runs_on_device(unit: Unit, function: Function) -> bool:
    return unit.scopes.runs_on_device(function) or not qualifiers(unit, function).isdisjoint(_QUALIFIERS)


def live_functions(unit: Unit) -> list[Function]:
    return [function for function in unit.scopes.definitions if runs_in_port(unit, function.body[0])]


class Analysed(NamedTuple):
    roots: list[Flow]
    """Of the kernels, and of the device code that none of them leads to."""
    others: list[Function]
    """The device functions that are read only in the places of their calls."""
    failed: list[Function]


def analysed(unit: Unit) -> Analysed:
    result = Analysed([], [], [])
    is_marked = unit.has_device_code or unit.analysis(compiled_with).among(_device_macros, unit.code.words)
    if not is_marked and not any(item.may_hide_qualifiers for item in unit.scopes.definitions):
        return result
    lambdas = {unit.scopes.function_at(match.start()) for match in unit.code.find(_DEVICE_LAMBDA)}
    marks = unit.code.occurrences(*unit.analysis(compiled_with).among(_device_macros, unit.code.words))
    lambdas |= {item for mark in marks if (item := unit.scopes.function_at(mark.start)) and mark.start > item.body[0]}
    functions = [item for item in unit.analysis(live_functions) if item in lambdas or runs_on_device(unit, item)]
    followed: set[Callee] = set()
    skipped: set[Callee] = set()

    def read(function: Function) -> None:
        flows = unit.analysis_of(flows_of, function)
        result.failed.extend([] if all(flows) else [function])
        for flow in filter(None, flows):
            result.roots.append(flow)
            followed.update(flow.followed)
            skipped.update(flow.skipped)

    waiting = []
    for function in sorted(functions, key=lambda item: (not item.is_kernel, -item.start)):
        if callee_of(unit, function) in followed:
            waiting.append(function)
        else:
            read(function)
    for function in waiting:
        if callee_of(unit, function) in skipped:
            read(function)
        else:
            result.others.append(function)
    return result


def flows_for_any_caller(unit: Unit) -> list[Flow]:
    """With the functions that may be given more than this source's device code gives them."""
    found = unit.analysis(analysed)
    others = (function for function in found.others if _has_other_callers(unit, function))
    return [*found.roots, *(flow for function in others for flow in unit.analysis_of(flows_of, function) if flow)]


def _has_other_callers(unit: Unit, function: Function) -> bool:
    name = function.name.text
    if (
        suffixes.may_be_included(unit.source.path)
        or name.startswith(b"operator")
        or name in unit.analysis(_called_unread)
    ):
        return True
    if not unit.code.words_in(function.start, function.body[0]).isdisjoint((b"virtual", b"override")):
        return True
    return unit.analysis(compiled_with).included.has(prototypes, name) or unit.analysis_of(_is_pointed_to, name)


def _called_unread(unit: Unit) -> set[bytes]:
    return {step.name for flow in unit.analysis(analysed).roots for step in flow.each(Does.CALL)}


def _is_pointed_to(unit: Unit, name: bytes) -> bool:
    return any(unit.code.after(token.end).text not in (b"(", b"<") for token in unit.code.occurrences(name))


def has_unknown_callers(unit: Unit, flow: Flow) -> bool:
    """Whether the sources that include this one will read the function in the places of its calls."""
    return not flow.is_kernel and suffixes.may_be_included(unit.source.path)
