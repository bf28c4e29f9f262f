"""Whether a project may have C++ files that include Thrust, which a host compiler cannot read once it is ROCm's."""

import posixpath
import re
from collections import defaultdict
from functools import lru_cache

from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.reach import reached_from
from hipport.compat.headers import is_helper_file
from hipport.text import suffixes

HOST_THRUST = "C++ files that include Thrust go to hipcc, since no other compiler can read ROCm's"
_THRUST = "thrust/"


@lru_cache(maxsize=1)
def has_host_thrust(context: BuildContext) -> bool:
    """Goes by file names and ignores `#if`. It only decides whether the build asks the preprocessor."""
    sources = {path for path in context.files if suffixes.language_of(path) == "c++"}
    headers = (path for path in context.files if suffixes.may_be_included(path) and not is_helper_file(path))
    includers: dict[str, set[str]] = defaultdict(set)
    for path in (*sources, *headers) if sources else ():
        for name in re.findall(r"""#[ \t]*include[ \t]*["<]([^">\n]+)""", context.text_of(path)):
            includers[_THRUST if name.startswith(_THRUST) else posixpath.basename(name)].add(_key(path))
    return not reached_from([_THRUST], lambda name: includers.get(name, ())).isdisjoint(map(_key, sources))


def _key(path: str) -> str:
    return posixpath.basename(path).removesuffix(".in")
