"""What can be read off the source about values: constants and the sizes of types."""

import re
from bisect import bisect_left
from itertools import islice

from hipport.rules.analysis.branches import unseen
from hipport.rules.unit import Unit
from hipport.syntax.expressions import evaluate
from hipport.syntax.scopes import Function

_DEEPEST = 12
_SCALAR_SIZES = {
    1: b"char bool uchar int8_t uint8_t __nv_fp8_e4m3 __nv_fp8_e5m2",
    2: b"short ushort int16_t uint16_t half __half nv_bfloat16 __nv_bfloat16",
    4: b"int uint unsigned float int32_t uint32_t half2 __half2 nv_bfloat162 __nv_bfloat162",
    8: b"long ulong longlong ulonglong double size_t int64_t uint64_t cuComplex cuFloatComplex",
    16: b"cuDoubleComplex",
}
# The second alternative passes over what defines nothing, such as a parameter list, so that it is read only once.
_DEFINITION = rb"const(?:expr)?\s(?:[^;=(){}]*?\b(\w++)\s*=([^;{}]*);|[^;=(){}]*+)"
_CHANGE = rb"(?:\+\+|--|&)\s*(\w++)|\b(\w++)(?=\s*(\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=)))"


def _definitions(unit: Unit) -> dict[tuple[bytes, Function | None], list[tuple[int, bytes]]]:
    """The offset and the text of each live macro, constant and type alias of one source, by name and function."""
    code = unit.code
    found = [(item.name, item.start, code.text[item.body : item.end]) for item in code.macros if not item.parameters]
    for match in (match for match in code.find(_DEFINITION) if match[1]):
        for start, end in code.split(match.start(1), match.end(2)) if b"," in match[2] else [match.span()]:
            name, _, value = code.text[max(start, match.start(1)) : min(end, match.end(2))].partition(b"=")
            found.append((name.strip(), start, value))
    found += [(match[2], match.start(), match[1]) for match in code.find(rb"typedef\s+([\w ]+?)\s+(\w+)\s*;")]
    found += [(match[1], match.start(), match[2]) for match in code.find(rb"using\s+(\w+)\s*=([^;]*);")]
    for match in code.find(rb"enum\b[^;{}()]*\{([^{};]*)\}"):
        found += [(item[1], item.start(), item[2]) for item in code.find(rb"\b(\w++)\s*=([^,]*)", match.span(1))]
    result: dict[tuple[bytes, Function | None], list[tuple[int, bytes]]] = {}
    for name, offset, text in found:
        function = None if code.directive_at(offset) else unit.scopes.function_at(offset)
        if offset not in unit.analysis(unseen):
            others = result.setdefault((name, function), [])
            if function or (len(others) < 2 and not any(text.strip() == other for _, other in others)):
                others.append((offset, text.strip()))
    return {key: sorted(items) for key, items in result.items()}


def _global_definitions(unit: Unit) -> dict[bytes, frozenset[bytes]]:
    found = unit.analysis(_definitions).items()
    return {name: frozenset(text for _, text in items) for (name, function), items in found if function is None}


def meaning(unit: Unit, name: bytes, offset: int) -> bytes | None:
    """The text that a macro, constant or alias stands for at an offset, if there is no doubt about it."""
    if function := unit.scopes.function_at(offset):
        local = unit.analysis(_definitions).get((name, function), [])
        if earlier := bisect_left(local, (offset,)):
            return local[earlier - 1][1]
        if name in unit.analysis_of(_parameters, function):
            return None
    texts = {text for texts in islice(unit.visible.values(_global_definitions, name), 2) for text in texts}
    return texts.pop() if len(texts) == 1 else None


def _parameters(unit: Unit, function: Function) -> set[bytes]:
    """Those of a function and of its template."""
    head = unit.code.text[function.start : function.parameters[1] + 1]
    return set(re.findall(rb"[\w*&]\s*\b(\w++)(?=\s*[,)=>])", head))


def _only_changes(unit: Unit, function: Function) -> dict[bytes, re.Match[bytes] | None]:
    """The place where a function sets a variable or takes its address, or None if there are several."""
    found: dict[bytes, re.Match[bytes] | None] = {}
    for match in unit.code.find(_CHANGE, function.body):
        name = match[1] or match[2]
        found[name] = None if name in found else match
    return found


def _only_value(unit: Unit, name: bytes, offset: int) -> bytes | None:
    """What initialises a local integer that its function never changes."""
    function = unit.scopes.function_at(offset)
    change = unit.analysis_of(_only_changes, function).get(name) if function else None
    if change is None or unit.code.before(change.start()).text not in (b"int", b"unsigned", b"size_t", b"auto"):
        return None
    value = unit.code.match(rb"[^;,]*(?=;)", max(change.end(), change.end(3)))
    return value[0] if value else None


def constant(unit: Unit, text: bytes, offset: int, depth: int = 0) -> int | None:
    """The value of an integer expression that stands at an offset."""
    return evaluate(text, lambda name: unit.analysis_of(_value_of, name, offset, depth))


def _value_of(unit: Unit, name: bytes, offset: int, depth: int) -> int | None:
    if name.startswith(b"sizeof("):
        return size_of(unit, name[len(b"sizeof(") : -1], offset)
    definition = (meaning(unit, name, offset) or _only_value(unit, name, offset)) if depth < _DEEPEST else None
    if definition is None:
        return 32 if name in (b"warpSize", b"C10_WARP_SIZE") else None
    return constant(unit, definition, offset, depth + 1)


def size_of(unit: Unit, type_name: bytes, offset: int, depth: int = 0) -> int | None:
    """The size of a scalar or vector type, seen through aliases."""
    if b"*" in type_name:
        return 8
    name = re.sub(rb"const|volatile|static|std::|(?:un)?signed(?=\s*(?:char|short|int|long))|\s", b"", type_name)
    name = re.sub(rb"(?<=[gt])int$", b"", name)
    vector = re.fullmatch(rb"([a-z]+)([1-4])", name)
    for base, count in [(name, 1), *([(vector[1], int(vector[2]))] if vector else [])]:
        for size, names in _SCALAR_SIZES.items():
            if base in names.split():
                return size * count
    definition = meaning(unit, name, offset) if depth < _DEEPEST else None
    return size_of(unit, definition, offset, depth + 1) if definition else None
