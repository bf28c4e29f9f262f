"""Types and values in LLVM's textual IR, and how they lie in an AMD GPU's memory."""

import re
from collections.abc import Mapping
from typing import NamedTuple

NAME = r'(?:[-\w.$]+|"[^"]*")'
TYPE = rf"(?:ptr(?: addrspace\(\d+\))?|i\d+\b|half\b|bfloat\b|float\b|double\b|void\b|<\d+ x [^>]+>|%{NAME})"
"""The types without nested brackets."""

_SCALAR_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "ptr addrspace(3)": 32, "ptr addrspace(5)": 32}


class Value(NamedTuple):
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside all brackets and strings."""
    items, depth, start = [], 0, 0
    for mark in re.finditer(r'"[^"]*"|[][(){}<>,]', text):
        depth += (mark[0] in "[({<") - (mark[0] in "])}>")
        if mark[0] == "," and depth == 0:
            items.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*items, text[start:].strip()] if text.strip() else []


def bracket_end(text: str) -> int:
    """The index just after the bracket that closes the one with which `text` starts."""
    depth = 0
    for mark in re.finditer(r'"[^"]*"|[][(){}<>]', text):
        depth += (mark[0] in "[({<") - (mark[0] in "])}>")
        if depth == 0:
            return mark.end()
    raise ValueError(f"unbalanced brackets in LLVM IR: {text}")


def typed(text: str) -> Value:
    """Split `TYPE [attributes] VALUE`, dropping the attributes."""
    simple = re.match(rf"{TYPE}|metadata", text)
    end = simple.end() if simple else bracket_end(text)
    rest = text[end:].lstrip()
    flags = "noundef|nonnull|signext|zeroext|inreg|noalias|nocapture|readonly|writeonly|readnone|nofree|writable"
    sized = r"align \d+|dereferenceable\w*|range|nofpclass|captures|initializes|byref|byval|sret|elementtype"
    while attribute := re.match(rf"(?:{flags}|returned|immarg|dead_on_\w+|{sized})\b", rest):
        rest = rest[attribute.end() :]
        rest = rest[bracket_end(rest) if rest.startswith("(") else 0 :].lstrip()
    return Value(text[:end], rest)


def trailing_type(text: str) -> str:
    """The type with which the text before a function's name ends, be it in a definition or in a call."""
    text = text.strip()
    if simple := re.search(rf"(?:^| )({TYPE})$", text):
        return simple[1]
    return text[next(mark.start() for mark in re.finditer(rf"[\[{{<]|{TYPE} \(", text)) :]


def address_space(text: str) -> int:
    found = re.search(r"addrspace\((\d+)\)", text)
    return int(found[1]) if found else 0


def bit_width(type_: str) -> int:
    """Of a scalar or a vector. 0 for an aggregate."""
    if vector := re.fullmatch(r"<(\d+) x (.*)>", type_):
        return int(vector[1]) * bit_width(vector[2])
    if re.fullmatch(r"i\d+", type_):
        return int(type_[1:])
    return _SCALAR_BITS.get(type_, 64 if type_.startswith("ptr") else 0)


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


class Layout(NamedTuple):
    size: int
    alignment: int


def layout_of(type_: str, named: Mapping[str, str]) -> Layout:
    """How a type lies in the GPU's memory, with the padding that it has in an array."""
    type_ = named.get(type_, type_)
    if bits := bit_width(type_):
        size = 1 << (round_up(bits, 8) // 8 - 1).bit_length()
        return Layout(size, size if type_.startswith("<") else min(size, 8))
    if array := re.fullmatch(r"\[(\d+) x (.*)\]", type_):
        element = layout_of(array[2], named)
        return Layout(int(array[1]) * element.size, element.alignment)
    is_packed = type_.startswith("<")
    size, alignment = 0, 1
    for field in split_list(type_[2:-2] if is_packed else type_[1:-1]):
        member = layout_of(field, named)
        unit = 1 if is_packed else member.alignment
        size, alignment = round_up(size, unit) + member.size, max(alignment, unit)
    return Layout(round_up(size, alignment), alignment)
