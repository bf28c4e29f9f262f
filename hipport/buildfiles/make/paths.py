"""Turn paths into the CUDA toolkit into paths into ROCm."""

import re
from collections.abc import Iterator

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, renamed, replaced
from hipport.buildfiles.make.syntax import Statement, blanked, part, references, words
from hipport.buildfiles.make.variables import Variables
from hipport.nvcc.libraries import TOOLKIT_FOLDER, find_library_file, rocm_subfolder
from hipport.text.findings import Finding

ROCM = "$(ROCM_PATH)"


def port_paths(word: Word, variables: Variables, *, is_searched: bool) -> Iterator[Finding]:
    """The changes to one word, outside its function calls. A library file that is not searched for becomes `-l`."""
    library = find_library_file(word.text)
    if library and not is_searched:
        return
    if library and library.hip:
        word, name = part(word, 0, word.text.rfind("/") + 1), part(word, word.text.rfind("/") + 1)
        yield renamed(name, f"lib{library.hip}.so", pages.LIBRARY)
    if "/" not in word.text:  # Nothing below the toolkit's folder is named.
        return
    outside = blanked(word.text)
    roots = [
        (match.span(1), ROCM)
        for match in re.finditer(rf"(?:^|-[IL]|-isystem|[=,:\"'])({TOOLKIT_FOLDER}|/usr/local/cuda-\$+)", outside)
    ]
    roots += [
        ((item.span.start - word.start, item.span.end - word.start), item.span.text)
        for item in references(word)
        if item.arguments is None and item.name in variables.toolkits
    ]
    for (start, end), root in roots:
        stop = re.compile(r"[^\w./+-]").search(outside, end)
        inside = outside[end : stop.start() if stop else None]
        path = part(word, start, end + len(inside))
        ported = rocm_subfolder(inside)
        if ported is None:
            yield caveat(path, pages.PATH, f"{path.text} has no counterpart in ROCm; copy what is needed from there")
        elif path.text != root + ported:
            yield renamed(path, root + ported, pages.PATH)


def port_toolkit_variable(statement: Statement) -> Iterator[Finding]:
    """Point a variable that held the toolkit's folder at ROCm, whatever the environment says."""
    value = words(statement.body)
    operator = statement.operator
    if operator and value and (operator.text == "?=" or [word.text for word in value] != [ROCM]):
        gap = part(statement.body, 0, value[0].start - statement.body.start).text
        text = f"{'=' if operator.text == '=' else ':='}{gap}{ROCM}"
        message = f"{statement.name} now names ROCm's folder"
        yield replaced(operator.start, value[-1].end, text, pages.PATH, message, routine=True)
