"""Parse C++, CUDA and HIP with libclang."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hipport import programs
from hipport.errors import HipportError

if TYPE_CHECKING:
    from clang.cindex import TranslationUnit

SHOWN_ERRORS = 3


def gcc_resource_dir() -> Path:
    """The folder whose `include` holds GCC's `stddef.h`. The libclang wheel brings no such headers of its own."""
    gcc = shutil.which("gcc")
    if gcc is None:
        raise HipportError("reading C++ declarations needs gcc's headers; install them with `apt install g++`")
    return Path(programs.output_of([gcc, "-print-file-name=include"]).strip()).parent


def parse(
    path: Path | str,
    arguments: Sequence[str],
    *,
    texts: Mapping[str, str] | None = None,
    resource_dir: Path | None = None,
    macros: bool = False,
    bodies: bool = False,
) -> "TranslationUnit":
    """Parse one file, which may exist only in `texts` (path to content), as may the headers that it includes.

    Any error is raised, because clang recovers from an unknown type by reading it as `int`.
    """
    from clang import cindex

    options = 0 if bodies else cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    if macros:
        options |= cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    command = [*arguments, "-w", "-resource-dir", str(resource_dir or gcc_resource_dir())]
    try:
        unit = cindex.Index.create().parse(str(path), command, list((texts or {}).items()), options)
    except cindex.TranslationUnitLoadError as error:
        raise HipportError(f"libclang could not read {path}") from error
    errors = [str(each) for each in unit.diagnostics if each.severity >= cindex.Diagnostic.Error]
    if errors:
        raise HipportError(f"libclang could not parse {path}: {'; '.join(errors[:SHOWN_ERRORS])}")
    return unit
