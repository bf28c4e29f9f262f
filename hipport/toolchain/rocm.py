"""Find the ROCm installation to compile with."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hipport import programs
from hipport.database.releases import DEFAULT_RELEASE, RELEASES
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

    @property
    def release(self) -> int | None:
        """The major version, or None if the headers are missing."""
        major = self.version.partition(".")[0]
        return int(major) if major.isdecimal() else None

    @property
    def is_cached(self) -> bool:
        """Whether it lies where `hipport toolchain install` puts one, however it was found."""
        return self.root in map(cached_root, RELEASES)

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


def cached_root(release: int) -> Path:
    """Where `hipport toolchain install` puts a release. An install cannot be moved, so these names must not change."""
    return cache_dir() / ("rocm" if release == 6 else f"rocm-{release}")


def install_command(release: int | None) -> str:
    return INSTALL_COMMAND if release is None else f"{INSTALL_COMMAND} --release {release}"


def find_rocm(release: int | None = None) -> Rocm | None:
    """Try ROCM_PATH, PATH, the usual install places and then the cache, so that an installed ROCm always wins."""
    present = (_behind_pip(rocm) for rocm in _candidates() if rocm.hipcc.is_file() and not is_front(rocm.hipcc))
    return next((rocm for rocm in present if release is None or rocm.release == release), None)


def require_rocm(release: int | None = None) -> Rocm:
    if rocm := find_rocm(release):
        return rocm
    missing, command = "hipcc" if release is None else f"ROCm {release}", install_command(release)
    raise HipportError(f"{missing} was not found; run `{command}`, or set ROCM_PATH to an installed ROCm")


def _candidates() -> Iterator[Rocm]:
    if named := os.environ.get("ROCM_PATH"):
        yield Rocm(Path(named).absolute(), "ROCM_PATH")
    if hipcc := which_real("hipcc"):
        # AMD's packages link /usr/bin/hipcc to the real root.
        yield Rocm(hipcc.resolve().parent.parent, "PATH")
    if Path(sys.prefix, "bin", "rocm-sdk").is_file():
        yield Rocm(Path(sys.prefix), "hipport's own Python environment")
    versioned = sorted(Path("/opt").glob("rocm-[0-9]*"), key=_version_in_name, reverse=True)
    for root in (Path("/opt/rocm"), *versioned, Path("/usr/local"), Path("/usr")):
        yield Rocm(root, "a usual install place")
    for release in dict.fromkeys((DEFAULT_RELEASE, *RELEASES)):
        yield Rocm(cached_root(release), "hipport's cache")


def _behind_pip(found: Rocm) -> Rocm:
    """What pip puts in an environment's bin/ only starts the real hipcc, and the programs beside it know where that is.

    `rocm-sdk` names the tree with all headers, which it unpacks at the first call. Without `rocm[devel]` it fails, and
    hipconfig names the smaller tree that holds the compiler.
    """
    folder = found.hipcc.parent
    if (folder / "rocm-sdk").is_file() and not (found.include / "hip").is_dir():
        for program, *arguments in (("rocm-sdk", "path", "--root"), ("hipconfig", "--rocmpath")):
            with suppress(programs.MissingProgramError):
                answer = programs.run([folder / program, *arguments], environment={"ROCM_PATH": None})
                rocm = Rocm(Path(os.fsdecode(answer.stdout).strip()), f"{found.origin}, as pip installed it")
                if answer.status == 0 and rocm.hipcc.is_file():
                    return rocm
    return found


def _version_in_name(root: Path) -> list[int]:
    return [int(part) for part in root.name.removeprefix("rocm-").split(".") if part.isdecimal()]
