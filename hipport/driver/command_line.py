"""Port the CUDA that a command line itself holds: names in `-D` and headers in `-include`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hipport.compat.headers import FOLDER, is_helper
from hipport.database.rows import Database
from hipport.nvcc.translation import Input, Translation

_STRING_OR_NAME = r'"(?:\\.|[^"\\])*"|\b[A-Za-z_]\w*(?:::\w+)*'


def port_options(call: Translation, database: Database) -> tuple[Translation, list[Path]]:
    """The call with its options ported, and the project's headers that it includes by force."""
    arguments: list[str | Input] = []
    headers = []
    needs: dict[str, None] = {}
    remaining = iter(call.arguments)
    for argument in remaining:
        if argument == "-include":
            name = str(next(remaining, ""))
            own = _locate(name, call.include_dirs)
            row = None if own else database.header(name)
            headers += [own] if own else []
            if row and not row.is_blocked:
                needs.update(dict.fromkeys([*row.needs, *([f"<{row.hip}>"] if row.hip else [])]))
            else:
                arguments += [argument, name]
        elif isinstance(argument, str) and argument.startswith("-D"):
            arguments.append(_port_definition(argument, database, needs))
        else:
            arguments.append(argument)
    return call._replace(arguments=(*_includes(list(needs)), *arguments)), headers


def _locate(header: str, include_dirs: Sequence[str]) -> Path | None:
    return next((path for folder in (".", *include_dirs) if (path := Path(folder, header)).is_file()), None)


def _port_definition(option: str, database: Database, needs: dict[str, None]) -> str:
    def rename(match: re.Match[str]) -> str:
        row = database.name(match[0].encode(errors="surrogateescape"))
        if row is None or not row.hip or row.kind == "member":
            return match[0]
        if row.is_helper:  # For the rest, the sources include what they need already.
            needs.update(dict.fromkeys(row.needs))
        return row.hip

    name, equals, value = option.partition("=")
    return name + equals + re.sub(_STRING_OR_NAME, rename, value)


def _includes(needs: list[str]) -> Iterator[str]:
    for need in needs:
        yield "-include"
        yield f"{FOLDER}/{need}" if is_helper(need) else need.strip("<>")
