"""The sources that are no headers by name, and that another file includes, as in `#include "kernels.cu"`."""

import os
import re
from pathlib import Path

from hipport.project.tree import TreePort
from hipport.syntax.code import Code
from hipport.text import suffixes
from hipport.text.paths import PathEndings
from hipport.text.source import Source

_MAY_INCLUDE_ONE = rb'(?i)include.*\.c[ucpx+]*[">]'


def included_sources(port: TreePort) -> set[str]:
    names = {name for name in port.names if suffixes.is_source(name) or suffixes.may_be_included(name)}
    endings = PathEndings(names)
    found: set[str] = set()
    for name in (name for name in names if (port.root / name).is_file()):
        source = Source.read(port.root / name, name)
        for include in Code(source).includes if re.search(_MAY_INCLUDE_ONE, source.data) else ():
            beside = os.path.normpath(Path(name).parent / include.path)
            ending = os.path.normpath(include.path).replace("../", "")
            matches = [beside] if include.quoted and beside in names else endings.matching(ending)
            found.update(() if include.is_probe else matches)
    return {name for name in found if not suffixes.may_be_included(name)}
