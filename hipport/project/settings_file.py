"""Find and read the settings: `hipport.toml`, or `[tool.hipport]` in `pyproject.toml`."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hipport.compat.headers import BOTH_FOLDER
from hipport.database.targets import parse_targets
from hipport.errors import HipportError
from hipport.settings import HOST_ATOMICS_CHOICES, OWN_HIP_CHOICES, Settings

FORMAT_VERSION = 1
MADE_WITH = f"{BOTH_FOLDER}/settings.toml"
"""Marks the root of a port for both vendors, and holds what a later port has to repeat."""
_SECTION = ("tool", "hipport")
_Keys = tuple[str, ...]


class _WrongValueError(HipportError):
    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


def load_settings(start: Path) -> Settings:
    """The settings nearest above a file or folder, looking no further than the top of its git repository."""
    settings = _users_settings(start)
    made = _read(root / MADE_WITH) if (root := both_root(start)) else None
    if made is None:
        return settings
    return settings._replace(
        both=True,
        targets=settings.targets or made.targets,
        own_hip=made.own_hip if settings.own_hip == Settings().own_hip else settings.own_hip,
        exclude=(*settings.exclude, *made.exclude),
        folder=settings.folder or str(root),
    )


def _users_settings(start: Path) -> Settings:
    files = (folder / name for folder in _above(start) for name in ("hipport.toml", "pyproject.toml"))
    return next(filter(None, (_read(file) for file in files if file.is_file())), Settings())


def both_root(start: Path) -> Path | None:
    """The root of the port for both vendors in which a file or folder lies, if it does."""
    return next((folder for folder in _above(start) if (folder / MADE_WITH).is_file()), None)


def made_with_text(settings: Settings, root: Path) -> bytes:
    import json  # Its strings and lists are TOML's too.

    known = _users_settings(root).exclude
    exclude = [pattern for pattern in dict.fromkeys(settings.exclude) if pattern not in known]
    values = {
        "version": FORMAT_VERSION,
        "targets": settings.effective_targets,
        "own-hip": settings.own_hip,
        "exclude": exclude,
    }
    notice = "# Written by `hipport port --both`. Later ports and checks take from here what your settings leave open."
    lines = [notice, *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items() if value)]
    return "".join(f"{line}\n" for line in lines).encode()


def _above(start: Path) -> Iterator[Path]:
    start = Path(os.path.realpath(start))
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            break


def _read(file: Path) -> Settings | None:
    is_shared = file.name == "pyproject.toml"
    data = file.read_bytes()
    if is_shared and not re.search(rb"hipport|\\[uU]00", data.replace(b"\0", b"")):
        return None
    import tomllib

    try:
        text = data.decode("utf-8-sig")
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise HipportError(f"{file}: not saved as UTF-8, which TOML requires") from error
    except tomllib.TOMLDecodeError as error:
        raise HipportError(f"{file}: {error}") from error
    has_section = _lookup(document, _SECTION) is not None
    if is_shared and not has_section:
        return None
    section = _SECTION if is_shared or (has_section and len(document) == 1) else ()
    try:
        return Settings(folder=str(file.parent), **_fields(_lookup(document, section)))
    except _WrongValueError as error:
        keys = (*section, *error.keys)
        raise HipportError(f"{file}:{_line_of(keys, text)}: {'.'.join(error.keys or keys)}: {error}") from error


def _lookup(table: object, keys: _Keys) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _fields(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise _WrongValueError("must be one table, as under [tool.hipport]")
    fields: dict[str, Any] = {}
    for key, value in table.items():
        field = key.replace("-", "_")
        try:
            if field not in _READERS:
                raise HipportError(f"no such setting; there are {', '.join(_READERS).replace('_', '-')}")
            fields[field] = _READERS[field](value)
        except HipportError as error:
            raise _WrongValueError(str(error), key, *getattr(error, "keys", ())) from error
    fields.pop("version", None)
    return fields


def _line_of(keys: _Keys, text: str) -> int:
    """tomllib keeps no positions, so find the mention of the key whose renaming renames the key."""
    import tomllib

    for start in (match.start() for match in re.finditer(re.escape(keys[-1]), text)):
        try:
            renamed = tomllib.loads(f"{text[:start]}_{text[start:]}")
        except tomllib.TOMLDecodeError:
            continue
        if _lookup(renamed, (*keys[:-1], f"_{keys[-1]}")) is not None:
            return text.count("\n", 0, start) + 1
    return _line_of(keys[:-1], text) if keys[1:] else 1


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise HipportError('must be a list of strings, such as ["a", "b"]')
    return tuple(items)


def _names(value: object) -> frozenset[str]:
    return frozenset(" ".join(_texts(value)).replace(",", " ").split())


def _rules(value: object) -> frozenset[str]:
    from hipport.porter.catalogue import known_rules

    return known_rules(_names(value))


def _excludes(value: object) -> tuple[str, ...]:
    from hipport.project.discovery import parse_excludes

    patterns = tuple(line for text in _texts(value) for line in text.splitlines())
    parse_excludes(patterns)
    return patterns


def _mappings(value: object, keys: _Keys = ()) -> Iterator[tuple[str, str]]:
    """TOML reads a name with a dot, such as fast.cuh, as a table unless it is quoted."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _mappings(inner, (*keys, key))
    elif not keys:
        raise HipportError('must be a table with lines such as cudaThing = "hipThing"')
    elif isinstance(value, str) and re.fullmatch(r"[^\r\n]+", value):
        yield ".".join(keys), value
    else:
        raise _WrongValueError("must be one line of text", *keys)


def _cuda_version(value: object) -> tuple[int, int]:
    """As 12.4, as 12.4.1, or as CUDA_VERSION has it: 12040."""
    match = re.fullmatch(r"(1?\d)(?:\.(\d)(?:\.\d+)?|0(\d)0)?", str(value))
    if match is None:
        raise HipportError(f'must be a major and a minor number, such as "12.4", not {value!r}')
    return int(match[1]), int(match[2] or match[3] or 0)


def _compute_capability(value: object) -> tuple[int, int]:
    """As 8.6, or as nvcc and CMake spell it: 86 or sm_86. Below 20, a lone number is a major one."""
    match = re.fullmatch(r"(1?\d)(?:\.(\d))?|(?:sm_|compute_)?([2-9]|1\d)(\d)[af]?", str(value))
    if match is None:
        raise HipportError(f'must be a major and a minor number, such as "8.0" or 80, not {value!r}')
    return int(match[1] or match[3]), int(match[2] or match[4] or 0)


def _multiprocessors(value: object) -> int:
    if not re.fullmatch(r"all|[1-9][0-9]{0,5}", str(value)):
        raise HipportError(f'must be a number above 0 or "all", not {value!r}')
    return 0 if value == "all" else int(str(value))


def own_hip_choice(value: object) -> str:
    if value not in OWN_HIP_CHOICES:
        raise HipportError(f'must be "keep" or "ignore", not {value!r}')
    return str(value)


def _host_atomics(value: object) -> str:
    if value not in HOST_ATOMICS_CHOICES:
        raise HipportError(f'must be "auto", "always" or "never", not {value!r}')
    return str(value)


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise HipportError(f"must be true or false, not {value!r}")
    return value


def _version(value: object) -> int:
    if value != FORMAT_VERSION:
        raise HipportError(f"this hipport reads settings of version {FORMAT_VERSION}, not {value!r}")
    return FORMAT_VERSION


_READERS: dict[str, Callable[[object], object]] = {
    "version": _version,
    "targets": lambda value: parse_targets(_texts(value)),
    "exclude": _excludes,
    "ignore": _rules,
    "mappings": lambda value: tuple(_mappings(value)),
    "amd_macros": _names,
    "cuda_version": _cuda_version,
    "compute_capability": _compute_capability,
    "own_hip": own_hip_choice,
    "host_atomics": _host_atomics,
    "multiprocessors": _multiprocessors,
    "both": _switch,
}
