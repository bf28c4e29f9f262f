"""Adds a check before each atomic that becomes an instruction which PCIe does not carry.

Whether an atomic becomes an instruction or a compare-and-swap loop depends on its scope, type and metadata, on the
target and on the compiler's release. So each form is given to the real code generator, in a function of its own.
runtime/amd/atomics.cpp has the check.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hipport.execution.amd.accesses import PRIVATE, SHARED
from hipport.execution.amd.instructions import MARK, UNCARRIED
from hipport.syntax.llvm_ir import Function, Instruction, parse_module, replace_functions
from hipport.syntax.llvm_values import NAME, Value, address_space, split_list, typed
from hipport.toolchain.commands import call

_MARK = f"{MARK}atomic"
_OPERANDS = r"((?:volatile )?\w+) (.*?)((?: syncscope\(\S+\))? \w+, align \d+)"
_ATTRIBUTES = r'"(?:target-|denormal-|amdgpu-unsafe-fp-)[^"]*"="[^"]*"'
"""Those of a function that the choice can depend on."""
_INSTRUCTION = r"\b(?:global|flat|buffer)_atomic_\w+"
_CARRIED = r"\w+_atomic_(?:add|swap|cmpswap)(?:_x2|_[ub]\d+)?"


class _Form(NamedTuple):
    """An atomic, apart from the names of its values."""

    operation: str
    pointer_type: str
    operand: Value
    rest: str
    is_used: bool
    attributes: str

    def definition(self, name: str) -> str:
        type_, result = self.operand.type, f"{self.operand.type} %old" if self.is_used else "void"
        return (
            f"define {type_ if self.is_used else 'void'} @{name}({self.pointer_type} %address, {type_} %operand) "
            f"{self.attributes} {{\n"
            f"%old = atomicrmw {self.operation} {self.pointer_type} %address, {self.operand}{self.rest}\n"
            f"ret {result}\n}}"
        )


def with_atomic_checks(optimised_ir: str, llc: Path, scratch: Path) -> str:
    """A function that needs no check also loses the marks that would have named its lines."""
    if "atomicrmw" not in optimised_ir and f"@{_MARK}(" not in optimised_ir:
        return optimised_ir
    functions = [function for function in parse_module(optimised_ir).functions if function.has("atomicrmw")]
    updates = {function.name: _updates(function) for function in functions}
    forms = list(dict.fromkeys(form for found in updates.values() for form, _ in found.values()))
    header = re.findall(r"(?m)^target \w+ = .*", optimised_ir)
    uncarried = _uncarried(forms, header, llc, scratch / "atomics.ll") if forms else {}
    at_risk = {name for name, found in updates.items() if any(form in uncarried for form, _ in found.values())}

    def checked(function: Function) -> str | None:
        if _MARK not in function.callees and function.name not in at_risk:
            return None
        keeps_marks = function.name in at_risk or not at_risk.isdisjoint(function.callees)
        lines = []
        for step in function.instructions:
            form, pointer = updates.get(function.name, {}).get(step.result, (None, None))
            if form in uncarried:
                lines.append(f"call void @{UNCARRIED}{uncarried[form]}({pointer})")
            if keeps_marks or f"@{_MARK}(" not in step.operands:
                lines.append(step.text)
        return function.with_body(lines)

    return replace_functions(optimised_ir, checked)


def _updates(function: Function) -> dict[str, tuple[_Form, Value]]:
    """By the names of their results, the atomics that may reach global memory, each with its address."""
    steps = function.instructions
    used = {name for step in steps for name in re.findall(f"%{NAME}", step.operands)}
    attributes = " ".join(re.findall(_ATTRIBUTES, function.attributes))
    updates = (step for step in steps if step.opcode == "atomicrmw")
    found = {step.result: _read(step, attributes, is_used=step.result in used) for step in updates}
    return {name: pair for name, pair in found.items() if address_space(pair[1].type) not in (SHARED, PRIVATE)}


def _read(step: Instruction, attributes: str, *, is_used: bool) -> tuple[_Form, Value]:
    _, operation, values, rest, _ = re.split(f"^{_OPERANDS}$", step.operands)
    pointer, operand = map(typed, split_list(values))
    # A number stays, since the code generator treats 0 in its own way.
    if not re.match(r"-?\d", operand.text):
        operand = Value(operand.type, "%operand")
    rest += "".join(f", {name} !{{}}" for name in re.findall(r"!amdgpu\.[\w.]+", step.text))
    return _Form(operation, pointer.type, operand, rest, is_used, attributes), pointer


def _uncarried(forms: Sequence[_Form], header: Sequence[str], llc: Path, file: Path) -> dict[_Form, str]:
    """The forms that become such an instruction, with its name."""
    file.write_text("\n".join([*header, *(form.definition(f"form{index}") for index, form in enumerate(forms))]))
    processor = re.findall(r'"target-cpu"="([^"]*)"', forms[0].attributes)
    assembly = call([llc, "-O3", *(f"-mcpu={name}" for name in processor), file, "-o", "-"])
    bodies = re.split(r"(?m)^form\d+:", assembly)[1:]
    return {
        form: name
        for form, body in zip(forms, bodies, strict=True)
        for name in re.findall(_INSTRUCTION, body)
        if not re.fullmatch(_CARRIED, name)
    }
