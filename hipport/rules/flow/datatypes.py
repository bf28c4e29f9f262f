"""C++ types, as far as the analysis tells them apart, and those that the language and CUDA supply."""

from functools import cache, lru_cache
from math import inf
from typing import Literal, NamedTuple

from hipport.syntax.lexer import pattern_for

Kind = Literal["unknown", "open", "void", "integer", "real", "pointer", "array", "record"]
"""An open type is a parameter of the template that is being read."""


class Type(NamedTuple):
    kind: Kind = "unknown"
    bits: int = 0
    is_signed: bool = True
    name: bytes = b""
    """Of a record, or of the template's parameter."""
    element: "Type | None" = None
    """What a pointer points to, or what an array or one of CUDA's vectors holds."""
    arguments: "tuple[Type | int | None, ...]" = ()
    is_volatile: bool = False
    alias: bytes = b""
    """Its name, if that may mean another type in another build or instantiation."""

    @property
    def limits(self) -> tuple[float, float]:
        if self.kind != "integer":
            return -inf, inf
        return (-(1 << self.bits - 1), (1 << self.bits - 1) - 1) if self.is_signed else (0, (1 << self.bits) - 1)


UNKNOWN, VOID = Type(), Type("void")
BOOL, INT, UNSIGNED = Type("integer", 1, False), Type("integer", 32), Type("integer", 32, False)
LONG, SIZE = Type("integer", 64), Type("integer", 64, False)
HALF, FLOAT, DOUBLE = Type("real", 16), Type("real", 32), Type("real", 64)
DIM3 = Type("record", name=b"dim3", element=UNSIGNED)

_QUALIFIERS = frozenset(
    b"const volatile static extern inline constexpr constinit typename struct class union enum mutable register "
    b"thread_local friend virtual explicit typedef template __device__ __host__ __global__ __shared__ __constant__ "
    b"__managed__ __restrict__ __restrict __forceinline__ __inline__ __inline __noinline__ __grid_constant__".split()
)
_MOST_PARTS = 200
_SIZES = frozenset(b"unsigned signed long short char int double".split())


def pointer_to(element: Type) -> Type:
    return Type("pointer", 64, False, b"", element)


@cache
def built_in() -> dict[bytes, Type]:
    types = {b"void": VOID, b"bool": BOOL, b"float": FLOAT, b"double": DOUBLE, b"dim3": DIM3}
    for name, bits in ((b"char", 8), (b"short", 16), (b"int", 32), (b"long", 64), (b"longlong", 64)):
        signed, unsigned = (INT, UNSIGNED) if bits == 32 else (Type("integer", bits), Type("integer", bits, False))
        types |= {name: signed, b"u" + name: unsigned}
        for form in (b"int%d_t", b"int_least%d_t"):
            types |= {form % bits: signed, b"u" + form % bits: unsigned}
    vectors = [name for name in types if name.isalpha() and types[name].bits > 1]
    for name in vectors:
        for tail in (b"1", b"2", b"3", b"4", b"4_16a", b"4_32a"):
            types[name + tail] = Type("record", name=name + tail, element=types[name])
    for name in (b"half", b"__half", b"nv_half", b"nv_bfloat16", b"__nv_bfloat16", b"__hip_bfloat16"):
        types |= {name: HALF, name + b"2": Type("record", name=b"half2", element=HALF)}
    types |= dict.fromkeys((b"size_t", b"uintptr_t", b"uintmax_t"), SIZE)
    types |= dict.fromkeys((b"ptrdiff_t", b"ssize_t", b"intptr_t", b"intmax_t", b"off_t", b"clock_t"), LONG)
    types |= {
        b"float_t": FLOAT,
        b"double_t": DOUBLE,
        b"__int128": Type("integer", 128),
        b"__int128_t": Type("integer", 128),
    }
    types |= {
        b"int_fast8_t": types[b"char"],
        b"uint_fast8_t": types[b"uchar"],
        b"__uint128_t": Type("integer", 128, False),
    }
    types |= {b"%sint_fast%d_t" % (sign, bits): types[sign + b"long"] for sign in (b"", b"u") for bits in (16, 32, 64)}
    types |= dict.fromkeys((b"cuComplex", b"cuFloatComplex", b"cufftComplex"), types[b"float2"])
    types |= dict.fromkeys((b"cuDoubleComplex", b"cufftDoubleComplex"), types[b"double2"])
    return types | {b"u_char": types[b"uchar"], b"cufftReal": FLOAT, b"cufftDoubleReal": DOUBLE}


def is_intricate(type_: Type) -> bool:
    """Aliases of aliases can make a type that takes ever longer to compare."""
    parts = [type_]
    for part in parts:
        if len(parts) > _MOST_PARTS:
            return True
        parts += (item for item in (part.element, *part.arguments) if isinstance(item, Type))
    return False


def promoted(type_: Type) -> Type:
    return INT if type_.kind == "integer" and type_.bits < 32 else type_


def common(left: Type, right: Type) -> Type:
    """The type of an arithmetic operation."""
    if left.kind == right.kind == "integer":
        if left.bits != right.bits:
            return promoted(left if left.bits > right.bits else right)
        return promoted(right if left.is_signed else left)
    if left.kind == right.kind == "real":
        return left if left.bits >= right.bits else right
    if {left.kind, right.kind} == {"real", "open"} and DOUBLE in (*left.arguments, *right.arguments):
        return DOUBLE
    for kind in ("pointer", "array", "record", "real", "unknown"):
        if kind in (left.kind, right.kind):
            return left if left.kind == kind else right
    return left if left.kind == "open" else right


class Spelling(NamedTuple):
    """A type as it is written, such as `const ns::Name<A, B>::Inner *`."""

    path: tuple[tuple[bytes, tuple[bytes, ...]], ...]
    """Each name, with its template arguments."""
    stars: int
    is_volatile: bool


def split_list(text: bytes) -> list[bytes]:
    """The items between the commas that no bracket holds."""
    items, start, depth = [], 0, 0
    for mark in pattern_for(rb"->|<<|[<>]=|[,<>(){}\[\]]").finditer(text):
        depth += (mark[0] in b"<({[") - (mark[0] in b">)}]")
        if mark[0] == b"," and depth <= 0:
            items.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*items, text[start:].strip()] if items or text.strip() else []


@lru_cache(maxsize=4096)
def spelling(text: bytes) -> Spelling:
    """Of several names in a row, the last is the type and the others are macros for qualifiers."""
    path: list[tuple[bytes, tuple[bytes, ...]]] = []
    sizes: list[bytes] = []
    stars = depth = opening = 0
    before = b""
    for token in pattern_for(rb"\w+|::|<<|\S").finditer(text):
        word = token[0]
        if word in b"<(" or word in b">)":
            depth += 1 if word in b"<(" else -1
            opening = token.end() if depth == 1 and word in b"<(" else opening
            if not depth and path and word == b">":
                path[-1] = path[-1][0], tuple(split_list(text[opening : token.start()]))
            elif not depth and path and path[-1][0] != b"decltype":
                path.pop()
        elif depth or word in _QUALIFIERS:
            continue
        elif word in _SIZES:
            sizes.append(word)
        elif word == b"*":
            stars += 1
        elif (word[:1].isalpha() or word.startswith(b"_")) and not stars:
            is_qualifier = before != b"::" and path and path[-1][0] in built_in() and word not in built_in()
            is_call = pattern_for(rb"\s*\(").match(text, token.end())
            path = path if is_qualifier and not is_call else [*(path if before == b"::" or is_call else ()), (word, ())]
        before = word
    if sizes and not (path and path[-1][0] == b"__int128"):
        base = next((name for name in (b"double", b"char", b"short", b"long") if name in sizes), b"int")
        path = [(b"u" * (b"unsigned" in sizes) + base, ())]
    return Spelling(tuple(path), stars, b"volatile" in text.partition(b"*")[0].split())
