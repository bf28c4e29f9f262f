"""What the functions of CUDA, of its libraries and of C do, and what they give."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import TYPE_CHECKING

from hipport.rules.flow import multiprocessors
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.atomics import atomic, atomic_member
from hipport.rules.flow.datatypes import (
    BOOL,
    DOUBLE,
    FLOAT,
    HALF,
    INT,
    LONG,
    SIZE,
    UNKNOWN,
    UNSIGNED,
    VOID,
    Type,
    built_in,
    common,
)
from hipport.rules.flow.functions import Argument
from hipport.rules.flow.graph import Does
from hipport.rules.flow.outer_names import WAVEFRONT_SIZES, index
from hipport.rules.flow.paths import Junction, Variable
from hipport.rules.flow.reader import Location, Reader
from hipport.rules.flow.resolving import resolve, template_argument
from hipport.rules.flow.terms import Term
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from tree_sitter import Node


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


_REAL = _words(
    b"acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv erfcx erfinv exp exp10 "
    b"exp2 expm1 fabs fdim fdivide floor fma fmax fmin fmod frexp hypot j0 j1 ldexp lgamma log log10 log1p log2 logb "
    b"modf nan nearbyint nextafter norm3d norm4d normcdf normcdfinv pow rcbrt remainder rhypot rint rnorm3d round "
    b"rsqrt saturate scalbn sin sinh sinpi sqrt tan tanh tgamma trunc y0 y1 fadd fsub fmul fdiv frcp fsqrt frsqrt"
)
_EXTREMES = {form % op.encode(): op for op in ("min", "max") for form in b"%s f%s f%sf u%s ll%s ull%s".split()}
_RESULTS = {
    INT: _words(
        b"__popc __popcll __clz __clzll __ffs __ffsll __mul24 __mulhi __dp4a isnan isinf isfinite signbit ilogb"
    ),
    UNSIGNED: _words(b"__umul24 __umulhi __brev __byte_perm __fns __funnelshift_l __funnelshift_r curand"),
    SIZE: _words(b"__umul64hi __brevll UINT64_C"),
    LONG: _words(b"__mul64hi INT64_C")
    | _words(b"lround lroundf llround llroundf lrint lrintf llrint llrintf clock clock64"),
    FLOAT: _words(b"curand_uniform curand_normal curand_log_normal __low2float __high2float cuCrealf cuCimagf cuCabsf"),
    DOUBLE: _words(b"curand_uniform_double curand_normal_double cuCreal cuCimag cuCabs __dadd __dsub __dmul __ddiv"),
    HALF: _words(
        b"__low2half __high2half __low2bfloat16 __high2bfloat16 hexp hlog hsqrt hrsqrt hfloor hceil hrint htrunc"
    ),
    VOID: _words(b"printf fprintf puts __nanosleep __builtin_assume __threadfence_block __brkpt"),
}
_CONVERSION = rb"__(?:u?int|u?ll|u?short|floats?|double|half|bfloat16|longlong)2?(?:2|_as_)(\w+)"
_SHORT_NAMES = {b"ll": b"long", b"ull": b"ulong", b"bfloat16": b"half", b"bfloat162": b"half2"}
_AS_FIRST = _words(
    b"abs labs llabs __hadd __hsub __hmul __hdiv __hfma __hneg __habs __hmax __hmin __hadd2 __hmul2 __hfma2"
)
_UNCHANGED = _words(b"move forward __builtin_expect __builtin_assume_aligned __acquired")
_STOPS = _words(
    b"__trap __builtin_trap __builtin_unreachable __assert_fail abort exit pthread_exit _Exit quick_exit terminate"
)
_BLOCK_VOTES = _words(b"__syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __barrier_sync")
_FENCES = _words(b"__threadfence __threadfence_system atomic_thread_fence")
_SHUFFLES = _words(b"shfl shfl_up shfl_down shfl_xor")
_VOTES = _words(
    b"ballot any all uni match_any match_all activemask syncwarp "
    b"reduce_add reduce_min reduce_max reduce_and reduce_or reduce_xor"
)
# Before the port and after it.
_OF_PYTORCH = (
    rb"(?P<shuffle>WARP_SHFL(?:_UP|_DOWN|_XOR)?|__torchWarpShfl\w*)|WARP_BALLOT|__torchWarpBallot|"
    rb"(?:__torch)?(?:Warp|Block)Reduce(?:Sum|Max)"
)
_GROUP_OPERATIONS = _words(b"reduce inclusive_scan exclusive_scan")
_GROUPS = {b"this_thread_block": b"thread_block", b"this_grid": b"grid_group", b"coalesced_threads": b"coalesced_group"}
_TILE = b"thread_block_tile"
_CUB_BLOCK = _words(
    b"BlockReduce BlockScan BlockRadixSort BlockMergeSort BlockExchange BlockHistogram BlockDiscontinuity"
)
_CUB_WARP = _words(b"WarpReduce WarpScan WarpMergeSort")


def canonical(name: bytes, scope: bytes) -> bytes:
    """CUDA's name for a function, also in ported code."""
    if scope == b"hipport::ptx" and name == b"fence":
        return b"__threadfence"
    return b"__" + name if scope == b"hipport" else name


def is_collective_class(name: bytes) -> bool:
    return name in _CUB_BLOCK or name in _CUB_WARP


def is_real_function(name: bytes) -> bool:
    return name in _REAL


def is_mathematical(name: bytes) -> bool:
    return name in _EXTREMES or name in _AS_FIRST or name in _REAL or name[:-1] in _REAL


def limit(reader: Reader, scope: bytes, name: bytes) -> Term | None:
    """A member of `numeric_limits`."""
    type_ = resolve(reader, scope.partition(b"<")[2].rpartition(b">")[0])
    if type_.kind not in ("integer", "real") or name not in (b"max", b"lowest", b"infinity", b"quiet_NaN"):
        return None
    return reader.terms.number(type_.limits[name != b"lowest"], type_)


def assertion(reader: Reader, node: "Node", condition: Term) -> Term:
    """Nothing follows from it for the code below, since NDEBUG removes it."""
    if condition.number is None:
        junction = Junction(reader)
        for guard in reader.fork(node, condition):
            reader.enter(guard)
            if not guard.holds:
                reader.add(Does.STOP, node)
            reader.leave(guard, junction)
        reader.join(junction)
    elif not condition.number:
        reader.add(Does.STOP, node)
    return reader.terms.number(0, BOOL)


def function(
    reader: Reader, node: "Node", name: bytes, template: Sequence[bytes], arguments: Sequence[Argument]
) -> Term | None:
    values = [reader.read(argument.location, argument.node) for argument in arguments]
    return (
        _computed(reader, name, values)
        or _synchronising(reader, node, name, values)
        or _memory(reader, node, name, values, arguments)
        or _grouping(reader, node, name, template, values)
    )


def _computed(reader: Reader, name: bytes, values: list[Term]) -> Term | None:
    terms = reader.terms
    if name in _EXTREMES and len(values) == 2:
        result = terms.binary(_EXTREMES[name], *values)
        return (
            terms.cast(result, FLOAT if name.endswith(b"f") else DOUBLE)
            if name[0] == ord("f") and result.type.kind != "real"
            else result
        )
    if name == b"clamp" and len(values) == 3:
        return terms.binary("min", terms.binary("max", *values[:2]), values[2])
    if name in _UNCHANGED and values:
        return values[0]
    if name in WAVEFRONT_SIZES:
        return terms.number(64, INT, made_of.WAVEFRONT)
    type_, stem = _result(name, values)
    return (
        None
        if type_ is None
        else terms.new("call", values, type_, made_of.DATA | made_of.THREAD * name.startswith(b"curand"), stem)
    )


def _result(name: bytes, values: list[Term]) -> tuple[Type | None, bytes]:
    """The type that a function without effects gives, and its name without the marks of type and rounding."""
    name = name[:-3] if name.endswith((b"_rn", b"_rz", b"_rd", b"_ru")) else name
    stem = name.lstrip(b"_")
    if stem in _REAL:
        type_ = reduce(common, (value.type for value in values), INT)
        return (DOUBLE if type_.kind == "integer" else type_ if type_.kind in ("real", "open") else FLOAT), stem
    if stem.endswith(b"f") and stem[:-1] in _REAL:
        return FLOAT, stem[:-1]
    if name in _AS_FIRST and values:
        return values[0].type, stem
    return _fixed_result(name), name


@lru_cache(maxsize=4096)
def _fixed_result(name: bytes) -> Type | None:
    if conversion := pattern_for(_CONVERSION).fullmatch(name):
        return built_in().get(_SHORT_NAMES.get(conversion[1], conversion[1]), UNKNOWN)
    return next((type_ for type_, names in _RESULTS.items() if name in names), None)


def _synchronising(reader: Reader, node: "Node", name: bytes, values: list[Term]) -> Term | None:
    terms = reader.terms
    if name in _BLOCK_VOTES:
        reader.add(Does.BARRIER, node)
        return terms.new("block vote", values, INT, made_of.DATA)
    if name in _STOPS or name in _FENCES or name == b"__reconverge":
        reader.add(Does.STOP if name in _STOPS else Does.FENCE if name in _FENCES else Does.RECONVERGE, node)
        reader.frontier = [] if name in _STOPS else reader.frontier
        return terms.number(0, BOOL)
    if name in (b"__lane_id", b"LaneId", b"__laneid"):
        return lane(reader)
    if torch := pattern_for(_OF_PYTORCH).fullmatch(name):
        return _of_pytorch(reader, node, name.lower().replace(b"_", b""), values[: 3 if torch["shuffle"] else 1])
    operation = name[2:].removesuffix(b"_sync")
    if name.startswith(b"__") and (operation in _SHUFFLES or operation in _VOTES):
        has_mask = name.endswith(b"_sync") or (operation == b"syncwarp" and values)
        mask = (
            values.pop(0) if has_mask and values else terms.number(-1, UNSIGNED) if operation == b"syncwarp" else None
        )
        return _across_lanes(reader, node, operation, mask, values)
    return None


def _of_pytorch(reader: Reader, node: "Node", spelling: bytes, values: list[Term]) -> Term:
    """Its reductions leave the result in the first lane, as shuffles down do."""
    operations = (
        each for each in (b"shfl_up", b"shfl_xor", b"shfl", b"ballot") if spelling.endswith(each.replace(b"_", b""))
    )
    if b"block" in spelling:
        reader.add(Does.BARRIER, node)
    return _across_lanes(reader, node, next(operations, b"shfl_down"), None, values)


def lane(reader: Reader, width: int = 32) -> Term:
    return reader.terms.binary("%", index(reader, b"threadIdx", b"x"), reader.terms.number(width))


def _across_lanes(
    reader: Reader, node: "Node", operation: bytes, mask: Term | None, values: list[Term], size: int = 32
) -> Term:
    """`size` is that of a tile."""
    is_real = mask and isinstance(made_of.plain(mask).number, float)
    reader.add(Does.CROSS_LANES, node, None if is_real else mask, *values, name=operation)
    has_type = operation in _SHUFFLES or operation in _GROUP_OPERATIONS or operation.startswith(b"reduce")
    type_ = values[0].type if values and has_type else UNSIGNED
    is_broadcast = operation == b"shfl" and len(values) > 1 and not values[1].sources & made_of.THREAD
    is_alike = is_broadcast or operation == b"reduce" or (operation in _VOTES and operation != b"match_any")
    sources = made_of.DATA | made_of.THREAD
    if not is_alike:
        return reader.terms.new("call", values, type_, sources, operation)
    width = values[2] if is_broadcast and len(values) > 2 else reader.terms.number(size)
    return reader.terms.new("warp vote", (*(values[:1] or [width]), width), type_, sources, operation)


def _memory(
    reader: Reader, node: "Node", name: bytes, values: list[Term], arguments: Sequence[Argument]
) -> Term | None:
    if not values:
        return None
    address, type_ = values[0], values[0].type.element or UNKNOWN
    if name.startswith(b"atomic") and name[6:7].isupper() and len(values) > 1:
        operands = [
            reader.converted(value, type_, item.node if type_.bits == 64 else None)
            for value, item in zip(values[1:], arguments[1:], strict=True)
        ]
        return atomic(reader, node, name.partition(b"_")[0], address, operands)
    if name in (b"__ldcg", b"__ldcv"):
        return reader.poll(node, address, type_)
    if name in (b"__ldg", b"__ldca", b"__ldcs", b"__ldlu"):
        return reader.terms.new("load", (address,), type_, made_of.DATA)
    if name in (b"__stcg", b"__stcs", b"__stwb", b"__stwt", b"memcpy", b"memset") and len(values) > 1:
        reader.write(address, values[1], node)
        return reader.nothing
    if len(values) > 1 and (answer := multiprocessors.answer(reader, name, values, arguments[1].node.text or b"")):
        reader.spend(len(reader.frame.names))
        for variable in reader.frame.names.values():
            if isinstance(variable, Variable) and variable.address is address:
                variable.address = None
                reader.set(variable, answer)
                break
        else:
            reader.add(Does.STORE, node, address, answer)
        return reader.terms.number(0)
    return None


def _grouping(reader: Reader, node: "Node", name: bytes, template: Sequence[bytes], values: list[Term]) -> Term | None:
    terms = reader.terms
    if name in _GROUPS:
        return terms.pure("given", (), Type("record", name=_GROUPS[name]), 0, name)
    if name == b"tiled_partition":
        size = (
            template_argument(reader, template[0], reader.frame.names)
            if template
            else values[-1].number
            if values
            else None
        )
        return terms.new("given", (), Type("record", name=_TILE, arguments=(size,)))
    if name.startswith((b"tex1D", b"tex2D", b"tex3D", b"surf")) and template:
        return terms.new("call", values, resolve(reader, template[0]), made_of.DATA)
    if values and (name == b"sync" or name in _GROUP_OPERATIONS):
        return _group_member(reader, node, values[0], name, values[1:])
    return None


def _group_member(reader: Reader, node: "Node", group: Term, name: bytes, values: list[Term]) -> Term | None:
    terms, type_ = reader.terms, made_of.plain(group).type if group.op == "cast" else group.type
    thread = terms.pure("thread", (), UNSIGNED, made_of.THREAD, b"rank")
    if type_.name in (b"thread_block", b"grid_group"):
        if name == b"sync":
            reader.add(Does.BARRIER, node)
            if type_.name == b"grid_group":
                reader.add(Does.FENCE, node)
            return reader.nothing
        block = terms.binary("*", index(reader, b"blockIdx", b"x"), index(reader, b"blockDim", b"x"))
        whole = {b"thread_index": b"threadIdx", b"group_index": b"blockIdx", b"group_dim": b"blockDim"}.get(name)
        if whole and isinstance(variable := reader.grammar.constant(reader, whole), Variable):
            return variable.value
        if name == b"thread_rank":
            return thread if type_.name == b"thread_block" else terms.cast(terms.binary("+", block, thread), SIZE)
        if name in (b"num_blocks", b"block_rank"):
            return index(reader, b"gridDim" if name == b"num_blocks" else b"blockIdx", b"x")
        return (
            index(reader, b"blockDim", b"x")
            if name in (b"size", b"num_threads") and type_.name == b"thread_block"
            else terms.new("given", (), SIZE, made_of.INPUT)
        )
    if type_.name not in (_TILE, b"coalesced_group"):
        return None
    size = next((item for item in type_.arguments[:1] if isinstance(item, int) and item > 0), 32)
    if name == b"thread_rank":
        return lane(reader, size)
    if name in (b"meta_group_rank", b"meta_group_size"):
        return terms.binary(
            "/", thread if name == b"meta_group_rank" else index(reader, b"blockDim", b"x"), terms.number(size)
        )
    if name in (b"size", b"num_threads"):
        return terms.number(size, UNSIGNED) if type_.name == _TILE else terms.binary("+", lane(reader), terms.number(1))
    mask = terms.number(-1, UNSIGNED) if type_.name == _TILE and size == 32 else group if type_.name == _TILE else None
    return _across_lanes(reader, node, b"syncwarp" if name == b"sync" else name, mask, values, size)


def method(reader: Reader, node: "Node", this: Location, name: bytes, arguments: Sequence[Argument]) -> Term | None:
    type_, whole = reader.type_at(this), reader.read(this, node) if isinstance(this, Variable) else None
    values = [reader.read(argument.location, argument.node) for argument in arguments]
    if type_.name in _CUB_BLOCK:
        reader.add(Does.BARRIER, node)
    elif type_.name in _CUB_WARP:
        reader.add(Does.CROSS_LANES, node, reader.terms.number(-1, UNSIGNED), name=name)
    if is_collective_class(type_.name):
        for argument in arguments[1:]:
            reader.spoil(argument.location, node)
        return reader.terms.unknown(
            next((item for item in type_.arguments if isinstance(item, Type)), UNKNOWN), *values
        )
    if type_.name.startswith(b"atomic") or (type_.kind == "unknown" and name.startswith((b"fetch_", b"compare_ex"))):
        return atomic_member(reader, node, this, name, arguments, values)
    return _group_member(reader, node, whole, name, values) if whole else None
