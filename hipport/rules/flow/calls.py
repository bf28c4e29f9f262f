"""Read calls: find which function, constructor, cast or lambda each one means."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.analysis.own_branches import compiled_with
from hipport.rules.flow import library
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import UNKNOWN, Type, pointer_to, spelling
from hipport.rules.flow.effort import TooMuch
from hipport.rules.flow.expressions import constructed, initial_value
from hipport.rules.flow.functions import Argument, call_closure, follow, head_of, names_for, parameter_type, result_type
from hipport.rules.flow.graph import Does
from hipport.rules.flow.locations import member_at, object_of
from hipport.rules.flow.nodes import text_of
from hipport.rules.flow.outer_names import value_of
from hipport.rules.flow.paths import Junction, Variable
from hipport.rules.flow.reader import Closure, Frame, Location, Names, Reader
from hipport.rules.flow.resolving import (
    ancestry,
    member,
    member_names,
    member_type,
    resolve,
    template_argument,
    type_named,
)
from hipport.rules.flow.symbols import Callee, callees, prototypes
from hipport.rules.flow.terms import Term
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from tree_sitter import Node

_CASTS = frozenset((b"static_cast", b"reinterpret_cast", b"const_cast", b"dynamic_cast"))
_MOST_OVERLOADS = 24


class _Name(NamedTuple):
    """Of a function, as a call spells it."""

    text: bytes
    scope: bytes = b""
    template: tuple[bytes, ...] = ()


def _name_of(node: "Node") -> _Name:
    return _spelled_name(node.text or b"", node.type == "identifier")


@lru_cache(maxsize=4096)
def _spelled_name(text: bytes, is_plain: bool) -> _Name:
    if is_plain or text.isalnum():
        return _Name(text)
    path = spelling(text).path or ((text, ()),)
    scope = text[: text.rfind(path[-1][0], 0, text.rfind(b"<") if path[-1][1] and len(path) == 1 else len(text))]
    return _Name(path[-1][0], scope.strip().removesuffix(b"::") if len(path) > 1 else b"", path[-1][1])


def call(reader: Reader, node: "Node") -> Term:
    function, items = node.children[0], node.children[-1].named_children
    kind = function.type
    if kind == "field_expression":
        return _method(reader, node, object_of(reader, function), _name_of(function.children[-1]), items)
    if kind == "call_expression" and reader.expansion.text.startswith(b"<", function.children[-1].start_byte):
        return _launch(reader, function, items)
    if kind in ("parenthesized_expression", "lambda_expression", "call_expression", "subscript_expression"):
        return _through(reader, node, reader.location(function), items)
    name = _name_of(function)
    if name.text in _CASTS and items:
        return initial_value(reader, items[0], resolve(reader, name.template[0] if name.template else b""))
    meaning = None if name.scope else reader.frame.names.get(name.text)
    if meaning is not None and not isinstance(meaning, Type):
        if name.template:
            raise TooMuch  # The grammar has taken comparisons for a template's brackets.
        return _through(reader, node, meaning, items)
    if kind == "primitive_type" or type_named(reader, name.text) or library.is_collective_class(name.text):
        return _made(reader, node, resolve(reader, text_of(function)), items)
    if (
        name.text.startswith(b"make_")
        and (vector := type_named(reader, name.text[5:]))
        and vector.element
        and (len(items) > 1 or name.text.endswith(b"1"))
    ):
        return constructed(reader, vector, items)
    return _function(reader, node, name, items)


def locate_call(reader: Reader, node: "Node") -> Location:
    """A cast to a reference is the place that it is given."""
    function, items = node.children[0], node.children[-1].named_children
    name = _name_of(function) if function.type == "template_function" else None
    if name and name.text in _CASTS and items and name.template and name.template[0].endswith(b"&"):
        address = reader.address(reader.location(items[0]))
        return reader.terms.cast(address, resolve(reader, name.template[0][:-1] + b"*"))
    return _referent(reader, node, call(reader, node))


def _referent(reader: Reader, node: "Node", result: Term) -> Location:
    """What a call has just returned a reference to, or else a copy of its result."""
    call_, places = reader.returned
    if call_ != node or not places:
        return reader.holding(result)
    for place in places if len(places) > 1 else ():
        reader.spoil(place, node)
    return places[0]


def _arguments(reader: Reader, items: list["Node"]) -> list[Argument]:
    return [Argument(reader.location(item), item) for item in items]


def _made(reader: Reader, node: "Node", type_: Type, items: list["Node"]) -> Term:
    variable = construct(reader, type_, items, node)
    return reader.read(variable, node) if variable else constructed(reader, type_, items)


def construct(reader: Reader, record: Type, items: list["Node"], node: "Node") -> Variable | None:
    if record.kind != "record" or record.element:
        return None
    found = [callee for callee in reader.unit.analysis_of(_defined, record.name) if callee.owner == record.name]
    if items and not found:
        return None
    variable, arguments = reader.unset(record), _arguments(reader, items)
    for name in member_names(reader, record)[:_MOST_OVERLOADS]:
        if (field := member(reader, record, name)) and field[0].value and not field[0].dimensions:
            location = member_at(reader, variable, name)
            value = value_of(reader, field[0].unit, field[0].value, field[1])
            reader.write(location, reader.converted(value, reader.type_at(location), None), node)
    if found and _call_one_of(reader, node, found, _Name(record.name), arguments, variable) is None:
        reader.spoil(variable, node, *(reader.read(item.location, item.node) for item in arguments))
    return variable


def element(reader: Reader, whole: Term, node: "Node") -> Location | None:
    """The operator is read only if the object holds a pointer. Otherwise the element is a part of the object."""
    record, items = whole.type, node.children[-1].named_children
    if not (found := _members(reader, record, b"operator[]")):
        return None
    if any(member_type(reader, record, name).kind == "pointer" for name in member_names(reader, record)):
        return _referent(reader, node, _method(reader, node, reader.holding(whole), _Name(b"operator[]"), items))
    type_ = pointer_to(result_type(reader, found[0], names_for(reader, found[0], record, (), ())))
    is_stored = whole.op == "load" and not whole.parts[0].sources & made_of.LOCAL
    address = reader.terms.new(
        "cast", whole.parts[:1] if is_stored else (whole,), type_, made_of.LOCAL * (not is_stored)
    )
    return reader.terms.pure("+", (address, *map(reader.value, items[:1] or [node.children[0]])), type_)


def operator(reader: Reader, op: str, left: Term, right: Term) -> Type | None:
    name = b"operator" + op.encode()
    arguments = [Argument(reader.holding(value), reader.flow.steps[0].node) for value in (left, right)]
    scores = {callee: _fit(reader, callee, arguments[1:]) for callee in _members(reader, left.type, name)}
    free = ((callee, _fit(reader, callee, arguments)) for callee in reader.unit.analysis_of(_free, name, b""))
    scores |= {callee: score - 2 for callee, score in free if score}
    best = max(
        (callee for callee in scores if scores[callee] is not None), key=lambda item: scores[item] or 0, default=None
    )
    return (
        result_type(reader, best, names_for(reader, best, left.type, (), arguments[bool(best.owner) :]))
        if best
        else None
    )


def _through(reader: Reader, node: "Node", target: Location, items: list["Node"]) -> Term:
    """Call a value: a lambda, an object, or a type in parentheses, which is a cast."""
    value = reader.read(target, node)
    if value.op == "type" and len(items) == 1:
        return initial_value(reader, items[0], value.type)
    if closure := reader.closures.get(made_of.plain(value)):
        return call_closure(reader, node, closure, _arguments(reader, items))
    return _method(reader, node, target, _Name(b"operator()"), items)


def _defined(unit: Unit, name: bytes) -> list[Callee]:
    groups = islice(unit.analysis(compiled_with).nearest_values(callees, name), _MOST_OVERLOADS)
    return [callee for group in groups for callee in group[:_MOST_OVERLOADS]]


def _free(unit: Unit, name: bytes, space: bytes) -> list[Callee]:
    """A namespace's own hide the others, except operators for other parameters, which their operands may bring in."""
    near = [callee for callee in _defined(unit, space + b"::" + name) if not callee.function.is_member] if space else []
    if near and not name.startswith(b"operator"):
        return near
    taken = set(map(_signature, near))
    others = (callee for callee in _defined(unit, name) if not callee.function.is_member and callee not in near)
    return near + [callee for callee in others if not taken or _signature(callee) not in taken]


def _signature(callee: Callee) -> tuple[bytes, ...]:
    return callee.unit.scopes.parameter_types(callee.function)


def _namespace(reader: Reader) -> bytes:
    """The innermost around the function that is being read."""
    callee = next((item for item in reversed(reader.calling) if isinstance(item, Callee)), None)
    container = callee.function.container if callee else None
    while callee and container and container.keyword != b"namespace":
        container = callee.unit.scopes.containers.get(callee.unit.code.enclosing(container.body[0]) or 0)
    return container.name if container else b""


def _members_named(unit: Unit, record: bytes, name: bytes) -> list[Callee]:
    found = (_defined(unit, owner + b"::" + name) for owner in unit.analysis_of(ancestry, record))
    return next(filter(None, found), [])


def _members(reader: Reader, record: Type, name: bytes) -> list[Callee]:
    return reader.unit.analysis_of(_members_named, record.name, name) if record.kind == "record" else []


def _method(reader: Reader, node: "Node", this: Location, name: _Name, items: list["Node"]) -> Term:
    type_, arguments = reader.type_at(this), _arguments(reader, items)
    found = _members(reader, type_, name.text)
    if found and (result := _call_one_of(reader, node, found, name, arguments, this)):
        return result
    if result := library.method(reader, node, this, name.text, arguments):
        return result
    if type_.kind in ("unknown", "open") and name.text != b"operator()":
        found = [callee for callee in reader.unit.analysis_of(_defined, name.text) if callee.owner]
        if len(found) == 1 and (result := _call_one_of(reader, node, found, name, arguments, this)):
            return result
    return _unknown(reader, node, name, [*arguments, Argument(this, node)])


def _function(reader: Reader, node: "Node", name: _Name, items: list["Node"]) -> Term:
    if name.text == b"assert" and items:
        return library.assertion(reader, node, reader.value(items[0]))
    if b"numeric_limits" in name.scope and (limit := library.limit(reader, name.scope, name.text)):
        return limit
    frame, arguments = reader.frame, _arguments(reader, items)
    known = library.canonical(name.text, name.scope)
    is_cudas = known.startswith((b"__", b"atomic")) or name.scope.endswith(b"std")
    if is_cudas and (result := library.function(reader, node, known, name.template, arguments)):
        return result
    owner = resolve(reader, name.scope) if name.scope else frame.owner
    found = _members(reader, owner, name.text)
    this = frame.this or reader.holding(reader.terms.unknown(owner)) if found else None
    this = reader.holding(reader.terms.unknown(owner)) if found and owner.name != frame.owner.name else this
    found = found or reader.unit.analysis_of(_free, name.text, name.scope.rpartition(b":")[2] or _namespace(reader))
    must_fit = bool(found) and library.is_mathematical(known)
    if found and (result := _call_one_of(reader, node, found, name, arguments, this, must_fit=must_fit)):
        return result
    return library.function(reader, node, known, name.template, arguments) or _unknown(
        reader, node, name, arguments, reader.unit.analysis_of(_declaration, name.text)
    )


def _fit(reader: Reader, callee: Callee, arguments: Sequence[Argument]) -> int | None:
    """How many arguments have just the type of their parameter, or None if the function cannot take them."""
    head = callee.unit.analysis_of(head_of, callee.function)
    if not head.fewest <= len(arguments) <= head.most:
        return None
    open_names: Names = dict.fromkeys((item.name for item in head.template), UNKNOWN)
    score = 0
    for text, argument in zip(head.parameters, arguments, strict=False):
        wanted, given = resolve(reader, parameter_type(text), open_names), reader.type_at(argument.location)
        if wanted.kind == "pointer" and given.kind in ("pointer", "array"):
            wanted, given = wanted.element or UNKNOWN, given.element or UNKNOWN
        if wanted.element and wanted.kind == "record" and given.kind in ("integer", "real") and wanted.name != b"dim3":
            return None
        score += 2 if wanted[:4] == given[:4] else wanted.kind == "unknown"
    return score


def _call_one_of(
    reader: Reader,
    node: "Node",
    found: Sequence[Callee],
    name: _Name,
    arguments: Sequence[Argument],
    this: Location | None,
    *,
    must_fit: bool = False,
) -> Term | None:
    """With `must_fit`, the standard library has a rival for any other arguments."""
    scores = {callee: score for callee in found if (score := _fit(reader, callee, arguments)) is not None}
    best = max(scores.values(), default=-1)
    if best < (len(arguments) if must_fit else 0):
        return None
    chosen, *rivals = (callee for callee, score in scores.items() if score == best)
    is_certain = not rivals and (len(scores) == 1 or best >= 2 * len(arguments))
    # A value that converts to every integer type would make a call of an overloaded function ambiguous.
    if len(scores) > 1:
        arguments = [Argument(location, item, None if rivals else b"unclear") for location, item, _ in arguments]
    if not is_certain:
        reader.flow.skipped.update(scores)
    owner = reader.type_at(this) if this else UNKNOWN
    owner = owner if owner.kind == "record" or not this else Type("record", name=chosen.owner)
    explicit = [template_argument(reader, text, reader.frame.names) for text in name.template]
    frame = Frame(names_for(reader, chosen, owner, explicit, arguments), owner, this)
    result = follow(reader, node, chosen, frame, arguments)
    return reader.terms.unknown(UNKNOWN if rivals else result.type, result) if not is_certain else result


def _closures_among(reader: Reader, values: Sequence[Term]) -> Iterator[Closure]:
    return (closure for value in values if (closure := reader.closures.get(made_of.plain(value))))


def _unknown(
    reader: Reader, node: "Node", name: _Name, arguments: Sequence[Argument], declaration: Callee | None = None
) -> Term:
    """A call of a function whose body is not at hand."""
    values = [reader.read(argument.location, argument.node) for argument in arguments]
    _maybe_call(reader, node, values)
    if declaration and any(b"noreturn" in word.lower().replace(b"_", b"") for word in declaration.function.qualifiers):
        reader.add(Does.STOP, node)
        reader.frontier = []
        return reader.nothing
    reader.add(Does.CALL, node, None, *values, name=name.text)
    head = declaration.unit.analysis_of(head_of, declaration.function) if declaration else None
    takes_values = name.scope.endswith(b"std") or reader.unit.database.name(name.text)
    for index, (argument, value) in enumerate(zip(arguments, values, strict=True)):
        text = head.parameters[index] if head and index < len(head.parameters) else None
        if text is not None and not (head and head.template):
            reader.converted(value, resolve(reader, parameter_type(text), {}), argument.node)
        if (b"&" in text and b"const" not in text) if text else (value.type.kind == "record" or not takes_values):
            reader.spoil(argument.location, node)
    result = reader.terms.unknown(resolve(reader, head.result, {}) if head and not head.template else UNKNOWN, *values)
    if pattern_for(rb"(?:cuda|cu|hip)[A-Z]\w*|[mc]alloc").fullmatch(name.text):
        result.sources &= ~made_of.MULTIPROCESSORS  # It is a status or an address, and no size.
    return result


def _declaration(unit: Unit, name: bytes) -> Callee | None:
    """The prototype of a function, unless it is overloaded."""
    found = [item for group in islice(unit.analysis(compiled_with).values(prototypes, name), 2) for item in group[:2]]
    return found[0] if len(found) == 1 else None


def _maybe_call(reader: Reader, node: "Node", values: Sequence[Term]) -> None:
    for closure in _closures_among(reader, values):
        junction, frontier = Junction(reader), reader.frontier
        call_closure(reader, node, closure, None)
        reader.go_to(junction)
        reader.rewind(junction)
        reader.frontier = frontier
        reader.join(junction)


def _launch(reader: Reader, launch: "Node", items: list["Node"]) -> Term:
    sizes = [reader.value(item) for item in launch.children[-1].named_children[:2]]
    values = [reader.value(item) for item in items]
    reader.add(Does.LAUNCH, launch.children[-1], None, *sizes, *values)
    _maybe_call(reader, launch, values)
    return reader.nothing
