"""Port build files by themselves, without their sources."""

from pathlib import Path
from typing import NamedTuple

import pytest

from hipport.buildfiles.dispatch import BuildContext, check_build_file
from hipport.porter.overlaps import settled
from hipport.settings import Settings
from hipport.text.edits import apply_edits
from hipport.text.source import Source


class Result(NamedTuple):
    data: bytes
    findings: list

    @property
    def text(self):
        return self.data.decode()

    @property
    def body(self):
        """The text without the lines that the port puts in front."""
        added = [finding for finding in self.findings if finding.needs and finding.edits]
        return self.text.replace(added[0].edits[0].text.decode(), "", 1) if added else self.text

    @property
    def caveats(self):
        return [(item.line, item.severity, item.rule) for item in self.findings if item.severity != "note"]


def _port_once(name, files, settings):
    def read(path):
        return Source(path, files[path])

    context = BuildContext(settings, Path(), frozenset(files), read=read)
    findings = settled(files[name], check_build_file(read(name), context))
    return Result(apply_edits(files[name], [edit for finding in findings for edit in finding.edits]), findings)


def _port(name, content, others=None, *, settings=Settings(), again=True):  # noqa: B008
    files = {**(others or {}), name: content}
    files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    results = {path: _port_once(path, files, settings) for path in files}
    if again:
        ported = {path: result.data for path, result in results.items()}
        assert _port_once(name, ported, settings).data == ported[name]
    return results[name]


@pytest.fixture
def port():
    """Ports one file among others, and checks that a second port changes nothing."""
    return _port
