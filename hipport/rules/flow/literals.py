"""Read numbers, and see which of them a project means as the width of a wavefront."""

from functools import lru_cache
from typing import TYPE_CHECKING

from hipport.rules.analysis.own_branches import kept_spans
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import DOUBLE, FLOAT, INT, UNKNOWN, Type
from hipport.rules.flow.graph import Place
from hipport.rules.flow.macros import Stretch
from hipport.rules.flow.reader import Reader
from hipport.rules.flow.terms import Term
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from tree_sitter import Node


_INTEGER = rb"(-?)\+?(0x[\da-f]+|0b[01]+|\d+)([ulz]*)"


_WAVEFRONT_NUMBERS = (64, 63, 6)


@lru_cache(maxsize=4096)
def _literal(text: bytes) -> tuple[float, Type] | None:
    text = text.lower().replace(b"_", b"")
    try:
        if (match := pattern_for(_INTEGER).fullmatch(text)) is None:
            bare = text.rstrip(b"fl").decode()
            return float.fromhex(bare) if "x" in bare else float(bare), FLOAT if text.endswith(b"f") else DOUBLE
        sign, digits, suffix = match.groups()
        value = int(digits, 0 if digits[1:2].isalpha() or digits[0] != ord("0") else 8)
    except (ValueError, OverflowError):
        return None
    bits = 64 if suffix.strip(b"u") or value >> (31 if digits[0] != ord("0") and not suffix else 32) else 32
    type_ = Type("integer", bits, b"u" not in suffix and not value >> bits - 1)
    return -value if sign else value, INT if type_ == INT else type_


def number_at(reader: Reader, node: "Node") -> Term:
    if (literal := _literal(node.text or b"")) is None:
        return reader.terms.unknown(UNKNOWN)
    value, type_ = literal
    may_be_width = value in _WAVEFRONT_NUMBERS and type_.kind == "integer"
    origin = reader.expansion.origin(node.start_byte) if may_be_width else None
    if origin is None or not _states_wavefront(*origin, value):
        return reader.terms.number(value, type_)
    reader.flow.wavefront = reader.flow.wavefront or Place(origin[0].unit, origin[1])
    return reader.terms.number(value, type_, made_of.WAVEFRONT)


def _states_wavefront(stretch: Stretch, offset: int, value: float) -> bool:
    """Whether a number is written for AMD alone, or defines a name that says so much as `warp size`."""
    unit = stretch.unit
    if offset in unit.code.conditional_spans and offset in unit.analysis(kept_spans):
        return True
    before = unit.code.before(offset)
    name = (stretch.macro or (unit.code.before(before.start).text if before.text == b"=" else b"")).lower()
    stem = name.removesuffix(b"size").removesuffix(b"width")
    return stem != name and stem.rstrip(b"_").endswith((b"warp", b"wave", b"wavefront")) and value == 64
