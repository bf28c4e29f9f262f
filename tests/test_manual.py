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


def test_the_readmes_port_for_both_vendors(rocm, tmp_path):
    block = next(
        text for text in re.findall(r"(?s)```sh\n(.*?)```", (REPO / "README.md").read_text()) if "mlp-both" in text
    )
    example = shutil.copytree(REPO / "examples/mlp", tmp_path / "examples/mlp")
    done = followed(block, tmp_path)
    assert followed("make -n", example).stdout in done.stdout
    assert b"amdhsa--gfx942" in (tmp_path / "mlp-both/mlp").read_bytes()


def followed(script, folder):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_the_walk_through(rocm, nvcc, tmp_path):
    """All but its first block, which installs what the tests run in."""
    _, *blocks = re.findall(r"(?s)```sh\n(.*?)```", (REPO / "docs/walk-through.md").read_text())
    shutil.copytree(REPO / "examples/mlp", tmp_path / "clone/examples/mlp")
    done = followed("".join(blocks), tmp_path / "clone")
    promised = ["No known hazards", "Built for gfx942, gfx1100", "PASSED", "FAILED", "Only wave64", "Committed to"]
    assert re.search(".*".join(promised), done.stdout, re.DOTALL), done.stdout
