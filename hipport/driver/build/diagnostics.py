"""Turn the compiler's messages about the ported copy into messages about the user's files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from hipport.project.tree import TreePort
from hipport.syntax.compiler_output import folder_change, is_error
from hipport.text.findings import Finding, Severity
from hipport.toolchain.hipcc import REPEATED_COMMAND

_PLACE = r"(?P<lead>(?:In file included| +) from )?(?P<path>\S.*?):(?P<line>\d+)[:,].*"


def shown(port: TreePort, finding: Finding) -> Finding:
    return finding._replace(path=_users_path(port, finding.path))


def _users_path(port: TreePort, name: str) -> str:
    path = port.root / name
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Diagnostics:
    """Reads a build's output line by line. The port keeps line numbers, so only the path has to change."""

    def __init__(self, port: TreePort, name_of: Callable[[str, str], str | None]) -> None:
        self._port = port
        self._name_of = name_of
        self._folders = [""]
        self._findings: dict[tuple[str, int], list[Finding]] = defaultdict(list)
        for finding in port.findings:
            if finding.severity is not Severity.NOTE:
                self._findings[finding.path, finding.line].append(finding)

    def rewrite(self, line: str) -> Iterator[str]:
        if line.startswith(REPEATED_COMMAND) or folder_change(line, self._folders):
            return
        place = re.fullmatch(_PLACE, line)
        name = self._name_of(place["path"], self._folders[-1]) if place else None
        if place is None or name is None:
            yield line
            return
        yield line[: place.start("path")] + _users_path(self._port, name) + line[place.end("path") :]
        if is_error(line):
            # Each once: the compiler reports an error again for every target.
            yield from (str(shown(self._port, item)) for item in self._findings.pop((name, int(place["line"])), ()))
