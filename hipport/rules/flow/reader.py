"""The state of reading one function into a flow: its names, its variables and the memory that it touches."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from hipport.rules.flow import multiprocessors
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import UNKNOWN, Type, pointer_to
from hipport.rules.flow.effort import TERM, Effort
from hipport.rules.flow.graph import Does, Flow, Step, Summary
from hipport.rules.flow.macros import Expansion
from hipport.rules.flow.parsing import Tree
from hipport.rules.flow.paths import Junction, Paths, Variable
from hipport.rules.flow.symbols import Callee
from hipport.rules.flow.terms import Term
from hipport.rules.unit import Unit

if TYPE_CHECKING:
    from tree_sitter import Node

Location = Variable | Term
"""What can be assigned to: a variable, or the address of memory."""
Names = dict[bytes, Location | Type]


class Frame:
    """One function or lambda that is being read."""

    def __init__(self, names: Names, owner: Type = UNKNOWN, this: Location | None = None) -> None:
        self.names = names
        self.hidden: list[tuple[bytes, Location | Type | None]] = []
        """Each declaration in the open blocks, with what its name meant before."""
        self.owner, self.this = owner, this
        self.result: Variable | None = None
        self.gives_values = False
        self.referents: list[Location] | None = None
        """What it returns, if that is a reference."""
        self.end: Junction | None = None
        self.breaks: list[Junction] = []
        self.continues: list[Junction] = []
        self.labels: dict[bytes, list[Step]] = {}
        """The jumps to each label, or once it is passed its own step."""
        self.captured: set[bytes] = set()
        """The words of its lambdas, which may change any variable that they name."""
        self.changed_in: dict[Node, set[bytes]] = {}
        """The names that a loop, or a block with labels, may change."""

    def declare(self, name: bytes, meaning: Location | Type) -> None:
        self.hidden.append((name, self.names.get(name)))
        self.names[name] = meaning

    def forget(self, mark: int) -> None:
        """End the declarations made since `hidden` had some length."""
        while len(self.hidden) > mark:
            name, meaning = self.hidden.pop()
            if meaning is None:
                del self.names[name]
            else:
                self.names[name] = meaning


class Closure(NamedTuple):
    node: "Node"
    expansion: Expansion
    frame: Frame


class Grammar(NamedTuple):
    """How to read each kind of node. The parts call each other through the reader."""

    values: Mapping[str, Callable[["Reader", "Node"], Term]]
    locations: Mapping[str, Callable[["Reader", "Node"], Location]]
    statements: Mapping[str, Callable[["Reader", "Node"], object]]
    constant: Callable[["Reader", bytes], Location | None]
    """What a name means outside all functions."""
    construct: Callable[["Reader", Type, list["Node"], "Node"], Variable | None]
    """Makes an object, if its record has constructors or is given nothing."""
    element: Callable[["Reader", Term, "Node"], Location | None]
    """What an object's own `[]` gives."""
    operator: Callable[["Reader", str, Term, Term], Type | None]
    """The result of an operator that the project defines."""
    summary: Callable[[Callee], Summary]


class Reader(Paths):
    def __init__(self, unit: Unit, flow: Flow, tree: Tree, grammar: Grammar, *, on_device: bool) -> None:
        super().__init__(flow, tree.expansion, Effort(tree.root.descendant_count), on_device=on_device)
        self.unit, self.grammar = unit, grammar
        self.frame = Frame({})
        self.globals: dict[bytes, Location | None] = {}
        self.closures: dict[Term, Closure] = {}
        self.calling: list[object] = []
        """The functions and lambdas that are open."""
        self.nodes_followed = 0
        self.returned: tuple[Node | None, list[Location]] = None, []
        """The last call that was read, and what it may have returned a reference to."""
        self._values, self._statements = grammar.values, grammar.statements

    def value(self, node: "Node") -> Term:
        if read := self._values.get(node.type):
            return read(self, node)
        return self.terms.unknown(UNKNOWN, *map(self.value, node.named_children))

    def location(self, node: "Node") -> Location:
        """A value that is not stored anywhere gets a variable of its own."""
        locate = self.grammar.locations.get(node.type)
        return locate(self, node) if locate else self.holding(self.value(node))

    def holding(self, value: Term) -> Variable:
        return self.variable(value.type, value)

    def unset(self, type_: Type) -> Variable:
        return self.variable(type_, self.terms.new("given", (), type_, made_of.UNKNOWN | made_of.DATA))

    def run(self, node: "Node") -> None:
        if read := self._statements.get(node.type):
            read(self, node)
        else:
            self.value(node)

    @contextmanager
    def within(self, frame: Frame, expansion: Expansion) -> Iterator[None]:
        before = self.frame, self.expansion, self.entry, self.on_device
        self.frame, self.expansion = frame, expansion
        yield
        self.frame, self.expansion, self.entry, self.on_device = before

    def number_named(self, name: bytes, names: Names) -> int | None:
        meaning = names.get(name) or self.grammar.constant(self, name)
        number = made_of.plain(meaning.value).number if isinstance(meaning, Variable) else None
        return number if isinstance(number, int) else None

    @staticmethod
    def type_at(location: Location) -> Type:
        return location.type if isinstance(location, Variable) else location.type.element or UNKNOWN

    def address(self, location: Location) -> Term:
        if not isinstance(location, Variable):
            return location
        if location.address is None:
            location.address = self.terms.new("storage", (), pointer_to(location.type), made_of.LOCAL)
            self.set(location, self.terms.unknown(location.type, location.value))
        return location.address

    def read(self, location: Location, node: "Node") -> Term:
        if isinstance(location, Variable):
            if location.address:
                return self.terms.unknown(location.type, location.value)
            return self._assembled(location) if location.members else location.value
        type_ = location.type.element or UNKNOWN
        if type_.kind == "array":
            return self.terms.pure("cast", (location,), pointer_to(type_.element or UNKNOWN))
        if location.sources & made_of.LOCAL:
            return self.terms.new("load", (location,), type_, made_of.DATA | made_of.UNKNOWN)
        if not self.on_device and multiprocessors.is_held_at(self.unit, location):
            return multiprocessors.count(self.terms)
        if type_.is_volatile:
            return self.poll(node, location, type_._replace(is_volatile=False))
        if type_.kind == "pointer":
            return self.terms.pure("load", (location,), type_, made_of.DATA)
        return self.terms.new("load", (location,), type_, made_of.DATA)

    def _assembled(self, variable: Variable) -> Term:
        self.spend(TERM * len(variable.members))
        members = [
            (name, self._assembled(item) if item.members else item.value) for name, item in variable.members.items()
        ]
        names = b",".join(name for name, _ in members)
        return self.terms.pure("record", (variable.value, *(value for _, value in members)), variable.type, 0, names)

    def poll(self, node: "Node", address: Term, type_: Type, *operands: Term, name: bytes = b"") -> Term:
        """An atomic's result is each thread's own."""
        sources = made_of.DATA | made_of.POLL | (made_of.THREAD if operands else 0)
        result = self.terms.new("poll", (address, *operands), type_, sources, name)
        self.add(Does.POLL, node, result)
        return result

    def write(self, location: Location, value: Term, node: "Node") -> None:
        if not isinstance(location, Variable):
            if not location.sources & made_of.LOCAL:
                self.add(Does.STORE, node, location, value)
            return
        self.set(location, value)
        for name, member in location.members.items():
            self.spend(TERM)
            self.write(member, self.member_of(value, name, member.type), node)

    def member_of(self, value: Term, name: bytes, type_: Type) -> Term:
        while value.op == "record":
            self.spend(len(value.parts))
            if value.name and name in (names := value.name.split(b",")):
                return value.parts[names.index(name) + 1]
            value = value.parts[0]
        return self.terms.pure("member", (value,), type_, 0, name)

    def spoil(self, location: Location, node: "Node", *parts: Term) -> None:
        """Something that is not followed may have changed a variable."""
        if isinstance(location, Variable) and not location.is_constant and location.type.kind != "pointer":
            self.write(location, self.terms.unknown(location.type, location.value, *parts), node)

    def converted(self, value: Term, type_: Type, node: "Node | None", name: bytes = b"") -> Term:
        """A value in the type that receives it. `node` is its expression, if that can be told."""
        source = value.type
        if (
            source is type_
            or type_.kind in ("unknown", "void")
            or (type_.element is UNKNOWN and source.kind == "pointer")
        ):
            return value
        is_of_real = (source.kind, type_.kind) == ("unknown", "integer") and any(
            part.type.kind == "real" for part in value.parts
        )
        if (
            node
            and (source.kind in ("real", "open") or is_of_real)
            and type_.kind in ("integer", "open")
            and self.on_device
        ):
            self.note_conversion(value, type_, node, name)
        if type_.kind == "record" and (source.kind == "record" or value.op == "closure"):
            return value
        return self.terms.cast(value, type_._replace(is_volatile=False) if type_.is_volatile else type_)

    def note_conversion(self, value: Term, type_: Type, node: "Node", name: bytes = b"") -> None:
        if type_.bits == 1 or value.type[:4] == type_[:4]:
            return
        if type_.alias:
            meaning = self.frame.names.get(type_.alias)
            type_ = type_ if isinstance(meaning, Type) and meaning[:4] == type_[:4] else type_._replace(alias=b"")
        self.add(Does.CONVERSION, node, self.terms.new("given", (), type_), value, name=name)
