"""The few forms of inline assembly that ROCm's own headers use. Any other stops the run by name."""

import re

from hipport.execution.amd.accesses import rewrite_access
from hipport.execution.amd.emitter import Emitter
from hipport.syntax.llvm_values import Value, bit_width

_ACCESS = r"(?:flat|global|ds)_(load|store|read|write)_(\w+)"
_BITS = {"byte": 8, "short": 16, "dword": 32, "dwordx2": 64, "dwordx3": 96, "dwordx4": 128}


def rewrite_assembly(out: Emitter, result: Value, template: str, constraints: str, arguments: list[Value]) -> None:
    statements = re.sub(r";.*", "", re.sub(r"\\(\w\w)", lambda code: chr(int(code[1], 16)), template))
    names = [line.split()[0] for line in statements.split("\n") if line.strip()]
    names = [name for name in names if not name.startswith(("s_wait", "s_nop", "buffer_wb", "buffer_inv"))]
    if not names and result.type == "void":
        return
    if not names:
        _pass_through(out, result, constraints, arguments)
    elif len(names) == 1 and (access := re.fullmatch(_ACCESS, names[0])) and _is_simple(statements, arguments):
        _access(out, result, access[2], arguments)
    elif names == ["v_mad_u64_u32"] and len(arguments) == 3:
        _multiply_add(out, result, arguments)
    else:
        out.stop(f"the inline assembly `{names[0]}`", result)


def _pass_through(out: Emitter, result: Value, constraints: str, arguments: list[Value]) -> None:
    """An empty statement only hides values from the optimiser: each output is the input that is tied to it."""
    inputs = [each for each in constraints.split(",") if not each.startswith("~") and not re.match("=[^*]", each)]
    tied = {int(each): argument for each, argument in zip(inputs, arguments, strict=True) if each.isdigit()}
    whole = Value(result.type, "zeroinitializer")
    for index, value in tied.items():
        whole = out.compute(whole.type, f"insertvalue {whole}, {value}, {index}") if whole.type[0] == "{" else value
    out.assign(result.text, whole)


def _is_simple(statements: str, arguments: list[Value]) -> bool:
    return bool(arguments) and arguments[0].type.startswith("ptr") and not re.search("offset|d16", statements)


def _access(out: Emitter, result: Value, width: str, arguments: list[Value]) -> None:
    digits = re.fullmatch(r"[biu](\d+)", width)
    integer = f"i{int(digits[1]) if digits else _BITS[re.sub('^[su](?=byte|short)', '', width)]}"
    if result.type == "void":
        data = out.to_bits(arguments[1], integer)
        rewrite_access(out, "", "store", f"atomic {data}, {arguments[0]}, align 1", is_used=False)
        return
    loaded = Value(integer, out.fresh_name())
    rewrite_access(out, loaded.text, "load", f"atomic {integer}, {arguments[0]}, align 1", is_used=True)
    if width.startswith(("s", "i")) and bit_width(integer) < bit_width(result.type):
        loaded = out.compute("i32", f"sext {loaded} to i32")
    out.assign(result.text, out.from_bits(loaded, result.type))


def _multiply_add(out: Emitter, result: Value, arguments: list[Value]) -> None:
    """rocRAND's, which ignores the second output, the carry."""
    first, second, addend = (out.to_bits(argument, "i64") for argument in arguments)
    product = out.compute("i64", f"mul {first}, {second.text}")
    total = out.compute("i64", f"add {product}, {addend.text}")
    out.add(f"insertvalue {result.type} zeroinitializer, {total}, 0", result.text)
