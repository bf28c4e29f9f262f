"""What this machine has, and what that lets each command do."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from hipport import programs
from hipport.database.releases import OLDEST_ROCM, RELEASES
from hipport.errors import HipportError
from hipport.toolchain import cuda, gpus
from hipport.toolchain.rocm import INSTALL_COMMAND, Rocm, cached_root, find_rocm, install_command

LIBRARY_HEADERS = {
    "hipBLAS": "hipblas/hipblas.h",
    "hipBLASLt": "hipblaslt/hipblaslt.h",
    "hipCUB": "hipcub/hipcub.hpp",
    "rocThrust": "thrust/rocthrust_version.hpp",
    "hipSPARSE": "hipsparse/hipsparse.h",
    "hipRAND": "hiprand/hiprand.h",
    "hipFFT": "hipfft/hipfft.h",
    "hipSOLVER": "hipsolver/hipsolver.h",
    "roctx": "roctracer/roctx.h",
    "RCCL": "rccl/rccl.h",
}
# What can be done, and the parts that it takes.
USES = {
    "hipport FILE, port, check, explain": (),
    "port --branch, check --staged and --since": ("git",),
    "cc, env, build of a file": ("ROCm", "g++"),
    "build of a Make project": ("ROCm", "g++", "make"),
    "build of a CMake project": ("ROCm", "g++", "cmake"),
    "run and record --on cpu:gfx942": ("ROCm", "g++"),
    "run and record --on cpu:cuda": ("nvcc", "g++"),
    "verify, on the CPU": ("ROCm", "nvcc", "g++"),
    "run, record and verify on amd": ("ROCm", "AMD GPU"),
    "run, record and verify on nvidia": ("nvcc", "NVIDIA GPU"),
}


class Part(NamedTuple):
    name: str
    works: bool
    detail: str
    remedy: str = ""


def survey() -> list[Part]:
    """In the order in which missing parts are worth adding."""
    rocm = find_rocm()
    tools = [_program(name) for name in ("g++", "make", "cmake", "git")]
    return [*_rocm(rocm), *_other_releases(rocm), *tools, _nvcc(), _amd_gpu(rocm), _nvidia_gpu()]


def _rocm(rocm: Rocm | None) -> list[Part]:
    if rocm is None:
        return [Part("ROCm", False, "not found", INSTALL_COMMAND)]
    where = f"in {rocm.root}, found through {rocm.origin}"
    reinstall = (f"{install_command(each)} --force" for each in RELEASES if rocm.root == cached_root(each))
    repair = next(reinstall, "repair it, or set ROCM_PATH to another")
    if not (rocm.version and _starts(rocm.hipcc)):
        return [Part("ROCm", False, f"{where}, but hipcc does not start or has no headers", repair)]
    if tuple(map(int, rocm.version.split(".")[:2])) < OLDEST_ROCM:
        remedy = f"upgrade ROCm, or run `{INSTALL_COMMAND} --force` and set ROCM_PATH to the result"
        return [
            Part("ROCm", False, "HIP {} {}, but ports need {}.{}".format(rocm.version, where, *OLDEST_ROCM), remedy)
        ]
    missing = [name for name, header in LIBRARY_HEADERS.items() if not (rocm.include / header).is_file()]
    libraries = f"no headers for {', '.join(missing)}" if missing else ", ".join(LIBRARY_HEADERS)
    hipify = rocm.tool("hipify-perl")
    return [
        Part("ROCm", True, f"HIP {rocm.version} {where}"),
        Part("libraries", not missing, libraries, "install those of ROCm's libraries that your code uses"),
        Part("hipify-perl", bool(hipify), str(hipify or "not found, so `build` makes no second pass")),
    ]


def _other_releases(used: Rocm | None) -> list[Part]:
    """Nothing needs a second release, so a missing one has no remedy."""
    return [_release(each) for each in RELEASES if used and used.release != each]


def _release(release: int) -> Part:
    if rocm := find_rocm(release):
        return Part(f"ROCm {release}", True, f"HIP {rocm.version} in {rocm.root}; set ROCM_PATH to that to use it")
    return Part(f"ROCm {release}", False, f"not found; `{install_command(release)}` adds it")


def _starts(hipcc: Path) -> bool:
    try:
        return programs.run([hipcc, "--version"]).status == 0
    except programs.MissingProgramError:
        return False


def _program(name: str) -> Part:
    found = shutil.which(name)
    return Part(name, bool(found), found or "not found", f"install {name}; on Debian, sudo apt-get install {name}")


def _nvcc() -> Part:
    try:
        nvcc = cuda.require_nvcc()
        return Part("nvcc", True, f"{nvcc.version()} in {nvcc.root}")
    except HipportError:
        return Part("nvcc", False, "not found", cuda.INSTALL_COMMAND)


def _amd_gpu(rocm: Rocm | None) -> Part:
    try:
        targets = ", ".join(gpus.installed_targets())
    except HipportError as error:
        return Part("AMD GPU", False, str(error), f"correct or unset {gpus.OVERRIDE}")
    if targets and (obstacle := amd_obstacle(rocm)):
        return Part("AMD GPU", False, f"{targets}, but {obstacle}", obstacle)
    return Part("AMD GPU", bool(targets), targets or "none")


def amd_obstacle(rocm: Rocm | None) -> str:
    """What keeps programs from an AMD GPU that is there, or nothing. Many a laptop has one that was never set up."""
    if rocm and rocm.is_cached:
        return "this ROCm only compiles: install AMD's own packages to use the GPU"
    if not os.access(gpus.KFD_DEVICE, os.R_OK | os.W_OK):
        return f"{gpus.KFD_DEVICE} cannot be opened: join the group render, or pass it to the container"
    return ""


def _nvidia_gpu() -> Part:
    is_there = gpus.has_nvidia_gpu()
    return Part("NVIDIA GPU", is_there, "found" if is_there else "none")
