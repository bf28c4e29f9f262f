"""Operations that LLVM leaves undefined for some operands, with the results of the instructions chosen for AMD GPUs."""

import re

from hipport.execution.amd.emitter import Emitter
from hipport.syntax.llvm_values import Value, bit_width, split_list, typed

SHIFTS = ("shl", "lshr", "ashr")
CONVERSIONS = ("fptosi", "fptoui")
ROUNDINGS = r"llvm\.ll?(round|rint)\.i\d+\.(f\d+)"


def shift_operands(text: str) -> tuple[Value, Value]:
    """The value and the count, from what follows the opcode."""
    first, count = split_list(re.sub(r"^(?:(?:nuw|nsw|exact) )+", "", text))
    value = typed(first)
    return value, Value(value.type, count)


def cast_operands(text: str) -> tuple[Value, str]:
    """The value and the type that it gets, from what follows the opcode."""
    source, _, target = text.removeprefix("nneg ").rpartition(" to ")
    return typed(source), target


def may_be_oversized(count: Value) -> bool:
    is_small = count.text.isdigit() and int(count.text) < bit_width(count.type)
    return count.type in ("i8", "i16", "i32", "i64", "i128") and not is_small


def shift(out: Emitter, opcode: str, value: Value, count: Value) -> Value:
    """The hardware reads 4, 5 or 6 bits of the count. Bytes are shifted as 16 bits, and 128 bits as two halves."""
    integer, width = value.type, bit_width(value.type)
    if width == 8:
        extend = "sext" if opcode == "ashr" else "zext"
        wide = (out.compute("i16", f"{extend} {each} to i16") for each in (value, count))
        return out.from_bits(shift(out, opcode, *wide), integer)
    kept = out.compute(integer, f"and {count}, {min(width, 64) - 1}")
    if width == 128:
        crosses = out.compute("i1", f"icmp uge {out.from_bits(count, 'i32')}, 64")
        kept = out.compute(integer, f"or {kept}, {out.compute(integer, f'select {crosses}, i128 64, i128 0').text}")
    return out.compute(integer, f"{opcode} {value}, {kept.text}")


def has_conversion(integer: str) -> bool:
    return integer in ("i8", "i16", "i32", "i64")


def saturated(out: Emitter, opcode: str, value: Value, integer: str) -> Value:
    """The nearest value that the type holds, and 0 for NaN."""
    if value.type in ("half", "bfloat"):
        value = out.compute("float", f"fpext {value} to float")
    return out.call(f"llvm.{opcode}.sat.{integer}.f{bit_width(value.type)}", value, returns=integer)


def convert(out: Emitter, opcode: str, value: Value, integer: str) -> Value:
    """The whole register that a conversion to `integer` writes, which may be wider or narrower than that type.

    The instructions saturate at 32 bits, and from a half also at 16. Both kinds of byte take the signed one.
    """
    width = bit_width(integer)
    if width < 64 or value.type == "half":
        register = "i16" if value.type == "half" and width <= 16 else "i32"
        return saturated(out, "fptosi" if width == 8 else opcode, value, register)
    if value.type == "bfloat":
        value = out.compute("float", f"fpext {value} to float")
    return out.call(f"hipport_amd_{opcode}_{value.type}", value, returns="i64")


def to_integer(out: Emitter, result: str, opcode: str, value: Value, integer: str) -> None:
    register = convert(out, opcode, value, integer)
    extend = "sext" if opcode == "fptosi" else "zext"
    if integer == "i8":
        out.unclipped[result] = extend, register
    out.assign(result, out.resize(register, integer, extend))


def extend(out: Emitter, result: str, opcode: str, text: str) -> None:
    """The compiler takes a float that was converted to a byte to fit, and does not clear the bits above it."""
    value, integer = cast_operands(text)
    needless, register = out.unclipped.get(value.text, ("", value))
    if needless == opcode:
        out.assign(result, out.resize(register, integer, opcode))
    else:
        out.add(f"{opcode} {value} to {integer}", result)


def divide(out: Emitter, result: str, opcode: str, text: str) -> None:
    """A GPU gives some value for a division by zero or an overflow, where the host would end the program."""
    first, divisor = split_list(text.removeprefix("exact "))
    dividend = typed(first)
    integer = dividend.type
    if integer.startswith("<") or re.fullmatch(r"[1-9]\d*", divisor):
        out.add(f"{opcode} {text}", result)
        return
    is_unsafe = out.compute("i1", f"icmp eq {integer} {divisor}, 0")
    if opcode.startswith("s"):
        is_lowest = out.compute("i1", f"icmp eq {dividend}, {-(1 << bit_width(integer) - 1)}")
        overflows = out.compute("i1", f"icmp eq {integer} {divisor}, -1")
        overflows = out.compute("i1", f"and {overflows}, {is_lowest.text}")
        is_unsafe = out.compute("i1", f"or {is_unsafe}, {overflows.text}")
    safe = out.compute(integer, f"select {is_unsafe}, {integer} 1, {integer} {divisor}")
    out.add(f"{opcode} {dividend}, {safe.text}", result)
