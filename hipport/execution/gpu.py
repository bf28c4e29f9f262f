"""Runs a program on a real GPU, with the vendor's own runtime."""

import os
from collections.abc import Iterator
from pathlib import Path

from hipport.errors import HipportError
from hipport.execution.building import compile_files, compilers_for, describe_build, link
from hipport.execution.places import Place
from hipport.execution.process import run_process
from hipport.execution.program import BuiltProgram, Extras, Program, RunOptions, RunOutcome
from hipport.execution.runtime_build import compile_extras
from hipport.toolchain import gpus
from hipport.toolchain.cuda import require_nvcc
from hipport.toolchain.rocm import find_rocm, require_rocm
from hipport.toolchain.survey import amd_obstacle


def has_gpu(place: Place) -> bool:
    """Whether this machine has a GPU that can run the place's code."""
    return not missing_for(place)


def missing_for(place: Place) -> str:
    """Why it has none, or nothing."""
    if not (gpus.has_nvidia_gpu() if place.is_cuda else gpus.installed_targets()):
        filters = [name for name in gpus.VISIBILITY[-1 if place.is_cuda else 0 :] if name in os.environ]
        given = f" with {' and '.join(f'{name}={os.environ[name]}' for name in filters)}" if filters else ""
        return f"no {'NVIDIA' if place.is_cuda else 'AMD'} GPU was found{given}"
    return "" if place.is_cuda else amd_obstacle(find_rocm())


def require_gpu(place: Place) -> None:
    # Under WSL only the user knows whether the GPU is AMD's.
    if not (place.is_emulated or has_gpu(place) or (gpus.is_wsl() and not place.is_cuda)):
        raise HipportError(f"{missing_for(place)}; --on {'cpu:cuda' if place.is_cuda else 'cpu:gfx942'} emulates one")


class GpuEngine:
    def __init__(self, place: Place) -> None:
        self._place = place

    def build(self, program: Program, extras: Extras) -> BuiltProgram:
        require_gpu(self._place)
        compilers = compilers_for(self._place, program, extras)
        compiled = compile_files(compilers, program)
        objects = [*(file.host_object for file in compiled), *compile_extras(compilers, extras)]
        options = (*extras.link_options, *_search_path(self._place))
        return describe_build(self._place, link(compilers, program, objects, options), compiled, extras)

    def run(self, build: BuiltProgram, options: RunOptions) -> RunOutcome:
        return run_process(build, options, {})


def _search_path(place: Place) -> Iterator[str]:
    """The loader may not know the toolkit's libraries, or may know another release's. LD_LIBRARY_PATH still wins."""
    root = require_nvcc().root if place.is_cuda else require_rocm().root
    if root != Path("/usr") and (place.is_cuda or not require_rocm().is_cached):
        for folder in filter(Path.is_dir, (root / "lib64", root / "lib")):
            yield from ("-Xlinker", "-rpath", "-Xlinker", str(folder))
