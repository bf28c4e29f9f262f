"""Host OpenMP as nvcc has it: `_OPENMP` in both passes, and one runtime for the objects of clang and of GCC."""

import re
from pathlib import Path

from hipport.database.hipcc_options import GNU_OPENMP_LIBRARIES, LIBOMP_FOLDERS, OPENMP_MACRO, OPENMP_OPTIONS, is_among
from hipport.nvcc.translation import Input, Translation
from hipport.toolchain.rocm import Rocm


def find_libomp(rocm: Rocm) -> Path | None:
    return next((file for folder in LIBOMP_FOLDERS for file in sorted(rocm.root.glob(f"{folder}/libomp.so"))), None)


def with_host_openmp(call: Translation, rocm: Rocm) -> Translation:
    """The call with what launch.sh adds for `-fopenmp` and `-lgomp`."""
    if not any(map(_asks_for_openmp, call.arguments)):
        return call
    libomp = find_libomp(rocm)
    arguments: list[str | Input] = []
    if libomp:
        # First on the line, it serves GCC's objects too. Two runtimes would each see the other's threads as thread 0.
        arguments += ["-Wl,--push-state,--no-as-needed", "-Xlinker", str(libomp), "-Wl,--pop-state"]
        arguments += ["-Xlinker", f"-rpath={libomp.parent}"]
    for previous, word in zip(("", *call.arguments), call.arguments, strict=False):
        if isinstance(word, Input) or str(previous).startswith("-X"):
            arguments.append(word)
        elif word in OPENMP_OPTIONS:
            arguments += ["-fopenmp", *OPENMP_MACRO]
        elif not (libomp and is_among(word, GNU_OPENMP_LIBRARIES)):
            arguments.append(word)
    return call._replace(arguments=tuple(arguments))


def _asks_for_openmp(argument: str | Input) -> bool:
    word = argument.path if isinstance(argument, Input) else argument
    return word in OPENMP_OPTIONS or re.search(r"(?:^|,)-lgomp\b|[/:]libgomp\.", word) is not None
