"""What retargeted code does in place, since a call would cost more than the work. runtime/device.h has the layouts."""

import platform

from hipport.execution.amd.emitter import POSITION, Emitter
from hipport.syntax.llvm_values import Value

DECLARATIONS = (
    "@hipport_cpu_context = external thread_local(initialexec) global [0 x i8], align 8",
    "@hipport_cpu_shared = external thread_local(initialexec) global [0 x i8], align 1024",
    "@hipport_amd_in_lockstep = external global i8",
    "@hipport_cpu_has_fine_grained = external global i8",
)
NO_POSITION = Value("i32", "0")
_CONTEXT = Value("ptr", "@hipport_cpu_context")
_BLOCK, _SHARED_ITEMS = 8, 64  # Offsets in Context.
_CALL_FIELDS = {"place": 24, "caller": 32, "mask": 40}  # Offsets in LaneId.
_POSITION_SHIFT, _FIRST_BARRIER = 37, 1 << 32  # In a Meeting.
_LARGEST_ITEM = 32
_ZERO = Value("i64", "0")
_CLOBBERED = (
    *("rax", "rcx", "rdx", *(f"r{number}" for number in range(8, 16))),
    *(*(f"xmm{number}" for number in range(16)), "flags", "memory"),
)
_QUICK_YIELD = (
    'asm sideeffect "lea 1f(%rip), %rax; jmp *hipport_cpu_quick_yield@GOTPCREL(%rip); 1:", '
    f'"={{rdi}},={{rsi}},0,1,{",".join(f"~{{{name}}}" for name in _CLOBBERED)}"'
)
"""As `yield` has it. LLVM takes a millisecond over each such list of registers."""


def meet(out: Emitter, position: Value = POSITION, value: Value = _ZERO, *, is_barrier: bool = False) -> None:
    """Yield until the lanes at `position` have come. `NO_POSITION` ends the lane."""
    meeting = out.compute("i64", f"shl {out.resize(position, 'i64')}, {_POSITION_SHIFT}")
    if is_barrier:
        meeting = out.compute("i64", f"or {meeting}, {_FIRST_BARRIER}")
    if out.is_in_small_module and platform.machine() == "x86_64":
        out.compute("{ i64, i64 }", f"call {{ i64, i64 }} {_QUICK_YIELD}({meeting}, {value})")
    else:
        out.call("hipport_cpu_yield", meeting, value)


def converge(out: Emitter, position: Value = POSITION, value: Value = _ZERO) -> None:
    """As `exchange`."""
    out.must_converge = True
    meet(out, position, value)
    mark_call(out, mask=Value("i32", "0"))
    out.has_met = True


def read_index(out: Emitter, axis: str, *, of_block: bool) -> Value:
    offset = 4 * "xyz".index(axis)
    return _load(out, "i32", _CONTEXT, _BLOCK + offset) if of_block else _load(out, "i32", _lane(out), offset)


def mark_call(out: Emitter, **fields: Value) -> None:
    """Set fields of the lane's SourceCall."""
    lane = _lane(out)
    for name, value in fields.items():
        out.add(f"store {value}, {_field(out, lane, _CALL_FIELDS[name])}")


def is_in_lockstep(out: Emitter) -> Value:
    return _is_set(out, "@hipport_amd_in_lockstep")


def has_fine_grained_memory(out: Emitter) -> Value:
    return _is_set(out, "@hipport_cpu_has_fine_grained")


def _is_set(out: Emitter, flag: str) -> Value:
    return out.compute("i1", f"icmp ne {_load(out, 'i8', Value('ptr', flag), 0)}, 0")


def needs_shared_check(out: Emitter, pointer: Value, size: Value) -> Value | None:
    """The opposite of `is_plain_shared`, for the sizes that it serves."""
    if not size.text.isdigit() or not 0 < int(size.text) <= _LARGEST_ITEM:
        return None
    shift = (int(size.text) - 1).bit_length()
    start = out.to_bits(Value("ptr", "@hipport_cpu_shared"), "i64")
    offset = out.compute("i64", f"sub {out.to_bits(pointer, 'i64')}, {start.text}")
    item = out.call("llvm.fshr.i64", offset, offset, f"i64 {shift}", returns="i64")
    return out.compute("i1", f"icmp uge {item}, {_load(out, 'i64', _CONTEXT, _SHARED_ITEMS + 8 * shift).text}")


def _lane(out: Emitter) -> Value:
    return out.compute("ptr", f"load ptr, {_CONTEXT}")


def _field(out: Emitter, base: Value, offset: int) -> Value:
    return out.compute("ptr", f"getelementptr i8, {base}, i64 {offset}")


def _load(out: Emitter, type_: str, base: Value, offset: int) -> Value:
    return out.compute(type_, f"load {type_}, {_field(out, base, offset)}")
