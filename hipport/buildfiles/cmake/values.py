"""What a CMake file's own commands put into its variables."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hipport.buildfiles.changes import Word
from hipport.buildfiles.cmake.syntax import Command, unquoted
from hipport.buildfiles.cmake.variables import assignment
from hipport.buildfiles.reach import reached_from


def _last_variable(text: str) -> str:
    found = re.search(r"\$\{([\w.+-]+)\}$", text)
    return found[1] if found else ""


class Values:
    def __init__(self, commands: Sequence[Command]) -> None:
        self._assigned: dict[str, list[Word]] = defaultdict(list)
        for command in commands:
            name, arguments = assignment(command)
            if command.name == "foreach" and command.values:
                name, arguments = command.values[0], command.arguments[1:]
            elif command.name == "file" and len(command.values) > 2 and command.values[0].startswith("GLOB"):
                name, arguments = command.values[1], command.arguments[2:]
            if name:
                self._assigned[name] += arguments

    def of(self, name: str) -> list[Word]:
        """The arguments that go into a variable, in the order of the file."""
        return self._assigned.get(name, [])

    def endings(self, text: str) -> list[str]:
        """The texts that a value may end in, as far as the file shows: where it ends in a variable, those of that."""
        names = reached_from([_last_variable(text)], lambda name: map(_last_variable, self._texts(name)))
        texts = (text, *(each for name in sorted(names) for each in self._texts(name)))
        return [each for each in texts if not self.of(_last_variable(each))]

    def _texts(self, name: str) -> list[str]:
        return [unquoted(word).text for word in self.of(name)]
