"""Read declarations of variables and parameters."""

from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import INT, UNKNOWN, Type, pointer_to
from hipport.rules.flow.expressions import constructed, initial_value
from hipport.rules.flow.nodes import part, text_of
from hipport.rules.flow.parsing import SHARED
from hipport.rules.flow.paths import Variable
from hipport.rules.flow.reader import Location, Reader
from hipport.rules.flow.resolving import array_of, resolve
from hipport.rules.flow.terms import Term

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMES = frozenset(("identifier", "type_identifier", "field_identifier"))


class Declared(NamedTuple):
    name: bytes
    type: Type
    is_reference: bool = False
    initialiser: "Node | None" = None


def base_type(reader: Reader, node: "Node") -> tuple[Type, list[bytes]]:
    """The type that a declaration begins with, and the words around that."""
    written = part(node, "type")
    end = (node.child_by_field_name("declarator") or written).start_byte
    words, text = reader.expansion.parsed[node.start_byte : end].split(), written.text or b""
    is_defined_here = text.startswith(b"struct") and written.type == "struct_specifier" and written.child_count > 2
    type_ = UNKNOWN if is_defined_here else resolve(reader, text)
    return (type_._replace(is_volatile=True) if b"volatile" in words else type_), words


def declared(node: "Node | None", type_: Type) -> Declared:
    is_reference, initialiser = False, None
    while node is not None and (kind := node.type) not in _NAMES:
        inner = node.child_by_field_name("declarator")
        if kind == "init_declarator":
            initialiser = node.child_by_field_name("value")
        elif kind.endswith("pointer_declarator"):
            type_ = pointer_to(type_)
        elif kind.endswith("array_declarator"):
            type_ = array_of(type_, 1)
        elif kind == "function_declarator":  # The grammar takes `T x(y);` for a function's.
            initialiser = node.child_by_field_name("parameters")
        elif kind == "structured_binding_declarator":
            return Declared(text_of(node), UNKNOWN, False, initialiser)
        else:
            is_reference = is_reference or kind.endswith("reference_declarator")
            inner = node.named_children[0] if node.named_child_count else None
        node = inner
    return Declared(text_of(node), type_, is_reference, initialiser)


def with_deduced(type_: Type, value: Term) -> Type:
    """The type of a variable or parameter whose own is not known, as with `auto`."""
    return value.type if type_.kind == "unknown" or (type_.element and type_.element.kind == "unknown") else type_


def _items(initialiser: "Node") -> list["Node"]:
    items = initialiser.named_children
    if initialiser.type == "parameter_list":
        return [item.children[0] if item.child_count == 1 else item for item in items]
    return items


def _initial(reader: Reader, item: Declared, node: "Node") -> Location:
    _, type_, is_reference, initialiser = item
    if initialiser is None:
        return reader.grammar.construct(reader, type_, [], node) or reader.unset(type_)
    if initialiser.type in ("argument_list", "parameter_list", "initializer_list") and not is_reference:
        if location := reader.grammar.construct(reader, type_, _items(initialiser), initialiser):
            return location
        value = constructed(reader, type_, _items(initialiser))
    elif is_reference:
        inner = _items(initialiser) if initialiser.type.endswith("_list") else [initialiser]
        target = reader.location(inner[0]) if inner else reader.holding(reader.nothing)
        return referred_to(reader, target, type_, initialiser)
    else:
        value = initial_value(reader, initialiser, type_)
    return reader.variable(with_deduced(type_, value), value)


def referred_to(reader: Reader, location: Location, type_: Type, node: "Node") -> Location:
    """What a reference of some type is bound to."""
    actual = reader.type_at(location)
    if type_.kind in ("integer", "real") and actual.kind in ("integer", "real") and type_[:3] != actual[:3]:
        return reader.holding(reader.converted(reader.read(location, node), type_, node))
    if isinstance(location, Term) and (type_.is_volatile or (actual.kind == "unknown" and type_.kind != "unknown")):
        return reader.terms.cast(location, pointer_to(type_))
    return location


def declaration(reader: Reader, node: "Node") -> Location:
    reader.flow.declares = True
    type_, words = base_type(reader, node)
    location: Location = reader.nothing
    is_constant = b"const" in words or b"constexpr" in words
    for declarator in node.children_by_field_name("declarator"):
        item = declared(declarator, type_)
        if item.initialiser is None and (value := node.child_by_field_name("value")):
            item = item._replace(initialiser=value)
        if item.type.kind == "array" or SHARED in words or (b"static" in words and not is_constant):
            if item.initialiser and not item.is_reference:
                initial_value(reader, item.initialiser, item.type)
            space = made_of.SHARED if SHARED in words else 0 if b"static" in words else made_of.LOCAL
            location = reader.terms.new("storage", (), pointer_to(item.type), space, item.name)
            location = _initial(reader, item, declarator) if item.is_reference else location
        else:
            location = _initial(reader, item, declarator)
        if is_constant and isinstance(location, Variable) and not item.is_reference:
            location.is_constant = item.type.kind != "pointer"
            if b"constexpr" in words and location.value.sources & made_of.UNKNOWN:
                location.value = reader.terms.new("given", (), location.type, made_of.SETTING)
        if item.name.startswith(b"[") and isinstance(location, Variable):
            for name in item.name[1:-1].split(b","):
                part_ = reader.terms.unknown(location.type.element or UNKNOWN, location.value)
                reader.frame.declare(name.strip(), reader.holding(part_))
        else:
            reader.frame.declare(item.name, location)
    return location


def alias(reader: Reader, node: "Node") -> None:
    reader.flow.declares = True
    type_ = resolve(reader, text_of(part(node, "type")))
    for name in node.children_by_field_name("declarator") or [part(node, "name")]:
        item = declared(name, type_)
        reader.frame.declare(item.name, item.type)


def enumeration(reader: Reader, node: "Node") -> None:
    value = reader.terms.number(-1)
    for item in part(node, "body").named_children:
        given = item.child_by_field_name("value")
        value = reader.value(given) if given else reader.terms.binary("+", value, reader.terms.number(1))
        reader.frame.declare(text_of(item.children[0]), reader.variable(INT, value))
