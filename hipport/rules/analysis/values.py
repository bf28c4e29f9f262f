"""What can be read off the source about values: constants, sizes of types, and what a variable is computed from."""

import re

from hipport.rules.analysis.branches import unseen
from hipport.rules.unit import Unit
from hipport.syntax.expressions import evaluate
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function

_DEEPEST = 12
_SCALAR_SIZES = {
    1: b"char bool uchar int8_t uint8_t __nv_fp8_e4m3 __nv_fp8_e5m2",
    2: b"short ushort int16_t uint16_t half __half nv_bfloat16 __nv_bfloat16",
    4: b"int uint unsigned float int32_t uint32_t half2 __half2 nv_bfloat162 __nv_bfloat162",
    8: b"long ulong longlong ulonglong double size_t int64_t uint64_t cuComplex cuFloatComplex",
    16: b"cuDoubleComplex",
}
_DEFINITION = rb"const(?:expr)?\s[^;=(){}]*?\b(\w++)\s*=([^;{}]*);"


def _definitions(unit: Unit) -> dict[tuple[bytes, Function | None], list[tuple[int, bytes]]]:
    """The offset and the text of each live macro, constant and type alias of one source, by name and function."""
    code = unit.code
    found = [(item.name, item.start, code.text[item.body : item.end]) for item in code.macros if not item.parameters]
    for match in code.find(_DEFINITION):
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
    return result


def meaning(unit: Unit, name: bytes, offset: int) -> bytes | None:
    """The text that a macro, constant or alias stands for at an offset, if there is no doubt about it."""
    if function := unit.scopes.function_at(offset):
        if local := [text for start, text in unit.analysis(_definitions).get((name, function), ()) if start < offset]:
            return local[-1]
        head = unit.code.text[function.start : function.parameters[1] + 1]
        if name in re.findall(rb"[\w*&]\s*\b(\w++)(?=\s*[,)=>])", head):
            return None  # a parameter of the function or of its template
    headers = (header for header in unit.visible if name in header.code.words)
    texts = {text for header in headers for _, text in header.analysis(_definitions).get((name, None), ())}
    return texts.pop() if len(texts) == 1 else None


def _only_value(unit: Unit, name: bytes, offset: int) -> bytes | None:
    """What initialises a local integer that its function never changes."""
    function = unit.scopes.function_at(offset)
    changes = rb"(?:\+\+|--|&)\s*%s\b|\b%s\s*(?:\+\+|--|(?:[-+*/%%&|^]|<<|>>)?=(?!=))" % ((re.escape(name),) * 2)
    found = list(unit.code.find(changes, function.body)) if function else []
    if len(found) != 1 or unit.code.before(found[0].start()).text not in (b"int", b"unsigned", b"size_t", b"auto"):
        return None
    value = unit.code.match(rb"[^;,]*(?=;)", found[0].end())
    return value[0] if value else None


def constant(unit: Unit, text: bytes, offset: int, depth: int = 0) -> int | None:
    """The value of an integer expression that stands at an offset."""

    def lookup(name: bytes) -> int | None:
        if name.startswith(b"sizeof("):
            return size_of(unit, name[len(b"sizeof(") : -1], offset)
        definition = (meaning(unit, name, offset) or _only_value(unit, name, offset)) if depth < _DEEPEST else None
        if definition is None:
            return 32 if name == b"warpSize" else None
        return constant(unit, definition, offset, depth + 1)

    return evaluate(text, lookup)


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


def origins(unit: Unit, function: Function, span: Span) -> bytes:
    """An expression, followed by all that the function assigns to the variables in it, and so on backwards."""
    assigned: dict[bytes, list[bytes]] = {}
    for match in unit.code.find(rb"(?<![\w.>])(\w++)\s*=(?!=)(?=([^;,]*(?:,(?!\s*\w+\s*=)[^;,]*)*))", function.body):
        assigned.setdefault(match[1], []).append(match[2])
    pieces = [unit.code.text[slice(*span)]]
    for piece in pieces:
        for name in re.findall(rb"(?<![\w.])\w+", piece):
            pieces += assigned.pop(name, [])
    return b" ; ".join(pieces)
