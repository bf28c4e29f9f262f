"""Rename what CMake calls by CUDA's name, inside one argument: variables, properties, targets and paths."""

import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, renamed, replaced
from hipport.nvcc.libraries import TOOLKIT_FOLDER, TOOLKIT_VARIABLE, Library, find_library, rocm_subfolder
from hipport.text.findings import Finding, Severity

ROCM = "${ROCM_PATH}"

_SETTINGS = r"FLAGS\w*|STANDARD(?:_REQUIRED)?|EXTENSIONS|COMPILER(?:_LAUNCHER|_LOADED|_WORKS)?|VISIBILITY_PRESET"
_RENAMES = (
    (rf"(?<![\w$])CMAKE_CUDA_({_SETTINGS})\b", r"CMAKE_HIP_\1"),
    (r"^((?:INTERFACE_)?)CUDA_(STANDARD|STANDARD_REQUIRED|EXTENSIONS|VISIBILITY_PRESET)$", r"\1HIP_\2"),
    (r"\bcuda_std_(\d\d|\$\{\w+\})", r"hip_std_\1"),
    (r"(\$<(?:COMPILE|LINK)_LANGUAGE:(?:\w+,)*)CUDA\b", r"\1HIP"),
    (r"(\$<(?:COMPILE|LINK)_LANG_AND_ID:)CUDA,(?:Clang,)?NVIDIA(?:,Clang)?", r"\1HIP,Clang"),
    (r"\$<CUDA_COMPILER_ID:(?:Clang,)?NVIDIA(?:,Clang)?", "$<HIP_COMPILER_ID:Clang"),
    (r"\$<CUDA_COMPILER_VERSION>", "${CMAKE_CUDA_COMPILER_VERSION}"),
    (r"\bOpenMP::OpenMP_CUDA\b", "ROCm::OpenMP"),
    (r"\bOpenMP_CUDA_(?=[A-Z])", "OpenMP_CXX_"),
)
_TOOLKIT = (
    rf"((?:(?<![\w}}./-])|(?<=-[IL])){TOOLKIT_FOLDER}|\$ENV\{{{TOOLKIT_VARIABLE}\}})"
    r"|\$\{(?:CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_(?:ROOT|ROOT_DIR|LIBRARY_ROOT|TARGET_DIR)|CUDA_(?:HOME|PATH|ROOT))\}"
)


def port_names(argument: Word, *, is_condition: bool) -> Iterator[Finding]:
    for pattern, template in _RENAMES:
        for match in re.finditer(pattern, argument.text):
            yield renamed(_matched(argument, match), match.expand(template), pages.COMPILER)
    yield from _paths(argument)
    yield from _libraries(argument, is_condition)
    for match in re.finditer(r"\bCUDA::\w*\$\{|\bCMAKE_CUDA_\$\{", argument.text):
        message = "this CUDA name is put together when CMake runs; write ROCm's, such as ROCm::hipblas, in full"
        yield caveat(_matched(argument, match), pages.UNPORTED, message, Severity.ERROR)


def _libraries(argument: Word, is_condition: bool) -> Iterator[Finding]:
    for match in re.finditer(r"\bCUDA::([\w-]++)(?!\$)", argument.text):
        word = _matched(argument, match)
        library = find_library("cudart" if match[1] == "toolkit" else match[1])
        if library and (library.hip or not is_condition):
            yield library_change(word, library, f"ROCm::{library.hip}" if library.hip else "")
        elif not is_condition:
            yield caveat(word, pages.LIBRARY, f"{word.text} has no counterpart in ROCm; remove it", Severity.ERROR)
    # rocm.cmake sets these variables for the libraries that have a counterpart, and the others are empty.
    for match in re.finditer(r"\$\{CUDA_(\w+?)_LIBRAR(?:Y|IES)\}", argument.text):
        if (library := find_library(match[1])) and not library.hip:
            yield library_change(_matched(argument, match), library, "")._replace(edits=())


def library_change(word: Word, library: Library, text: str) -> Finding:
    message = f"{word.text} {library.remark or f'becomes {text}'}"
    return replaced(word.start, word.end, text, pages.LIBRARY, message, library.severity, not library.remark)


def _paths(argument: Word) -> Iterator[Finding]:
    for match in re.finditer(rf"(?:{_TOOLKIT})(?P<inside>(?:/[\w./+-]*)?)", argument.text):
        path = _matched(argument, match)
        root = ROCM if match[1] else path.text.removesuffix(match["inside"])
        inside = rocm_subfolder(match["inside"])
        if inside is None:
            yield caveat(path, pages.PATH, f"{path.text} has no counterpart in ROCm; copy what is needed from there")
        elif (ported := root + re.sub(r"/bin/nvcc$", "/bin/hipcc", inside)) != path.text:
            yield renamed(path, ported, pages.PATH)


def _matched(argument: Word, match: re.Match[str]) -> Word:
    return Word(argument.start + match.start(), argument.start + match.end(), match[0])
