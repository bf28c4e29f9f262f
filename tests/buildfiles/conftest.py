"""Port build files by themselves, without their sources."""

from pathlib import Path
from typing import NamedTuple

import pytest

from hipport.buildfiles.dispatch import BuildContext, check_build_file, is_build_file
from hipport.compat.headers import FOLDER, helper_text, is_helper_file
from hipport.porter.build_files import port_build_file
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


def _port_all(files, *, both):
    context = BuildContext(Settings(both=both), Path(), frozenset(files), read=lambda path: Source(path, files[path]))
    return {path: port_build_file(context.read(path), context) for path in files if is_build_file(path)}


class Ports(NamedTuple):
    """One project three times, each as {path: bytes} with its helpers."""

    original: dict
    plain: dict
    both: dict
    findings: list
    """Those of the port for both vendors."""


def _with_helpers(files, results):
    helpers = {f"{FOLDER}/{name}": helper_text(name) for result in results.values() for name in result.helpers}
    return files | helpers | {path: result.data for path, result in results.items()}


def _ports(files):
    if isinstance(files, Path):
        files = {path.relative_to(files).as_posix(): path.read_bytes() for path in files.rglob("*") if path.is_file()}
    files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    files = {path: data for path, data in files.items() if not is_helper_file(path)}
    plain, both = _port_all(files, both=False), _port_all(files, both=True)
    switched = files | {path: result.data for path, result in both.items()}
    for first, is_for_both in ((plain, False), (both, True)):
        for path, again in _port_all(switched, both=is_for_both).items():
            assert again.data == first[path].data
    findings = [finding for result in both.values() for finding in result.findings]
    return Ports(files, _with_helpers(files, plain), _with_helpers(files, both), findings)


@pytest.fixture(scope="session")
def ports():
    """Ports a folder or some files both ways, and checks that the switch makes no difference to a later port."""
    return _ports
