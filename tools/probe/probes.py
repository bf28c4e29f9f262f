"""A probe, and the file that holds many of them."""

from collections.abc import Sequence
from typing import NamedTuple

HOST = ""
DEVICE = "__device__ "
PREAMBLE = (
    "#include <type_traits>",
    "using probe_kernel = void(int);",
    "template <class T> using probe_type = T;",
    "struct probe_functor { __host__ __device__ unsigned long operator()(int) const; };",
)


class Probe(NamedTuple):
    """One use of a name, as a declaration on one line."""

    subject: str
    kind: str
    code: str
    """`@` stands for a name that no other probe has."""


def source_of(headers: Sequence[str], probes: Sequence[Probe]) -> str:
    lines = [*(f"#include <{header}>" for header in headers), *PREAMBLE]
    lines += [probe.code.replace("@", f"probe_{number}") for number, probe in enumerate(probes)]
    return "\n".join([*lines, ""])


def by_line(headers: Sequence[str], probes: Sequence[Probe]) -> dict[int, Probe]:
    return dict(enumerate(probes, len(headers) + len(PREAMBLE) + 1))
