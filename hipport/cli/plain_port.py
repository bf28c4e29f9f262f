"""A port into a folder, and how every port ends, apart from the parsing of options."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from hipport import api
from hipport.cli.common import announce_default_target, copy_lines, print_findings, progress_line
from hipport.report.summary import summarize
from hipport.settings import Settings


def port_plainly(path: Path, output: Path) -> None:
    settings = api.settings_for(path)
    port = api.port(path, settings=settings, notes=False, progress=progress_line())
    conclude(port, settings, to_folder(port, output))


def to_folder(port: api.TreePort, output: Path) -> list[str]:
    return [*copy_lines(api.write_copy(port, output), output), f"Written to {output}"]


def conclude(
    port: api.TreePort, settings: Settings, outcome: Sequence[str], *, notes: bool = False, stream: TextIO | None = None
) -> None:
    if not settings.targets:
        announce_default_target()
    print_findings(port.findings, notes=notes)
    print("\n".join([summarize(port), *outcome]), file=stream, flush=True)
