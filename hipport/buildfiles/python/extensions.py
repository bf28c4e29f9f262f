"""In a port for both vendors, have an AMD build of an extension find the headers that bear CUDA's names."""

import ast
import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import replaced
from hipport.buildfiles.python.syntax import Module, label
from hipport.text.findings import Finding

WRAPPER = "with_cuda_headers"
HELPER = "extension.py"

_BUILDERS = ("CUDAExtension", "CppExtension", "Extension")
_LOADERS = ("load", "load_inline")
_ABOUT_CUDA = r"CUDAExtension|\.cu\b|cuda_sources|cuda_cflags|with_cuda"


def with_cuda_headers(module: Module, *, is_ported: bool) -> Iterator[Finding]:
    """`is_ported` says that something else in the file has to do with CUDA."""
    if not is_ported and not re.search(_ABOUT_CUDA, module.text):
        return
    names = set(_BUILDERS)
    for node in (node for node in module.nodes if isinstance(node, ast.ImportFrom)):
        wanted = (*_BUILDERS, *_LOADERS) if node.module == "torch.utils.cpp_extension" else _BUILDERS
        names.update(alias.asname or alias.name for alias in node.names if alias.name in wanted)
    for function in (node.func for node in module.nodes if isinstance(node, ast.Call)):
        match function:
            case ast.Name(id=name) if name in names:
                pass
            case ast.Attribute(attr=name, value=owner) if name in _BUILDERS or (
                name in _LOADERS and label(owner) == "cpp_extension"
            ):
                pass
            case _:
                continue
        word, message = module.word(function), "on ROCm, this extension gets the headers that bear CUDA's names"
        change = replaced(word.start, word.end, f"{WRAPPER}({word.text})", pages.PATH, message, routine=True)
        yield change._replace(needs=(HELPER,))
