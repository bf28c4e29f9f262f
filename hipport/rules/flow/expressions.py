"""Read expressions, other than calls."""

from typing import TYPE_CHECKING

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import BOOL, SIZE, UNKNOWN, Type, pointer_to
from hipport.rules.flow.effort import TooMuch
from hipport.rules.flow.graph import Does
from hipport.rules.flow.literals import number_at
from hipport.rules.flow.locations import locate_element, locate_field, locate_name, locate_qualified, pointee
from hipport.rules.flow.nodes import part, text_of
from hipport.rules.flow.outer_names import index, is_index
from hipport.rules.flow.paths import Junction, Variable
from hipport.rules.flow.reader import Closure, Frame, Location, Reader
from hipport.rules.flow.resolving import member_names, member_type, resolve
from hipport.rules.flow.terms import ARITHMETIC, Term
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from tree_sitter import Node

_WORDS = {"and": "&&", "or": "||", "bitand": "&", "bitor": "|", "xor": "^", "not_eq": "!=", "not": "!", "compl": "~"}


def _field(reader: Reader, node: "Node") -> Term:
    whole, _, field = node.children[:3]
    if whole.type == "identifier" and is_index(name := text_of(whole)):
        return index(reader, name, text_of(field))
    return reader.read(locate_field(reader, node), node)


def _locate_pointee(reader: Reader, node: "Node") -> Location:
    if node.children[0].type == "&":
        return reader.holding(_pointer(reader, node))
    return pointee(reader, reader.value(node.children[1]))


def _pointer(reader: Reader, node: "Node") -> Term:
    sign, operand = node.children
    return reader.address(reader.location(operand)) if sign.type == "&" else _stored(reader, node)


def _stored(reader: Reader, node: "Node") -> Term:
    return reader.read(reader.location(node), node)


def _name(reader: Reader, node: "Node") -> Term:
    meaning = reader.frame.names.get(node.text or b"")
    if isinstance(meaning, Variable) and not meaning.members and not meaning.address:
        return meaning.value
    return reader.read(locate_name(reader, node), node)


def operation(reader: Reader, op: str, left: Term, right: Term, count: "Node", *, assigns: bool = False) -> Term:
    is_of_object = "record" in (left.type.kind, right.type.kind)
    if is_of_object and (type_ := reader.grammar.operator(reader, op + "=" * assigns, left, right)):
        if assigns:
            reader.add(Does.CALL, count, None, left, right, name=b"operator")
        return reader.terms.new("call", (left, right), left.type if assigns else type_, made_of.DATA)
    result = reader.terms.binary(op, left, right) if op in ARITHMETIC else reader.terms.unknown(UNKNOWN, left, right)
    if op in ("<<", ">>") and reader.on_device and not (right.number is not None and 0 <= right.number < 32):
        reader.add(Does.SHIFT, count, result, left, right, name=op.encode() + b"=" * assigns)
    return result


def _binary(reader: Reader, node: "Node") -> Term:
    """A long sum nests to the left, further than the stack would go."""
    links = [node.children]
    while (first := links[-1][0]).type == "binary_expression":
        links.append(first.children)
    value = reader.value(first)
    for first, sign, second in reversed(links):
        op = sign.type
        op = "<" if op == ">" and reader.expansion.text[sign.start_byte] == ord("<") else op
        value = _applied(reader, _WORDS.get(op, op), value, first, second)
    return value


def _applied(reader: Reader, op: str, left: Term, first: "Node", second: "Node") -> Term:
    if left.op == "type":  # The grammar takes `(T)-x` and `(T)*p` for operations.
        return _cast_of_unary(reader, left.type, op, second)
    if op not in ("&&", "||"):
        return operation(reader, op, left, reader.value(second), second)
    if left.number is not None:
        is_decided = bool(left.number) == (op == "||")
        return reader.terms.cast(left if is_decided else reader.value(second), BOOL)
    junction = Junction(reader)
    further, decided = reader.fork(first, left)[:: 1 if op == "&&" else -1]
    reader.enter(further)
    right = reader.value(second)
    reader.leave(further, junction)
    reader.enter(decided)
    reader.join(junction)
    return reader.terms.binary(op, left, right)


def _cast_of_unary(reader: Reader, type_: Type, op: str, operand: "Node") -> Term:
    if op == "&":
        return reader.terms.cast(reader.address(reader.location(operand)), type_)
    value = reader.value(operand)
    value = reader.read(pointee(reader, value), operand) if op == "*" else _signed(reader, op, value)
    if reader.on_device and value.type.kind == "real" and type_.kind in ("integer", "open"):
        reader.note_conversion(value, type_, operand, b"prefix" if operand.type != "binary_expression" else b"unclear")
    return reader.converted(value, type_, None)


def _signed(reader: Reader, op: str, value: Term) -> Term:
    terms = reader.terms
    if op == "!":
        return terms.negation(value)
    return (
        value
        if op == "+"
        else terms.binary(*(("-", terms.number(0), value) if op == "-" else ("^", value, terms.number(-1))))
    )


def _unary(reader: Reader, node: "Node") -> Term:
    sign, operand = node.children
    return _signed(reader, _WORDS.get(sign.type, sign.type), reader.value(operand))


def _conditional(reader: Reader, node: "Node") -> Term:
    test, other = node.children[0], node.children[-1]
    condition, chosen = reader.value(test), node.child_by_field_name("consequence") or test
    if condition.number is not None:
        return reader.value(chosen if condition.number else other)
    junction, values = Junction(reader), []
    for guard, operand in zip(reader.fork(test, condition), (chosen, other), strict=True):
        reader.enter(guard)
        values.append(reader.value(operand))
        reader.leave(guard, junction)
    reader.join(junction)
    return reader.terms.choice(condition, *values)


def initial_value(reader: Reader, node: "Node", type_: Type) -> Term:
    """What an expression, or a list in braces, gives to something of a type."""
    if node.type != "initializer_list":
        return reader.converted(reader.value(node), type_, node)
    return constructed(reader, type_, node.named_children)


def constructed(reader: Reader, type_: Type, items: list["Node"]) -> Term:
    """A value that is made member by member."""
    if type_.kind == "array":
        return reader.terms.unknown(type_, *(initial_value(reader, item, type_.element or UNKNOWN) for item in items))
    if type_.kind != "record":
        values = [initial_value(reader, item, type_) for item in items] or [reader.terms.number(0)]
        return reader.converted(values[0], type_, None) if len(values) == 1 else reader.terms.unknown(type_, *values)
    names = member_names(reader, type_)[: len(items)]
    if len(names) < len(items) or any(item.type == "initializer_pair" for item in items):
        return reader.terms.unknown(type_, *map(reader.value, items))
    values = [
        initial_value(reader, item, member_type(reader, type_, name)) for name, item in zip(names, items, strict=True)
    ]
    if len(values) == 1 and values[0].parts and values[0].op == "cast" and values[0].parts[0].type.kind == "record":
        return values[0].parts[0]
    rest = reader.unset(type_).value
    return reader.terms.new("record", (rest, *values), type_, 0, b",".join(names))


def _assignment(reader: Reader, node: "Node") -> Term:
    target, sign, source = node.children
    op = sign.type[:-1]
    value = None if source.type == "initializer_list" else reader.value(source)
    location = reader.location(target)
    type_ = reader.type_at(location)
    if value is None:
        value = initial_value(reader, source, type_)
    elif op:
        result = operation(reader, op, reader.read(location, target), value, source, assigns=True)
        if reader.on_device and value.type.kind in ("real", "open") and type_.kind in ("integer", "open"):
            reader.note_conversion(result, type_, source, sign.type.encode())
        value = reader.converted(result, type_, None)
    else:
        value = reader.converted(value, type_, source)
    reader.write(location, value, node)
    if isinstance(location, Variable) and target.type not in ("identifier", "field_expression"):
        _written_elsewhere(reader, target, location)
    return value


def _written_elsewhere(reader: Reader, target: "Node", location: Variable) -> None:
    """An assignment has gone to a copy: through a call that was not read, or a choice between variables."""
    while target.type == "parenthesized_expression":
        target = target.children[1]
    if target.type == "conditional_expression":
        for choice in target.named_children[1:]:
            reader.write(reader.location(choice), reader.terms.unknown(location.type, location.value), target)
    elif target.type == "call_expression" and reader.returned[0] != target:
        reader.add(Does.STORE, target, None, location.value)


def _allocation(reader: Reader, node: "Node") -> Term:
    lists = (child.named_children for child in node.named_children if child.type.endswith("_list"))
    values = [reader.value(item) for items in lists for item in items]
    reader.add(Does.CALL, node, None, *values, name=b"operator")
    return reader.terms.unknown(pointer_to(UNKNOWN), *values)


def _template_name(reader: Reader, node: "Node") -> Term:
    if isinstance(reader.frame.names.get(text_of(node.children[0])), Variable):
        raise TooMuch  # The grammar has taken comparisons for a template's brackets.
    return reader.terms.pure("given", (), UNKNOWN, made_of.SETTING, text_of(node))


def _update(reader: Reader, node: "Node") -> Term:
    first, second = node.children
    sign, target = (second, first) if first.is_named else (first, second)
    location = reader.location(target)
    old = reader.read(location, target)
    new = reader.converted(reader.terms.binary(sign.type[0], old, reader.terms.number(1)), old.type, None)
    reader.write(location, new, node)
    return old if first.is_named else new


def _cast(reader: Reader, node: "Node") -> Term:
    type_, operand = text_of(node.children[1]), node.children[-1]
    return initial_value(reader, operand, resolve(reader, type_)) if type_ != b"void" else _dropped(reader, operand)


def _dropped(reader: Reader, node: "Node") -> Term:
    reader.value(node)
    return reader.terms.number(0, BOOL)


def _literal_of_type(reader: Reader, node: "Node") -> Term:
    return initial_value(reader, node.children[-1], resolve(reader, text_of(part(node, "type"))))


def _size(reader: Reader, node: "Node") -> Term:
    text = text_of(node)[len(b"sizeof") :].strip(b" ()\n")
    meaning = reader.frame.names.get(text)
    type_ = (
        meaning.type
        if isinstance(meaning, Variable)
        else UNKNOWN
        if isinstance(meaning, Term)
        else resolve(reader, text)
    )
    if type_.bits > 1 and type_.kind != "pointer":
        return reader.terms.number(type_.bits // 8, SIZE)
    return reader.terms.pure("given", (), SIZE, made_of.SETTING, text_of(node))


def _lambda(reader: Reader, node: "Node") -> Term:
    closure, outer = reader.terms.new("closure", (), UNKNOWN), reader.frame
    reader.spend(len(outer.names) + node.end_byte - node.start_byte)
    reader.closures[closure] = Closure(node, reader.expansion, Frame(dict(outer.names), outer.owner, outer.this))
    outer.captured.update(pattern_for(rb"\w+").findall(text_of(node)))
    return closure


def _last(reader: Reader, node: "Node") -> Term:
    """Of the expressions in parentheses, between commas, or in a block that is used as a value."""
    value = reader.nothing
    for child in node.named_children:
        if child.type in reader.grammar.statements:
            reader.run(child)
        else:
            value = reader.value(child)
    return value


def _locate_inner(reader: Reader, node: "Node") -> Location:
    inner = node.children[1]
    return reader.holding(_last(reader, node)) if inner.type == "compound_statement" else reader.location(inner)


VALUES = {
    "identifier": _name,
    "type_identifier": _name,
    "number_literal": number_at,
    "true": lambda reader, _: reader.terms.number(1, BOOL),
    "false": lambda reader, _: reader.terms.number(0, BOOL),
    "null": lambda reader, _: reader.terms.number(0, BOOL),
    "this": lambda reader, _: reader.terms.new("this", (), pointer_to(reader.frame.owner), made_of.UNKNOWN),
    "string_literal": lambda reader, _: reader.terms.number(1, BOOL),
    "concatenated_string": lambda reader, _: reader.terms.number(1, BOOL),
    "field_expression": _field,
    "subscript_expression": lambda reader, node: reader.read(locate_element(reader, node), node),
    "qualified_identifier": _stored,
    "pointer_expression": _pointer,
    "binary_expression": _binary,
    "unary_expression": _unary,
    "conditional_expression": _conditional,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "cast_expression": _cast,
    "compound_literal_expression": _literal_of_type,
    "sizeof_expression": _size,
    "lambda_expression": _lambda,
    "new_expression": _allocation,
    "delete_expression": _allocation,
    "template_function": _template_name,
    "parenthesized_expression": _last,
    "comma_expression": _last,
}
LOCATIONS = {
    "identifier": locate_name,
    "qualified_identifier": locate_qualified,
    "field_expression": locate_field,
    "subscript_expression": locate_element,
    "pointer_expression": _locate_pointee,
    "parenthesized_expression": _locate_inner,
}
