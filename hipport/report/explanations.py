"""What `hipport explain` says: a rule's page, or what becomes of a CUDA name, a header or an option of nvcc's."""

import re
import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import takewhile

from hipport.compat.headers import FOLDER, helper_text, is_helper
from hipport.database.rows import Database, Row
from hipport.errors import HipportError
from hipport.nvcc.options import read_option
from hipport.porter.catalogue import rule_pages

MANUAL_COMMAND = "hipport explain --all > docs/rules.md"

_OUTCOMES = {"ok": "ported", "note": "ported", "warning": "ported with a caveat", "blocked": "blocked"}


def explain(words: list[str], database: Database) -> str:
    name = words[0].strip('[]<>"').removesuffix("()")
    pages = rule_pages()
    if name in pages:
        return f"# {name}\n\n{pages[name].strip()}"
    lines = list(_option(words) if name.startswith("-") else _name(name, database))
    mention = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    if related := [rule for rule, page in pages.items() if re.search(mention, "".join(re.findall(r"`[^`]*`", page)))]:
        lines.append(f"Rules that mention it: {', '.join(related)}")
    if not lines:
        close = get_close_matches(name, [*pages, *(key.decode() for key in database.keys)], 3, 0.75)
        hint = f"did you mean {' or '.join(close)}?" if close else "`hipport explain` lists the rules"
        raise HipportError(f"'{name}' is not a rule, nor a CUDA name that the port changes; {hint}")
    return "\n".join(lines)


def rule_list() -> str:
    pages = rule_pages()
    width = max(map(len, pages))
    return "\n".join(f"{name:{width}}  {_summary(pages[name])}" for name in sorted(pages))


def manual() -> str:
    """Every rule's page, as one document."""
    pages = sorted(rule_pages().items())
    return "\n".join(
        [
            "# Rules\n",
            "Porting and checking run the same rules. `hipport explain RULE` prints one of these pages. They are the",
            f"rules' own docstrings, and `{MANUAL_COMMAND}` writes this file from them.\n",
            "| Rule | Finds |\n|---|---|",
            *(f"| [{name}](#{name}) | {_summary(page).replace('|', '&#124;')} |" for name, page in pages),
            *(f"\n## {name}\n\n{page.strip()}" for name, page in pages),
        ]
    )


def _summary(page: str) -> str:
    return page.partition("\n")[0]


def _name(name: str, database: Database) -> Iterator[str]:
    full = re.sub(r"^cg::", "cooperative_groups::", name)
    row = database.name(full.encode(errors="replace")) or database.header(name)
    scope = full
    while row is None and "::" in scope:
        scope = scope.rpartition("::")[0]
        if outer := database.name(scope.encode(errors="replace")):
            row = outer._replace(hip=outer.hip and outer.hip + full.removeprefix(scope))
    if row:
        yield from _row(name, row)
    elif sources := [row.cuda for row in database if row.hip == name]:
        yield f"{name} is what the port makes of {', '.join(sources)}"


def _row(name: str, row: Row) -> Iterator[str]:
    if row.is_blocked:
        yield f"{name} is left as it is, so hipcc stops at it"
    elif row.hip == name:
        yield f"{name} keeps its name"
    elif row.hip:
        yield f"{name} becomes {row.hip}"
    else:
        yield f"{name} gives way to what it needs" if row.needs else f"{name} is dropped"
    yield f"  outcome: {_OUTCOMES[row.status]}"
    if row.note:
        yield f"  why:     it {row.note}"
    elif row.is_helper:
        yield "  why:     HIP lacks it, or gives it another meaning"
    elif not row.needs and row.hip:
        yield "  why:     that is its counterpart in ROCm"
    for need in row.needs:
        yield f"  needs:   {FOLDER}/{need}: {_purpose(need)}" if is_helper(need) else f"  needs:   {need}"
    table = "your settings" if row.origin == "settings" else f"mappings/{row.library}.tsv ({row.kind}, {row.origin})"
    yield f"  from:    {table}"


def _purpose(helper: str) -> str:
    """The comment that opens a helper header."""
    comment = takewhile(lambda line: line.startswith("//"), helper_text(helper).decode().splitlines())
    return "\n           ".join(filter(None, (line[2:].strip() for line in comment)))


def _option(words: list[str]) -> Iterator[str]:
    reading = read_option(words)
    written = shlex.join(words[: reading.length])
    if reading.option is None:
        yield f"{written} is not one of nvcc's options, so hipcc gets it as it is"
    elif len(words) == 1 and reading.remark == "needs a value":
        yield f"{written} {reading.option.remark or 'takes a value; give one to see what it becomes'}"
    else:
        if reading.becomes and reading.severity != "error":
            yield f"hipcc gets {shlex.join(reading.becomes)} in place of {written}"
        if reading.remark:
            yield f"{written} {reading.remark}"
