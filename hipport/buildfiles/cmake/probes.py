"""Make `try_compile` and `try_run` compile CUDA sources as HIP. They tell a language by the file's name alone."""

import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, renamed, replaced
from hipport.buildfiles.cmake.syntax import Command, line_before, unquoted
from hipport.buildfiles.cmake.values import Values
from hipport.buildfiles.host_thrust import UNSERVED_THRUST
from hipport.text import suffixes
from hipport.text.findings import Finding

AS_HIP = "hipport_as_hip"
PROBES = {"try_compile": 2, "try_run": 3}
"""Each with the place of its source, where no keyword names it."""

_STAND_IN = "hipport_probe_"


def port_probe(command: Command, values: Values, text: str) -> Iterator[Finding]:
    if re.fullmatch(r"check_(?:include_file_cxx|include_files|cxx_symbol_exists)", command.name):
        with_thrust = (word for word in command.arguments if re.search(r'(?:^|[";])thrust/', word.text))
        yield from (caveat(word, pages.UNPORTED, UNSERVED_THRUST) for word in with_thrust)
    if command.name not in PROBES:
        return
    calls = ""
    for number, word in enumerate(word for word in _sources(command) if _may_be_cuda(word, values, text)):
        calls += line_before(command, f"{AS_HIP}({_STAND_IN}{number} {word.text})", text)
        yield renamed(word, f"${{{_STAND_IN}{number}}}", pages.COMPILER)
    if calls:
        message = f"{command.name} now builds its CUDA source as HIP, so its answer is about ROCm and the AMD GPU"
        yield replaced(command.head.start, command.head.start, calls, pages.PROBE, message)
    for keyword, name in zip(command.values, map(unquoted, command.arguments[1:]), strict=False):
        if keyword.startswith("SOURCE_FROM_") and suffixes.has_suffix(name.text, suffixes.CUDA):
            yield renamed(name, f"{name.text}.hip", pages.COMPILER)
            if keyword == "SOURCE_FROM_FILE":
                message = f"a copy of a ported file cannot find the helper headers; give {command.name} SOURCES instead"
                yield caveat(name, pages.PROBE, message)


def _sources(command: Command) -> Iterator[Word]:
    keyword = ""
    for index, (word, value) in enumerate(zip(command.arguments, command.values, strict=True)):
        if index >= PROBES[command.name] - 1 and re.fullmatch(r"[A-Z_]{4,}", value):
            keyword = value
        elif keyword == "SOURCES" or (not keyword and index == PROBES[command.name]):
            yield word


def _may_be_cuda(word: Word, values: Values, text: str) -> bool:
    """A value that comes from elsewhere may be, if the file has to do with CUDA. Other sources come to no harm."""
    if _STAND_IN in word.text:
        return False
    endings = values.endings(unquoted(word).text)
    is_unknown = any(ending.endswith("}") for ending in endings) and re.search(r"\.cu\b|\bCUDA\b", text) is not None
    return is_unknown or any(suffixes.has_suffix(ending, suffixes.CUDA) for ending in endings)
