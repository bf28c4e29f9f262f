"""Port one Python file."""

import posixpath
import re

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.python.discovery import name_packages
from hipport.buildfiles.python.extensions import with_cuda_headers
from hipport.buildfiles.python.loaders import check_loaders
from hipport.buildfiles.python.packaging import port_packaging
from hipport.buildfiles.python.syntax import Module
from hipport.text.findings import Finding

_PACKAGES = "(?:pycuda|cuda|pynvml|cupy|numba)"
# Apart, each begins with plain letters, which are found much faster than one of several alternatives.
_EXPECTS_CUDA = (
    r"version\.cuda",
    "lib(?:cu|nv|nccl)",
    "_cuda",
    "find_library",
    f"import {_PACKAGES}",
    f"from {_PACKAGES}",
)


def port_python(path: str, text: str, context: BuildContext) -> list[Finding]:
    builds = posixpath.basename(path) == "setup.py" or "cpp_extension" in text
    if not builds and not any(re.search(sign, text) for sign in _EXPECTS_CUDA):
        return []
    try:
        module = Module(text)
    except SyntaxError as error:
        message = f"this file mentions CUDA and cannot be parsed ({error.msg}, line {error.lineno}); check it by hand"
        mention = re.search("|".join(("(?i:cuda|nvcc)", *_EXPECTS_CUDA)), text)
        return [caveat(Word(*mention.span(), mention[0]), pages.UNPORTED, message)] if mention else []
    changes = list(port_packaging(module, context.settings)) if builds else []
    if builds and context.settings.both:
        changes += with_cuda_headers(module, is_ported=any(change.edits for change in changes))
    return [*changes, *name_packages(path, text, context), *check_loaders(module, context.settings)]
