"""From the names of types to types: through aliases, templates' parameters and the members of records."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from hipport.rules.analysis.own_branches import compiled_with
from hipport.rules.flow.datatypes import INT, UNKNOWN, Spelling, Type, built_in, is_intricate, pointer_to, spelling
from hipport.rules.flow.effort import TooMuch
from hipport.rules.flow.macros import nearest_macros
from hipport.rules.flow.paths import Variable
from hipport.rules.flow.reader import Names, Reader
from hipport.rules.flow.symbols import Parameter, Symbol, symbols
from hipport.rules.unit import Unit
from hipport.syntax.expressions import evaluate

_DEEPEST = 8
_MOST_MEANINGS = 4


def declared(unit: Unit, name: bytes) -> Sequence[Symbol]:
    """What the source and its headers declare under a name. The source's own hide the others."""
    return unit.analysis_of(_declared, name)


def _declared(unit: Unit, name: bytes) -> Sequence[Symbol]:
    if own := unit.analysis(symbols).get(name):
        return own[:_MOST_MEANINGS]
    found = islice(unit.analysis(compiled_with).nearest_values(symbols, name), _MOST_MEANINGS)
    return [symbol for group in found for symbol in group[:_MOST_MEANINGS]]


def record_named(unit: Unit, name: bytes) -> Symbol | None:
    return next((item for item in declared(unit, name) if item.kind == "record"), None)


def _known_types(unit: Unit) -> dict[bytes, Type | None]:
    """Filled by `_global_type`."""
    return {}


def resolve(reader: Reader, text: bytes, names: Names | None = None, depth: int = 0) -> Type:
    names = reader.frame.names if names is None else names
    name, type_ = _as_built_in(text)
    if type_ and name not in names and depth <= _DEEPEST:
        return type_
    spelled = spelling(text)
    return _derived(_named(reader, spelled.path, names, depth) if spelled.path else UNKNOWN, spelled)


@lru_cache(maxsize=4096)
def _as_built_in(text: bytes) -> tuple[bytes, Type | None]:
    """Most spellings mean the same everywhere, unless a function gives their name another meaning."""
    spelled = spelling(text)
    name, arguments = spelled.path[0] if len(spelled.path) == 1 else (b"", ())
    return name, _derived(built_in()[name], spelled) if name in built_in() and not arguments else None


def _derived(type_: Type, spelled: Spelling) -> Type:
    if spelled.is_volatile:
        type_ = type_._replace(is_volatile=True)
    for _ in range(spelled.stars):
        type_ = pointer_to(type_)
    return type_


def type_named(reader: Reader, name: bytes) -> Type | None:
    """The type that a name means, if it is known to mean one."""
    if (meaning := reader.frame.names.get(name)) is not None:
        return meaning if isinstance(meaning, Type) else None
    if name in (b"unsigned", b"signed"):
        return resolve(reader, name)
    return _own_type(reader, reader.frame.owner, name, 0) or _global_type(reader, name, 0)


def _named(reader: Reader, path: Sequence[tuple[bytes, tuple[bytes, ...]]], names: Names, depth: int) -> Type:
    name, texts = path[-1]
    if len(path) == 1 and isinstance(meaning := names.get(name), Type):
        return meaning
    if depth > _DEEPEST or name in (b"auto", b"decltype"):
        return UNKNOWN
    owner = _named(reader, path[:-1], names, depth + 1) if len(path) > 1 else reader.frame.owner
    if own := _own_type(reader, owner, name, depth):
        return own
    if len(path) > 1 and (owner.kind == "open" or path[-2][1]) and name not in built_in():
        return UNKNOWN
    if not texts:
        return _global_type(reader, name, depth) or Type("record", name=name)
    arguments = tuple(template_argument(reader, text, names, depth + 1) for text in texts)
    for symbol in declared(reader.unit, name):
        if symbol.kind == "alias":
            return resolve(reader, symbol.text, bound(reader, symbol.parameters, arguments, depth), depth + 1)
    record = Type("record", name=name, arguments=arguments)
    return Type("record", name=name) if is_intricate(record) else record


def _is_name(text: bytes) -> bool:
    return text.replace(b"_", b"a").isalnum() and not text[:1].isdigit()


def template_argument(reader: Reader, text: bytes, names: Names, depth: int = 0) -> Type | int | None:
    if text in (b"true", b"false"):
        return text == b"true"
    if _is_name(text):
        number = reader.number_named(text, names)
    else:
        number = evaluate(text, lambda name: reader.number_named(name.rpartition(b":")[2], names))
    if number is not None or isinstance(names.get(text), Variable) or not spelling(text).path:
        return number
    return resolve(reader, text, names, depth)


def bound(reader: Reader, parameters: Sequence[Parameter], given: Sequence[Type | int | None], depth: int = 0) -> Names:
    """The names of a template's parameters, for some arguments and then the defaults."""
    names: Names = {}
    for index, (name, is_type, default) in enumerate(parameters):
        is_default = index >= len(given) and default and depth < _DEEPEST
        argument = template_argument(reader, default, names, depth + 1) if is_default else None
        argument = given[index] if index < len(given) else argument
        if is_type and isinstance(argument, Type):
            names[name] = argument._replace(alias=name)
        elif isinstance(argument, int):
            names[name] = reader.holding(reader.terms.number(argument))
    return names


def _global_type(reader: Reader, name: bytes, depth: int) -> Type | None:
    if name in built_in():
        return built_in()[name]
    known = reader.unit.analysis(_known_types)
    if name not in known:
        known[name] = None
        try:
            known[name] = _one_of(name, list(_meanings(reader, name, depth)))
        except (RecursionError, TooMuch):
            del known[name]  # Other functions may have the room.
            raise
    return known[name]


def _meanings(reader: Reader, name: bytes, depth: int) -> Iterator[Type]:
    for symbol in declared(reader.unit, name):
        if symbol.kind == "alias":
            yield array_of(resolve(reader, symbol.text, {}, depth + 1), symbol.dimensions)
        elif symbol.kind != "variable":
            yield INT if symbol.kind == "enum" else Type("record", name=name)
    for unit, macro in nearest_macros(reader.unit, name)[:_MOST_MEANINGS]:
        text = unit.code.text[macro.body : macro.end]
        if not macro.parameters and (path := spelling(text).path) and _global_type(reader, path[-1][0], depth + 1):
            yield resolve(reader, text, {}, depth + 1)


def _one_of(name: bytes, types: list[Type]) -> Type | None:
    """Where builds differ, the type in which the most can go wrong stands for all."""
    if len(set(types)) < 2:
        return types[0] if types else None
    worst = max(types, key=lambda type_: (type_.kind == "integer", type_.bits not in (16, 32), type_.bits))
    return worst._replace(alias=name)


def array_of(type_: Type, dimensions: int) -> Type:
    for _ in range(dimensions):
        type_ = Type("array", element=type_)
    return type_


def lineage(reader: Reader, record: Type, depth: int = 0) -> Iterator[tuple[Type, Names]]:
    """A record of the project's and its bases, each with the names of its template's parameters."""
    symbol = reader.unit.analysis_of(record_named, record.name)
    if symbol and depth < _DEEPEST:
        names = bound(reader, symbol.parameters, record.arguments, depth)
        yield record, names
        if path := spelling(symbol.text).path:
            parent = Type("record", name=path[-1][0])
            arguments = tuple(template_argument(reader, text, names, _DEEPEST - 2) for text in path[-1][1])
            yield from lineage(reader, parent._replace(arguments=arguments), depth + 1)


def ancestry(unit: Unit, name: bytes) -> list[bytes]:
    """The names alone of a record's lineage."""
    found: list[bytes] = []
    while len(found) < _DEEPEST and (symbol := record_named(unit, name)):
        found.append(name)
        if not (path := spelling(symbol.text).path):
            break
        name = path[-1][0]
    return found


def _member_symbol(unit: Unit, record: bytes, name: bytes) -> tuple[int, Symbol] | None:
    """With how far up the lineage it is declared."""
    found = (declared(unit, owner + b"::" + name) for owner in unit.analysis_of(ancestry, record))
    return next(((distance, symbols[0]) for distance, symbols in enumerate(found) if symbols), None)


def member(reader: Reader, record: Type, name: bytes, kind: str = "", depth: int = 0) -> tuple[Symbol, Names] | None:
    """With a `kind`, a member of another is not found."""
    is_projects = record.kind == "record" and record.element is None
    found = reader.unit.analysis_of(_member_symbol, record.name, name) if is_projects else None
    if found is None or (kind and found[1].kind != kind):
        return None
    owner = next(islice(lineage(reader, record, depth + 1), found[0], None), None)
    return (found[1], owner[1]) if owner else None


def _own_type(reader: Reader, record: Type, name: bytes, depth: int) -> Type | None:
    found = member(reader, record, name, "alias", depth + 1) if record.name and name not in built_in() else None
    return resolve(reader, found[0].text, found[1], depth + 2) if found else None


def member_type(reader: Reader, record: Type, name: bytes) -> Type:
    if record.kind == "record" and record.element:
        return record.element._replace(is_volatile=True) if record.is_volatile else record.element
    known, key = reader.unit.analysis(_member_types), (record, name, reader.frame.owner)
    if key not in known:
        known[key] = _member_type(reader, record, name)
    return known[key]


def _member_types(unit: Unit) -> dict[tuple[Type, bytes, Type], Type]:
    """Filled by `member_type`."""
    return {}


def _member_type(reader: Reader, record: Type, name: bytes) -> Type:
    if (found := member(reader, record, name)) is None:
        return UNKNOWN
    symbol, names = found
    namesakes = [resolve(reader, item.text, names) for item in declared(reader.unit, record.name + b"::" + name)[1:]]
    type_ = _one_of(name, [resolve(reader, symbol.text, names), *namesakes]) or UNKNOWN
    if len(path := spelling(symbol.text).path) == 1 and type_.kind != "pointer":
        type_ = _own_type(reader, record, path[0][0], 0) or type_
    type_ = array_of(type_, symbol.dimensions)
    return type_._replace(is_volatile=True) if record.is_volatile else type_


def member_names(reader: Reader, record: Type) -> list[bytes]:
    """In the order in which braces set them."""
    if record.element:
        return [b"x", b"y", b"z", b"w"]
    found = reader.unit.analysis_of(record_named, record.name)
    return found.unit.analysis(fields_of).get(record.name, []) if found and not found.text else []


def fields_of(unit: Unit) -> dict[bytes, list[bytes]]:
    found: dict[bytes, list[bytes]] = {}
    for key, (symbol, *_) in unit.analysis(symbols).items():
        owner, _, name = key.rpartition(b"::")
        if owner and symbol.kind == "variable" and b"static" not in symbol.text:
            found.setdefault(owner, []).append(name)
    return found
