"""NVIDIA's compiler and the headers that are probed."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hipport.toolchain.cache import cache_dir
from hipport.toolchain.cuda import Nvcc
from tools.derive_mappings.headers import pinned_wheels, unpack_headers

LIBRARIES = {
    "cublas": "cublas_v2.h",
    "cufft": "cufft.h",
    "curand": "curand.h",
    "cusolver": "cusolverDn.h",
    "cusparse": "cusparse.h",
    "nvrtc": "nvrtc.h",
}
"""Those that nvcc may be installed without, each with one of its headers."""


class Toolkit(NamedTuple):
    nvcc: Nvcc
    folders: tuple[Path, ...]

    def find(self, header: str) -> Path | None:
        return next((folder / header for folder in self.folders if (folder / header).exists()), None)

    @property
    def include_options(self) -> list[str]:
        return [f"-I{folder}" for folder in self.folders]


def toolkit_with(nvcc: Nvcc, libraries: Iterable[str]) -> Toolkit:
    """The headers of a library that is not installed come from its pinned wheel."""
    generation = int(nvcc.version().partition(".")[0])
    folders = [nvcc.include, nvcc.include / "cccl"]  # CUDA 13 keeps CUB, Thrust and libcu++ there
    for library in libraries:
        if not (nvcc.include / LIBRARIES[library]).is_file():
            for wheel in (wheel for wheel in pinned_wheels(generation) if library in wheel):
                folders.append(cache_dir() / "cuda-libraries" / wheel.replace("==", "-"))
                unpack_headers(wheel, folders[-1])
    return Toolkit(nvcc, tuple(folders))
