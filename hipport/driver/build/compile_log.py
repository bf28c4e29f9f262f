"""Which sources a build has given to clang, from the list of commands that clang keeps on request."""

import os
import re
from pathlib import Path

from hipport.programs import Environment

_QUOTED = r'((?:\\.|[^"\\])*)"'
_HIP_COMPILE = rf'"-f(?:debug|coverage|file)-compilation-dir={_QUOTED}.* "-x" "hip" "{_QUOTED}'


class CompileLog:
    def __init__(self, file: Path, copy: Path) -> None:
        self._file, self._copy = file, copy.resolve()
        self._read = 0
        self._sources: set[str] = set()

    @property
    def variables(self) -> Environment:
        return {"CC_PRINT_OPTIONS": "1", "CC_PRINT_OPTIONS_FILE": str(self._file)}

    def sources(self) -> set[str]:
        """Relative to the copy."""
        with self._file.open("a+b") as stream:
            stream.seek(self._read)
            text = b"".join(stream.read().rpartition(b"\n")[:2])
        self._read += len(text)
        for parts in re.findall(_HIP_COMPILE, os.fsdecode(text)):
            path = Path(*(re.sub(r"\\(.)", r"\1", part) for part in parts))
            self._sources.add(os.path.relpath(os.path.realpath(path), self._copy))
        return self._sources
