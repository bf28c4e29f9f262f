"""Find the ROCm installation to compile with."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hipport import programs
from hipport.errors import HipportError
from hipport.toolchain.cache import cache_dir

INSTALL_COMMAND = "hipport toolchain install"
FRONTS_MARKER = ".hipport-fronts"
"""A folder that holds this file is one of `hipport env`: its nvcc and hipcc only lead back to hipport."""


class Rocm(NamedTuple):
    """A ROCm root: AMD's /opt/rocm, a distribution's /usr, or the one that hipport unpacks."""

    root: Path
    origin: str = ""
    """How it was found, for `hipport doctor`."""

    @property
    def hipcc(self) -> Path:
        return self.root / "bin" / "hipcc"

    @property
    def include(self) -> Path:
        return self.root / "include"

    @property
    def version(self) -> str:
        """HIP's version as `major.minor.patch`, or an empty string if the headers are missing."""
        header = self.include / "hip" / "hip_version.h"
        lines = header.read_text().splitlines() if header.is_file() else []
        macros = {words[1]: words[2] for words in map(str.split, lines) if len(words) == 3}
        return ".".join(filter(None, (macros.get(f"HIP_VERSION_{part}") for part in ("MAJOR", "MINOR", "PATCH"))))

    @property
    def short_version(self) -> str:
        return ".".join(self.version.split(".")[:2])

    def llvm_tool(self, name: str) -> Path:
        """A program of the LLVM that hipcc drives, such as `clang++` or `opt`."""
        for folder in self._llvm_folders():
            if (folder / name).is_file():
                return folder / name
        raise HipportError(f"the ROCm in {self.root} has no {name}; `{INSTALL_COMMAND}` unpacks one that does")

    def tool(self, name: str) -> Path | None:
        """One of ROCm's own programs, such as `hipify-perl`. Distributions package them apart, so it may be absent."""
        own = self.root / "bin" / name
        return own if own.is_file() else which_real(name)

    def _llvm_folders(self) -> Iterator[Path]:
        yield self.root / "llvm" / "bin"
        yield self.root / "lib" / "llvm" / "bin"
        # Distributions keep several LLVMs side by side, and only hipconfig knows which one is hipcc's.
        if hipconfig := self.tool("hipconfig"):
            answer = programs.run([hipconfig, "--hipclangpath"]).text.strip()
            for clang in sorted(Path(answer).glob("clang++*")) if answer else ():
                yield clang.resolve().parent


def which_real(name: str) -> Path | None:
    """Look a program up on PATH, passing over the fronts of `hipport env`."""
    for folder in os.get_exec_path():
        found = shutil.which(name, path=folder)
        if found and not is_front(Path(found)):
            return Path(found).absolute()
    return None


def is_front(program: Path) -> bool:
    return (program.resolve().parent / FRONTS_MARKER).exists()


def cached_root() -> Path:
    """Where `hipport toolchain install` puts its ROCm."""
    return cache_dir() / "rocm"


def find_rocm() -> Rocm | None:
    """Try ROCM_PATH, PATH, the usual install places and then the cache, so that an installed ROCm always wins."""
    return next((rocm for rocm in _candidates() if rocm.hipcc.is_file() and not is_front(rocm.hipcc)), None)


def require_rocm() -> Rocm:
    if rocm := find_rocm():
        return rocm
    raise HipportError(f"hipcc was not found; run `{INSTALL_COMMAND}`, or set ROCM_PATH to an installed ROCm")


def _candidates() -> Iterator[Rocm]:
    if named := os.environ.get("ROCM_PATH"):
        yield Rocm(Path(named).absolute(), "ROCM_PATH")
    if hipcc := which_real("hipcc"):
        # AMD's packages link /usr/bin/hipcc to the real root.
        yield Rocm(hipcc.resolve().parent.parent, "PATH")
    versioned = sorted(Path("/opt").glob("rocm-[0-9]*"), key=_release, reverse=True)
    for root in (Path("/opt/rocm"), *versioned, Path("/usr/local"), Path("/usr")):
        yield Rocm(root, "a usual install place")
    yield Rocm(cached_root(), "hipport's cache")


def _release(root: Path) -> list[int]:
    return [int(part) for part in root.name.removeprefix("rocm-").split(".") if part.isdecimal()]
