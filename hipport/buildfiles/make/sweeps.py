"""A Makefile's `find` or `wildcard` that would take in the helpers' folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from hipport.buildfiles import sweeps
from hipport.buildfiles.changes import Word
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.make.syntax import REFERENCE, Kind, Reference, Statement, references
from hipport.compat.headers import FOLDER
from hipport.text.findings import Finding

_TAKES_FOLDERS = r"\$[({]dir\s|dirname|%h"
_CURES = {"shell": f"add -not -path '*/{FOLDER}*'", "wildcard": f"take {FOLDER} out with filter-out"}


def sweeps_of(path: str, statements: Sequence[Statement], context: BuildContext) -> Iterator[Finding]:
    bodies = [item.body for item in statements if item.kind is not Kind.INCLUDE]
    searches = [body for body in bodies if re.search(r"find\s|wildcard\s", body.text)]
    if not searches or any(re.search(rf"filter-out.*{FOLDER}", body.text) for body in bodies):
        return
    values = {item.name: item.body.text.strip() for item in statements if item.kind is Kind.ASSIGNMENT}
    values |= dict.fromkeys(("CURDIR", "PWD"), ".")
    takes_folders = any(re.search(_TAKES_FOLDERS, body.text) for body in bodies)
    helpers = (FOLDER, sweeps.HEADER) if takes_folders else (FOLDER,)
    for call in (call for body in searches if FOLDER not in body.text for call in _calls(body)):
        text = sweeps.expanded(call.arguments[0].text if call.arguments else "", values, REFERENCE)
        text = re.sub(r"\$[({](?:shell pwd|(?:abs|real)path ([./]+))[)}]", lambda found: found[1] or ".", text)
        test = _find_reaches if call.name == "shell" else _wildcard_reaches
        if FOLDER not in text and any(test(text, path, helper) for helper in helpers):
            yield from sweeps.warnings(call.span, _CURES[call.name], context)


def _calls(word: Word) -> Iterator[Reference]:
    for call in references(word):
        if call.name in _CURES:
            yield call
        for argument in call.arguments or ():
            yield from _calls(argument)


def _wildcard_reaches(patterns: str, path: str, helper: str) -> bool:
    return any(sweeps.finds(sweeps.resolved(pattern, path), helper) for pattern in patterns.split())


def _find_reaches(command: str, path: str, helper: str) -> bool:
    found = re.match(r"\s*find\s+(?:-[HLP]\s+)?((?:[^-\s\\!|]\S*\s*)*)([^|]*)", command)
    if not found:
        return False
    starts, tests = (sweeps.resolved(start, path) for start in found[1].split() or ["."]), found[2]
    wanted = re.sub(r"(?:!|-not)\s+-\w+\s+\S+|-\w+\s+\S+\s+(?:\\\)\s+)?-prune", "", tests)
    names = [name.strip("\"'").replace("\\", "") for name in re.findall(r"-i?name\s+(\S+)", wanted)]
    kinds = re.findall(r"-type\s+(\w)", wanted)
    return (
        any(start == sweeps.ROOT or sweeps.finds(start, FOLDER) for start in starts)
        and (not kinds or ("d" if helper == FOLDER else "f") in kinds)
        and (not names or any(fnmatchcase(posixpath.basename(helper), name) for name in names))
    )
