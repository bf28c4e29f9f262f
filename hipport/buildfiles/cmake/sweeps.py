"""A `file(GLOB)` that would take in the helpers' folder."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles import sweeps
from hipport.buildfiles.cmake.syntax import Command
from hipport.buildfiles.context import BuildContext
from hipport.compat.headers import FOLDER
from hipport.text.findings import Finding

_REFERENCE = r"\$\{(\w+)\}"
_FOLDER_OF_A_PATH = {"get_filename_component": {"DIRECTORY", "PATH"}, "cmake_path": {"PARENT_PATH", "REMOVE_FILENAME"}}


def sweeps_of(path: str, commands: Sequence[Command], context: BuildContext) -> Iterator[Finding]:
    globs = [each for each in commands if each.name == "file" and each.values[:1] in (["GLOB"], ["GLOB_RECURSE"])]
    if not globs:
        return
    values = {each.values[0]: each.values[1] for each in commands if each.name == "set" and len(each.values) > 1}
    values |= dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), sweeps.folder_of(path))
    values["CMAKE_SOURCE_DIR"] = sweeps.ROOT
    has_project = any(each.name == "project" for each in commands)
    values["PROJECT_SOURCE_DIR"] = sweeps.folder_of(path) if has_project else sweeps.ROOT
    takes_folders = any(_FOLDER_OF_A_PATH.get(each.name, set()) & {*each.values} for each in commands)
    cured = {
        name for each in commands if each.name == "list" and FOLDER in "".join(each.values) for name in each.values
    }
    for command in (each for each in globs if len(each.values) > 2 and each.values[1] not in cured):
        mode, name, *rest = command.values
        is_recursive, arguments = mode == "GLOB_RECURSE", " ".join(rest)
        lists_folders = re.search(r"(?i)LIST_DIRECTORIES (?:(true|on|yes|1)\b)?", arguments)
        helpers = [FOLDER] * (bool(lists_folders[1]) if lists_folders else not is_recursive)
        helpers += [sweeps.HEADER] * takes_folders
        patterns = [
            sweeps.resolved(sweeps.expanded(pattern, values, _REFERENCE), path)
            for before, pattern in zip(["", *rest], rest, strict=False)
            if before != "RELATIVE"
        ]
        if any(sweeps.finds(each, helper, is_recursive=is_recursive) for each in patterns for helper in helpers):
            yield from sweeps.warnings(command.head, f"add list(FILTER {name} EXCLUDE REGEX {FOLDER})", context)
