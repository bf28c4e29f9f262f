"""Translate the options and libraries in a list of Makefile words."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.syntax import part, references
from hipport.buildfiles.make.variables import Variables
from hipport.buildfiles.option_words import STAND_IN, Found, Masks, find_options
from hipport.nvcc.libraries import TOOLKIT_FOLDER
from hipport.text.findings import Finding, Severity

RUNTIME = "-lamdhip64"
_SPECIAL = frozenset("$\\/\"'")
"""A word without these reaches the compiler as it is written."""


def port_options(words: Sequence[Word], variables: Variables, *, for_nvcc: bool, for_host: bool) -> Iterator[Finding]:
    """`for_nvcc` says that the words are known to reach nvcc, and `for_host` that they may reach another compiler."""
    masks = Masks()
    values = [_as_argument(word, masks) for word in words]
    setup = ["$(HIP_LDFLAGS)"] if for_host else []
    has_runtime = False
    for found in find_options(words, values, for_nvcc=for_nvcc):
        reading = found.reading
        if reading.name == "-O" and re.fullmatch(r"-O\d", found.span.text):
            continue  # launch.sh keeps it from device code, also where gcc shares the variable.
        if reading.name == "-dlink":
            yield found.change("$(HIP_DEVICE_LINK)")
        elif reading.option and isinstance(reading.option.becomes, dict) and re.search(STAND_IN, reading.value):
            value = masks.reveal(reading.value)
            choices = (f"$(if $(filter {key},{value}),{text})" for key, text in reading.option.becomes.items() if text)
            yield found._replace(reading=reading._replace(remark="", severity=Severity.NOTE)).change(" ".join(choices))
        elif RUNTIME in reading.becomes:
            # The driver and the runtime are one library, and a host compiler has to be told where it is.
            others = [word for word in reading.becomes if word != RUNTIME]
            yield found.change(masks.reveal(" ".join(others if has_runtime else [*setup, *others, RUNTIME])))
            has_runtime = True
        else:
            yield found.change(_spelled(found, masks, variables))


def host_options(text: str, variables: Variables) -> str:
    """References that were a value of -Xcompiler, which may hold comma-separated lists."""
    return f"$(call hip_split,{text})" if variables.may_be_comma_list(text) else text


def _as_argument(word: Word, masks: Masks) -> str:
    """A word without its quotes. References and escaped characters are masked."""
    if _SPECIAL.isdisjoint(word.text):
        return word.text
    pieces = []
    done = 0
    for reference in references(word):
        pieces += [part(word, done, reference.span.start - word.start).text, masks.hide(reference.span.text)]
        done = reference.span.end - word.start
    text = re.sub(r"\\\r?\n", " ", "".join([*pieces, word.text[done:]]))
    text = re.sub(rf"\\?\$\$|\\[^,]|{TOOLKIT_FOLDER}", lambda match: masks.hide(match[0]), text)
    return re.sub(r""""([^"]*)"|'([^']*)'""", lambda match: match[1] or match[2] or "", text)


def _spelled(found: Found, masks: Masks, variables: Variables) -> str:
    quote = next((character for character in found.span.text if character in "\"'"), "")
    spelled = []
    for word in found.reading.becomes:
        text = masks.reveal(word)
        if found.reading.name == "-Xcompiler" and re.fullmatch(f"{STAND_IN}+", word):
            text = host_options(text, variables)
        elif re.search(r"""[\s()*;<>|&"']""", word) or "$$" in text:
            text = quote + text + quote
        spelled.append(text)
    return " ".join(spelled)
