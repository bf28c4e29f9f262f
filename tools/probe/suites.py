"""The files of probes: which headers each includes, and which of their names it uses."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind, Type

from hipport.database.rows import load_database
from tools.derive_mappings.declarations import ALIASES, RECORDS
from tools.probe.calls import FUNCTIONS, call_probes
from tools.probe.cub_names import cub_probes
from tools.probe.datatypes import conversion_probes, member_probes, variable_probes
from tools.probe.probes import Probe
from tools.probe.reading import read_declarations
from tools.probe.standard_names import standard_probes
from tools.probe.toolkit import Toolkit

_NOT_INTERNAL = r"operator\W+|(?!_[a-z]|__nv_|__cuda|__u128|\w*(internal|[iI]mpl))\w+"


class Suite(NamedTuple):
    name: str
    headers: tuple[str, ...]
    candidates: Callable[[Toolkit], list[Probe]]
    """The probes for a toolkit, of which nvcc will refuse some."""
    is_deep: bool = True
    """It has device code or templates, which one pass of a compiler does not check in full."""


def _api(name: str, headers: str, files: str, unlisted: str = "", has_overloads: bool = False) -> Suite:
    """`files` says whose declarations are probed, and `unlisted` which names are public although they have no row."""
    included = tuple(headers.split())

    def is_ported(name: str) -> bool:
        row = load_database().name(name.encode())
        return not row.is_blocked if row else bool(name and re.fullmatch(unlisted, name))

    def candidates(toolkit: Toolkit) -> list[Probe]:
        declarations = read_declarations(toolkit, included)
        own = [each for each in declarations if re.match(files, Path(each.location.file.name).name)]
        ported = [each for each in own if is_ported(each.spelling)]
        functions = (each for each in ported if each.kind in FUNCTIONS)
        probes = [probe for each in functions for probe in call_probes(each, each.spelling, has_overloads)]
        probes += _probes_of_types(ported)
        probes += conversion_probes([each for each in ported if each.kind in RECORDS and each.is_definition()])
        return list({probe.code: probe for probe in probes}.values())

    return Suite(name, included, candidates)


def _probes_of_types(declarations: Iterable[Cursor]) -> Iterator[Probe]:
    """Of the names for one type, the shortest stands for all in the probes of its members."""
    types: dict[str, Type] = {}
    for each in declarations:
        if each.kind in (*ALIASES, *RECORDS, CursorKind.ENUM_DECL):
            types[each.spelling] = each.type.get_canonical()
    shortest = {types[name].spelling: name for name in sorted(types, key=len, reverse=True)}
    for name, type_ in types.items():
        yield from variable_probes(name, type_)
        if shortest[type_.spelling] == name:
            yield from member_probes(name, type_)


API_SUITES = (
    _api("runtime", "cuda_runtime.h", r"cuda_runtime|driver_|library_|channel_|(texture|surface)_types", "", True),
    _api("driver", "cuda.h", r"cuda\.h"),
    _api("vectors", "cuComplex.h", r"vector_|cuComplex|(texture|surface)_indirect", _NOT_INTERNAL),
    _api("intrinsics", "cuda_runtime.h", r"sm_\d|device_(atomic_|double_)?functions|math_functions", _NOT_INTERNAL),
    _api("floats", "cuda_fp16.h cuda_bf16.h cuda_fp8.h", r"cuda_(fp16|bf16|fp8)", _NOT_INTERNAL),
    _api("cublas", "cublas_v2.h cublasLt.h", r"cublas"),
    _api("cufft", "cufft.h cufftXt.h", r"cufft|cudalibxt"),
    _api("curand", "curand.h curand_kernel.h curand_mtgp32_host.h", r"curand", r"skipahead\w*", True),
    _api("cusolver", "cusolverDn.h cusolverSp.h cusolverRf.h", r"cusolver"),
    _api("cusparse", "cusparse.h", r"cusparse"),
    _api("nvrtc", "nvrtc.h", r"nvrtc"),
    Suite(
        "cub", ("cuda_fp16.h", "cuda_bf16.h", "cub/cub.cuh"), lambda toolkit: cub_probes(toolkit) + standard_probes()
    ),
)


def api_suites(toolkit: Toolkit) -> list[Suite]:
    """Those whose headers a toolkit has."""
    return [suite for suite in API_SUITES if all(map(toolkit.find, suite.headers))]


def header_suites(toolkit: Toolkit, in_batches: bool = False) -> list[Suite]:
    """For the standard headers that CUDA's bring in. Those that are ported alike share a suite, named after one.

    A batch holds all that need the same helpers. That is quicker, but one header can then make up for another.
    """
    alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    listed = [row.cuda for row in load_database() if row.kind == "header" and not (row.is_blocked or row.releases)]
    for header in [*listed, "thrust/device_vector.h"]:
        if not header.endswith(".hpp") and toolkit.find(header) and not _is_only_for_other_headers(header):
            row = load_database().header(header)
            port = ("" if in_batches else row.hip, row.needs) if row else (header, ())
            alike.setdefault(port, []).append(header)
    return [Suite(min(each, key=len), tuple(each), lambda _: standard_probes(), False) for each in alike.values()]


def _is_only_for_other_headers(header: str) -> bool:
    """CUDA refuses these alone, or they need OpenGL's."""
    return bool(re.search(r"^crt/|GL|_gl_|^cublas(_api)?\.h|^curand_(?!kernel|mtgp32_host)", header))
