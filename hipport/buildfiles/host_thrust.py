"""The C++ files of a project that may include Thrust, which a host compiler cannot read once it is ROCm's."""

import posixpath
import re
from collections import defaultdict
from functools import lru_cache

from hipport.buildfiles import pages
from hipport.buildfiles.changes import replaced
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.reach import reached_from
from hipport.compat.headers import is_helper_file
from hipport.text import suffixes
from hipport.text.findings import Finding

HOST_THRUST = "C++ files that include Thrust go to hipcc, since no other compiler can read ROCm's"
UNSERVED_THRUST = (
    "a host compiler cannot read ROCm's Thrust, so this fails to compile; have it compiled as CUDA instead"
)
_THRUST = "thrust/"


def announcement(offset: int, context: BuildContext) -> Finding:
    first, *others = files_with_thrust(context)
    files = f"{first} and {len(others)} more" if others else first
    message = f"{HOST_THRUST}, and __CUDACC__ branches then count in them; that may be {files}"
    return replaced(offset, offset, None, pages.COMPILER, message)


@lru_cache(maxsize=1)
def files_with_thrust(context: BuildContext) -> tuple[str, ...]:
    """Goes by file names and ignores `#if`. It only decides whether the build asks the preprocessor."""
    sources = {path for path in context.files if suffixes.language_of(path) == "c++"}
    headers = (path for path in context.files if suffixes.may_be_included(path) and not is_helper_file(path))
    includers: dict[str, set[str]] = defaultdict(set)
    for path in (*sources, *headers) if sources else ():
        for name in re.findall(r"""#[ \t]*include[ \t]*["<]([^">\n]+)""", context.text_of(path)):
            includers[_THRUST if name.startswith(_THRUST) else posixpath.basename(name)].add(_key(path))
    reached = reached_from([_THRUST], lambda name: includers.get(name, ()))
    return tuple(sorted(path for path in sources if _key(path) in reached))


def _key(path: str) -> str:
    return posixpath.basename(path).removesuffix(".in")
