"""The kinds of value that generated kernels compute with."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    spelling: str
    code: str
    """How `struct` reads it. A bfloat16 is read as the upper half of a float."""
    fraction_bits: int = 0
    """0 for an integer."""
    least_exponent: int = 0
    """Of a normal number."""
    header: str = ""

    @property
    def array(self) -> str:
        """The kernel's parameter that holds inputs of this kind."""
        return f"{self.name}s"


KINDS = {
    kind.name: kind
    for kind in (
        Kind("char", "signed char", "b"),
        Kind("uchar", "unsigned char", "B"),
        Kind("short", "short", "h"),
        Kind("ushort", "unsigned short", "H"),
        Kind("int", "int", "i"),
        Kind("uint", "unsigned", "I"),
        Kind("long", "long long", "q"),
        Kind("ulong", "unsigned long long", "Q"),
        Kind("size", "size_t", "Q"),
        Kind("float", "float", "f", 23, -126),
        Kind("double", "double", "d", 52, -1022),
        Kind("half", "__half", "e", 10, -14, "cuda_fp16.h"),
        Kind("bfloat", "__nv_bfloat16", "f", 7, -126, "cuda_bf16.h"),
        Kind("count", "int", "i"),  # From 0 to 70.
        Kind("small", "float", "f", 23, -126),  # Finite, and at most 8 in magnitude.
    )
}
