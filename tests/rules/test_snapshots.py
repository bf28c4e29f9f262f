"""What a user sees of each rule: its messages and the ported text.

After a deliberate change, run `pytest tests/rules/test_snapshots.py --snapshot-update` and read the difference.
"""

import difflib

import pytest
from support import FIXTURES
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from hipport import api
from hipport.porter.catalogue import rule_pages
from hipport.repairs.registry import REPAIRS

RULES = FIXTURES / "rules"
SETTINGS = api.Settings(targets=("gfx942",))
NEED_MORE_THAN_A_PORT = {"compile-error", "stale-port", *(repair.name for repair in REPAIRS)}


class Text(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.mark.parametrize("name", [name for name in rule_pages() if name not in NEED_MORE_THAN_A_PORT])
def test_rule(name, snapshot):
    """The fixture is a source, or for a rule about build files or trees a folder."""
    path = RULES / name if (RULES / name).is_dir() else RULES / f"{name}.cu"
    assert shown(api.port(path, settings=SETTINGS), name) == snapshot(extension_class=Text)


@pytest.mark.parametrize("name", [repair.name for repair in REPAIRS])
def test_repair(name, snapshot, rocm):
    port = api.port(FIXTURES / "repairs" / f"{name}.cu", settings=SETTINGS, compile=True)
    assert port.compiled.succeeded
    assert shown(port, name) == snapshot(extension_class=Text)


def shown(port, name):
    messages = [str(item).replace(str(FIXTURES.resolve()), "fixtures") for item in port.findings if item.rule == name]
    assert messages
    lines = [*messages, ""]
    for file, data in port.files.items():
        if not file.startswith("hipport_compat/"):
            old, new = (port.root / file).read_text().splitlines(), data.decode().splitlines()
            lines += difflib.unified_diff(old, new, file, file, n=0, lineterm="")
    return "\n".join([*lines, ""])
