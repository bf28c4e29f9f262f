"""Where in the files an expression of a flow can be put into a helper's call."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hipport.rules.analysis.own_branches import kept_spans
from hipport.rules.analysis.platforms import condition_names, has_helpers
from hipport.rules.flow.flows import flows_for_any_caller
from hipport.rules.flow.graph import Does, Flow, Step
from hipport.rules.flow.macros import Written
from hipport.rules.unit import Unit
from hipport.text import suffixes
from hipport.text.edits import Edit

if TYPE_CHECKING:
    from tree_sitter import Node


_OF_CPP = (b"template", b"namespace", b"class", b"static_cast", b"std")


def is_for_amd(step: Step) -> bool:
    """Whether the project has written a step for AMD's hardware."""
    origin = step.expansion.origin(step.node.start_byte)
    unit, offset = (origin[0].unit, origin[1]) if origin else step.place
    return offset in unit.code.conditional_spans and offset in unit.analysis(kept_spans)


def unported(unit: Unit, does: Does) -> Iterator[tuple[Flow, Step]]:
    """The steps of a kind that were written for NVIDIA's hardware, in a source that has not been ported."""
    for flow in () if unit.is_c or has_helpers(unit) else flows_for_any_caller(unit):
        yield from ((flow, step) for step in flow.each(does) if not is_for_amd(step))


def _in_conditions(unit: Unit) -> set[bytes]:
    """The words of `#if` lines, and of the macros that those use."""
    words = {token.text for token in unit.analysis(condition_names)}
    for macro in reversed(unit.code.macros):
        words |= unit.code.words_in(macro.body, macro.end) if macro.name in words else set()
    return words


def _bit_fields(unit: Unit) -> set[bytes]:
    return {match[1] for match in unit.code.find(rb"[;{,]\s*+(?:\w++\s++){0,4}(\w++)\s*+:(?!:)")}


def may_assign_to_bit_field(step: Step) -> bool:
    """A helper's compound assignment takes a reference, which none can give."""
    assignment = step.node.parent
    target = (assignment.children[0].text or b"") if assignment else b""
    name = target.replace(b">", b".").rpartition(b".")[2].strip(b"() ")
    return bool(step.expansion.unit.visible.among(_bit_fields, {name}))


def has_other_uses(written: Written) -> bool:
    """Whether it stands in a macro that may also be used with other types."""
    unit, macro = written.stretch.unit, written.stretch.macro
    return bool(macro) and (suffixes.may_be_included(unit.source.path) or unit.analysis_of(_uses, macro) > 1)


def _uses(unit: Unit, macro: bytes) -> int:
    uses = unit.code.occurrences(macro)[1:]
    return len(uses) + sum(unit.code.macro_at(use.start) is not None for use in uses)


def may_be_read_as_c(unit: Unit) -> bool:
    """A header may be, if only its macros know of CUDA."""
    if not suffixes.has_suffix(unit.source.path, (".h",)) or not unit.code.words.isdisjoint(_OF_CPP):
        return False
    return all(unit.code.directive_at(mark.start) for mark in unit.code.occurrences(b"__global__", b"__device__"))


def where_written(step: Step, first: "Node | None" = None) -> Written | None:
    """The span in the step's own source that stands for its node alone. `first` is a sign that belongs to the node."""
    unit, node = step.expansion.unit, step.node
    found = step.expansion.written((first or node).start_byte, node.end_byte)
    while not first and node.type == "parenthesized_expression" and node.children[1].type != "comma_expression":
        node = node.children[1]
        found += step.written(node)
    for written in sorted(found, key=lambda item: bool(item.stretch.macro)):
        stretch = written.stretch
        if stretch.macro:  # C sources and `#if` lines cannot read the helper.
            is_free = stretch.macro not in unit.analysis(_in_conditions)
            if (
                stretch.unit is unit
                and is_free
                and (unit.has_device_code or not suffixes.may_be_included(unit.source.path))
            ):
                return written
        elif not stretch.is_repeated:
            return written
    return None


def in_call(written: Written, helper: bytes) -> tuple[Edit, ...]:
    unit, (_, start, end) = written.stretch.unit, written
    code = unit.code
    if unit.analysis(may_be_read_as_c) and b"<" not in helper:
        helper = helper.replace(b"::", b"_").upper()
    helper = b" " * code.text[start - 1 : start].replace(b"_", b"a").replace(b":", b"a").isalnum() + helper
    is_enclosed = code.text[start] == ord("(") and code.pairs.get(start) == end - 1
    if is_enclosed and len(code.split(start + 1, end - 1)) == 1:
        return (unit.insert(start, helper),)
    return unit.insert(start, helper + b"("), unit.insert(end, b")")
