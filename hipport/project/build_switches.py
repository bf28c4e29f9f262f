"""The options of a project's CMake files and Makefiles that its sources and macros depend on."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from operator import attrgetter

from hipport.buildfiles import kinds
from hipport.buildfiles.switches import Option, Statement, read_build_file
from hipport.project.gates import Gate, Gates, either
from hipport.text import suffixes

_PLATFORM = r"CMAKE_\w+|WIN32|UNIX|APPLE|LINUX|MSVC\w*|MINGW|CYGWIN|ANDROID|IOS|OS|UNAME\w*|ON|OFF|TRUE|FALSE|\d+"
_WHOLE_GPU_BUILD = (
    r"(?i)(?:\w+_)?(?:CUDA|CUDATOOLKIT|GPU|NVCC|MUSA|MACA|SYCL)(?:_(?:FOUND|ENABLED?|SUPPORT|BACKEND|BUILD))?"
)

_Mention = tuple[str, Statement]
_Thing = tuple[str, str]
"""A build file by its path, or a variable by its name."""


def is_feature(name: str) -> bool:
    """A switch for the platform, or for the GPU as a whole, is no way around a blocker."""
    return not re.fullmatch(_PLATFORM, name) and not re.fullmatch(_WHOLE_GPU_BUILD, name)


class BuildSwitches:
    def __init__(self, names: Iterable[str], text_of: Callable[[str], str]) -> None:
        paths = [name for name in names if kinds.is_cmake(name) or kinds.is_makefile(name)]
        self._files = {path: read_build_file(path, text_of(path)) for path in paths}
        declared = {name for file in self._files.values() for name in file.declared}
        self._computed = {name for file in self._files.values() for name in file.computed} - declared
        self._by_name: dict[str, list[tuple[str, _Mention]]] = defaultdict(list)
        self._patterns: dict[str, list[tuple[str, _Mention]]] = defaultdict(list)
        """By the name of the folder that they search, which is empty if it is not known."""
        for path, file in self._files.items():
            for statement in file.statements:
                self._index(path, statement)
        self._gates: Gates[_Thing] = Gates(self._ways)

    def _index(self, path: str, statement: Statement) -> None:
        for word in (word for word in statement.words if not word.isidentifier()):
            for variable in re.findall(r"\$[({]([\w.-]+)[)}]", word) if "$" in word else ():
                self._by_name[f"${variable}"].append(("", (path, statement)))
            for macro in re.findall(r"-D(?:\$<.*:)?(\w+)", word) if "-D" in word else ():
                self._by_name[f"-D{macro}"].append(("", (path, statement)))
            if "." not in word and "*" not in word:
                continue
            known = re.sub(r".*[)}:]|^(?:\.\.?/)+|>+$", "", word).lstrip("/")
            folder, name = posixpath.split(known)
            if "*" in known:
                self._patterns[posixpath.basename(folder.partition("*")[0].rstrip("/"))].append(
                    (name, (path, statement))
                )
            elif "." in name:
                # An object may lie in another folder than its source.
                ending = "" if name.endswith(suffixes.OBJECTS) else folder
                self._by_name[_stem(name)].append((ending, (path, statement)))

    def at(self, path: str, offset: int) -> Gate:
        """The gate of a place in a build file."""
        statements = self._files[path].statements if path in self._files else []
        index = bisect_right(statements, offset, key=attrgetter("start")) - 1
        if index < 0 or offset > statements[index].end:
            return ()
        return self._gates.through(self._gate(statements[index].options), ("file", path)) or ()

    def of_source(self, path: str) -> Gate | None:
        """None if no build file names it."""
        return self._either(self._mentions(path))

    def of_macro(self, name: str) -> Gate | None:
        """None if no build file defines it."""
        return self._either(mention for _, mention in self._by_name.get(f"-D{name}", ()))

    def _either(self, mentions: Iterable[_Mention]) -> Gate | None:
        return either(self._gate_of(*mention) for mention in mentions)

    def _gate_of(self, path: str, statement: Statement) -> Gate:
        here = self._gates.through(self._gate(statement.options), ("file", path)) or ()
        return here or (statement.variable and self._gates.of(("variable", statement.variable))) or ()

    def _mentions(self, path: str) -> Iterator[_Mention]:
        folder, name = posixpath.split(path)
        for ending, mention in self._by_name.get(_stem(name), ()):
            if f"/{folder}".endswith(f"/{ending}") or not ending:
                yield mention
        for searched in {"", *folder.split("/")}:
            for pattern, mention in self._patterns.get(searched, ()):
                is_near = searched or f"{folder}/".startswith(posixpath.dirname(mention[0]))
                if is_near and fnmatchcase(name, pattern):
                    yield mention

    def _ways(self, thing: _Thing) -> Iterator[tuple[Gate, _Thing | None]]:
        kind, name = thing
        if kind == "file":
            mentions = (
                [mention for mention in self._mentions(name) if mention[0] != name] if name != "CMakeLists.txt" else []
            )
        else:
            mentions = [mention for _, mention in self._by_name.get(f"${name}", ())]
        if not mentions:
            yield (), None
        for path, statement in mentions:
            gate = self._gate(statement.options)
            passes_on = kind == "variable" and statement.variable and not gate
            yield gate, ("variable", statement.variable) if passes_on else ("file", path)

    def _gate(self, options: Iterable[Option]) -> Gate:
        usable = (option for option in options if is_feature(option.name) and option.name not in self._computed)
        return tuple(frozenset([option.setting]) for option in usable)


def _stem(name: str) -> str:
    """A source and its object share a key, since a Makefile may name either."""
    stem, suffix = posixpath.splitext(name)
    if suffix in suffixes.OBJECTS and suffixes.language_of(stem):
        return _stem(stem)
    return f"{stem}.o" if suffix in suffixes.OBJECTS or suffixes.language_of(name) else name
