"""Read statements."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from hipport.rules.flow import declarations
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import BOOL, UNKNOWN
from hipport.rules.flow.effort import TERM
from hipport.rules.flow.expressions import initial_value
from hipport.rules.flow.graph import Does, Step
from hipport.rules.flow.nodes import part, text_of
from hipport.rules.flow.paths import Junction, Variable
from hipport.rules.flow.reader import Reader
from hipport.rules.flow.terms import Term
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from tree_sitter import Node

# A name that is assigned to, stepped, pointed to, passed whole to a function, or has a member that may be.
_MAY_CHANGE = rb"(?:\+\+|--|&)[\s(]*+(\w++)|\b([A-Za-z_]\w*+)(?=\s*+(?:[.,)]|\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=)))"


def _block(reader: Reader, node: "Node") -> None:
    mark = len(reader.frame.hidden)
    _sequence(reader, node.named_children)
    reader.frame.forget(mark)


def _sequence(reader: Reader, statements: list["Node"]) -> None:
    for statement in statements:
        if reader.frontier or statement.type in ("labeled_statement", "declaration"):
            reader.run(statement)


def _expression(reader: Reader, node: "Node") -> None:
    if node.named_child_count:
        reader.value(node.children[0])


def _condition(reader: Reader, clause: "Node") -> Term:
    if clause.type != "condition_clause":
        return reader.value(clause)
    *first, test = clause.named_children
    for statement in first:
        _sequence(reader, statement.named_children)
    if test.type != "declaration":
        return reader.value(test)
    return reader.read(declarations.declaration(reader, test), test)


def _if(reader: Reader, node: "Node") -> None:
    """A chain of `else if` is read in a loop, since it may be longer than the stack is deep."""
    mark = len(reader.frame.hidden)
    open_branches: list[tuple[Step, Junction]] = []
    rest: Node | None = node
    while rest and rest.type == "if_statement":
        reader.spend(len(open_branches))
        condition, chosen = _condition(reader, part(rest, "condition")), part(rest, "consequence")
        if condition.number:
            rest = chosen
            continue
        if condition.number is None:
            junction, (guard, other) = Junction(reader), reader.fork(rest, condition)
            reader.enter(guard)
            reader.run(chosen)
            reader.leave(guard, junction)
            reader.enter(other)
            open_branches.append((other, junction))
        alternative = rest.child_by_field_name("alternative")
        rest = alternative.children[-1] if alternative else None
    if rest:
        reader.run(rest)
    for other, junction in reversed(open_branches):
        reader.leave(other, junction)
        reader.join(junction)
    reader.frame.forget(mark)


def _switch(reader: Reader, node: "Node") -> None:
    """As a chain of tests, in which each case is also reached from the one above."""
    value, cases = _condition(reader, part(node, "condition")), part(node, "body").named_children
    labels = [label for case in cases if (label := case.child_by_field_name("value")) and case.type == "case_statement"]
    tests = {label: reader.terms.binary("==", value, reader.value(label)) for label in labels}
    no_case = reader.terms.number(1, BOOL)
    for test in tests.values() if value.number is not None else ():
        no_case = reader.terms.binary("&&", no_case, reader.terms.negation(test))
    mark, end = len(reader.frame.hidden), Junction(reader)
    reader.frame.breaks.append(end)
    entry, untested = Junction(reader), Junction(reader)
    unmatched: list[Step] = []
    default = next(
        (case for case in cases if case.type == "case_statement" and not case.child_by_field_name("value")), None
    )
    reader.go_to(untested)
    for case in cases:
        if case.type != "case_statement":
            continue
        label = case.child_by_field_name("value")
        guard = _enter_case(reader, case, tests[label] if label else no_case, untested, entry, unmatched)
        _sequence(reader, case.named_children[bool(label) :])
        entry = Junction(reader)
        entry.mark, entry.born, entry.inside, entry.given = end.mark, end.born, end.inside, end.given
        if guard:
            reader.leave(guard, entry)
        else:
            reader.go_to(entry)
            reader.rewind(entry)
    end.arrivals += entry.arrivals + ([] if default else untested.arrivals)
    for guard in unmatched:
        guard.end = len(reader.flow.steps)
    reader.join(reader.frame.breaks.pop())
    reader.frame.forget(mark)


def _enter_case(
    reader: Reader, case: "Node", test: Term, untested: Junction, entry: Junction, unmatched: list[Step]
) -> Step | None:
    """Go in from the tests so far, and from the case above. `untested` keeps the path on which no case has matched."""
    guard = None
    if untested.arrivals and test.number != 0:
        reader.frontier, _, reader.given = arrival = untested.arrivals[0]
        if test.number is None:
            guard, other = reader.fork(case, test)
            reader.enter(other)
            unmatched.append(other)
            untested.arrivals[0] = arrival._replace(frontier=reader.frontier, given=other)
            reader.enter(guard)
        elif case.child_by_field_name("value"):
            untested.arrivals.clear()
        elif unmatched:
            reader.inside = unmatched[-1]
    inside = reader.inside
    reader.join(entry)
    reader.inside = inside
    return guard


def _changing(reader: Reader, node: "Node") -> Iterator[Variable]:
    """The variables that a statement may change."""
    frame = reader.frame
    if node not in frame.changed_in:
        reader.spend(node.end_byte - node.start_byte)
        frame.changed_in[node] = {first or second for first, second in pattern_for(_MAY_CHANGE).findall(text_of(node))}
    words = frame.changed_in[node] | frame.captured
    reader.spend(TERM * len(words))
    pending = [frame.names.get(word) for word in sorted(words)] + [frame.this]
    while pending:
        if isinstance(variable := pending.pop(), Variable) and variable.value.op != "closure":
            reader.spend(TERM * len(variable.members))
            pending += variable.members.values()
            yield variable


def _loop(
    reader: Reader, node: "Node", test: "Node | None", update: "Node | None", *, tests_first: bool = True
) -> None:
    terms, frame = reader.terms, reader.frame
    head = reader.add(Does.LOOP, node, terms.new("given", (), UNKNOWN))
    rounds: dict[Variable, Term] = {}
    for variable in _changing(reader, node):
        if variable not in rounds and not variable.is_constant:
            rounds[variable] = terms.new("round", [variable.value], variable.value.type)
            reader.set(variable, rounds[variable])
    end = Junction(reader)
    guard = _go_on_if(reader, node, test, end) if tests_first else None
    frame.breaks.append(end)
    frame.continues.append(Junction(reader))
    if reader.frontier:
        reader.run(part(node, "body"))
    reader.join(frame.continues.pop())
    frame.breaks.pop()
    if update and reader.frontier:
        reader.value(update)
    if not tests_first and reader.frontier:
        guard = _go_on_if(reader, node, test, end)
    for variable, term in rounds.items():
        if reader.frontier and variable.value not in (term, term.parts[0]):
            term.parts = [*term.parts, variable.value]
            term.sources |= made_of.LOOP
        else:
            term.op = "cast"
    head.before, head.end = [*head.before, *reader.frontier], len(reader.flow.steps)
    reader.frontier = []
    if guard:
        reader.leave(guard, end)
        guard.goes_on = True
    reader.join(end)
    reader.given = end.given
    for variable, term in rounds.items():
        if term.op == "cast" and variable.value is term:
            reader.set(variable, term.parts[0])


def _go_on_if(reader: Reader, node: "Node", test: "Node | None", end: Junction) -> Step | None:
    if node.type == "for_range_loop":
        condition = reader.terms.unknown(BOOL)
    else:
        condition = _condition(reader, test) if test else reader.terms.number(1, BOOL)
    if condition.number is not None:
        if not condition.number:
            reader.go_to(end)
        return None
    guard, other = reader.fork(node, condition)
    reader.enter(other)
    reader.go_to(end)
    reader.enter(guard)
    return guard


def _for(reader: Reader, node: "Node") -> None:
    mark = len(reader.frame.hidden)
    if first := node.child_by_field_name("initializer"):
        reader.run(first)
    if whole := node.child_by_field_name("right"):
        items = reader.value(whole)
        item = declarations.declared(part(node, "declarator"), declarations.base_type(reader, node)[0])
        type_ = item.type if item.type.kind != "unknown" else items.type.element or UNKNOWN
        reader.frame.declare(item.name, reader.holding(reader.terms.unknown(type_, items)))
    _loop(reader, node, node.child_by_field_name("condition"), node.child_by_field_name("update"))
    reader.frame.forget(mark)


def _do(reader: Reader, node: "Node") -> None:
    test = part(node, "condition")
    if text_of(test).strip(b"() ") not in (b"0", b"false"):
        _loop(reader, node, test, None, tests_first=False)
        return
    frame, end = reader.frame, Junction(reader)
    frame.breaks.append(end)
    frame.continues.append(end)
    reader.run(part(node, "body"))
    frame.continues.pop()
    reader.join(frame.breaks.pop())


def _jump(reader: Reader, node: "Node") -> None:
    targets = reader.frame.breaks if node.type == "break_statement" else reader.frame.continues
    if targets:
        reader.go_to(targets[-1])


def _return(reader: Reader, node: "Node") -> None:
    frame = reader.frame
    value = reader.terms.number(0, BOOL)
    if node.named_child_count and frame.result:
        given = node.named_children[0]
        if frame.referents is None:
            value = initial_value(reader, given, frame.result.type)
        else:
            frame.referents.append(reader.location(given))
            value = reader.read(frame.referents[-1], given)
        reader.set(frame.result, value)
        frame.gives_values |= (
            frame.result.type.kind != "void"
            and value.type.kind in ("integer", "real", "pointer", "record")
            and value.type.bits != 1
        )
    reader.add(Does.RETURN, node, value)
    if frame.end:
        reader.go_to(frame.end)
    reader.frontier = []


def _throw(reader: Reader, node: "Node") -> None:
    reader.add(Does.STOP, node)
    reader.frontier = []


def _goto(reader: Reader, node: "Node") -> None:
    label = reader.frame.labels.setdefault(text_of(part(node, "label")), [])
    if label and label[0].does is Does.LOOP and label[0].node.type == "labeled_statement":
        reader.spend(TERM * (len(reader.flow.steps) - label[0].index))  # The queries go through each loop.
        label[0].before, label[0].end = [*label[0].before, *reader.frontier], len(reader.flow.steps)
    else:
        label += reader.frontier
    reader.frontier = []


def _label(reader: Reader, node: "Node") -> None:
    """Nothing is known here of the values that a jump brings."""
    name = text_of(node.children[0])
    reader.frontier = reader.frontier + reader.frame.labels.get(name, [])
    reader.given = reader.inside
    head = reader.add(Does.LOOP, node, reader.terms.new("given", (), UNKNOWN))
    head.end = head.index
    reader.frame.labels[name] = [head]
    for variable in _changing(reader, node.parent or node):
        if not variable.is_constant:
            reader.spoil(variable, node)
    reader.run(node.children[-1])


def _try(reader: Reader, node: "Node") -> None:
    body, *handlers = node.named_children
    junction = Junction(reader)
    for guard, block in zip(
        reader.fork(node, reader.terms.unknown(BOOL)), (body, part(handlers[0], "body")), strict=True
    ):
        reader.enter(guard)
        reader.run(block)
        reader.leave(guard, junction)
    reader.join(junction)


STATEMENTS: dict[str, Callable[[Reader, "Node"], object]] = {
    "compound_statement": _block,
    "expression_statement": _expression,
    "declaration": declarations.declaration,
    "alias_declaration": declarations.alias,
    "type_definition": declarations.alias,
    "enum_specifier": declarations.enumeration,
    "if_statement": _if,
    "switch_statement": _switch,
    "for_statement": _for,
    "for_range_loop": _for,
    "while_statement": _for,
    "do_statement": _do,
    "break_statement": _jump,
    "continue_statement": _jump,
    "return_statement": _return,
    "throw_statement": _throw,
    "goto_statement": _goto,
    "labeled_statement": _label,
    "attributed_statement": lambda reader, node: reader.run(node.children[-1]),
    "try_statement": _try,
    **dict.fromkeys(
        ("static_assert_declaration", "using_declaration", "namespace_alias_definition", "struct_specifier"),
        lambda reader, node: None,
    ),
    **dict.fromkeys(("union_specifier", "class_specifier"), lambda reader, node: None),
}
