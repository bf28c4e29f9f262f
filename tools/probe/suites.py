"""The files of probes: which headers each includes, and which of their names it uses."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind

from hipport.database.rows import load_database
from tools.derive_mappings.declarations import ALIASES, RECORDS
from tools.probe.calls import FUNCTIONS, call_probes
from tools.probe.cub_names import cub_probes
from tools.probe.datatypes import conversion_probes, type_probes
from tools.probe.probes import Probe
from tools.probe.reading import read_declarations
from tools.probe.standard_names import standard_probes

_NOT_INTERNAL = r"operator\W+|(?!_[a-z]|__nv_|__cuda|\w*(internal|[iI]mpl))\w+"


class Suite(NamedTuple):
    name: str
    headers: tuple[str, ...]
    candidates: Callable[[Path], list[Probe]]
    """The probes for an include folder, of which nvcc will refuse some."""
    has_device_code: bool = True


def _api(name: str, headers: str, files: str, unlisted: str = "", has_overloads: bool = False) -> Suite:
    """`files` says whose declarations are probed, and `unlisted` which names are public although they have no row."""
    included = tuple(headers.split())

    def is_ported(name: str) -> bool:
        row = load_database().name(name.encode())
        return not row.is_blocked if row else bool(name and re.fullmatch(unlisted, name))

    def candidates(include: Path) -> list[Probe]:
        declarations = read_declarations(include, included)
        own = [each for each in declarations if re.match(files, Path(each.location.file.name).name)]
        ported = [each for each in own if is_ported(each.spelling)]
        probes = [probe for declaration in ported for probe in _probes_of(declaration, has_overloads)]
        probes += conversion_probes([each for each in ported if each.kind in RECORDS and each.is_definition()])
        return list({probe.code: probe for probe in probes}.values())

    return Suite(name, included, candidates)


def _probes_of(declaration: Cursor, has_overloads: bool) -> Iterator[Probe]:
    name = declaration.spelling
    if declaration.kind in FUNCTIONS:
        yield from call_probes(declaration, name, has_overloads)
    elif declaration.kind in ALIASES:
        yield from type_probes(name, declaration.underlying_typedef_type.get_canonical())
    elif declaration.kind in (*RECORDS, CursorKind.ENUM_DECL):
        yield from type_probes(name, declaration.type.get_canonical())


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
    Suite("cub", ("cuda_fp16.h", "cuda_bf16.h", "cub/cub.cuh"), lambda include: cub_probes(located("cub", include))),
)


def header_suites(include: Path) -> list[Suite]:
    """For the standard headers that CUDA's bring in. Those that are ported alike share a suite, named after one."""
    alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    listed = [row.cuda for row in load_database() if row.kind == "header" and not row.is_blocked]
    for header in [*listed, "cub/cub.cuh", "thrust/device_vector.h"]:
        if header.endswith((".h", ".cuh")) or "." not in header:
            row = load_database().header(header)
            if located(header, include).is_file() and not _is_only_for_other_headers(header):
                alike.setdefault((row.hip, row.needs) if row else (header, ()), []).append(header)
    return [Suite(min(each, key=len), tuple(each), lambda _: standard_probes(), False) for each in alike.values()]


def _is_only_for_other_headers(header: str) -> bool:
    """CUDA refuses these alone, or they need OpenGL's."""
    return bool(re.search(r"^crt/|GL|_gl_|^cublas(_api)?\.h|^curand_(?!kernel|mtgp32_host)", header))


def located(path: str, include: Path) -> Path:
    """CUDA 13 keeps CUB, Thrust and libcu++ in a folder of their own."""
    return include / path if (include / path).exists() else include / "cccl" / path


def suites_for(include: Path) -> list[Suite]:
    """Those whose headers a toolkit has."""
    present = [suite for suite in API_SUITES if all(located(header, include).is_file() for header in suite.headers)]
    return present + header_suites(include)
