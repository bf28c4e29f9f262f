"""What a user sees of each rule: its messages and the ported text.

After a deliberate change, run `pytest tests/rules/test_snapshots.py --snapshot-update` and read the difference.
"""

import difflib

import pytest
from support import FIXTURES
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from hipport import api
from hipport.porter.catalogue import rule_pages

RULES = FIXTURES / "rules"


class Text(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.mark.parametrize("name", rule_pages())
def test_rule(name, snapshot):
    """The fixture is a source, or for a rule about build files or trees a folder."""
    path = RULES / name if (RULES / name).is_dir() else RULES / f"{name}.cu"
    port = api.port(path, settings=api.Settings(targets=("gfx942",)))
    messages = [str(item).replace(str(FIXTURES.resolve()), "fixtures") for item in port.findings if item.rule == name]
    assert messages
    lines = [*messages, ""]
    for file, data in port.files.items():
        if not file.startswith("hipport_compat/"):
            old, new = (port.root / file).read_text().splitlines(), data.decode().splitlines()
            lines += difflib.unified_diff(old, new, file, file, n=0, lineterm="")
    assert "\n".join([*lines, ""]) == snapshot(extension_class=Text)
