"""Which `#if` branches the ported code takes when hipcc compiles it."""

import re

from hipport.rules.analysis.platforms import HIP_ON_NVIDIA, ignored_macros, includes_hip, tested
from hipport.rules.unit import Unit
from hipport.syntax.conditions import UNDEFINED, KnownMacros, Outcomes, Presence, condition_value, outcomes, skipped
from hipport.syntax.directives import Include
from hipport.syntax.spans import Spans

_PLATFORM: KnownMacros = {
    b"__HIP_PLATFORM_AMD__": 1,
    b"__HIP_PLATFORM_NVIDIA__": UNDEFINED,
    b"__HIP_PLATFORM_NVCC__": UNDEFINED,
}
_HIPCC: KnownMacros = {b"__HIPCC__": 1, b"__HIP__": 1}
_NVCC_ONLY = (b"__CUDACC__", b"__NVCC__", b"__CUDA_ARCH__", b"__CUDA__")
ARCH_MACROS = (b"__CUDA_ARCH__", b"HIPPORT_DEVICE_ARCH")


def level_macros(unit: Unit) -> dict[bytes, int]:
    """The values of the version macros, under CUDA's names and under those of version.h."""
    major, minor = unit.settings.cuda_version
    names = {
        major * 1000 + minor * 10: b"CUDA_VERSION CUDART_VERSION __CUDART_API_VERSION HIPPORT_CUDA_LEVEL",
        major * 10000 + minor * 100: b"CUBLAS_VERSION HIPPORT_BLAS_LEVEL",
        major: b"__CUDACC_VER_MAJOR__ CUBLAS_VER_MAJOR HIPPORT_COMPILER_MAJOR HIPPORT_LEVEL_MAJOR",
    }
    minors = b"__CUDACC_VER_MINOR__ CUBLAS_VER_MINOR HIPPORT_COMPILER_MINOR HIPPORT_LEVEL_MINOR"
    return {name: value for value, text in [*names.items(), (minor, minors)] for name in text.split()}


def native_conditions(unit: Unit) -> Spans:
    """The conditions of conditionals that already choose a branch for AMD.

    CUDA's macros must stay undefined there, or the port would take the CUDA branch over the author's.
    """
    code = unit.code
    if code.words.isdisjoint([*_PLATFORM, *_HIPCC]):
        return Spans()
    stock = {**_PLATFORM, **_HIPCC, **dict.fromkeys(_NVCC_ONLY, UNDEFINED)}
    native = [
        group
        for group in code.conditionals
        if any(
            not code.words_in(branch.directive.rest, branch.directive.end).isdisjoint([*_PLATFORM, *_HIPCC])
            and condition_value(code, branch.directive, stock)
            for branch in group
        )
    ]
    return Spans((branch.directive.start, branch.directive.end) for group in native for branch in group)


def nvidia_only(unit: Unit) -> Spans:
    """Code that the compiler's own macros keep from every AMD build. The port leaves it as it is."""
    ignored = dict.fromkeys(unit.analysis(ignored_macros), UNDEFINED)
    if unit.code.words.isdisjoint([*_PLATFORM, *_HIPCC]) and not ignored:
        return Spans()
    known = {**_PLATFORM, **(_HIPCC if unit.is_cuda_file else {}), **ignored}
    taken = outcomes(unit.code, known, follow_defines=False)
    stock = outcomes(unit.code, {**known, **dict.fromkeys(_NVCC_ONLY, UNDEFINED)}, follow_defines=False)
    native = unit.analysis(native_conditions)
    anywhere = outcomes(unit.code, {}, follow_defines=False)  # `#if 0` is skipped on every platform, and is ported
    decided = {start: anywhere[start] is False or (stock if start in native else taken)[start] for start in taken}
    return skipped(unit.code, decided)


def absent_headers(unit: Unit) -> list[Include]:
    """The `__has_include` probes for headers that ROCm has nothing like."""
    probes = (include for include in unit.code.includes if include.is_probe and include not in unit.project_includes)
    return [probe for probe in probes if (row := unit.database.header(probe.path)) and row.is_blocked]


def _unheeded(unit: Unit) -> frozenset[bytes]:
    """The macros that count as undefined where the project's own HIP is ignored.

    A header is read by its includers before its own conditions are rewritten. If it may keep some, all count as kept.
    """
    if unit.settings.own_hip != "ignore" or includes_hip(unit) or not unit.code.words.isdisjoint(HIP_ON_NVIDIA):
        return frozenset()
    return frozenset() if re.search(rb"hipport:\s*off", unit.source.data) else frozenset().union(*unit.analysis(tested))


def _taken(unit: Unit, arch: int | Presence) -> Outcomes:
    known = {
        **_PLATFORM,
        **dict.fromkeys(map(str.encode, unit.settings.amd_macros), 1),
        **dict.fromkeys((*_HIPCC, b"__CUDACC__", b"__NVCC__") if unit.is_cuda_file or arch is not UNDEFINED else (), 1),
        **dict.fromkeys(ARCH_MACROS, arch),
        **level_macros(unit),
        **dict.fromkeys(unit.analysis(ignored_macros), UNDEFINED),
        **dict.fromkeys(unheeded := unit.analysis(_unheeded), UNDEFINED),
    }
    taken = outcomes(unit.code, known, unit.analysis(absent_headers))
    native = unit.analysis(native_conditions)
    if unheeded or not any(native):
        return taken
    stock = outcomes(unit.code, {**known, **dict.fromkeys(_NVCC_ONLY, UNDEFINED)}, unit.analysis(absent_headers))
    return {start: (stock if start in native else taken)[start] for start in taken}


def taken_on_device(unit: Unit) -> Outcomes:
    major, minor = unit.settings.compute_capability
    return _taken(unit, major * 100 + minor * 10)


def skipped_on_device(unit: Unit) -> Spans:
    return skipped(unit.code, unit.analysis(taken_on_device))


def unseen(unit: Unit) -> Spans:
    """Code that an AMD build compiles neither for the device nor for the host, so its hazards are none."""
    on_device = unit.analysis(taken_on_device)
    if unit.code.words.isdisjoint((*ARCH_MACROS, *_HIPCC, *_NVCC_ONLY)):
        return skipped(unit.code, on_device)
    on_host = _taken(unit, UNDEFINED)
    host_skips = skipped(unit.code, on_host)

    def is_host_code(start: int) -> bool:
        function = unit.scopes.function_at(start)
        return not (function and unit.scopes.runs_on_device(function) and b"__host__" not in function.qualifiers)

    dead = []
    for branch in (branch for group in unit.code.conditionals for branch in group):
        tests_level = re.search(rb"ARCH_*\s*\)?\s*[<>]", unit.code.text[branch.directive.rest : branch.start])
        matters_to_host = branch.start not in host_skips and is_host_code(branch.start) and not tests_level
        if on_device[branch.directive.start] is False and not matters_to_host:
            dead.append((branch.start, branch.end))
    return Spans(dead)
