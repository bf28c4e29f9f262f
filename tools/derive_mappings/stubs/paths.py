"""Follow every path through an exported function, until one shows that it does some work."""

import re
from enum import Enum
from typing import NamedTuple

from tools.derive_mappings.stubs.binary import Binary, Instruction, Register
from tools.derive_mappings.stubs.machine import ARGUMENT_REGISTERS, THREAD, UNKNOWN, Machine, Origin, Value

_MOST_STEPS = 60_000
_DEEPEST = 5
_STATUSES = range(2000)
_LAYER_BELOW = r"roc|hip|hsa|amd_comgr"
_USES_MEMORY = r"(__)?mem(cpy|move|set)|__isoc|strn?cpy"
_FREES = r"free$|_Zd"
_NEVER_RETURNS = r"__cxa_(re)?throw|abort|__assert_fail|__stack_chk_fail|_Unwind_Resume|_ZSt\d+__(throw|glibcxx_assert)"


class Outcome(Enum):
    WORKS = "works"
    FAILS = "fails"
    """Every path ends in an error."""
    IDLE = "idle"
    """Some path succeeds, and none does anything with the arguments but test them."""
    UNDECIDED = "undecided"


class _Path(NamedTuple):
    address: int
    returns: tuple[int, ...]
    machine: Machine


def outcome(binary: Binary, name: str, count: int, probe: tuple[int, int] | None = None) -> Outcome:
    """Of a function with `count` arguments. A probe is the place of one among the integers, and its value."""
    arguments = [Value(None, Origin.ARGUMENT)] * max(count, len(ARGUMENT_REGISTERS))
    if probe:
        arguments[probe[0]] = Value(probe[1] % (1 << 32), Origin.PROBE)
    return _Search(binary).run(_Path(binary.exports[name], (), Machine(binary, arguments)))


def _condition(instruction: Instruction) -> str:
    if instruction.operation == "sbb" and len(set(instruction.operands)) == 1:
        return "b"  # It spreads the carry over the register.
    conditional = re.fullmatch(r"(?:j|cmov|set)(\w+)", instruction.operation)
    return conditional[1] if conditional else ""


def _acts(symbol: str, given: list[bool]) -> bool:
    """Whether a call that is not followed may do work for the caller. Most of the C library's are bookkeeping."""
    if not symbol:
        return any(given)
    used = 2 if re.match(_USES_MEMORY, symbol) else 1 if re.match(_FREES, symbol) else 0
    return bool(re.match(_LAYER_BELOW, symbol)) or any(given[:used])


class _Search:
    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self._waiting: list[_Path] = []
        self._seen: set[object] = set()
        self._endings: set[Outcome] = set()

    def run(self, start: _Path) -> Outcome:
        self._waiting.append(start)
        for _ in range(_MOST_STEPS):
            if not self._waiting or Outcome.WORKS in self._endings:
                break
            self._step(self._waiting.pop())
        else:
            return Outcome.UNDECIDED
        ranked = (Outcome.WORKS, Outcome.UNDECIDED, Outcome.IDLE)
        return next((each for each in ranked if each in self._endings), Outcome.FAILS)

    def _step(self, path: _Path) -> None:
        instruction, machine = self._binary.instruction(path.address), path.machine
        if machine.has_acted and not machine.awaits_probe:
            self._endings.add(Outcome.WORKS)
        elif instruction is None:
            self._endings.add(Outcome.UNDECIDED)
        elif instruction.operation == "ret":
            self._return(path)
        elif instruction.operation in ("call", "jmp"):
            self._transfer(path, instruction)
        elif condition := _condition(instruction):
            self._choose(path, instruction, condition)
        elif instruction.operation != "ud2":
            machine.execute(instruction)
            self._waiting.append(_Path(instruction.following, path.returns, machine))

    def _return(self, path: _Path) -> None:
        machine = path.machine
        if path.returns:
            machine.pop()
            machine.drop_frame()
            self._waiting.append(_Path(path.returns[-1], path.returns[:-1], machine))
            return
        status = machine.read(Register("rax", 4))
        if status.number is None or status.number not in _STATUSES or status.origin is Origin.GLOBAL:
            self._endings.add(Outcome.WORKS)
        elif status.number == 0:
            self._endings.add(Outcome.WORKS if machine.has_acted or machine.has_prepared else Outcome.IDLE)

    def _choose(self, path: _Path, instruction: Instruction, condition: str) -> None:
        is_jump = instruction.operation.startswith("j")
        holds = path.machine.holds(condition)
        is_loop = is_jump and isinstance(instruction.operands[0], int) and instruction.operands[0] < path.address
        if (holds is None or is_loop) and not self._is_new(path, holds):
            return
        for is_taken in (True, False) if holds is None else (holds,):
            machine = path.machine.fork() if holds is None and is_taken else path.machine
            if not is_jump:
                machine.select(instruction, is_taken)
            target = instruction.operands[0] if is_taken and is_jump else instruction.following
            assert isinstance(target, int)
            self._waiting.append(_Path(target, path.returns, machine))

    def _is_new(self, path: _Path, holds: bool | None) -> bool:
        machine, count = path.machine, len(self._seen)
        phase = machine.has_acted, machine.has_prepared, machine.awaits_probe, holds
        self._seen.add((path.address, path.returns, phase, machine.statuses()))
        return len(self._seen) > count

    def _transfer(self, path: _Path, instruction: Instruction) -> None:
        machine, symbol, is_call = path.machine, instruction.symbol, instruction.operation == "call"
        if re.match(_NEVER_RETURNS, symbol):
            return
        callee = Value(self._binary.exports.get(symbol)) if symbol else machine.read(instruction.operands[0])
        target = callee.number
        passed = [machine.registers.get(name, UNKNOWN) for name in ARGUMENT_REGISTERS]
        given = [machine.leads_to_given(value) for value in passed]
        matters = any(value.origin is Origin.PROBE for value in passed) if machine.awaits_probe else any(given)
        if target and not is_call:
            self._waiting.append(_Path(target, path.returns, machine))
        elif target and (matters or not self._seen) and len(path.returns) < _DEEPEST:
            machine.push(UNKNOWN)
            self._waiting.append(_Path(target, (*path.returns, instruction.following), machine))
        elif is_call and callee.origin is Origin.GLOBAL and not any(value.is_given for value in passed):
            machine.skip_call(Value(1))  # A tracer's hook, which declines.
            self._waiting.append(_Path(instruction.following, path.returns, machine))
        else:
            machine.has_acted |= _acts(symbol, given)
            machine.skip_call(self._result(symbol, passed[0]))
            if is_call:
                self._waiting.append(_Path(instruction.following, path.returns, machine))
            else:
                self._return(path)

    def _result(self, symbol: str, first: Value) -> Value:
        if symbol == "__tls_get_addr" and first.number:
            return Value(THREAD + (first.number << 8) % (1 << 30))
        if symbol == "__cxa_guard_acquire" and first.number:
            self._binary.pointers[first.number] = 1
            return Value(1)
        return Value(None, Origin.CALL)
