"""Port one CMake file."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hipport.buildfiles import pages
from hipport.buildfiles.changes import caveat, deletes, moved, replaced, span_of, written
from hipport.buildfiles.cmake.commands import FIND_CUDA, installed_archives, port_command
from hipport.buildfiles.cmake.items import closing_blank_gaps
from hipport.buildfiles.cmake.names import port_names
from hipport.buildfiles.cmake.options import port_options
from hipport.buildfiles.cmake.syntax import Command, parse, unquoted
from hipport.buildfiles.cmake.variables import Variables
from hipport.buildfiles.context import BuildContext, path_to_helpers
from hipport.buildfiles.kinds import is_cmake
from hipport.syntax.spans import Spans
from hipport.text.findings import Finding

SUPPORT = ("rocm.cmake", "targets.cmake", "launch.sh")

_ONLY_TEXT = ("message", "option", "cmake_dependent_option", "file")
_USES_SUPPORT = r"^HIP$|hipport_find_|\$\{(?:ROCM_PATH|HIPCC_COMMAND)\}"


def port_cmake(path: str, text: str, context: BuildContext) -> list[Finding]:
    # A project's copy of FindCUDA is no longer called once find_package(CUDA) is gone.
    if re.search(r"(?:^|/)FindCUDA(?:Toolkit)?(?:\.cmake$|/)", path):
        return []
    script = parse(text)
    variables = Variables(script.commands)
    changes = list(installed_archives(script.commands))
    first_user = None
    for command in script.commands:
        whole = list(port_command(command, variables, lambda name: name in _declared_targets(context)))
        found = _closing_argument_gaps(command, _with_arguments(command, variables, whole, text), text)
        if first_user is None and any(re.search(_USES_SUPPORT, written(change)) for change in found):
            first_user = command
        changes += found
    changes += (
        caveat(word, pages.UNPORTED, "hipport cannot parse this part of the file; port what it says about CUDA by hand")
        for word in script.unreadable
        if re.search(r"(?i)cuda|nvcc", word.text)
    )
    finds_cuda = FIND_CUDA in text or any(FIND_CUDA in (written(change)) for change in changes)
    needs = (*SUPPORT, "find-cuda.cmake") if finds_cuda else SUPPORT
    if first_user and not any(command.name == "hipport_use_rocm" for command in script.commands):
        changes.append(_preamble(path, text, first_user, context, finds_cuda)._replace(needs=needs))
    return changes


def _with_arguments(command: Command, variables: Variables, whole: list[Finding], text: str) -> list[Finding]:
    """Add the changes inside the arguments to those that concern the command as a whole."""
    if not command.arguments or any(written(change) and change.offset == command.head.start for change in whole):
        return whole
    # A path that was meant for nvcc must not become the HIP compiler.
    keeps_name = command.name == "set" and command.values[0] == "CMAKE_CUDA_COMPILER"
    is_condition = command.name in ("if", "elseif", "while")
    renames = [
        change
        for argument in command.arguments[keeps_name:]
        if command.name != "message" or "${" in argument.text
        for change in port_names(argument, is_condition=is_condition or command.name in _ONLY_TEXT)
        if command.name != "message" or change.rule == pages.COMPILER.name
    ]
    taken = Spans(span_of(change) for change in whole if change.edits)
    changes = [*whole, *(change for change in renames if change.offset not in taken)]
    if not is_condition and command.name not in _ONLY_TEXT:
        changes = port_options(command, variables, changes, text)
    return [*changes, *(change for change in renames if change.offset in taken)]


def _closing_argument_gaps(command: Command, changes: Sequence[Finding], text: str) -> list[Finding]:
    """Remove the arguments that have become empty, or leave `""` where their place counts."""
    by_span = {word[:2]: argument for argument in command.arguments for word in (argument, unquoted(argument))}
    positional = re.fullmatch(r"set_\w+_properties", command.name) is not None
    result = []
    for change in changes:
        argument = by_span.get(span_of(change)) if deletes(change) else None
        if argument and (positional or (command.name == "set" and len(command.arguments) == 2)):
            change = moved(change, argument.start, argument.end, '""')
        elif argument:
            change = moved(change, argument.start, argument.end)
        result.append(change)
    return closing_blank_gaps(result, command.arguments, text)


@lru_cache(maxsize=1)
def _declared_targets(context: BuildContext) -> set[str]:
    texts = (context.text_of(path) for path in context.files if is_cmake(path))
    return {name for text in texts for name in re.findall(r"(?i:add_library)\s*\(\s*([^\s()]+)\s", text)}


def _preamble(path: str, text: str, user: Command, context: BuildContext, finds_cuda: bool) -> Finding:
    settings = context.settings
    targets = " ".join(settings.effective_targets)
    arguments = "TARGETS {} CUDA_VERSION {}.{} CAPABILITY {}{}".format(
        targets, *settings.cuda_version, *settings.compute_capability
    )
    files = ("rocm.cmake", "find-cuda.cmake") if finds_cuda else ("rocm.cmake",)
    lines = [f'include("${{CMAKE_CURRENT_LIST_DIR}}/{path_to_helpers(path)}/{file}")' for file in files]
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    start = _above_comments(text, user.block_start)
    message = f"this project now builds with ROCm, for CMAKE_HIP_ARCHITECTURES (by default {targets})"
    preamble = newline.join([*lines, f"hipport_use_rocm({arguments})", ""])
    return replaced(start, start, preamble, pages.COMPILER, message, routine=True)


def _above_comments(text: str, offset: int) -> int:
    """The start of the comment lines that lead up to a command, unless they open the file or a bracket."""
    start = text.rfind("\n", 0, offset) + 1
    if text[start:offset].strip():
        return offset
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if not above or not re.fullmatch(r"#[^\[\]]*", text[above:start]):
            break
        start = above
    return start
