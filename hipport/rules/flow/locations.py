"""Find what a name, a member, an element or a dereference stands for."""

from typing import TYPE_CHECKING

from hipport.rules.flow import multiprocessors
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import UNKNOWN, Type, pointer_to
from hipport.rules.flow.nodes import text_of
from hipport.rules.flow.outer_names import constant, variable
from hipport.rules.flow.paths import Variable
from hipport.rules.flow.reader import Location, Reader
from hipport.rules.flow.resolving import declared, member, member_type, resolve, type_named
from hipport.rules.flow.symbols import Symbol
from hipport.rules.flow.terms import Term

if TYPE_CHECKING:
    from tree_sitter import Node


def locate_name(reader: Reader, node: "Node") -> Location:
    name = node.text or b""
    meaning = reader.frame.names.get(name) or _own_member(reader, name) or constant(reader, name)
    if meaning is not None and not isinstance(meaning, Type):
        return meaning
    if type_ := type_named(reader, name):
        return reader.holding(reader.terms.new("type", (), type_))
    if name.isupper():
        return reader.holding(reader.terms.pure("given", (), UNKNOWN, made_of.SETTING, name))
    return reader.terms.pure("storage", (), pointer_to(UNKNOWN), made_of.UNKNOWN, name)


def _own_member(reader: Reader, name: bytes) -> Location | None:
    frame = reader.frame
    if (found := member(reader, frame.owner, name, "variable") if frame.owner.name else None) is None:
        return None
    if b"static" in found[0].text or frame.this is None:
        return _static_member(reader, frame.owner, name)
    return member_at(reader, frame.this, name, frame.owner)


def _static_member(reader: Reader, owner: Type, name: bytes) -> Location | None:
    key = b"%s<%d>::%s" % (owner.name, hash(owner.arguments), name)
    if key not in reader.globals and (found := member(reader, owner, name)):
        reader.globals[key] = None
        if len(declared(reader.unit, owner.name + b"::" + name)) > 1:  # The record has specialisations.
            return None
        siblings = {word: _static_member(reader, owner, word) for word in _mentioned(found[0]) if word != name}
        names = {**found[1], **{word: meaning for word, meaning in siblings.items() if meaning}}
        reader.globals[key] = variable(reader, key, found[0], names)
    return reader.globals.get(key)


def _mentioned(symbol: Symbol) -> list[bytes]:
    return sorted(symbol.unit.code.words_in(*symbol.value)) if symbol.value else []


def locate_qualified(reader: Reader, node: "Node") -> Location:
    scope, _, name = text_of(node).rpartition(b"::")
    name = name.strip()
    owner = resolve(reader, scope)
    found = _static_member(reader, owner, name) or (None if b"<" in scope else constant(reader, name))
    if found is None and (type_ := type_named(reader, name)) and b"<" not in scope:
        return reader.holding(reader.terms.new("type", (), type_))
    return found or reader.holding(reader.terms.pure("given", (), UNKNOWN, made_of.SETTING, text_of(node)))


def member_at(reader: Reader, whole: Location, name: bytes, record: Type | None = None) -> Location:
    if isinstance(whole, Variable) and name in whole.members and not whole.address:
        return whole.members[name]
    type_ = member_type(reader, record or reader.type_at(whole), name)
    if name == multiprocessors.COUNT:
        return reader.holding(multiprocessors.count(reader.terms))
    if name == b"maxThreadsPerMultiProcessor":
        return reader.holding(multiprocessors.threads_of_each(reader.terms))
    if not isinstance(whole, Variable) or whole.address:
        return reader.terms.pure("member", (reader.address(whole),), pointer_to(type_), 0, name)
    if type_.kind == "array":
        sources = made_of.LOCAL | made_of.UNKNOWN
        return reader.terms.new("storage", (), pointer_to(type_), sources)
    whole.members[name] = Variable(type_, reader.member_of(whole.value, name, type_), whole.born)
    return whole.members[name]


def pointee(reader: Reader, pointer: Term) -> Location:
    if pointer.op == "this" and reader.frame.this:
        return reader.frame.this
    return pointer if pointer.type.kind == "pointer" else reader.terms.pure("cast", (pointer,), pointer_to(UNKNOWN))


def object_of(reader: Reader, node: "Node") -> Location:
    """What stands to the left of `.` or `->`."""
    argument = node.children[0]
    return pointee(reader, reader.value(argument)) if node.children[1].type == "->" else reader.location(argument)


def locate_field(reader: Reader, node: "Node") -> Location:
    return member_at(reader, object_of(reader, node), text_of(node.children[-1]))


def locate_element(reader: Reader, node: "Node") -> Location:
    whole, indexes = node.children
    address = reader.value(whole)
    if address.type.kind != "pointer":
        if location := reader.grammar.element(reader, address, node):
            return location
        element = next((item for item in address.type.arguments[:1] if isinstance(item, Type)), UNKNOWN)
        is_own = address.type.kind == "record" and not address.sources & made_of.INPUT
        address = reader.terms.new("cast", (address,), pointer_to(element), made_of.LOCAL * is_own)
    for offset in indexes.named_children:
        address = reader.terms.pure("+", (address, reader.value(offset)), address.type)
    return address
