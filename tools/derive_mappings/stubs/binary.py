"""A shared library for x86-64, as binutils shows it: instructions, exported functions and data."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hipport.programs import output_of

_FAMILIES = [(f"r{x}x", f"e{x}x", f"{x}x", f"{x}l") for x in "abcd"]
_FAMILIES += [(f"r{x}", f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")]
_FAMILIES += [(f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)]
_REGISTERS = {name: (names[0], size) for names in _FAMILIES for name, size in zip(names, (8, 4, 2, 1), strict=True)}
_SIZES = {"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "XMMWORD": 16}
_PREFIXES = r"(?:(?:data16|rex\S*|notrack|bnd|lock|rep\w*|cs|addr32) +)*"


class Register(NamedTuple):
    name: str
    size: int


class Memory(NamedTuple):
    scaled: tuple[tuple[str, int], ...]
    """Registers, each with its factor."""
    offset: int
    size: int


Operand = Register | Memory | int


class Instruction(NamedTuple):
    operation: str
    operands: tuple[Operand, ...]
    following: int
    symbol: str
    """The function that it calls through the linkage table."""


class Binary:
    def __init__(self, path: Path) -> None:
        listing = output_of(["objdump", "--disassemble", "--no-show-raw-insn", "-Mintel", "--wide", path])
        lines = [(int(address, 16), text) for address, text in re.findall(r"(?m)^ *(\w+):\t(.*)", listing)]
        self._lines = {address: (text, after) for (address, text), (after, _) in pairwise(lines)}
        symbols = re.findall(r"(?m)^(\w+) [TW] (\w+)", output_of(["nm", "--dynamic", "--defined-only", path]))
        self.exports = {name: int(address, 16) for address, name in symbols}
        headers = output_of(["readelf", "--segments", "--relocs", "--wide", path])
        self._segments = [
            (int(address, 16), int(offset, 16), int(size, 16), "W" in flags)
            for offset, address, size, flags in re.findall(r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ (...)", headers)
        ]
        relocated = re.findall(r"(?m)^(\w+) +\w+ R_X86_64_RELATIVE +(\w+)", headers)
        self.pointers = {int(slot, 16): int(target, 16) for slot, target in relocated}
        """The addresses that the loader writes into the data, and those that the library adds as it starts."""
        guards = re.findall(r"\tlea +rdi,\S+ +# (\w+).*\n(?:.*\tmov.*\n)*.*<__cxa_guard_acquire@plt>", listing)
        self.pointers |= {int(guard, 16): 0 for guard in guards}  # No static local is built yet.
        self._bytes = path.read_bytes()
        self.instruction = cache(self._instruction)

    def read(self, address: int, size: int) -> tuple[int, bool]:
        """The number that the file has at an address, and whether it stays so."""
        if address in self.pointers:
            return self.pointers[address], True
        for start, offset, length, is_writable in self._segments:
            if 0 <= address - start < length:
                at = offset + address - start
                return int.from_bytes(self._bytes[at : at + size], "little"), not is_writable
        return 0, False

    def _instruction(self, address: int) -> Instruction | None:
        if address not in self._lines:
            return None
        text, following = self._lines[address]
        parts = re.match(rf"{_PREFIXES}(\S+) *([^#<]*)(?:.*<(\w+)@plt>)?", text)
        assert parts
        operation, operands, symbol = parts.groups("")
        if re.match(r"j|call", operation) and re.fullmatch(r"[\da-f]+ *", operands):
            return Instruction(operation, (int(operands, 16),), following, symbol)
        parsed = tuple(_operand(each.strip(), following) for each in operands.split(",") if each.strip())
        return Instruction(operation, parsed, following, "")


def _operand(text: str, following: int) -> Operand:
    if re.fullmatch(r"0x\w+|\d+", text):
        return int(text, 0)
    if "[" not in text and ":" not in text:
        return Register(*_REGISTERS.get(text, (text, 16)))
    scaled, offset = [("fs", 1)] if "fs:" in text else [], 0
    for sign, name, factor in re.findall(r"(-?)(\w+)(?:\*(\d))?", re.split(r"[\[:]", text)[-1]):
        if name == "rip" or name[0].isdigit():
            offset += following if name == "rip" else int(sign + name, 0)
        else:
            scaled.append((_REGISTERS.get(name, (name, 8))[0], int(factor or 1)))
    return Memory(tuple(scaled), offset, _SIZES.get(text.partition(" ")[0], 8))
