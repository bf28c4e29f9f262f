"""What tests of several layers share."""

import subprocess
import sys
from pathlib import Path

REPO = Path(__file__).parent.parent
FIXTURES = REPO / "fixtures"


def hipport(*args, stdin="", cwd=None, env=None):
    """Run the command line as a user would. Text in gives text out, and bytes give bytes."""
    command = [sys.executable, "-m", "hipport", *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, text=isinstance(stdin, str), cwd=cwd, env=env)


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def write_files(root, files):
    """Make a tree from {relative path: text or bytes}."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root
