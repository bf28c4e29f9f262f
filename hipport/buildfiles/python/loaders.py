"""Point at the lines of a Python program that expect to find CUDA when it runs."""

import ast
import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import caveat
from hipport.buildfiles.python.syntax import Module, label
from hipport.buildfiles.python.torch_version import unguarded_uses
from hipport.nvcc.libraries import find_library
from hipport.settings import Settings
from hipport.text.findings import Finding

PACKAGES = {
    "pycuda": "HIP Python",
    "cuda": "HIP Python",
    "pynvml": "the amdsmi package",
    "cupy": "CuPy's build for ROCm",
    "numba.cuda": "Numba HIP",
}
"""Python packages that work through CUDA, and the nearest for ROCm."""


def check_loaders(module: Module, settings: Settings) -> Iterator[Finding]:
    release = "{}.{}".format(*settings.cuda_version)
    for use in unguarded_uses(module):
        message = (
            "torch.version.cuda is None on ROCm; where torch.version.hip is set, "
            f'use "{release}", the CUDA release that the ported build stands in for'
        )
        yield caveat(module.word(use), pages.LOADER, message)
    for node in module.nodes:
        match node:
            case ast.Import(names=[ast.alias(name=name), *_]) | ast.ImportFrom(module=str(name), level=0):
                package = next((package for package in PACKAGES if f"{name}.".startswith(f"{package}.")), None)
                if package:
                    message = f"{package} works through CUDA; the nearest for ROCm is {PACKAGES[package]}"
                    yield caveat(module.word(node), pages.LOADER, message)
    for node, value in module.strings():
        if message := _about_file(value, module.parents[node], release):
            yield caveat(module.word(node), pages.LOADER, message)


def _about_file(value: str, parent: ast.AST, release: str) -> str:
    is_searched = isinstance(parent, ast.Call) and label(parent.func).endswith("find_library")
    named = re.fullmatch(r"(?:\S*/)?lib([\w-]+)\*?\.so\S*", f"lib{value}.so" if is_searched else value)
    if named and (library := find_library(named[1])):
        if library.hip:
            return f"{value} is a CUDA library; load lib{library.hip}.so, and call its functions by their HIP names"
        return f"{value} is a CUDA library, and ROCm has no counterpart to load"
    is_only_compared = isinstance(parent, ast.Compare)
    if not is_only_compared and re.fullmatch(r"lib\w+_cuda_?(?:\{\}|%s|\d+)\S*", value):
        short = release.replace(".", "")
        return f"this names a library after the CUDA release; on ROCm use {short}, which the ported build is given"
    return ""
