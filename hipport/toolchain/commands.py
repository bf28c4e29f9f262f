"""Calling compilers, and reading what they say about their inputs and outputs."""

import os
import platform
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from hipport import programs
from hipport.errors import BuildError, HipportError
from hipport.programs import Command, Environment
from hipport.text.suffixes import may_be_included
from hipport.toolchain.arguments import usable_tmpdir
from hipport.toolchain.hipcc import FOR_AMD

_Result = TypeVar("_Result")


def call(command: Command, environment: Environment | None = None) -> str:
    """Run a build tool. Its warnings are dropped, since a cached build could not repeat them."""
    done = programs.run(command, environment={**FOR_AMD, **usable_tmpdir(), **(environment or {})})
    if done.status:
        output = os.fsdecode(done.stdout + done.stderr).rstrip()
        raise BuildError(output or f"{command[0]} failed with status {done.status}")
    return done.text


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def together(tasks: Iterable[Callable[[], _Result]]) -> list[_Result]:
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(lambda task: task(), tasks))


def system_tool(name: str, package: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    raise HipportError(f"{name} was not found; install it, on Debian or Ubuntu with: apt-get install {package}")


@cache
def host_features() -> tuple[str, ...]:
    """Options for fused multiply-add and half conversions, which aarch64 always has and x86-64 most often."""
    if platform.machine() != "x86_64":
        return ()
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return ("-mfma", "-mf16c") if {"fma", "f16c"} <= flags else ()


def dependency_options(rule: Path) -> list[str]:
    """With these, the last pass of a compile lists all that it reads. -MD would list nothing for a device pass."""
    listing = ("-dependency-file", str(rule), "-MT", "output", "-sys-header-deps")
    return [word for option in listing for word in ("-Xclang", option)]


def read_dependencies(rule: Path) -> list[Path]:
    """The prerequisites in a file that a compiler's -MD has written."""
    text = os.fsdecode(rule.read_bytes()).replace("\\\n", " ")
    words = re.findall(r"(?:\\[ #]|\S)+", text.partition(": ")[2])
    return [Path(re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in words if not word.endswith(":")]


def header_names(folders: Iterable[Path]) -> list[str]:
    """For a cache key: a new header can hide one later in the search, though no file that was read has changed."""
    return sorted(str(path) for folder in folders for path in folder.glob("*") if may_be_included(path.name))


class Symbols(NamedTuple):
    defined: frozenset[str]
    undefined: frozenset[str]
    optional: frozenset[str]
    """Undefined and weak: used if they are there."""


def symbols_of(objects: Sequence[Path], *, dynamic: bool = False) -> Symbols:
    options = ("--portability", "--extern-only", *["--dynamic"] * dynamic)
    listing = call([system_tool("nm", "binutils"), *options, *objects]) if objects else ""
    entries = re.findall(r"^(\S+) (\w) ", listing, re.MULTILINE)
    defined = frozenset(name for name, kind in entries if kind not in "Uwv")
    undefined, optional = (frozenset(name for name, kind in entries if kind == each) - defined for each in "Uw")
    return Symbols(defined, undefined, optional)
