"""The C and C++ files of a project that have to do with CUDA, judged by their text and that of their headers."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.reach import reached_from
from hipport.compat.headers import is_helper_file
from hipport.text import suffixes

INCLUDE = r"""#[ \t]*include[ \t]*["<]"""
_ABOUT_CUDA = (
    r"cuda|CUDA|__HIP|__(?:host|device|global|NVCC)__|\bCU\w+_st\b|"
    rf"{INCLUDE}(?:cu(?!rses|rl)|nv|nccl|thrust/|cooperative_groups|host_defines|\w+_(?:types|functions|constants)\.h>)"
)


def has_cuda(context: BuildContext) -> bool:
    """Whether a port is likely to write helpers."""
    return any(suffixes.language_of(path) == "hip" for path in context.files) or bool(sources_with_cuda(context))


@lru_cache(maxsize=1)
def sources_with_cuda(context: BuildContext) -> tuple[str, ...]:
    return sources_reaching(_ABOUT_CUDA, filter(suffixes.is_host_source, context.files), context)


def sources_reaching(pattern: str, paths: Iterable[str], context: BuildContext) -> tuple[str, ...]:
    """Those that match, or include a header that does. Goes by file names and ignores `#if`."""
    sources = set(paths)
    headers = (path for path in context.files if suffixes.may_be_included(path) and not is_helper_file(path))
    includers: dict[str, set[str]] = defaultdict(set)
    matching = []
    for path in (*sources, *headers) if sources else ():
        text = context.text_of(path)
        if re.search(pattern, text):
            matching.append(_key(path))
        for name in re.findall(rf"""{INCLUDE}([^">\n]+)""", text):
            includers[posixpath.basename(name)].add(_key(path))
    reached = reached_from(matching, lambda name: includers.get(name, ()))
    return tuple(sorted(path for path in sources if _key(path) in reached))


def _key(path: str) -> str:
    return posixpath.basename(path).removesuffix(".in")
