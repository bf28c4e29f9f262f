"""Tell sources that belong to another GPU toolchain, such as SYCL's, which no CUDA or HIP build can compile."""

import re

from hipport.rules.unit import Unit
from hipport.syntax.directives import Include
from hipport.text import suffixes

_HEADERS = {
    "SYCL": r"(?:sycl/|CL/)?sycl\.hpp|dpct/.*|syclcompat\.hpp",
    "MUSA": r"musa(?:_runtime(?:_api)?)?\.h",
    "MACA": r"(?:mcr/)?mc_runtime(?:_api)?\.h",
    "Metal": r"metal_stdlib",
}
_CUDA_ALONE = (b"__device__", b"__shared__", b"threadIdx", b"blockIdx")
_QUALIFIERS = {b"__aicore__": "Ascend C", b"__mlu_global__": "BANG C", b"__mlu_entry__": "BANG C"}


def other_backend(unit: Unit) -> str | None:
    """The toolchain that every build of a source needs. A source that also shows CUDA's headers has none."""
    if unit.is_cuda_file or suffixes.has_suffix(unit.source.path, suffixes.CUDA_HEADERS):
        return None
    backends = unit.always_visible.union(_own_backends)
    if not backends or any(_is_cudas(unit, include) for include in unit.code.includes):
        return None
    return None if unit.always_visible.any(_always_includes_cuda) else min(backends)


def _certain_includes(unit: Unit) -> list[Include]:
    outside = (item for item in unit.code.includes if not item.is_probe and item not in unit.project_includes)
    return [include for include in outside if include.start not in unit.code.conditional_spans]


def _own_backends(unit: Unit) -> set[str]:
    code = unit.code
    paths = [include.path for include in _certain_includes(unit)]
    found = {name for name, pattern in _HEADERS.items() for path in paths if re.fullmatch(pattern, path)}
    marks = [mark for mark in code.occurrences(*_QUALIFIERS) if not code.directive_at(mark.start)]
    if marks and (unit.database.known_among(_cuda_like(unit)) or not code.words.isdisjoint(_CUDA_ALONE)):
        marks = [mark for mark in marks if mark.start not in code.conditional_spans]
    return found | {_QUALIFIERS[mark.text] for mark in marks}


def _cuda_like(unit: Unit) -> frozenset[bytes]:
    return frozenset(word for word in unit.code.words if word.lower().startswith(b"cu"))


def _is_cudas(unit: Unit, include: Include) -> bool:
    return include not in unit.project_includes and unit.database.header(include.path) is not None


def _always_includes_cuda(unit: Unit) -> bool:
    return any(_is_cudas(unit, include) for include in _certain_includes(unit))
