"""An error of the compiler, the linker or the build that no repair answers.

`build` reports these, and `port` and `check` do with `--compile`. The message is the tool's own, at your line. An error
inside one of ROCm's headers is put where your code uses that header, and an undefined symbol where it is first named.

```cuda
__device__ float lookup(int i) { return table_on_host.at(i); }
```

becomes

```text
src/lookup.cu:1:55: error: reference to __host__ function 'at' in __device__ function [compile-error]
```

An error on a line that has another blocking finding is left out. One error can hide the next, since a compiler that
fails for the GPU does not go on to the host's code.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from hipport.porter.positions import line_count, offset_of, users_position
from hipport.porter.repairing import Files
from hipport.syntax.compiler_output import Diagnostic, Message
from hipport.text.findings import Finding, Severity, finding_at
from hipport.text.source import Source
from hipport.text.suffixes import is_hip, is_source

RULE = "compile-error"
_LONGEST_MESSAGE = 400
_SYMBOL = r"(?:undefined (?:reference to|(?:\w+ )?symbol:)|multiple definition of|exceeds limit .* in) [`']?"
_SYMBOL += r"(?:.*? )??[\w:]*?(\w+)(?:[(<'\[]|$)"


def as_findings(files: Files, errors: Iterable[Diagnostic], otherwise: str) -> list[Finding]:
    """Each once. One that names no file of the project is put at the top of `otherwise`."""
    found: dict[tuple[str, int, str], Finding] = {}
    for error in errors:
        finding = _finding(files, error, otherwise)
        found.setdefault((finding.path, finding.line, finding.message), finding)
    return list(found.values())


def _finding(files: Files, error: Diagnostic, otherwise: str) -> Finding:
    text = error.error.text
    text = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}..."
    for message in (error.error, *error.notes, *error.includers):
        if message.path and (name := files.named(message.path, error.folder)):
            inner = "" if message is error.error else f" (in {error.error.path.rpartition('/')[2]}:{error.error.line})"
            original, offset = _place(files, name, message)
            return finding_at(original, offset, RULE, Severity.ERROR, text + (inner if error.error.path else ""))
    original, offset = next(_mentions(files, text), None) or (files.load(otherwise).source, 0)
    return finding_at(original, offset, RULE, Severity.ERROR, text)


def _place(files: Files, name: str, message: Message) -> tuple[Source, int]:
    port = files.load(name)
    original, ported = port.source, Source(name, port.data)
    if is_source(name) or is_hip(name) or name in files.editable:
        line, column = users_position(original, ported, offset_of(ported, message.line, message.column) or 0)
        return original, original.line_span(line)[0] + column - 1
    # A build file's port may add lines anywhere, so the line is found by its text.
    lines = [original.line_text(line) for line in range(1, line_count(original) + 1)]
    text = ported.line_text(min(max(message.line, 1), line_count(ported)))
    closest = get_close_matches(text, lines[: message.line], 1, 0)
    line = max((number for number, old in enumerate(lines[: message.line], 1) if [old] == closest), default=1)
    return original, original.line_span(line)[0]


def _mentions(files: Files, text: str) -> Iterator[tuple[Source, int]]:
    if symbol := re.search(_SYMBOL, text):
        for name in sorted(files.editable):
            port = files.load(name)
            if found := re.search(rb"\b%s\b" % symbol[1].encode(), port.data):
                line, column = users_position(port.source, Source(name, port.data), found.start())
                yield port.source, port.source.line_span(line)[0] + column - 1
