"""Finds out whether an oversized shift or a conversion out of range changes what a function does.

Meeting one proves nothing: `x << n | x >> (32 - n)` is right on both vendors, and so is a mask that a later `?:` drops.
So each value that depends on one gets twins, computed as AMD's and as NVIDIA's instructions would. They follow it
through integer arithmetic and local variables, and are compared where it goes anywhere else: into memory, a call, a
branch or the result. Where the optimiser proves the operands to be in range, the twins are one and the test goes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hipport.execution.amd import arithmetic
from hipport.execution.amd.emitter import Emitter
from hipport.execution.amd.instructions import MARK
from hipport.syntax.llvm_ir import Instruction
from hipport.syntax.llvm_values import Value, bit_width, split_list, typed

_LOCAL = r"%[-\w.$]+"
_INTEGER = r"i\d+"
_CASTS = ("zext", "sext", "trunc")
_FOLLOWED = {"add", "sub", "mul", "and", "or", "xor", "icmp", "select", "phi", *_CASTS, *arithmetic.SHIFTS}
_PROMISES = r"^(?:(?:nuw|nsw|exact|disjoint|nneg|samesign) )+"
_NARROW_CAST = r"\b(i8|i16|i64) @_ZNV?K(6__half|14__hip_bfloat16)cv(?:T_I)?([a-z])\w*\(ptr [^%]*(%[-\w.$]+)\)"
"""The conversion operators of HIP's 16-bit floats, whose counterparts in CUDA saturate at every width."""
_ROUNDING = r"\bi64 @_Z(?:L|St)\dll?(round|rint)f?[fd]\((float|double) (?:\w+ )*([^ ]+)\)"
_UNSIGNED_CODES = "htjmy"
_NO_CAUSE = Value("i32", "0")


class _Twins(NamedTuple):
    amd: Value
    nvidia: Value
    cause: Value
    """The place that made them differ: its index for a shift, and the negative for a conversion."""


def with_twins(steps: Sequence[Instruction], place_of: Callable[[Instruction], int]) -> Iterator[Instruction]:
    """The instructions of a function that has not been optimised, with others between them."""
    origins = {step.result for step in steps if _is_origin(step)}
    if not origins:
        yield from steps
        return
    writer = _Writer(steps, origins, place_of)
    for step in steps:
        yield from map(Instruction, writer.before(step))
        yield step
        yield from map(Instruction, writer.after(step))


def _is_origin(step: Instruction) -> bool:
    if step.opcode in arithmetic.SHIFTS:
        count = arithmetic.shift_operands(step.operands)[1]
        return count.type in ("i32", "i64") and arithmetic.may_be_oversized(count)
    if step.opcode in arithmetic.CONVERSIONS:
        value, integer = arithmetic.cast_operands(step.operands)
        # From a float to an int, both vendors saturate and give 0 for NaN.
        is_alike = (step.opcode, value.type, integer) == ("fptosi", "float", "i32")
        return value.type in ("float", "double") and arithmetic.has_conversion(integer) and not is_alike
    return step.opcode == "call" and bool(re.search(f"{_NARROW_CAST}|{_ROUNDING}", step.operands))


def _variable(step: Instruction) -> Value | None:
    """The type and the address of a plain load or store of an integer."""
    plain = step.opcode in ("load", "store") and re.match(rf"({_INTEGER})\b[^,]*, ptr ({_LOCAL}),", step.operands)
    return Value(plain[1], plain[2]) if plain else None


def _is_followed(step: Instruction) -> bool:
    """Whether it computes one integer from others."""
    operands = step.operands.partition(", ")[2] if step.opcode == "select" else step.operands
    return step.opcode in _FOLLOWED and bool(re.match(rf"(?:[a-z]+ )*{_INTEGER} ", operands))


class _Writer:
    def __init__(self, steps: Sequence[Instruction], origins: set[str], place_of: Callable[[Instruction], int]) -> None:
        self._origins, self._place_of = origins, place_of
        self._out = Emitter({}, "twin")
        self._users: dict[str, list[Instruction]] = defaultdict(list)
        for step in steps:
            for name in re.findall(_LOCAL, step.operands):
                self._users[name].append(step)
        self._variables = dict(self._local_variables(steps))
        self._tracked = self._dependents()

    def _local_variables(self, steps: Sequence[Instruction]) -> Iterator[tuple[str, str]]:
        """The address and the type of each local integer that is only loaded and stored."""
        stack = {step.result for step in steps if step.opcode == "alloca"}
        for step in steps:
            if step.opcode == "addrspacecast" and arithmetic.cast_operands(step.operands)[0].text in stack:
                uses = {_variable(user) for user in self._users[step.result] if "@llvm.lifetime." not in user.operands}
                if len(uses) == 1 and (only := uses.pop()):
                    yield step.result, only.type

    def _dependents(self) -> set[str]:
        """The values and variables that get twins."""
        found, pending = set(self._origins), list(self._origins)
        while pending:
            for user in self._users[pending.pop()]:
                if address := self._address(user):
                    name = user.result or address
                elif _is_followed(user):
                    name = user.result
                else:
                    continue
                if name not in found:
                    found.add(name)
                    pending.append(name)
        return found

    def _address(self, step: Instruction) -> str:
        variable = _variable(step)
        return variable.text if variable and variable.text in self._variables else ""

    def _twins(self, value: Value) -> _Twins:
        return _named(value) if value.text in self._tracked else _Twins(value, value, _NO_CAUSE)

    def before(self, step: Instruction) -> list[str]:
        """The comparisons for the values that the instruction takes out of sight."""
        out = self._out = self._out.next_block()
        if not (self._address(step) or (step.result in self._tracked and _is_followed(step))):
            for integer, name in re.findall(rf"\b({_INTEGER}) (?:\w+ )*({_LOCAL})", _with_types(step)):
                if name in self._tracked:
                    out.call(f"{MARK}difference", self._cause([Value(integer, name)], _NO_CAUSE))
        return out.lines

    def after(self, step: Instruction) -> list[str]:
        out = self._out = self._out.next_block()
        if (address := self._address(step)) in self._tracked:
            self._access(step, Value(self._variables[address], address))
        elif step.result not in self._tracked:
            pass
        elif step.result in self._variables:
            for twin in _named(Value(self._variables[step.result], step.result)):
                out.add(f"alloca {twin.type}, addrspace(5)", twin.text)
                out.add(f"store {twin.type} 0, ptr addrspace(5) {twin.text}")
        elif step.opcode == "phi":
            self._phi(step)
        else:
            twins = self._computed(step)
            for twin, name in zip(twins, _named(Value(twins.amd.type, step.result)), strict=True):
                out.add(f"bitcast {twin} to {twin.type}", name.text)
        return out.lines

    def _access(self, step: Instruction, variable: Value) -> None:
        value = Value(variable.type, step.result) if step.result else typed(split_list(step.operands)[0])
        for twin, slot in zip(self._twins(value), _named(variable), strict=True):
            if step.result:
                self._out.add(f"load {twin.type}, ptr addrspace(5) {slot.text}", twin.text)
            else:
                self._out.add(f"store {twin}, ptr addrspace(5) {slot.text}")

    def _phi(self, step: Instruction) -> None:
        integer = step.operands.partition(" ")[0]
        edges = re.findall(r"\[ ([^,]+), (\S+) \]", step.operands)
        for index, twin in enumerate(_named(Value(integer, step.result))):
            incoming = (f"[ {self._twins(Value(integer, value))[index].text}, {label} ]" for value, label in edges)
            self._out.add(f"phi {twin.type} {', '.join(incoming)}", twin.text)

    def _computed(self, step: Instruction) -> _Twins:
        out, opcode, text = self._out, step.opcode, re.sub(_PROMISES, "", step.operands)
        if opcode == "call" or opcode in arithmetic.CONVERSIONS:
            return _converted(out, step, Value("i32", str(-self._place_of(step))))
        if opcode in _CASTS:
            return self._cast(opcode, *arithmetic.cast_operands(text))
        if opcode == "select":
            test, *options = (typed(item) for item in split_list(text))
            result, operands = options[0].type, [test, *options]
            pair = [f"select {', '.join(str(self._twins(each)[side]) for each in operands)}" for side in (0, 1)]
            causes = ", ".join(str(self._twins(each).cause) for each in options)
            own = out.compute("i32", f"select {self._twins(test).amd}, {causes}")
            return _Twins(out.compute(result, pair[0]), out.compute(result, pair[1]), self._cause([test], own))
        if opcode == "icmp":
            predicate, _, text = text.partition(" ")
            opcode += f" {predicate}"
        operands = list(arithmetic.shift_operands(text))
        left, right = map(self._twins, operands)
        if step.result in self._origins:
            amd = arithmetic.shift(out, opcode, left.amd, right.amd)
            nvidia = _nvidia_shift(out, opcode, left.nvidia, right.nvidia)
            return _Twins(amd, nvidia, self._cause(operands, Value("i32", str(self._place_of(step)))))
        result = "i1" if step.opcode == "icmp" else left.amd.type
        amd, nvidia = (out.compute(result, f"{opcode} {left[side]}, {right[side].text}") for side in (0, 1))
        return _Twins(amd, nvidia, self._cause(operands, _NO_CAUSE))

    def _cast(self, opcode: str, value: Value, integer: str) -> _Twins:
        out, twins = self._out, self._twins(value)
        amd, nvidia = (out.compute(integer, f"{opcode} {twin} to {integer}") for twin in twins[:2])
        if value.type != "i8" or opcode == "trunc":
            return _Twins(amd, nvidia, self._cause([value], _NO_CAUSE))
        # A float that did not fit its byte leaves bits above it. See `arithmetic.extend`.
        overflowed = out.compute("i1", f"icmp slt {twins.cause}, 0")
        excess = out.compute(integer, f"select {overflowed}, {integer} 256, {integer} 0")
        return _Twins(out.compute(integer, f"add {amd}, {excess.text}"), nvidia, twins.cause)

    def _cause(self, operands: Sequence[Value], otherwise: Value) -> Value:
        """That of an operand whose twins differ."""
        for twins in (self._twins(operand) for operand in operands if operand.text in self._tracked):
            differ = self._out.compute("i1", f"icmp ne {twins.amd}, {twins.nvidia.text}")
            otherwise = self._out.compute("i32", f"select {differ}, {twins.cause}, {otherwise}")
        return otherwise


def _named(value: Value) -> _Twins:
    name = value.text[1:]
    return _Twins(
        Value(value.type, f"%amd.{name}"), Value(value.type, f"%nvidia.{name}"), Value("i32", f"%cause.{name}")
    )


def _with_types(step: Instruction) -> str:
    """The operands, with the type that the second of a division shares with the first."""
    if step.opcode not in ("udiv", "sdiv", "urem", "srem"):
        return step.operands
    return ", ".join(map(str, arithmetic.shift_operands(step.operands)))


def _nvidia_shift(out: Emitter, opcode: str, value: Value, count: Value) -> Value:
    """PTX takes 32 bits of the count, and shifts everything out."""
    integer, width = value.type, bit_width(value.type)
    fits = out.compute("i1", f"icmp ult {out.from_bits(count, 'i32')}, {width}")
    rest = out.compute(integer, f"ashr {value}, {width - 1}") if opcode == "ashr" else Value(integer, "0")
    return out.compute(integer, f"select {fits}, {arithmetic.shift(out, opcode, value, count)}, {rest}")


def _converted(out: Emitter, step: Instruction, place: Value) -> _Twins:
    if step.opcode == "call":
        nvidia = _nvidia_call(out, step.operands)
        amd = out.compute(nvidia.type, f"freeze {nvidia.type} {step.result}")
        agree = out.compute("i1", f"icmp eq {amd}, {nvidia.text}")
    else:
        value, integer = arithmetic.cast_operands(step.operands)
        extend = "sext" if step.opcode == "fptosi" else "zext"
        register = arithmetic.convert(out, step.opcode, value, integer)
        if integer in ("i16", "i32"):
            # If the float proves to be a widened half or an integer, the compiler converts that in its own way.
            register = out.resize(out.compute(integer, f"freeze {integer} {step.result}"), register.type, extend)
        amd = out.from_bits(register, integer)
        nvidia = out.from_bits(_nvidia_conversion(out, step.opcode, value, register.type), integer)
        widened = out.resize(nvidia, register.type, extend)
        agree = out.compute("i1", f"icmp eq {register}, {widened.text}")
    return _Twins(amd, nvidia, out.compute("i32", f"select {agree}, {_NO_CAUSE}, {place}"))


def _nvidia_call(out: Emitter, operands: str) -> Value:
    """What CUDA's library gives for a conversion that HIP's makes."""
    if cast := re.search(_NARROW_CAST, operands):
        real = "half" if "half" in cast[2] else "bfloat"
        value = out.compute(real, f"load {real}, ptr {cast[4]}")
        return _nvidia_conversion(out, "fptoui" if cast[3] in _UNSIGNED_CODES else "fptosi", value, cast[1])
    _, mode, real, argument, _ = re.split(_ROUNDING, operands, maxsplit=1)
    whole = out.call(f"llvm.{mode}.f{bit_width(real)}", Value(real, argument), returns=real)
    return _nvidia_conversion(out, "fptosi", whole, "i64")


def _nvidia_conversion(out: Emitter, opcode: str, value: Value, integer: str) -> Value:
    """PTX saturates. NaN gives 0, except that 64 bits on either side give the top bit alone."""
    nearest = arithmetic.saturated(out, opcode, value, integer)
    if value.type != "double" and integer != "i64":
        return nearest
    is_nan = out.compute("i1", f"fcmp uno {value}, {value.text}")
    return out.compute(integer, f"select {is_nan}, {integer} {-(1 << bit_width(integer) - 1)}, {nearest}")
