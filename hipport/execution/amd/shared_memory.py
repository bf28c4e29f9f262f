"""Gives each kernel's shared variables their offsets in the block's shared memory."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hipport.execution.amd.accesses import SHARED
from hipport.syntax.llvm_ir import Function, Module, Variable
from hipport.syntax.llvm_values import NAME, layout_of, round_up


class Frame(NamedTuple):
    offsets: dict[str, int]
    static_bytes: int


def lay_out_frames(module: Module) -> dict[str, Frame]:
    """A frame for each function. What the non-kernels use lies at the same offset in every kernel."""
    variables = [variable for variable in module.variables if variable.space == SHARED]
    helpers = [function for function in module.functions if not function.is_kernel]
    common = _used_by(helpers, variables)
    frames = {
        kernel.name: _frame(dict.fromkeys([*common, *_used_by([kernel], variables)]), module, 0)
        for kernel in module.functions
        if kernel.is_kernel
    }
    # Dynamic memory follows the static, so for a non-kernel to find it, all kernels need the same static size.
    is_padded = any(not variable.initializer for variable in common)
    floor = max((frame.static_bytes for frame in frames.values()), default=0) if is_padded else 0
    for function in module.functions:
        if floor or not function.is_kernel:
            frames[function.name] = _frame(dict.fromkeys([*common, *_used_by([function], variables)]), module, floor)
    return frames


def _used_by(functions: Iterable[Function], variables: list[Variable]) -> list[Variable]:
    text = "\n".join(line for function in functions for lines in function.blocks.values() for line in lines)
    names = set(re.findall(rf"@({NAME})", text))
    # The most aligned come first, which leaves the least padding, as the GPU's compiler does.
    return sorted((variable for variable in variables if variable.name in names), key=lambda used: -used.alignment)


def _frame(variables: Iterable[Variable], module: Module, floor: int) -> Frame:
    offsets, end, dynamic = {}, 0, []
    for variable in variables:
        if variable.initializer:
            offsets[variable.name] = round_up(end, variable.alignment)
            end = offsets[variable.name] + layout_of(variable.type, module.types).size
        else:
            dynamic.append(variable)
    end = round_up(max(end, floor), max((variable.alignment for variable in dynamic), default=1))
    return Frame(offsets | {variable.name: end for variable in dynamic}, end)
