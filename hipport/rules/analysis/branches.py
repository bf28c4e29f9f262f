"""Which `#if` branches the ported code takes when hipcc compiles it."""

import re
from collections.abc import Iterator
from itertools import islice

from hipport.rules.analysis.macros import Build, Reading, changed_macros, nesting
from hipport.rules.analysis.platforms import HIP_ON_NVIDIA, IGNORED, ignored_macros, includes_hip, tested
from hipport.rules.unit import Unit
from hipport.syntax.conditions import (
    UNDEFINED,
    KnownMacros,
    Outcomes,
    Presence,
    Replacement,
    condition_text,
    condition_value,
    outcomes,
    skipped,
)
from hipport.syntax.directives import Directive, Include
from hipport.syntax.spans import Spans

_PLATFORM: KnownMacros = {
    b"__HIP_PLATFORM_AMD__": 1,
    b"__HIP_PLATFORM_NVIDIA__": UNDEFINED,
    b"__HIP_PLATFORM_NVCC__": UNDEFINED,
}
_HIPCC: KnownMacros = {b"__HIPCC__": 1, b"__HIP__": 1}
_NVCC_ONLY = (b"__CUDACC__", b"__NVCC__", b"__CUDA_ARCH__", b"__CUDA__")
_GPU_COMPILER = (b"__CUDACC__", b"__NVCC__", b"HIPPORT_NVCC")
_MOST_SOURCES = 64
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
    taken = outcomes(unit.code, known)
    stock = outcomes(unit.code, {**known, **dict.fromkeys(_NVCC_ONLY, UNDEFINED)})
    native = unit.analysis(native_conditions)
    anywhere = outcomes(unit.code, {})  # `#if 0` is skipped on every platform, and is ported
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


def _ported_condition(unit: Unit, line: Directive) -> bytes:
    text = condition_text(unit.code, line, unit.analysis(absent_headers))
    undefined = unit.analysis(_never_defined)
    if not unit.analysis(_unheeded) and line.start in unit.analysis(native_conditions):
        undefined = undefined.union(_NVCC_ONLY)
    return re.sub(rb"\w+", lambda word: IGNORED if word[0] in undefined else word[0], text) if undefined else text


def _never_defined(unit: Unit) -> frozenset[bytes]:
    return unit.analysis(_unheeded).union(unit.analysis(ignored_macros))


def _taken(unit: Unit, arch: int | Presence) -> Outcomes:
    if not unit.code.conditionals:
        return {}
    known = {
        **_PLATFORM,
        **dict.fromkeys(map(str.encode, unit.settings.amd_macros), 1),
        **dict.fromkeys((*_HIPCC, *_GPU_COMPILER) if unit.is_cuda_file or arch is not UNDEFINED else (), 1),
        **dict.fromkeys(ARCH_MACROS, arch),
        **level_macros(unit),
        IGNORED: UNDEFINED,
    }

    def initial(first: Unit, name: bytes) -> Presence | None:
        """A macro that the project derives from the level is not the build's to set."""
        return UNDEFINED if first.visible.has(changed_macros, name) and _compares_level(first, name) else None

    includers = unit.context.includers or (lambda _: ())
    return Reading(unit, Build(known.get, initial, _ported_condition, includers)).outcomes()


def depends_on_level(unit: Unit, line: Directive) -> bool:
    """Whether a condition compares the architecture or CUDA's version, itself or through the project's macros.

    Asking only whether `__CUDA_ARCH__` is defined tells the two passes apart, and does not count.
    """
    text = condition_text(unit.code, line)
    return any(_compares_level(source, text) for source in unit.analysis(with_includers))


def with_includers(unit: Unit) -> list[Unit]:
    """A source and the nearest of the files whose macros it may be given."""
    found = {unit.source.path: unit}
    pending = [unit]
    while pending and unit.context.includers and len(found) < _MOST_SOURCES:
        new = [item for item in unit.context.includers(pending.pop().source.path) if item.source.path not in found]
        found.update((item.source.path, item) for item in new)
        pending += new
    return list(found.values())


def _compares_level(unit: Unit, condition: bytes) -> bool:
    levels = unit.analysis(_level_names)
    if not unit.visible.any(_names_a_level):
        return False
    texts, followed, found = [condition], set(), set()
    for text in texts:
        found |= levels.intersection(re.findall(rb"\w+", re.sub(rb"\bdefined[\s(]*\w+", b"", text)))
        for name in re.findall(rb"\b[A-Za-z_]\w*", text):
            if name not in followed and name not in levels and len(texts) < _MOST_SOURCES:
                followed.add(name)
                texts += islice(_sources_of(unit, name), _MOST_SOURCES)
    return bool(found) and any(re.search(rb"[<>]|[=!]=", text) for text in texts)


def _level_names(unit: Unit) -> set[bytes]:
    return {*ARCH_MACROS, *level_macros(unit)}


def _names_a_level(unit: Unit) -> bool:
    return not unit.code.words.isdisjoint(unit.analysis(_level_names))


def _sources_of(unit: Unit, name: bytes) -> Iterator[bytes]:
    """The bodies of a macro, and the conditions that choose between them."""
    for header in unit.visible.holding(changed_macros, name).in_any_order():
        around, groups = header.analysis(nesting)
        for start, value in changed_macros(header)[name]:
            if isinstance(value, Replacement):
                yield value.body
                group = groups[around[start].start] if start in around else []
                yield from (condition_text(header.code, branch.directive) for branch in group)


def taken_on_device(unit: Unit) -> Outcomes:
    major, minor = unit.settings.compute_capability
    return _taken(unit, major * 100 + minor * 10)


def skipped_on_device(unit: Unit) -> Spans:
    return skipped(unit.code, unit.analysis(taken_on_device))


def skipped_on_host(unit: Unit) -> Spans:
    return skipped(unit.code, _taken(unit, UNDEFINED))


def unseen(unit: Unit) -> Spans:
    """Code that an AMD build compiles neither for the device nor for the host, so its hazards are none."""
    on_device = unit.analysis(taken_on_device)
    if False not in on_device.values() or not any(
        source.visible.any(_tells_passes_apart) for source in unit.analysis(with_includers)
    ):
        return skipped(unit.code, on_device)
    host_skips = unit.analysis(skipped_on_host)

    def is_host_code(start: int) -> bool:
        function = unit.scopes.function_at(start)
        return not (function and unit.scopes.runs_on_device(function) and b"__host__" not in function.qualifiers)

    dead = []
    for branch in (branch for group in unit.code.conditionals for branch in group):
        if on_device[branch.directive.start] is False and (
            branch.start in host_skips or not is_host_code(branch.start) or _is_for_other_gpus(unit, branch.directive)
        ):
            dead.append((branch.start, branch.end))
    return Spans(dead)


def _tells_passes_apart(unit: Unit) -> bool:
    return not unit.code.words.isdisjoint((*ARCH_MACROS, *_HIPCC, *_NVCC_ONLY, *_GPU_COMPILER))


def _is_for_other_gpus(unit: Unit, line: Directive) -> bool:
    text = condition_text(unit.code, line)
    return re.search(rb"ARCH_*\s*\)?\s*[<>]", text) is not None
