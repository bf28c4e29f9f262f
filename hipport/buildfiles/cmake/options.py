"""Translate the options and libraries among a command's arguments."""

import re
from collections.abc import Sequence
from itertools import groupby

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, applied, by_offset, moved, replaced, span_of, taken_in
from hipport.buildfiles.cmake.items import Item, closing_blank_gaps, split_items
from hipport.buildfiles.cmake.syntax import Command
from hipport.buildfiles.cmake.variables import Variables, assignment
from hipport.buildfiles.option_words import STAND_IN, Found, Masks, find_options
from hipport.nvcc.libraries import TOOLKIT_FOLDER
from hipport.nvcc.options import Reading
from hipport.syntax.spans import starting_in
from hipport.text import suffixes
from hipport.text.findings import Finding, Severity

_CARRY_OPTIONS = (
    r"set|list|string|(?:target|add)_(?:compile|link)_options|(?:target_)?link_libraries|add_definitions"
    r"|set_\w*propert(?:y|ies)|add_custom_\w+|execute_process|cuda_\w+|nvcc_\w+"
)


def port_options(command: Command, variables: Variables, renames: Sequence[Finding], text: str) -> list[Finding]:
    """The changes to a command's options, merged with the `renames` inside its arguments."""
    name, assigned = assignment(command)
    if command.name in ("set", "list", "string") and not name:
        return list(renames)
    items = list(split_items(assigned if name else command.arguments))
    for_nvcc = variables.nvcc_arguments(command)
    is_string = name in variables.strings or "COMPILE_FLAGS" in command.values
    # A command of the project's own may pass options on, but only spellings that are nvcc's alone are safe there.
    known = re.fullmatch(_CARRY_OPTIONS, command.name) is not None
    everywhere = name in variables.options or (known and _names_cuda_source(command))
    renames = sorted(renames, key=by_offset)
    changes: list[Finding] = []
    absorbed: set[Finding] = set()
    for certain, run in groupby(items, lambda item: everywhere or item.for_cuda or item.argument in for_nvcc):
        group = list(run)
        masks = Masks()
        values = [_as_argument(applied(item.word, _inside(item.word, renames)), masks) for item in group]
        for found in find_options([item.word for item in group], values, for_nvcc=certain):
            covered = group[found.first : found.first + found.reading.length]
            new = _changes(found, covered, masks, is_string=is_string, is_command=covered[0].argument in for_nvcc)
            if new and new[0].edits:
                absorbed.update(_inside(found.span, renames))
            changes += new
    changes += [change for change in renames if change not in absorbed] + taken_in(sorted(absorbed, key=by_offset))
    return _closing_gaps_in_arguments(sorted(changes, key=by_offset), items, text)


def _closing_gaps_in_arguments(changes: list[Finding], items: Sequence[Item], text: str) -> list[Finding]:
    closed: dict[Finding, Finding] = {}
    for argument, inside in groupby(items, lambda item: item.argument):
        own = _inside(argument, changes)
        closed.update(zip(own, closing_blank_gaps(own, [item.word for item in inside], text), strict=True))
    return [closed.get(change, change) for change in changes]


def _names_cuda_source(command: Command) -> bool:
    names_cuda = any(suffixes.has_suffix(value, suffixes.CUDA) for value in command.values)
    return command.name == "set_source_files_properties" and names_cuda


def _inside(span: Word, changes: Sequence[Finding]) -> list[Finding]:
    """The changes within a span, out of some that are in order."""
    starting = starting_in(changes, span[:2], by_offset)
    return [change for change in starting if span_of(change)[1] <= span.end]


def _as_argument(text: str, masks: Masks) -> str:
    hidden = re.sub(rf"\$(?:ENV)?\{{[^{{}}]*\}}|\$<[^<>]*>|{TOOLKIT_FOLDER}", lambda match: masks.hide(match[0]), text)
    return re.sub(r"""\\?["']""", "", hidden)


def _changes(
    found: Found, covered: Sequence[Item], masks: Masks, *, is_string: bool, is_command: bool
) -> list[Finding]:
    reading = found.reading
    if reading.name in ("-O", "-dlink") and not is_command:
        return []
    if reading.severity is Severity.ERROR:
        if re.search(STAND_IN, reading.value):
            reading = reading._replace(remark="depends on a variable; choose hipcc's option with if() instead")
        return [found._replace(reading=reading).change(None)]
    if not is_command:
        reading = _in_single_words(reading)
    first, *rest = covered
    quoted = first.argument.text.startswith('"') and first.word != first.argument
    spaced = is_string or first.in_shell or not quoted or first.among_blanks
    text = masks.reveal((" " if spaced else ";").join(reading.becomes))
    if is_string and not quoted and " " in text:
        text = f'"{text}"'
    change = found._replace(reading=reading).change(text)
    if not rest or (rest[0].argument == first.argument):
        return [change]
    value = rest[0].word
    return [
        moved(change, change.offset, first.word.end),
        replaced(*value[:2], "", pages.OPTION, change.message, routine=True),
    ]


def _in_single_words(reading: Reading) -> Reading:
    """CMake drops a repeated option, so none may take its value in a word of its own.

    Which of the options reach device code is settled by targets.cmake.
    """
    if reading.name == "-G":
        return reading._replace(becomes=("-g",), remark="becomes -g; kernels stay optimised")
    if reading.name == "-use_fast_math":
        remark = "becomes flushed denormals only, because -ffast-math would also remove tests for NaN and infinity"
        return reading._replace(becomes=reading.becomes[:1], remark=remark)
    text = re.sub(r"-Xarch_\w+\0", "", "\0".join(reading.becomes))
    text = re.sub(r"(-x|-isystem|-include)\0", r"\1", text.replace("-Xlinker\0", "-Wl,"))
    return reading._replace(becomes=tuple(text.split("\0")) if text else ())
