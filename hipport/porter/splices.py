"""CUDA names that a continued line cuts in two, which no rule would recognise."""

import re

from hipport.rules.unit import Unit
from hipport.text.edits import Edit


def joined_names(unit: Unit) -> list[Edit]:
    """Edits that move each such continuation behind its name."""
    data = unit.source.data
    edits: list[Edit] = []
    done = 0
    for splice in re.finditer(rb"\\(?<=\w\\)(?:\r\n?|\n)(?=\w)", data):
        if splice.start() < done:
            continue
        head = unit.code.before(splice.start())
        name = re.compile(rb"(?:\w|\\(?:\r\n?|\n)(?=\w))+").match(data, head.start)
        if name and head.end == splice.start():
            done = name.end()
            splices = re.findall(rb"\\\s+", name[0])
            joined = re.sub(rb"\\\s+", b"", name[0])
            if unit.database.name(joined):
                edits.append(Edit(*name.span(), joined + b"".join(splices)))
    return edits
