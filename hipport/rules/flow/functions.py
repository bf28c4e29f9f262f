"""Read the body of a function or a lambda: as the root of a flow, or in the place of a call."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import UNKNOWN, Type, pointer_to, spelling
from hipport.rules.flow.declarations import base_type, declared, referred_to, with_deduced
from hipport.rules.flow.effort import NODE
from hipport.rules.flow.expressions import constructed
from hipport.rules.flow.graph import Does
from hipport.rules.flow.locations import member_at
from hipport.rules.flow.macros import Expansion
from hipport.rules.flow.nodes import part, text_of
from hipport.rules.flow.parsing import Tree, variants
from hipport.rules.flow.paths import Junction, Variable
from hipport.rules.flow.reader import Closure, Frame, Location, Names, Reader
from hipport.rules.flow.resolving import bound, lineage, resolve
from hipport.rules.flow.resolving import declared as symbols_named
from hipport.rules.flow.symbols import Callee, Parameter, template_parameters
from hipport.rules.flow.terms import Term
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.syntax.scopes import Function

if TYPE_CHECKING:
    from tree_sitter import Node

_HUGE = 1 << 22
_DEEPEST = 10
_MOST_NODES = 6000
"""How much of other functions one flow takes in. Past that, their summaries serve."""


class Argument(NamedTuple):
    location: Location
    node: "Node"
    conversion: bytes | None = b""
    """The name for the step of a conversion on its way, or None if the function that receives it is not known."""


class Head(NamedTuple):
    template: tuple[Parameter, ...]
    result: bytes
    parameters: tuple[bytes, ...]
    """Each with its name and default."""
    fewest: int
    most: float
    """How many arguments it can take."""


def head_of(unit: Unit, function: Function) -> Head:
    code = unit.code
    start = function.start
    while opening := code.match(rb"(?:(?:public|private|protected)\s*:\s*)?template\s*<", start):
        start = code.after(code.angle_end(opening.end() - 1) or opening.end()).start
    result = pattern_for(rb'(?:\w+\s*(?:<[^<>]*>\s*)?::\s*)+$|extern\s*" *"|\[\[.*?\]\]|^\w+\s*:(?!:)').sub(
        b"", code.statements[start : function.name.start]
    )
    if trailing := pattern_for(rb"->([^{]*)").search(code.statements, function.parameters[1], function.body[0]):
        result = trailing[1]
    texts = (code.statements[slice(*span)] for span in code.split(*function.parameters))
    parameters = tuple(text for text in texts if text != b"void")
    fewest = sum(b"=" not in text and b"..." not in text for text in parameters)
    most = inf if b"..." in b"".join(parameters) else len(parameters)
    template = template_parameters(code.statements[function.start : start])
    return Head(template, result, parameters, fewest, most)


@lru_cache(maxsize=4096)
def parameter_type(text: bytes) -> bytes:
    """A parameter's declaration without its name."""
    declaration, array, _ = text.partition(b"=")[0].strip().partition(b"[")
    unnamed = pattern_for(rb"(?<=[\s*&])(?!(?:int|long|short|char|double)$)\w+$").sub(b"", declaration.strip())
    return (unnamed if spelling(unnamed).path else declaration) + b"*" * len(array)


def _parameters(declarator: "Node | None") -> list["Node"]:
    found = declarator.child_by_field_name("parameters") if declarator else None
    return [item for item in found.named_children if item.child_by_field_name("type")] if found else []


def _bind(
    reader: Reader,
    parameters: list["Node"],
    arguments: Sequence[Argument] | None,
    caller: tuple[Frame, Expansion],
    sources: int,
) -> list[Location]:
    """Gives each parameter. Without arguments, its value is made from `sources`."""
    inner, bound = (reader.frame, reader.expansion), []
    for index, parameter in enumerate(parameters):
        name, type_, is_reference, _ = declared(
            parameter.child_by_field_name("declarator"), base_type(reader, parameter)[0]
        )
        type_ = pointer_to(type_.element or UNKNOWN) if type_.kind == "array" else type_
        if arguments is not None and index < len(arguments):
            reader.frame, reader.expansion = caller
            location = _received(reader, arguments[index], type_, is_reference=is_reference)
            reader.frame, reader.expansion = inner
        elif arguments is not None and (default := parameter.child_by_field_name("default_value")):
            location = reader.holding(reader.converted(reader.value(default), type_, None))
        elif is_reference and type_.is_volatile:
            location = reader.terms.new("given", (), pointer_to(type_), sources)
        else:
            location = reader.variable(type_, reader.terms.new("given", (), type_, sources, b"parameter"))
        reader.frame.names[name] = location
        bound.append(location)
    return bound


def _received(reader: Reader, argument: Argument, type_: Type, *, is_reference: bool) -> Location:
    if is_reference:
        return referred_to(reader, argument.location, type_, argument.node)
    value = reader.read(argument.location, argument.node)
    value = reader.converted(
        value, type_, None if argument.conversion is None else argument.node, argument.conversion or b""
    )
    return reader.variable(with_deduced(type_, value), value)


def read_body(
    reader: Reader, node: "Node", frame: Frame, tree: Tree, result: Type, arguments: Sequence[Argument] | None
) -> Term:
    """`node` is the call, or for the root of a flow its own body. Gives the result."""
    caller, is_root = (reader.frame, reader.expansion), reader.entry is None
    with reader.within(frame, tree.expansion):
        sources = made_of.INPUT if is_root and reader.flow.is_kernel else made_of.UNKNOWN
        bound = _bind(reader, _parameters(tree.root.child_by_field_name("declarator")), arguments, caller, sources)
        if is_root:
            reader.flow.parameters = [item.value if isinstance(item, Variable) else item for item in bound]
        reader.expansion = caller[1]
        entry = reader.entry = reader.add(Does.ENTER, node)
        reader.expansion = tree.expansion
        frame.result = reader.variable(result, reader.terms.unknown(result))
        end = Junction(reader)
        frame.end = None if is_root else end
        for child in tree.root.children:
            if child.type == "field_initializer_list" and frame.this:
                _initialise_members(reader, frame.this, child)
        body = part(tree.root, "body")
        reader.run(body)
        if reader.frontier and (result.kind not in ("void", "unknown") or frame.gives_values):
            reader.add(Does.FALL_OFF, body.children[-1], reader.terms.unknown(result))
        reader.join(end)
        reader.given, entry.end = end.given, len(reader.flow.steps)
    if not is_root:
        reader.add(Does.LEAVE, node).other = entry
    return frame.result.value


def _initialise_members(reader: Reader, this: Location, initialisers: "Node") -> None:
    for item in initialisers.named_children:
        location = member_at(reader, this, text_of(item.children[0]), reader.frame.owner)
        reader.write(location, constructed(reader, reader.type_at(location), item.children[-1].named_children), item)


def _deduce(reader: Reader, head: Head, arguments: Sequence[Argument]) -> Iterator[tuple[bytes, Type]]:
    wanted = {item.name for item in head.template if item.is_type}
    for text, argument in zip(head.parameters, arguments, strict=False):
        path, stars, _ = spelling(parameter_type(text))
        type_ = reader.type_at(argument.location)
        for _ in range(stars):
            type_ = type_.element or UNKNOWN
        type_ = pointer_to(type_.element or UNKNOWN) if type_.kind == "array" else type_._replace(is_volatile=False)
        pairs = [(path[-1][0], type_), *zip(path[-1][1], type_.arguments, strict=False)] if path else []
        yield from (
            (name, item._replace(alias=name)) for name, item in pairs if name in wanted and isinstance(item, Type)
        )


def names_for(
    reader: Reader, callee: Callee, owner: Type, explicit: Sequence[Type | int | None], arguments: Sequence[Argument]
) -> Names:
    """What the parameters of a function's template, and of its record's, mean in one call."""
    head = callee.unit.analysis_of(head_of, callee.function)
    names = (
        next((names for record, names in lineage(reader, owner) if record.name == callee.owner), {})
        if owner.name
        else {}
    )
    own = [item for item in head.template if item.name not in names]
    if own:
        deduced = dict(reversed(list(_deduce(reader, head, arguments))))
        given = {item.name for item in own[: len(explicit)]}
        names = {
            **names,
            **bound(reader, own, explicit),
            **{key: item for key, item in deduced.items() if key not in given},
        }
    for name, is_type, _ in own:
        if name not in names:
            names[name] = (
                UNKNOWN if is_type else reader.holding(reader.terms.new("given", (), UNKNOWN, made_of.SETTING))
            )
    return names


def result_type(reader: Reader, callee: Callee, names: Names) -> Type:
    text = callee.unit.analysis_of(head_of, callee.function).result
    type_ = resolve(reader, text, names)
    # A constructor has none, and what stands there is a macro for its qualifiers.
    return UNKNOWN if callee.function.name.text == callee.owner or callee.function.name.text == b"operator" else type_


def gives_reference(unit: Unit, callee: Callee) -> bool:
    text = callee.unit.analysis_of(head_of, callee.function).result.rstrip()
    name = text.rpartition(b":")[2].rpartition(b" ")[2]
    aliases = (*symbols_named(unit, name), *symbols_named(unit, callee.owner + b"::" + name))
    return text.endswith(b"&") or any(item.kind == "alias" and item.text.rstrip().endswith(b"&") for item in aliases)


def follow(reader: Reader, node: "Node", callee: Callee, frame: Frame, arguments: Sequence[Argument]) -> Term:
    """Read a call of one of the project's functions."""
    result = result_type(reader, callee, frame.names)
    if not reader.on_device and result.kind == "void" and not any(_matters_on_host(reader, item) for item in arguments):
        reader.flow.skipped.add(callee)
        reader.add(Does.CALL, node, name=callee.function.name.text)
        return _passed(reader, node, callee, result, arguments, 0)
    trees = callee.unit.analysis_of(variants, callee.function)
    tree = trees[0]
    has_room = len(reader.calling) < _DEEPEST and reader.nodes_followed < _MOST_NODES
    is_small = tree is not None and reader.nodes_followed + tree.root.descendant_count < 2 * _MOST_NODES
    if tree is None or not (has_room and is_small) or callee in reader.calling:
        reader.flow.skipped.add(callee)
        return _summarised(reader, node, callee, result, arguments)
    (reader.flow.followed if len(trees) == 1 else reader.flow.skipped).add(callee)
    reader.nodes_followed += tree.root.descendant_count
    reader.spend(NODE * tree.root.descendant_count)
    reader.calling.append(callee)
    frame.referents = [] if gives_reference(reader.unit, callee) else None
    value = read_body(reader, node, frame, tree, result, arguments)
    reader.calling.pop()
    reader.returned = node, frame.referents or []
    return value if len(trees) == 1 else reader.terms.unknown(value.type, value)


def _summarised(reader: Reader, node: "Node", callee: Callee, result: Type, arguments: Sequence[Argument]) -> Term:
    summary = reader.grammar.summary(callee)
    for does in (Does.STORE, Does.POLL, Does.CROSS_LANES, Does.FENCE, Does.BARRIER, Does.CALL):
        if does in summary.does:
            reader.add(does, node, None, reader.nothing)
    return _passed(reader, node, callee, result, arguments, summary.sources)


def _matters_on_host(reader: Reader, argument: Argument) -> bool:
    """Host code is read for its lambdas, and for sizes that are huge or follow the number of multiprocessors."""
    if not isinstance(argument.location, Variable):
        return False
    value = argument.location.value
    is_huge = isinstance(value.number, int) and value.number >= _HUGE
    return is_huge or bool(value.sources & made_of.MULTIPROCESSORS) or made_of.plain(value) in reader.closures


def _passed(
    reader: Reader, node: "Node", callee: Callee, result: Type, arguments: Sequence[Argument], sources: int
) -> Term:
    """The result of a call that is not read, which may change what it takes by reference."""
    values = [reader.read(argument.location, argument.node) for argument in arguments]
    for text, argument in zip(callee.unit.analysis_of(head_of, callee.function).parameters, arguments, strict=False):
        if b"&" in text and b"const" not in text:
            reader.spoil(argument.location, node, *values)
    return reader.terms.new("call", values, result, made_of.UNKNOWN | made_of.DATA | sources)


def call_closure(reader: Reader, node: "Node", closure: Closure, arguments: Sequence[Argument] | None) -> Term:
    """Without arguments, something that is not followed calls it."""
    if closure in reader.calling:
        return reader.terms.unknown(UNKNOWN)
    outer, lambda_ = closure.frame, closure.node
    reader.spend(NODE * lambda_.descendant_count + len(outer.names))
    frame = Frame(dict(outer.names), outer.owner, outer.this)
    declarator = text_of(lambda_.child_by_field_name("declarator"))
    result = resolve(reader, declarator.rpartition(b"->")[2], frame.names) if b"->" in declarator else UNKNOWN
    head = closure.expansion.text[lambda_.start_byte : part(lambda_, "body").start_byte]
    was_on_device, reader.on_device = reader.on_device, reader.on_device or b"__device__" in head
    reader.nodes_followed += lambda_.descendant_count
    reader.calling.append(closure)
    value = read_body(reader, node, frame, Tree(lambda_, closure.expansion), result, arguments)
    reader.calling.pop()
    reader.on_device = was_on_device
    return value
