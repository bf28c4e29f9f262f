"""The lines that go in front of a ported source: the headers and helpers that its fixes need."""

import re
from collections.abc import Iterable

from hipport.compat.headers import (
    FOLDER,
    INLINED_END,
    INLINED_START,
    LIMIT_NEED,
    RUNTIME,
    inlined_lines,
    is_for_hipcc_only,
    is_helper,
    is_known,
    with_siblings,
    without_implied,
)
from hipport.rules.unit import Unit
from hipport.settings import Settings
from hipport.syntax.directives import Directive, Include
from hipport.text.edits import Edit
from hipport.text.source import STDIN

_IN_BASE = {RUNTIME, "<assert.h>", "<math.h>", "<string.h>"}
OVERLOAD = "overload:"
_HELPER_OF = {OVERLOAD: "overload.h", LIMIT_NEED: "multiprocessors.h"}
"""For the needs that take an argument."""
FIRST = "device_throw.h"
"""The helper that has to come before every standard header."""
# Not cmath or cstdlib: only math.h and stdlib.h put the overloads for float in the global namespace.
_SAME_AS = {"cassert": "assert.h", "cstdint": "stdint.h", "cstdio": "stdio.h", "cstring": "string.h", "ctime": "time.h"}
# Macros that configure system headers, and so have to stay in front of them.
_CONFIGURATION = rb"\s*(?:_[A-Z_]\w*|THRUST_\w+|CUB_\w+|NOMINMAX|WIN32_LEAN_AND_MEAN|NDEBUG|CUDA_API_PER_\w+)\b"


def helpers_for(needs: Iterable[str]) -> list[str]:
    """The helper files behind some needs."""
    names = {_HELPER_OF.get(need[: need.find(":") + 1], need) for need in needs if is_helper(need)}
    return sorted(names, key=lambda name: (name != FIRST, name))


def prelude(unit: Unit, needs: set[str]) -> list[Edit]:
    """The edit, if any is needed, that gives a source what it needs and does not have yet."""
    present = _present(unit, needs)
    if unit.is_cuda_file and RUNTIME in needs | present:
        needs = needs - {"base.h"}  # under hipcc that adds nothing to the runtime header
    wanted = [name for name in helpers_for(needs) if name not in present]
    helpers = without_implied(wanted)
    if wanted or "base.h" in present:
        present |= _IN_BASE if unit.has_device_code or unit.is_cuda_file else {RUNTIME}
    system = sorted((need for need in needs if not is_helper(need) and need not in present), key=_runtime_first)
    lines = [*level_lines(unit.settings, with_siblings(helpers)), *_helper_lines(unit, helpers, present)]
    lines += [b"#include " + header.encode() for header in system]
    lines += _forwarders(unit, needs) + limit_lines(needs)
    return [_place(unit, lines)] if lines else []


def _runtime_first(header: str) -> tuple[bool, str]:
    return header != RUNTIME, header


def _present(unit: Unit, needs: set[str]) -> set[str]:
    """What the source includes before any of its code, or holds inlined from an earlier port.

    Of what the project's headers include in turn, only the needs are looked for.
    """
    code = unit.code
    first_code = len(code.statements) - len(code.statements.lstrip())
    present: set[str] = set()
    for include in code.includes:
        folder, _, name = include.path.rpartition("/")
        if folder.endswith(FOLDER):
            present.update(with_siblings([name]) if is_known(name) else ())
        elif include.start < first_code and include.start not in code.conditional_spans:
            if header := unit.project_includes.get(include):
                present |= header.always_visible.among(_system_headers, needs - {RUNTIME})
            present |= _spellings(unit, include)
    for start, end in unit.inlined:
        guards = re.findall(rb"#define HIPPORT_(\w+)_H\b", unit.source.data[start:end])
        present.update(guard.lower().decode() + ".h" for guard in guards)
    return present


def _system_headers(unit: Unit) -> set[str]:
    certain = (include for include in unit.code.includes if include.start not in unit.code.conditional_spans)
    return {name for include in certain for name in _spellings(unit, include)}


def _spellings(unit: Unit, include: Include) -> set[str]:
    """The needs that an include meets once it is ported."""
    if include.is_probe or include in unit.project_includes:
        return set()
    row = unit.database.header(include.path)
    path = row.hip if row else include.path
    return {f"<{path}>", f"<{_SAME_AS.get(path, path)}>"}


def level_lines(settings: Settings, helpers: list[str]) -> list[bytes]:
    """Definitions for the CUDA level that the user chose, where it is not version.h's own."""
    default = Settings()
    lines = []
    if "version.h" in helpers:
        if settings.cuda_version != default.cuda_version:
            lines += _define(b"HIPPORT_CUDA_LEVEL", settings.cuda_version[0] * 1000 + settings.cuda_version[1] * 10)
        if settings.compute_capability != default.compute_capability:
            major, minor = settings.compute_capability
            lines += _define(b"HIPPORT_COMPUTE_CAPABILITY", major * 10 + minor)
    return lines


def _define(name: bytes, value: int) -> list[bytes]:
    return [b"#ifndef " + name, b"#define %s %d" % (name, value), b"#endif"]


def _helper_lines(unit: Unit, helpers: list[str], present: set[str]) -> list[bytes]:
    prefix = unit.context.helper_prefix
    if prefix is not None:
        closer = ">" if prefix.startswith("<") else '"'
        return [f"#include {prefix}{FOLDER}/{name}{closer}".encode() for name in helpers]
    lines = [line for name in with_siblings(helpers) if name not in present for line in inlined_lines(name)]
    return [INLINED_START, *lines, INLINED_END] if lines else []


def _forwarders(unit: Unit, needs: set[str]) -> list[bytes]:
    lines = []
    for helper in sorted(need.removeprefix(OVERLOAD) for need in needs if need.startswith(OVERLOAD)):
        alias = helper.replace("::", "_").encode()
        guard = b"HIPPORT_HAS_" + alias
        if guard not in unit.code.words:
            # Helpers for device code do not exist for a host compiler.
            is_hidden = is_for_hipcc_only(helper.rpartition(":")[2].encode(), helpers_for(needs))
            test = b"#if defined(__HIPCC__) && !defined(%s)" if unit.has_device_code or is_hidden else b"#ifndef %s"
            forwarder = b"HIPPORT_OVERLOADABLE(%s, %s)" % (alias, helper.encode())
            lines += [test % guard, b"#define " + guard, forwarder, b"#endif"]
    return lines


def limit_lines(needs: set[str]) -> list[bytes]:
    """For the tightest limit on multiprocessors among some needs."""
    limits = [int(need.removeprefix(LIMIT_NEED)) for need in needs if need.startswith(LIMIT_NEED)]
    if not limits:
        return []
    guard = b"HIPPORT_HAS_LIMIT_%d" % min(limits)
    return [b"#ifndef " + guard, b"#define " + guard, b"HIPPORT_LIMIT_MULTIPROCESSORS(%d)" % min(limits), b"#endif"]


def _place(unit: Unit, lines: list[bytes]) -> Edit:
    source = unit.source
    line = first_free_line(unit)
    start, _ = source.line_span(line)
    block = b"".join(text + source.newline for text in lines)
    if unit.inlined and FIRST.encode() in block:
        return Edit(unit.inlined[0][0], unit.inlined[0][0], block)
    if re.compile(rb"(?:#include .*?(?:\r\n?|\n))*#line \d+[\r\n]").match(source.data, start):
        return Edit(start, start, block)  # an earlier prelude follows, with its own #line
    previous = source.line_span(line - 1) if line > 1 else None
    if len(lines) == 1 and previous and not source.data[slice(*previous)].strip():
        return Edit(previous[0], previous[0], lines[0])  # it fits on a blank line, so no line moves
    marker = b"#line %d" % line
    if unit.context.helper_prefix is None and source.path != STDIN:
        escaped = re.sub(rb'["\\]', rb"\\\g<0>", source.path.encode(errors="surrogateescape"))
        marker += b' "%s"' % escaped.replace(b"\n", rb"\n").replace(b"\r", rb"\r")
    return Edit(start, start, block + marker + source.newline)


def first_free_line(unit: Unit) -> int:
    """The line of the first thing that is not a comment, the include guard or a macro for system headers."""
    code = unit.code
    guard = [code.guard[0].directive] if code.guard else []
    guard += [line for line in code.directives[:4] if guard and line.start > guard[0].start][:1]
    offset = unit.source.start
    while (token := re.compile(rb"\S").search(code.text, offset)) is not None:
        directive = code.directive_at(token.start())
        if directive is None or not (directive in guard or _stays_in_front(unit, directive)):
            # A comment may end on this line, and the prelude must not land inside it.
            line, _ = unit.source.position(code.text.rfind(b"\n", 0, token.start()) + 1)
            return line
        offset = directive.end
    return 1


def _stays_in_front(unit: Unit, directive: Directive) -> bool:
    if directive.keyword == b"include":
        return f"{FOLDER}/{FIRST}".encode() in unit.source.data[directive.start : directive.end]
    pattern = {b"pragma": rb"\s*once\b", b"define": _CONFIGURATION}.get(directive.keyword)
    return bool(pattern and unit.code.match(pattern, directive.rest))
