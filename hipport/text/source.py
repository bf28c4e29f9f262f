"""A file's bytes, and positions in them."""

import os
import re
import sys
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from hipport.errors import HipportError
from hipport.text import suffixes

BOM = b"\xef\xbb\xbf"
STDIN = "<stdin>"
MAX_BYTES = 64 * 1024 * 1024


class Source:
    """The bytes of one file, never decoded, under the path that findings show."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise HipportError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB for one source file")
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise HipportError(f"{path}: saved as UTF-16, which hipcc cannot read; save it as UTF-8")
        if b"\0" in data:
            raise HipportError(f"{path}: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text")
        self.path = path
        self.data = data
        self._line_texts: dict[int, str] = {}

    @classmethod
    def read(cls, file: Path, shown_as: str | None = None) -> "Source":
        try:
            with file.open("rb") as stream:
                return cls(
                    shown_as or str(file),
                    stream.read(min(os.fstat(stream.fileno()).st_size or MAX_BYTES, MAX_BYTES) + 1),
                )
        except OSError as error:
            raise HipportError(f"{shown_as or file}: {error.strerror}") from error

    @classmethod
    def from_stdin(cls) -> "Source":
        try:
            return cls(STDIN, sys.stdin.buffer.read(MAX_BYTES + 1))
        except OSError as error:
            raise HipportError(f"cannot read standard input: {error.strerror}") from error

    @property
    def is_hip(self) -> bool:
        return suffixes.is_hip(self.path)

    @cached_property
    def start(self) -> int:
        """The offset of the first character, which is past a byte order mark."""
        return len(BOM) if self.data.startswith(BOM) else 0

    @cached_property
    def newline(self) -> bytes:
        """The line end that added lines should use: that of the first line."""
        first = re.search(rb"\r\n?|\n", self.data)
        return first[0] if first else b"\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [self.start, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        return starts if self.data.endswith((b"\n", b"\r")) or not self.data else starts[:-1]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column of an offset, both from 1. Columns count bytes, as compilers do."""
        line = max(bisect_right(self._line_starts, offset), 1)
        return line, max(offset - self._line_starts[line - 1], 0) + 1

    def line_span(self, line: int) -> tuple[int, int]:
        """The offsets of a line, its line end included."""
        starts = self._line_starts
        return starts[line - 1], starts[line] if line < len(starts) else len(self.data)

    def line_text(self, line: int) -> str:
        """A line for display, without its line end. All who ask for it share one string, since it may be long."""
        if line not in self._line_texts:
            start, end = self.line_span(line)
            self._line_texts[line] = self.data[start:end].rstrip(b"\r\n").decode(errors="replace")
        return self._line_texts[line]
