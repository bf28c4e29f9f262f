"""What a name means if the function does not declare it: one of CUDA's variables, or the project's."""

from functools import reduce

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import BOOL, DIM3, DOUBLE, FLOAT, INT, LONG, SIZE, UNKNOWN, UNSIGNED, Type, pointer_to
from hipport.rules.flow.effort import NODE
from hipport.rules.flow.macros import nearest_macros
from hipport.rules.flow.parsing import fragment
from hipport.rules.flow.paths import Variable
from hipport.rules.flow.reader import Frame, Location, Names, Reader
from hipport.rules.flow.resolving import array_of, declared, resolve
from hipport.rules.flow.symbols import Symbol
from hipport.rules.flow.terms import Term
from hipport.rules.unit import Unit
from hipport.syntax.lexer import Span

_INDEXES = {b"blockIdx": made_of.BLOCK, b"blockDim": made_of.INPUT, b"gridDim": made_of.GRID}
_AXES = {b"y": made_of.ROW, b"z": made_of.ROW | made_of.LAYER}
_INFINITY = float("inf")
_NUMBERS: dict[bytes, tuple[float, Type]] = {
    **dict.fromkeys((b"warpSize", b"warp_size", b"CUB_PTX_WARP_THREADS", b"C10_WARP_SIZE"), (32, INT)),
    **dict.fromkeys((b"INFINITY", b"HUGE_VALF", b"CUDART_INF_F", b"NAN", b"CUDART_NAN_F"), (_INFINITY, FLOAT)),
    **dict.fromkeys((b"HUGE_VAL", b"CUDART_INF", b"CUDART_NAN"), (_INFINITY, DOUBLE)),
    **dict.fromkeys((b"FLT_MAX", b"CUDART_MAX_NORMAL_F"), (3.4028234e38, FLOAT)),
    **dict.fromkeys((b"UINT_MAX", b"UINT32_MAX"), ((1 << 32) - 1, UNSIGNED)),
    **dict.fromkeys((b"INT_MAX", b"INT32_MAX", b"RAND_MAX"), ((1 << 31) - 1, INT)),
    **dict.fromkeys((b"UCHAR_MAX", b"UINT8_MAX"), (255, INT)),
    **dict.fromkeys((b"SIZE_MAX", b"ULLONG_MAX", b"UINT64_MAX"), ((1 << 64) - 1, SIZE)),
    **dict.fromkeys((b"LLONG_MAX", b"INT64_MAX"), ((1 << 63) - 1, LONG)),
    b"DBL_MAX": (1.7976931348623157e308, DOUBLE),
    b"M_PI": (3.141592653589793, DOUBLE),
    b"CHAR_BIT": (8, INT),
    b"NULL": (0, BOOL),
}
WAVEFRONT_SIZES = (b"__AMDGCN_WAVEFRONT_SIZE", b"__AMDGCN_WAVEFRONT_SIZE__", b"__builtin_amdgcn_wavefrontsize")


def index(reader: Reader, name: bytes, axis: bytes) -> Term:
    """A coordinate of threadIdx or one of its relatives."""
    if name == b"threadIdx":
        return reader.terms.pure("thread", (), UNSIGNED, _AXES.get(axis, made_of.THREAD), axis)
    return reader.terms.pure("given", (), UNSIGNED, _INDEXES[name], name + b"." + axis)


def is_index(name: bytes) -> bool:
    return name == b"threadIdx" or name in _INDEXES


def constant(reader: Reader, name: bytes) -> Location | None:
    if name not in reader.globals:
        reader.globals[name] = None  # A definition may mention itself.
        reader.globals[name] = meaning = _meaning(reader, name)
        if isinstance(meaning, Variable):
            meaning.is_constant = True
    return reader.globals[name]


def _meaning(reader: Reader, name: bytes) -> Location | None:
    terms = reader.terms
    if is_index(name):
        axes = (index(reader, name, axis) for axis in (b"x", b"y", b"z"))
        return reader.holding(terms.pure("record", (reader.nothing, *axes), DIM3, 0, b"x,y,z"))
    macros = reader.unit.analysis_of(nearest_macros, name)[:4]
    values = [value_of(reader, unit, (item.body, item.end), {}) for unit, item in macros if not item.parameters]
    found = [] if values else [item for item in declared(reader.unit, name) if item.kind == "variable"]
    locations = [variable(reader, name, symbol, {}) for symbol in found]
    if len(locations) == 1 or any(isinstance(location, Term) for location in locations):
        return locations[0]
    values += [location.value for location in locations if not isinstance(location, Term)]
    if values := list(dict.fromkeys(values)):
        if any(value.number is None for value in values):
            unsure = terms.new("given", (), BOOL, made_of.SETTING)
            return reader.holding(reduce(lambda first, second: terms.choice(unsure, first, second), values))
        return reader.holding(
            values[0] if len(values) == 1 else terms.new("given", values, values[0].type, made_of.SETTING)
        )
    if name in WAVEFRONT_SIZES:
        return reader.holding(terms.number(64, INT, made_of.WAVEFRONT))
    return reader.holding(terms.number(*_NUMBERS[name])) if name in _NUMBERS else None


def variable(reader: Reader, name: bytes, symbol: Symbol, names: Names) -> Location:
    """A constant, or the address of a variable in memory."""
    type_ = array_of(resolve(reader, symbol.text, names), symbol.dimensions)
    words = symbol.text.split()
    is_constant = (b"const" in words or b"constexpr" in words) and type_.kind not in ("array", "pointer", "record")
    if is_constant and (symbol.value or symbol.text == b"const int"):
        value = value_of(reader, symbol.unit, symbol.value, names) if symbol.value else reader.terms.number(0)
        if symbol.addend:
            value = reader.terms.binary("+", value, reader.terms.number(symbol.addend))
        if value.sources & made_of.UNKNOWN:
            value = reader.terms.new("given", (), value.type, made_of.SETTING)
        known = reader.holding(reader.converted(value, type_, None))
        known.is_constant = True
        return known
    return reader.terms.pure("storage", (), pointer_to(type_), made_of.SHARED * (b"__shared__" in words), name)


def value_of(reader: Reader, unit: Unit, span: Span, names: Names) -> Term:
    tree = unit.analysis_of(fragment, span, b"return")
    body = tree.root.child_by_field_name("body") if tree else None
    value = body.named_children[0].named_children if body else []
    if tree is None or not value:
        return reader.terms.new("given", (), UNKNOWN, made_of.SETTING)
    reader.spend(NODE * tree.root.descendant_count)
    with reader.within(Frame(dict(names)), tree.expansion):
        reader.on_device = False  # The compiler works it out.
        return reader.value(value[0])
