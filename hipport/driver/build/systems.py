"""The commands that build a ported copy: hipcc for a file, and the project's own Make or CMake for a folder."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.dispatch import is_build_file
from hipport.buildfiles.switch_name import switch_of
from hipport.errors import HipportError
from hipport.nvcc.libraries import LIBRARIES
from hipport.nvcc.table import Mode
from hipport.nvcc.translation import Translation, translate
from hipport.programs import Environment
from hipport.project.tree import TreePort
from hipport.settings import Settings
from hipport.syntax.code import Code
from hipport.text.source import Source
from hipport.text.suffixes import is_header, language_of
from hipport.toolchain.commands import core_count
from hipport.toolchain.cuda import ROOT_VARIABLES
from hipport.toolchain.hipcc import FOR_AMD
from hipport.toolchain.rocm import Rocm, is_front

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_BUILD_OPTIONS_WITH_VALUE = ("-j", "--parallel", "--config")


class System(StrEnum):
    HIPCC = "hipcc"
    MAKE = "make"
    CMAKE = "cmake"


class Job(NamedTuple):
    copy: Path
    rocm: Rocm
    targets: tuple[str, ...]
    arguments: Sequence[str]
    afresh: bool = False
    """What lies in the copy was built for other targets."""
    in_parallel: bool = True
    """On all cores, unless the user says how many."""
    keep_going: bool = False
    variables: Environment = MappingProxyType({})
    jobs: int = 0
    """In place of all cores."""
    switch: str = ""
    """In a port for both vendors, the variable that chooses AMD."""


def switch_in(folder: Path, names: Iterable[str]) -> str:
    """That of a port for both vendors, out of its files."""
    return switch_of(BuildContext(Settings(), folder, frozenset(names))).name


def systems_in(folder: Path, arguments: Sequence[str]) -> list[System]:
    has_makefile = any((folder / name).is_file() for name in _MAKEFILES) or not {"-f", "-C"}.isdisjoint(arguments)
    return [System.CMAKE] * (folder / "CMakeLists.txt").is_file() + [System.MAKE] * has_makefile


def system_for(path: Path, chosen: str | None, arguments: Sequence[str]) -> System:
    if not path.is_dir():
        if not language_of(path.name) or is_header(path.name):
            raise HipportError(f"{path}: name a source file to compile, or the project's folder")
        return System.HIPCC
    system = next((system for system in systems_in(path, arguments) if chosen in (None, system)), None)
    if system is None:
        wanted = {None: "Makefile or CMakeLists.txt", "make": "Makefile", "cmake": "CMakeLists.txt"}[chosen]
        raise HipportError(f"{path}: has no {wanted}; name one source file, or use `hipport port` and your own build")
    if not shutil.which(system):
        raise HipportError(f"{system} was not found; on Debian or Ubuntu, run: sudo apt-get install {system}")
    return system


def make_commands(job: Job) -> list[list[str]]:
    again = ["--always-make"] if job.afresh else []
    options = [*again, *_jobs(job), *["--keep-going"] * job.keep_going]
    variables = [f"GPU_TARGETS={' '.join(job.targets)}", *([f"{job.switch}=1"] if job.switch else ())]
    return [["make", "-C", str(job.copy), *options, *variables, *job.arguments]]


def _jobs(job: Job) -> list[str]:
    said = [*job.arguments, *os.environ.get("MAKEFLAGS", "").split()]
    is_chosen = any(re.match(r"-[a-z]*j|--jobs|--parallel", word) for word in said)
    is_chosen |= "CMAKE_BUILD_PARALLEL_LEVEL" in os.environ
    return [f"-j{job.jobs or core_count()}"] if job.in_parallel and not is_chosen else []


def build_file(path: Path, system: System, port: TreePort) -> str:
    """The name of the file that a build starts from."""
    if system is System.HIPCC:
        return path.resolve().relative_to(port.root).as_posix()
    tops = _MAKEFILES if system is System.MAKE else ("CMakeLists.txt",)
    return next(name for name in (*tops, *filter(is_build_file, port.names), *port.names) if name in port.names)


def cmake_folder(copy: Path, port: TreePort) -> Path:
    is_taken = any(name.partition("/")[0] == "build" for name in port.names)
    return copy / ("build-hip" if is_taken else "build")


def cmake_commands(job: Job, port: TreePort) -> Iterator[list[str]]:
    """The second is known once the first has run."""
    folder = str(cmake_folder(job.copy, port))
    configuring, building = split_cmake_arguments(job.arguments)
    definitions = [
        f"-DCMAKE_HIP_ARCHITECTURES={';'.join(job.targets)}",
        f"-DGPU_TARGETS={';'.join(job.targets)}",
        f"-DCMAKE_HIP_COMPILER={job.rocm.llvm_tool('clang++')}",
        *([f"-D{job.switch}=ON"] if job.switch else ()),
    ]
    yield ["cmake", "--no-warn-unused-cli", "-S", str(job.copy), "-B", folder, *definitions, *configuring]
    keep_going = ["--", "-k", "0"] if Path(folder, "build.ninja").exists() else ["--", "-k"]
    yield ["cmake", "--build", folder, *_jobs(job), *building, *(keep_going if job.keep_going else ())]


def split_cmake_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Targets, `-j` and `-v` are for the build. The rest configures."""
    configuring: list[str] = []
    building: list[str] = []
    for previous, word in zip(("", *arguments), arguments, strict=False):
        if re.fullmatch(r"-[DUGCTA]|--preset|--toolchain|--install-prefix", previous):
            configuring.append(word)
        elif re.fullmatch(r"-j\d*|--parallel(=.*)?|--config(=.*)?|--target=.*|-v|--verbose|--clean-first", word):
            building.append(word)
        elif word.startswith("-"):
            configuring += [] if word in ("-t", "--target") else [word]
        else:
            is_value = previous == "--config" or (previous in _BUILD_OPTIONS_WITH_VALUE and word.isdecimal())
            building += [word] if is_value else ["--target", word]
    return configuring, building


def file_call(path: Path, port: TreePort, job: Job) -> Translation:
    """The compile of one file: to a program with the libraries it uses, or to an object if it has no `main`."""
    source = job.copy / path.resolve().relative_to(port.root)
    used = {library for _, library in port.ported} | {finding.library for finding in port.findings}
    links = [f"-l{library.hip}" for library in LIBRARIES if library.hip and library.names.split()[0].lower() in used]
    call = translate([str(source), *job.arguments])
    has_main = any(b"main" in Code(Source.read(job.copy / name)).words for name in port.names)
    if call.mode is Mode.LINK and not has_main and len(call.inputs) == 1 and "-shared" not in call.options:
        call = translate([str(source), "-c", *job.arguments])
    output = job.copy / (call.output or (source.stem if call.mode in (Mode.LINK, Mode.RUN) else f"{source.stem}.o"))
    return call._replace(arguments=(*call.arguments, *links), output=str(output))


def environment(job: Job) -> Environment:
    """The build sees stock ROCm, as it will without hipport: the fronts of `hipport env` are taken away."""
    rocm = job.rocm
    clang_options = "+-Qunused-arguments +-fdiagnostics-absolute-paths" + " +-ferror-limit=0" * job.keep_going
    folders = [folder for folder in os.get_exec_path() if not is_front(Path(folder, "nvcc"))]
    fronts = (name for name in ROOT_VARIABLES if is_front(Path(os.environ.get(name, ""), "bin", "nvcc")))
    prefixes = filter(None, (str(rocm.root), os.environ.get("CMAKE_PREFIX_PATH")))
    return {
        **dict.fromkeys(fronts),
        **FOR_AMD,
        "ROCM_PATH": str(rocm.root),
        "PATH": os.pathsep.join(dict.fromkeys([*folders, str(rocm.root / "bin")])),
        "CMAKE_PREFIX_PATH": os.pathsep.join(prefixes),
        # The rest concerns messages alone: those of parallel jobs stay apart, and clang's name their files in full.
        "MAKEFLAGS": f"{os.environ.get('MAKEFLAGS', '')} --output-sync=target",
        "CCC_OVERRIDE_OPTIONS": f"{os.environ.get('CCC_OVERRIDE_OPTIONS', '#')} {clang_options}",
        **({job.switch: "1"} if job.switch else {}),  # For builds that this one starts.
        **job.variables,
    }
