"""Port the options, libraries and requirements in pyproject.toml."""

import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat
from hipport.buildfiles.python import lists
from hipport.buildfiles.python.lists import Element, Replacement
from hipport.text.findings import Finding

# tomllib gives no positions, and only arrays of one-line strings matter here.
_STRING = r""""(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*+'"""
_SKIPPED = rf'''#.*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|{_STRING}'''
_ARRAY = rf"(?<![\w-])([\w-]++)[ \t]*=[ \t]*\[((?>(?:{_STRING}|#.*+|[\s,])*))\]"
_NEEDS_CUDA = r"(?i)nvidia-[\w-]+|cupy-cuda\w+|cuda-(?:python|bindings|toolkit|core)\b|pycuda\b|pynvml\b|[\w-]+-cu1\d\b"


def port_pyproject(text: str) -> Iterator[Finding]:
    for array in re.finditer(f"{_ARRAY}|{_SKIPPED}", text):
        if array[1]:
            tokens = re.compile(rf"#.*|({_STRING})").finditer(text, *array.span(2))
            elements = [Element(Word(*token.span(), token[0]), token[0][1:-1]) for token in tokens if token[1]]
            yield from _port_array(array[1], elements, text)
    for setting in re.finditer(r"(?m)^[^#\n]*?(CMAKE_CUDA_\w+)", text):
        message = f"{setting[1]} has no effect on a ported CMake project; set {setting[1].replace('CUDA', 'HIP')}"
        yield caveat(Word(*setting.span(1), setting[1]), pages.UNPORTED, f"{message}, with a value for AMD GPUs")


def _port_array(key: str, elements: list[Element], text: str) -> Iterator[Finding]:
    results: list[Replacement | Finding] = []
    if key == "libraries":
        results += lists.port_library_names(elements)
    elif re.search(r"args|flags|options|nvcc", key):
        results += lists.port_options(elements, for_nvcc=re.search("nvcc|cuda", key) is not None)
    else:
        for element in elements:
            if package := re.match(_NEEDS_CUDA, element.value):
                message = f"{package[0]} brings or needs CUDA; remove it, or require its build for ROCm"
                results.append(caveat(element.word, pages.LIBRARY, message))
    for result in results:
        yield from lists.in_list(result, text) if isinstance(result, Replacement) else [result]
