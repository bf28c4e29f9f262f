"""Under which options a CMake file or a Makefile names a file, a folder or a macro."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hipport.buildfiles import kinds
from hipport.buildfiles.both import added_by_guards
from hipport.buildfiles.changes import Word
from hipport.buildfiles.guards import edited
from hipport.buildfiles.make.syntax import LOGICAL_LINE, assignment
from hipport.syntax.guards import MOST_GUARDS


class Option(NamedTuple):
    name: str
    setting: str
    """How a user gives it the value that the build asks for, as in `WITH_CUDNN=ON`."""


class Statement(NamedTuple):
    start: int
    end: int
    options: tuple[Option, ...]
    """The outermost first."""
    words: list[str]
    """Those that may bring a file or a macro into the build. A macro is spelled `-DNAME`."""
    variable: str = ""
    """The variable that takes the words, if one does."""


class BuildFile(NamedTuple):
    statements: list[Statement]
    declared: set[str]
    """The variables that it offers to the user."""
    computed: set[str]
    """Those that it sets by itself, which are no switches unless they are offered too."""


def read_build_file(path: str, text: str) -> BuildFile:
    found = BuildFile([], set(), set())
    # The switch of a port for both vendors is no option of the project's. Offsets stay as they are.
    blanks = (Word(*span, re.sub(r"[^\r\n]", " ", text[slice(*span)])) for span in added_by_guards(path, text))
    text = edited(text, (0, len(text)), blanks)
    found.statements.extend(_cmake(text, found) if kinds.is_cmake(path) else _make(text, found))
    return found


class _Nesting:
    """The options that hold in the branch that is being read."""

    def __init__(self) -> None:
        self.now: tuple[Option, ...] = ()
        self._open: list[tuple[tuple[Option, ...], tuple[Option, ...]]] = []

    def enter(self, holds: list[Option], fails: list[Option], *, is_first: bool) -> None:
        outer, passed = (self.now, self.now) if is_first or not self._open else self._open.pop()
        self._open.append((outer, (*passed, *fails)[-MOST_GUARDS:]))
        self.now = (*passed, *holds)[-MOST_GUARDS:]

    def leave(self) -> None:
        self.now = self._open.pop()[0] if self._open else ()


_ADDS_NOTHING = r"set_source_files_properties|set_property|message|install|source_group|get_\w+"


def _cmake(text: str, found: BuildFile) -> Iterator[Statement]:
    from hipport.buildfiles.cmake.syntax import parse

    nesting = _Nesting()
    for command in parse(text).commands:
        name, values = command.name, command.values
        end = command.arguments[-1].end if values else command.head.end
        if name in ("if", "elseif", "else"):
            condition = text[command.head.end : end] if name != "else" else ""
            nesting.enter(*_cmake_condition(condition), is_first=name == "if")
        elif name == "endif":
            nesting.leave()
        elif values:
            if name in ("option", "cmake_dependent_option") or (name == "set" and "CACHE" in values):
                found.declared.add(values[0])
            elif name == "set":
                found.computed.add(values[0])
            yield Statement(command.head.start, end, nesting.now, *_cmake_words(name, values))


def _cmake_words(name: str, values: list[str]) -> tuple[list[str], str]:
    if re.fullmatch(_ADDS_NOTHING, name) and not any("DEFINITIONS" in value for value in values):
        return [], ""
    if name == "list" and values[0] not in ("APPEND", "PREPEND", "INSERT"):
        return [], ""
    words = [word for value in values for word in re.split(r"[\s;]+", value)]
    if name.endswith("compile_definitions") or any("DEFINITIONS" in value for value in values[:-1]):
        words += [f"-D{word}" for word in words]
    folders = {"add_subdirectory": "CMakeLists.txt", "aux_source_directory": "*.c*"}
    if name in folders:
        return [f"{values[0].rstrip('/')}/{folders[name]}"], ""
    if name == "include":
        return [values[0].removesuffix(".cmake") + ".cmake"], ""
    at = 0 if name == "set" else 1 if name == "list" or (name == "file" and values[0].startswith("GLOB")) else None
    return words, "".join(values[at : at + 1]) if at is not None else ""


def _cmake_condition(condition: str) -> tuple[list[Option], list[Option]]:
    """What it takes for a condition to hold, and for it to fail. Parts in parentheses say nothing."""
    flat = re.sub(r"(?s)\(.*\)|\(.*", " ? ? ", condition.strip().removeprefix("("))
    joints = set(re.findall(r"\b(?:AND|OR)\b", flat))
    holds, fails = [], []
    for term in re.split(r"\b(?:AND|OR)\b", flat):
        pattern = r'\s*(NOT\s+)?"?(?:\$\{)?(\w+)\}?"?(?:\s+(?:STR)?EQUAL\s+"?(?:ON|TRUE|1)"?)?\s*'
        if match := re.fullmatch(pattern, term):
            on, off = Option(match[2], f"{match[2]}=ON"), Option(match[2], f"{match[2]}=OFF")
            holds.append(off if match[1] else on)
            fails.append(on if match[1] else off)
    return [] if "OR" in joints else holds, [] if "AND" in joints else fails


def _make(text: str, found: BuildFile) -> Iterator[Statement]:
    nesting = _Nesting()
    target = ""
    objects = {
        f"$({name})" for name in re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]*[:?+]?=[ \t]*\S+\.(?:o|obj)[ \t]*\r?$", text)
    }
    for line in re.finditer(LOGICAL_LINE, text):
        body = re.sub(r"(?s)#(?<!\\#).*", "", line[0]) if "#" in line[0] else line[0]
        if test := re.match(r"\s*(else\b)?\s*(?:(ifn?(?:eq|def))\b(.*))?$", body, re.DOTALL):
            if test[1] or test[2]:
                nesting.enter(*_make_condition(test[2] or "", test[3] or ""), is_first=not test[1])
            continue
        if body.strip() == "endif":
            nesting.leave()
            continue
        is_recipe = body.startswith("\t") and bool(target)
        assigned = None if is_recipe else assignment(Word(0, len(body), body))
        if assigned:
            target = ""
            is_default = not nesting.now and "$" not in assigned.body.text
            (found.declared if is_default or "?=" in body else found.computed).add(assigned.name)
        elif not is_recipe:
            target = body.partition(":")[0].strip() if ":" in body else ""
        # A rule for an object says how to make it. It is built only if something else asks for it.
        is_object_rule = target in objects or re.fullmatch(r"\S*\.(?:o|obj)", target) is not None
        words = re.findall(r"(?:\$[({][\w.-]+[)}]|[\w./*%+-])+", assigned.body.text if assigned else body)
        words += [f"$({name})" for name in re.findall(r"\$[({]([\w.-]+):", body)]
        if is_object_rule:
            words = [word for word in words if word.startswith(("-D", "$")) and word != target and "/" not in word]
        yield Statement(*line.span(), nesting.now, words, assigned.name if assigned else "")


def _make_condition(keyword: str, rest: str) -> tuple[list[Option], list[Option]]:
    if keyword.endswith("def"):
        name, value, is_negated = rest.strip(), "", keyword == "ifdef"
    else:
        sides = re.findall(r"\$[({](?:strip\s+\$[({])?(\w+)[)}]+|([\w.-]+)", rest)
        names, values = ([side[index] for side in sides if side[index]] for index in (0, 1))
        if len(names) != 1 or len(values) > 1:
            return [], []
        name, value, is_negated = names[0], "".join(values), keyword == "ifneq"
    if not re.fullmatch(r"\w+", name):
        return [], []
    equal = Option(name, f"{name}={value}" if value else f"{name} unset")
    other = Option(name, f"{name} other than {value}" if value not in ("", "0") else f"{name}=1")
    return ([other], [equal]) if is_negated else ([equal], [other])
