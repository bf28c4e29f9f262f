"""The manual can be followed as it is written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import REPO

PAGES = [*REPO.glob("*.md"), *REPO.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def test_every_link_arrives():
    broken = []
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_nothing_installs_hipport_by_its_name_alone():
    texts = {path: path.read_text() for path in [*PAGES, *REPO.glob("hipport/**/*.py")]}
    assert [path for path, text in texts.items() if re.search(r"pip install\W+hipport(?!\S* @ )", text)] == []


def test_the_walk_through(rocm, nvcc, tmp_path):
    """All but its first block, which installs what the tests run in."""
    _, *blocks = re.findall(r"(?s)```sh\n(.*?)```", (REPO / "docs/walk-through.md").read_text())
    shutil.copytree(REPO / "examples/mlp", tmp_path / "clone/examples/mlp")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-ec", "".join(blocks)]
    done = subprocess.run(command, cwd=tmp_path / "clone", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    promised = ["No known hazards", "Built for gfx942, gfx1100", "PASSED", "FAILED", "Only wave64", "Committed to"]
    assert re.search(".*".join(promised), done.stdout, re.DOTALL), done.stdout
