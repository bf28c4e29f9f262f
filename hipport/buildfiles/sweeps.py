"""Tell whether a build's search for files would find the helpers, which were not there when it was written."""

import posixpath
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.host_sources import has_cuda
from hipport.compat.headers import FOLDER
from hipport.text.findings import Finding

HEADER = f"{FOLDER}/base.h"
"""Stands for them all. No helper is a source, so a search for those is harmless."""
ROOT = "/<root>"
_DEEPEST_VARIABLE = 4


def expanded(text: str, values: Mapping[str, str], reference: str) -> str:
    """With the known variables filled in. The first group of `reference` is a name."""
    for _ in range(_DEEPEST_VARIABLE):
        text = re.sub(reference, lambda found: values.get(found[1], found[0]), text[:4096])
    return text


def folder_of(path: str) -> str:
    return posixpath.dirname(f"{ROOT}/{path}")


def resolved(place: str, path: str) -> str:
    """A place that a build file names, from the tree's root."""
    return posixpath.normpath(posixpath.join(folder_of(path), place.strip("\"'")))


def finds(pattern: str, helper: str, *, is_recursive: bool = False) -> bool:
    """For a glob that is `resolved`. If it is recursive, its last part matches at any depth."""
    wanted, parts = pattern.split("/"), f"{ROOT}/{helper}".split("/")
    if is_recursive:
        parts = [*parts[:-1][: len(wanted) - 1], parts[-1]]
    return pattern.startswith(ROOT) and len(parts) == len(wanted) and all(map(fnmatchcase, parts, wanted))


def warnings(search: Word, cure: str, context: BuildContext) -> list[Finding]:
    message = (
        f"this search also finds {FOLDER}/, which is no part of the project; on an include path, its headers can hide "
        f"others of their names, with any compiler; {cure}"
    )
    return [caveat(search, pages.HELPERS, message)] if has_cuda(context) else []
