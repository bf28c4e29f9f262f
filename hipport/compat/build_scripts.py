"""Fill in the helpers that are build scripts, so that they hold the same options and suffixes as `hipport cc`."""

import re
import textwrap
from collections.abc import Iterable

from hipport.database import hipcc_options
from hipport.text import suffixes

PREINCLUDE = "preinclude.inc"
"""Gives cuda_runtime.h to what is compiled as HIP, in a port for both vendors."""

_WIDTH = 90


def filled_in(name: str, template: bytes) -> bytes:
    """A script with each `@NAME@` replaced."""
    line_end = " \\\n" if name.endswith(".sh") else "\n"

    def listed(match: re.Match[str]) -> str:
        lines = textwrap.wrap(_lists()[match[1]], _WIDTH, break_on_hyphens=False, break_long_words=False)
        return f"{line_end}      ".join(lines)

    return re.sub(r"@([A-Z_]+)@", listed, template.decode()).encode()


def _lists() -> dict[str, str]:
    def ending_in(endings: Iterable[str]) -> str:
        return " | ".join(f"*{ending}" for ending in endings)

    return {
        "COMMON_OPTIONS": " ".join(hipcc_options.COMMON_OPTIONS),
        "OPTIMISED_KERNELS": " ".join(hipcc_options.OPTIMISED_KERNELS),
        "FAST_MATH_OPTIONS": "|".join(hipcc_options.FAST_MATH_OPTIONS),
        "HOST_ONLY_OPTIONS": " | ".join(hipcc_options.HOST_ONLY_OPTIONS),
        "GCC_ONLY_OPTIONS": " | ".join(hipcc_options.GCC_ONLY_OPTIONS),
        "OPENMP_VERSION": hipcc_options.OPENMP_VERSION,
        "OPENMP_MACRO": " ".join(hipcc_options.OPENMP_MACRO),
        "OPENMP_OPTIONS": " | ".join(hipcc_options.OPENMP_OPTIONS),
        "GNU_OPENMP_LIBRARIES": " | ".join(hipcc_options.GNU_OPENMP_LIBRARIES),
        "LIBOMP_FOLDERS": " ".join(hipcc_options.LIBOMP_FOLDERS),
        "THRUST_MARK": hipcc_options.THRUST_MARK,
        "OPTIONS_WITH_VALUE": " | ".join(hipcc_options.OPTIONS_WITH_VALUE),
        "HIP_FILES": ending_in(suffixes.LANGUAGES["hip"]),
        "CXX_FILES": ending_in(suffixes.LANGUAGES["c++"]),
        "C_FILES": ending_in(suffixes.LANGUAGES["c"]),
        "OBJECTS": ending_in(suffixes.OBJECTS),
        "ARCHIVES": ending_in(suffixes.ARCHIVES),
    }
