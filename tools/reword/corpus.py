"""The programs that are reworded.

`fixtures/reword/RULE.cu` holds a rule's programs. Each begins at a line `// hazard: NAME` or `// harmless: NAME`.
"""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parents[2] / "fixtures" / "reword"


class Case(NamedTuple):
    rule: str
    name: str
    is_hazard: bool
    text: str


def load_cases() -> list[Case]:
    cases = []
    for file in sorted(FOLDER.glob("*.cu")):
        _, *parts = re.split(r"(?m)^// (hazard|harmless): (\S+)\n", file.read_text())
        for kind, name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            cases.append(Case(file.stem, name, kind == "hazard", text.rstrip() + "\n"))
    return cases
