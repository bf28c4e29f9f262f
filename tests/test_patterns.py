"""Patterns mean the same on every Python that hipport supports."""

import ast
import re

from support import REPO

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+(?!\d)")  # but not a standard such as f"{c}++17"


def strings(path):
    """What an f-string inserts may be a group."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.JoinedStr):
            yield node.lineno, "".join(part.value if isinstance(part, ast.Constant) else "()" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node.lineno, node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, and so on Debian 12, `(...)*+` ends in the wrong place. `(?>(...)*)` says the same, and works."""
    found = [
        f"{path.relative_to(REPO)}:{line}"
        for folder in ("hipport", "tools")
        for path in (REPO / folder).rglob("*.py")
        for line, text in strings(path)
        if POSSESSIVE_GROUP.search(text)
    ]
    assert not found
