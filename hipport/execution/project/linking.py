"""The linker, as a project's compilers see it.

It links twice. The first time shows which units the linker takes, and what they need. The second time it adds their
device code, the stand-ins for the vendor's libraries, and the runtime.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from hipport import programs
from hipport.errors import HipportError
from hipport.execution.compilers import DeviceModule
from hipport.execution.cpu import served_parts
from hipport.execution.glue import VENDOR_FUNCTION, binary_glue
from hipport.execution.project.binaries import MARK, Binary, binary_at, is_linked
from hipport.execution.project.compiling import refuse_during_run
from hipport.execution.project.runtime import compilers_at, install_runtime, vendor_runtime, wrapped_names
from hipport.execution.project.site import Site, is_probe
from hipport.execution.project.units import Unit, units_named
from hipport.nvcc.libraries import LIBRARIES, find_library
from hipport.nvcc.translation import with_option_files
from hipport.toolchain.arguments import argument_file
from hipport.toolchain.build_cache import digest
from hipport.toolchain.commands import call, symbols_of, system_tool

_NO_BINARY = {"-r", "--relocatable", "--version", "-V", "--help"}
_STRIPPING = ("-s", "--strip-all", "-x", "--discard-all")
_ROCM_LIBRARIES = r"roc(blas|fft|rand|sparse|solver|tracer64)|hsa-runtime64|amd_comgr"
_SYSTEM_LIBRARIES = ("--as-needed", "-lstdc++", "-lm", "-lgcc_s", "-lgcc", "-lpthread", "-lc")


def link(site: Site, real: Path, given: Sequence[str]) -> int:
    words = list(with_option_files(given))
    output = Path(next((after for word, after in pairwise(words) if word == "-o"), "a.out"))
    if is_probe(output) or all(word.startswith("-") for word in words):
        return programs.run_attached([real, *given]).status
    with tempfile.TemporaryDirectory(prefix="hipport-") as scratch:
        return _Link(site, real, list(_without_vendor(site, words)), output, Path(scratch)).run()


def _without_vendor(site: Site, words: Sequence[str]) -> Iterator[str]:
    """On a GPU only the runtime is replaced. A library of the project's own stays, whatever its name."""
    joined = [f"{word}{after}" if word == "-L" else word for word, after in zip(words, [*words[1:], ""], strict=True)]
    searched = [Path(word[2:]).absolute() for word in joined if word.startswith("-L")]
    for before, word in zip(("", *words), words, strict=False):
        if named := re.fullmatch(r"-l([\w-]+)|(?:-l:|(?!-)(.*/)?)lib([\w-]+)\.(?:a|so[\d.]*)", word):
            name = named[1] or named[3]
            folders = searched if word.startswith("-l") else [Path(named[2] or ".").absolute()]
            is_own = any(each.is_relative_to(site.folder) and any(each.glob(f"lib{name}.*")) for each in folders)
            if _is_replaced(site, name) and not is_own and before not in ("-o", "-soname", "-h"):
                continue
        yield word


def _is_replaced(site: Site, name: str) -> bool:
    if not site.place.is_emulated:
        return name in ("cudart", "cudart_static")
    is_rocms = name in {library.hip for library in LIBRARIES} or re.fullmatch(_ROCM_LIBRARIES, name)
    return bool(is_rocms or find_library(name))


class _Link:
    def __init__(self, site: Site, real: Path, words: list[str], output: Path, scratch: Path) -> None:
        self._site, self._real, self._words, self._output, self._scratch = site, real, words, output, scratch
        self._folder, self._environment = Path.cwd(), dict(os.environ)

    def run(self) -> int:
        site = self._site
        if not _NO_BINARY.isdisjoint(self._words):
            return self._finish([])
        symbols, inputs = self._try()
        if symbols is None:  # The real link says why.
            return self._finish([])
        if forced := self._wanted_by_device_code(units_named(symbols), inputs):
            self._words[:0] = [f"--undefined={unit.mark}" for unit in forced]
            symbols = self._try()[0] or symbols
        units = units_named(symbols)
        libraries = [path for path in inputs if path.absolute().is_relative_to(site.folder) and is_linked(path)]
        needed = {name for name, kind in symbols.items() if kind == "U"}
        uses_gpu = bool(units) or any(re.fullmatch(VENDOR_FUNCTION, name) for name in needed)
        if site.is_built or self._is_static():
            if uses_gpu:
                refuse_during_run(site, self._output)
                raise HipportError(f"{self._output} is linked with -static, and so cannot load the recorder; drop that")
            return self._finish([])
        uses_gpu |= any(binary and binary.uses_gpu for binary in (binary_at(site, path) for path in libraries))
        # The cuBLASLt helper calls hipBLAS through weak references.
        needed |= {name for name, kind in symbols.items() if kind == "w" and name.startswith("hipblas")}
        needed -= symbols_of(libraries, dynamic=True).defined
        name = digest((self._output.absolute(), [unit.name for unit in units]))
        binary = Binary(name, self._output, "-shared" not in self._words, uses_gpu, [unit.name for unit in units], [])
        additions, stand_ins = self._additions(binary, units, needed)
        binary._replace(stand_ins=stand_ins).save(site)
        return self._finish(additions)

    def _is_static(self) -> bool:
        return "-static" in self._words and not {"-shared", "-dynamic-linker"}.intersection(self._words)

    def _try(self) -> tuple[dict[str, str] | None, list[Path]]:
        """The kind of each symbol in the result, and the files that the linker read."""
        trial = self._scratch / "trial"
        words = [word for word in self._words if word not in _STRIPPING]
        # Without -E, GNU ld leaves the symbols that it could not resolve out of a program.
        lenient = ("--unresolved-symbols=ignore-all", "--allow-shlib-undefined", "--noinhibit-exec", "-E", "--trace")
        done = programs.run(self._command([*words, *lenient, "-o", str(trial)]))
        if not trial.exists():
            return None, []
        # Each linker has its own way to name an archive's member.
        named = (re.sub(r"^\((.*)\).*|\(.*\)$", r"\1", line) for line in done.text.splitlines())
        listing = call([system_tool("nm", "binutils"), "--portability", trial])
        symbols = dict(re.findall(r"^([^\s@]+) (\w) ", listing, re.MULTILINE))
        return symbols, [path for path in map(Path, dict.fromkeys(named)) if path.is_file()]

    def _wanted_by_device_code(self, linked: Sequence[Unit], inputs: Sequence[Path]) -> list[Unit]:
        """The linker leaves out the members of archives that only device code calls."""
        if not self._site.place.is_emulated or not any(unit.is_relocatable for unit in linked):
            return []
        named = [*inputs, *(Path(word) for word in self._words if word.endswith(".a"))]
        archives = [path for path in named if path.suffix == ".a" and path.absolute().is_relative_to(self._site.folder)]
        others = [unit for unit in units_named(symbols_of(archives).defined) if unit not in linked]
        symbols = {unit.name: unit.device_symbols() for unit in (*linked, *others) if unit.is_relocatable}
        taken = [unit for unit in linked if unit.is_relocatable]
        while True:
            defined, used = (set().union(*(symbols[unit.name][part] for unit in taken)) for part in (0, 1))
            more = next(
                (unit for unit in others if unit.is_relocatable and symbols[unit.name][0] & used - defined), None
            )
            if more is None:
                return [unit for unit in taken if unit not in linked]
            taken.append(more)

    def _additions(self, binary: Binary, units: Sequence[Unit], needed: set[str]) -> tuple[list[str], list[str]]:
        """More words for the linker, and the names of the stand-ins among them."""
        site = self._site
        # hipport's own steps must not meet the fronts, and share their cache with its other commands.
        os.chdir(site.started_in)
        for variable, value in site.outer.items():
            os.environ.pop(variable, None)
            os.environ.update({variable: value} if value is not None else {})
        compilers = compilers_at(site)
        modules = self._emulate(units) if site.place.is_emulated else {}
        if not site.runtime.exists():
            install_runtime(site, compilers)
        objects = list(dict.fromkeys(module.object for module in modules.values()))
        names: Sequence[str] = ()
        options = list(vendor_runtime(site))
        missing: set[str] = set()
        if site.place.is_emulated:
            names, parts, driver_options = served_parts(compilers, frozenset(needed))
            objects, options = [*objects, *parts], list(_for_linker(driver_options))
            own = symbols_of(objects)
            missing = (needed | own.undefined) - own.defined - symbols_of([site.runtime], dynamic=True).defined
        glue = binary_glue(compilers, modules, missing, MARK + binary.name, binary.is_program, self._scratch)
        wraps = [f"--wrap={name}" for name in wrapped_names(site)]
        runtime = ("--push-state", "-Bdynamic", "--no-as-needed", str(site.runtime))
        return [*wraps, *map(str, objects), str(glue), *runtime, *options, *_SYSTEM_LIBRARIES, "--pop-state"], [*names]

    def _emulate(self, units: Sequence[Unit]) -> dict[str, DeviceModule]:
        """By the function through which each unit opens its module."""
        modules = []
        for is_relocatable in (False, True):
            if group := [unit.compiled for unit in units if unit.is_relocatable == is_relocatable]:
                modules += compilers_at(self._site, is_relocatable=is_relocatable).emulate(group)
        return {unit.opener: module for unit in units for module in modules if unit.compiled in module.compiled}

    def _finish(self, additions: Sequence[str]) -> int:
        # After the project's objects, so that its constructors run first, and before those that end the sections.
        ends = [index for index, word in enumerate(self._words) if re.search(r"crtend\w*(-\w+)?\.o$", word)]
        at = ends[-1] if ends else len(self._words)
        command = self._command([*self._words[:at], *additions, *self._words[at:]])
        return programs.run_attached(command, folder=self._folder, environment=self._environment).status

    def _command(self, words: Sequence[str]) -> list[str]:
        listing = self._scratch / "arguments"
        listing.write_bytes(argument_file(words))
        return [str(self._real), f"@{listing}"]


def _for_linker(driver_options: Sequence[str]) -> Iterator[str]:
    for word in driver_options:
        if word.startswith("-Wl,"):
            yield from word.split(",")[1:]
        elif word not in ("-Xlinker", "-pthread"):
            yield word
