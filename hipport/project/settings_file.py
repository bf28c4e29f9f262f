"""Read the settings from `hipport.toml`, or from `[tool.hipport]` in `pyproject.toml`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hipport.database.targets import parse_targets
from hipport.errors import HipportError
from hipport.settings import Settings

FORMAT_VERSION = 1


def load_settings(start: Path) -> Settings:
    """The settings nearest above a file or folder, looking no further than the top of its git repository."""
    start = start.absolute()
    for folder in (start, *start.parents):
        own, shared = folder / "hipport.toml", folder / "pyproject.toml"
        if own.is_file():
            return _read(own, ())
        if shared.is_file() and b"tool.hipport" in shared.read_bytes():
            return _read(shared, ("tool", "hipport"))
        if (folder / ".git").exists():
            break
    return Settings()


def _read(file: Path, section: tuple[str, ...]) -> Settings:
    import tomllib

    try:
        text = file.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise HipportError(f"{file}: not saved as UTF-8, which TOML requires") from error
    except tomllib.TOMLDecodeError as error:
        raise HipportError(f"{file}: {error}") from error
    for name in section:
        table = table.get(name, {})
    fields: dict[str, Any] = {"folder": str(file.parent)}
    for key, value in table.items():
        field = key.replace("-", "_")
        try:
            if field not in _READERS:
                raise HipportError(f"no such setting; there are {', '.join(_READERS).replace('_', '-')}")
            fields[field] = _READERS[field](value)
        except HipportError as error:
            raise HipportError(f"{file}:{_line_of(key, text, section)}: {key}: {error}") from error
    fields.pop("version", None)
    return Settings(**fields)


def _line_of(key: str, text: str, section: tuple[str, ...]) -> int:
    start = max(text.find(".".join(section)), 0)
    match = re.compile(rf"""(?m)^[ \t\[]*(?:[\w.]*\.)?["']?{re.escape(key)}\b""").search(text, start)
    return text.count("\n", 0, match.start() if match else start) + 1


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise HipportError('must be a list of strings, such as ["a", "b"]')
    return tuple(items)


def _rules(value: object) -> frozenset[str]:
    from hipport.porter.catalogue import known_rules

    return known_rules(_texts(value))


def _mappings(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict):
        raise HipportError('must be a table with lines such as cudaThing = "hipThing"')
    for cuda, hip in value.items():
        if not isinstance(hip, str) or not re.fullmatch(r"[^\r\n]+", hip):
            raise HipportError(f"the value of {cuda} must be one line of text; quote a key that holds a dot")
    return tuple(value.items())


def parse_level(value: object) -> tuple[int, int]:
    """A CUDA release or a compute capability, such as 12.4."""
    match = re.fullmatch(r"(\d{1,2})(?:\.(\d))?", str(value))
    if match is None:
        raise HipportError(f'must be a major and a minor number, such as "12.4" or "8.0", not {value!r}')
    return int(match[1]), int(match[2] or 0)


def _version(value: object) -> int:
    if value != FORMAT_VERSION:
        raise HipportError(f"this hipport reads settings of version {FORMAT_VERSION}, not {value!r}")
    return FORMAT_VERSION


_READERS: dict[str, Callable[[object], object]] = {
    "version": _version,
    "targets": lambda value: parse_targets(_texts(value)),
    "exclude": _texts,
    "ignore": _rules,
    "mappings": _mappings,
    "amd_macros": lambda value: frozenset(_texts(value)),
    "cuda_version": parse_level,
    "compute_capability": parse_level,
}
