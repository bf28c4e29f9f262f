"""What registers and memory hold on one path through a function, as far as that follows from its code."""

import operator
from collections.abc import Callable, Iterable
from copy import copy
from enum import IntEnum
from typing import NamedTuple

from tools.derive_mappings.stubs.binary import Binary, Instruction, Memory, Operand, Register

# Made-up addresses, far from the library's own.
STACK = 1 << 44
THREAD = 1 << 45
_REACH = 1 << 32
_LOCAL_SIZE = 8
_RECORD_SIZE = 64
ARGUMENT_REGISTERS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda value, count: value << (count & 63),
    "shr": lambda value, count: value >> (count & 63),
}
_COPIES = ("mov", "movabs", "movq", "movzx", "movsx", "movsxd")
_PAIR_COPIES = ("movaps", "movups", "movdqa", "movdqu", "movhps", "punpcklqdq")
_CHANGE_ACCUMULATORS = ("div", "idiv", "mul", "cmpxchg")
_KEEP_FLAGS = ("mov", "pxor", "punpck", "pshuf", "shuf", "cvt", "xchg", "not")
# Each of a pair of numbers as unsigned, then as signed.
_CONDITIONS: dict[str, Callable[[int, int, int, int], bool]] = {
    "e": lambda a, b, x, y: a == b,
    "a": lambda a, b, x, y: a > b,
    "b": lambda a, b, x, y: a < b,
    "g": lambda a, b, x, y: x > y,
    "l": lambda a, b, x, y: x < y,
    "s": lambda a, b, x, y: x < y,
}
_OPPOSITES = {"ne": "e", "be": "a", "ae": "b", "le": "g", "ge": "l", "ns": "s"}


class Origin(IntEnum):
    """Where a value comes from. What is computed from two has the later origin."""

    CODE = 0
    GLOBAL = 1
    """A variable. One of 32 bits is taken for a setting that has its default, which turns logging off."""
    CALL = 2
    """What a call that was not followed gave. Tested as 32 bits it is a status, and taken for success."""
    ARGUMENT = 3
    PROBE = 4
    """The constant whose fate is asked about."""


class Value(NamedTuple):
    number: int | None = None
    origin: Origin = Origin.CODE

    @property
    def is_given(self) -> bool:
        return self.origin >= Origin.ARGUMENT

    def is_near(self, base: int) -> bool:
        return self.number is not None and abs(self.number - base) < _REACH


UNKNOWN = Value()


def _unknown_from(values: Iterable[Value]) -> Value:
    return Value(None, max((value.origin for value in values if value.is_given), default=Origin.CODE))


def _signed(number: int, size: int) -> int:
    return number - ((number >> (8 * size - 1) & 1) << 8 * size)


def _half(operand: Operand, index: int) -> Operand:
    if isinstance(operand, Memory):
        return Memory(operand.scaled, operand.offset + 8 * index, 8)
    return Register(operand.name + "'" * index, 8) if isinstance(operand, Register) else operand


class Machine:
    def __init__(self, binary: Binary, arguments: list[Value]) -> None:
        self._binary = binary
        self.registers = {
            "rsp": Value(STACK),
            "fs": Value(THREAD),
            **dict(zip(ARGUMENT_REGISTERS, arguments, strict=False)),
        }
        self.memory = {STACK + 8 * slot: value for slot, value in enumerate(arguments[len(ARGUMENT_REGISTERS) :], 1)}
        self._compared: tuple[int, int, int] | None = None
        self.has_acted = False
        """Something that the caller gave has been written to, kept or passed on."""
        self.has_prepared = False
        """It acted before it looked at the probe, and may yet refuse that."""
        self.awaits_probe = any(value.origin is Origin.PROBE for value in arguments)

    def fork(self) -> "Machine":
        other = copy(self)
        other.registers, other.memory = dict(self.registers), dict(self.memory)
        return other

    def statuses(self) -> frozenset[tuple[str | int, int]]:
        """The small numbers that are held. Two paths that meet with the same ones are taken to end alike."""
        held: list[tuple[str | int, Value]] = [*self.registers.items(), *self.memory.items()]
        return frozenset((at, number) for at, (number, _) in held if number is not None and number < 2000)

    def leads_to_given(self, value: Value) -> bool:
        """Whether a value is the caller's, or the address of a local that holds such a value."""
        if value.number is None or not value.is_near(STACK):
            return value.is_given
        return any(self.memory.get(value.number + offset, UNKNOWN).is_given for offset in range(0, _RECORD_SIZE, 4))

    def holds(self, condition: str) -> bool | None:
        test = _CONDITIONS.get(_OPPOSITES.get(condition, condition))
        if self._compared is None or test is None:
            return None
        left, right, size = self._compared
        return test(left, right, _signed(left, size), _signed(right, size)) != (condition in _OPPOSITES)

    def read(self, operand: Operand) -> Value:
        if isinstance(operand, int):
            return Value(operand)
        value = self.registers.get(operand.name, UNKNOWN) if isinstance(operand, Register) else self._load(operand)
        return value if value.number is None else Value(value.number % (1 << 8 * operand.size), value.origin)

    def write(self, operand: Operand, value: Value) -> None:
        assert not isinstance(operand, int)
        if value.number is not None:
            value = Value(value.number % (1 << 8 * operand.size), value.origin)
        if isinstance(operand, Register):
            self.registers[operand.name] = value
            self.registers.pop(operand.name + "'", None)
            return
        address = self._address(operand)
        self.has_acted |= not address.is_near(STACK) and (address.is_given or value.is_given)
        if address.number is None:
            self.has_acted |= self.leads_to_given(value)  # As a closure does.
            return
        if address.is_near(STACK) or address.is_near(THREAD):
            for covered in range(4, operand.size, 4):
                self.memory.pop(address.number + covered, None)
            self.memory[address.number] = value
        elif value.number and operand.size == 8 and not operand.scaled and value.is_near(0):
            self._binary.pointers[address.number] = value.number  # HIP's table of calls is built once.

    def push(self, value: Value) -> None:
        self._move_stack(-8)
        self.write(Memory((("rsp", 1),), 0, 8), value)

    def pop(self) -> Value:
        self._move_stack(8)
        return self.read(Memory((("rsp", 1),), -8, 8))

    def drop_frame(self) -> None:
        top = self.registers["rsp"].number or 0
        self.memory = {address: value for address, value in self.memory.items() if address >= top}

    def skip_call(self, result: Value) -> None:
        """Forget what a call may change: the caller's share of the registers, and locals whose address it got."""
        for name in (*ARGUMENT_REGISTERS, "r10", "r11"):
            if (passed := self.registers.pop(name, UNKNOWN)).is_near(STACK):
                for offset in range(_LOCAL_SIZE):
                    self.memory.pop((passed.number or 0) + offset, None)
        self.registers["rax"], self._compared = result, None

    def execute(self, instruction: Instruction) -> None:
        """Any instruction that does not change the course. One that is not known spoils its first operand."""
        operation, operands = instruction.operation, instruction.operands
        if operation == "push":
            self.push(self.read(operands[0]))
        elif operation == "pop":
            self.write(operands[0], self.pop())
        elif operation == "leave":
            self.registers["rsp"] = self.registers.get("rbp", UNKNOWN)
            self.registers["rbp"] = self.pop()
        elif operation == "lea" and isinstance(operands[1], Memory):
            self.write(operands[0], self._address(operands[1]))
        elif operation in _COPIES:
            self._copy(operation, *operands)
        elif operation in ("cmp", "test", "bt", *_ARITHMETIC):
            self._compute(operation, *operands)
        elif operation in _PAIR_COPIES:
            self._copy_pair(operation, *operands)
        elif operation in _CHANGE_ACCUMULATORS:
            changed = _unknown_from([self.registers.get("rax", UNKNOWN), *map(self.read, operands)])
            self.registers["rax"] = self.registers["rdx"] = changed
            self._compared = None
        elif operands and not operation.startswith("nop") and not isinstance(operands[0], int):
            sources = operands[1:] if operation.startswith(("mov", "cvt")) else operands
            is_cleared = "xor" in operation and operands[0] == operands[1]
            self.write(operands[0], UNKNOWN if is_cleared else _unknown_from(map(self.read, sources)))
            self._compared = self._compared if operation.startswith(_KEEP_FLAGS) else None

    def select(self, instruction: Instruction, holds: bool) -> None:
        """An instruction that chooses a value without a jump."""
        operation, target = instruction.operation, instruction.operands[0]
        if not operation.startswith("cmov"):
            self.write(target, Value(-holds if operation == "sbb" else int(holds)))
        elif holds:
            self._copy(operation, *instruction.operands)

    def _copy(self, operation: str, target: Operand, source: Operand) -> None:
        value = self.read(source)
        if operation.startswith("movsx") and value.number is not None and not isinstance(source, int):
            value = Value(_signed(value.number, source.size), value.origin)
        self.write(target, value)

    def _copy_pair(self, operation: str, target: Operand, source: Operand) -> None:
        """Compilers move two pointers at a time through a vector register."""
        low, high = self.read(_half(source, 0)), self.read(_half(source, 1))
        if operation in ("movhps", "punpcklqdq"):
            low, high = self.read(_half(target, 0)), low
        self.write(_half(target, 0), low)
        self.write(_half(target, 1), high)

    def _compute(self, operation: str, target: Operand, source: Operand) -> None:
        assert not isinstance(target, int)
        is_cleared = operation == "xor" and target == source
        left, right = (Value(0), Value(0)) if is_cleared else (self.read(target), self.read(source))
        if left.origin is Origin.CALL and target.size == 4 and operation in ("cmp", "test"):
            left, right = Value(0), Value(0) if target == source else right
        origin = max(left.origin, right.origin)
        are_globals = left.origin is right.origin is Origin.GLOBAL and target != source
        if self.awaits_probe and origin is Origin.PROBE and operation not in _ARITHMETIC:
            self.awaits_probe, self.has_prepared, self.has_acted = False, self.has_acted, False
        result, self._compared = _unknown_from((left, right)), None
        if left.number is not None and right.number is not None and not are_globals:
            limit = 1 << 8 * target.size
            number = _ARITHMETIC.get(operation, operator.and_)(left.number, right.number) % limit
            result, self._compared = Value(number, origin), (number, 0, target.size)
            if operation in ("cmp", "sub"):
                self._compared = left.number, right.number % limit, target.size
            elif operation == "bt":  # The carry flag, which `b` tests.
                self._compared = 0, left.number >> (right.number & 63) & 1, target.size
        if operation in _ARITHMETIC:
            self.write(target, result)

    def _move_stack(self, distance: int) -> None:
        self.registers["rsp"] = self._address(Memory((("rsp", 1),), distance, 8))

    def _address(self, memory: Memory) -> Value:
        parts = [self.registers.get(name, UNKNOWN) for name, _ in memory.scaled]
        if any(part.number is None or part.origin is Origin.GLOBAL for part in parts):
            return _unknown_from(parts)
        scaled = ((part.number or 0) * factor for part, (_, factor) in zip(parts, memory.scaled, strict=True))
        return Value((sum(scaled) + memory.offset) % (1 << 64), _unknown_from(parts).origin)

    def _load(self, memory: Memory) -> Value:
        address = self._address(memory)
        if address.number is None:
            return address
        if address.is_near(STACK) or address.is_near(THREAD):
            return self.memory.get(address.number, UNKNOWN)
        number, is_fixed = self._binary.read(address.number, memory.size)
        if is_fixed:
            return Value(number, address.origin)
        return Value(number if memory.size == 4 else None, Origin.GLOBAL)
