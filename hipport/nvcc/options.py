"""Read one of nvcc's options from a list of arguments, and say what hipcc needs in its place."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hipport.database.hipcc_options import GCC_ONLY_OPTIONS, HOST_ONLY_OPTIONS, OPTIONS_WITH_VALUE, is_among
from hipport.nvcc.libraries import Library, find_library, find_library_file, is_toolkit_folder
from hipport.nvcc.table import Option, Value, by_spelling
from hipport.text.findings import Severity

HEADER_SWITCHES = r"^(_*)CUDA(?=_API_PER_THREAD_DEFAULT_STREAM\b|_NO_HALF_(?:OPERATORS|CONVERSIONS)__)"
"""Macros that steer CUDA's headers, and that steer HIP's under HIP's name."""

_WARNING_KINDS = (
    "all-warnings|cross-execution-space-call|reorder|deprecated-declarations|default-stream-launch"
    "|missing-launch-bounds|ext-lambda-captures-this"
)
_LIST_OPTIONS = ("-I", "-isystem", "-include", "-L")


class Reading(NamedTuple):
    """One option, with its value."""

    length: int
    """How many arguments it takes up."""
    becomes: tuple[str, ...]
    option: Option | None = None
    """None for an input file, and for an option that nvcc does not know."""
    value: str = ""
    remark: str = ""
    severity: Severity = Severity.NOTE

    @property
    def name(self) -> str:
        return self.option.name if self.option else ""


def read_option(arguments: Sequence[str], index: int = 0) -> Reading:
    """Translate the option that starts at `arguments[index]`. What is not nvcc's comes back as it is."""
    written = tuple(arguments[index : index + 2])
    if is_among(written[0], OPTIONS_WITH_VALUE):
        return Reading(len(written), written)
    option, value = identify(written[0])
    if option is None:
        library = None if written[0].startswith("-") else find_library_file(written[0])
        return _linked(library, Reading(1, ())) if library else Reading(1, written[:1])
    length = 1
    if option.value is not Value.NONE and value is None:
        value, length = (written[1], 2) if len(written) == 2 else (None, 1)
    if option.name == "-Werror" and not re.fullmatch(rf"(?:(?:{_WARNING_KINDS}),?)+", value or ""):
        return Reading(1, written[:1])  # clang's own -Werror, which takes no value
    if option.value is not Value.NONE and value is None:
        return Reading(1, written, option, remark="needs a value", severity=Severity.ERROR)
    reading = Reading(length, (), option, value or "", option.remark, option.severity)
    reading = _SPECIAL.get(option.name, _from_table)(option, reading)
    only_glued = option.value is Value.GLUED and reading.becomes == ("".join(written[:length]),)
    if reading.severity is Severity.ERROR or only_glued:
        return reading._replace(becomes=written[:length])
    return reading


def identify(argument: str) -> tuple[Option | None, str | None]:
    """The nvcc option that an argument starts, and the value that is attached to it."""
    name, equals, value = argument.partition("=")
    if (option := by_spelling().get(name)) and not (equals and option.value is Value.NONE):
        return option, value if equals else None
    for prefix in (argument[:2], "-isystem"):
        option = by_spelling().get(prefix)
        if option and option.value is Value.GLUED and argument.startswith(prefix):
            # Unlike -I or -l, the letters t and o also start options of clang's, such as -traditional.
            if re.match(r"-t[a-z]|-o(?:bjc|pen|pt-)", argument):
                break
            return option, argument[len(prefix) :]
    return None, None


def split_list(value: str) -> list[str]:
    """The items of one of nvcc's comma-separated lists, where `\\,` and quotes protect a comma."""
    items = re.findall(r'(?:\\,|"[^"]*"|[^,])+', value)
    return [item.replace("\\,", ",") for item in items]


def _from_table(option: Option, reading: Reading) -> Reading:
    template = option.becomes
    if isinstance(template, dict):
        if reading.value not in template:
            return reading._replace(remark=f"must be one of {', '.join(template)}", severity=Severity.ERROR)
        template = template[reading.value]
        reading = reading._replace(remark="" if template else option.remark or "is dropped: it is hipcc's default")
    values = split_list(reading.value) if option.name in _LIST_OPTIONS else [reading.value]
    if option.name in ("-I", "-isystem", "-L") and any(map(is_toolkit_folder, values)):
        values = [value for value in values if not is_toolkit_folder(value)]
        reading = reading._replace(remark="is dropped: hipcc finds ROCm's headers and libraries itself")
    return reading._replace(becomes=tuple(word.replace("{}", value) for value in values for word in template.split()))


def _macros(option: Option, reading: Reading) -> Reading:
    # nvcc reads -DA,B as two macros and clang as one. Only a list of plain definitions can have been meant as two.
    plain = r"[A-Za-z_]\w*(?:=[\w.+-]*)?"
    listed = re.fullmatch(rf"{plain}(?:,{plain})+", reading.value)
    macros = reading.value.split(",") if listed else [reading.value.replace("\\,", ",")]
    renamed = (re.sub(HEADER_SWITCHES, r"\1HIP", macro) for macro in macros)
    return reading._replace(becomes=tuple(option.name + macro for macro in renamed))


def _linked(library: Library, reading: Reading) -> Reading:
    return reading._replace(
        becomes=(*reading.becomes, f"-l{library.hip}") if library.hip else reading.becomes,
        remark=library.remark or reading.remark,
        severity=library.severity if library.remark else reading.severity,
    )


def _libraries(option: Option, reading: Reading) -> Reading:
    for name in split_list(reading.value):
        library = find_library(name) or find_library_file(name)
        reading = _linked(library or Library(name, name), reading)
    return reading


def _language(option: Option, reading: Reading) -> Reading:
    return reading._replace(becomes=("-x", "hip" if reading.value in ("cu", "cuda") else reading.value))


def _standard(option: Option, reading: Reading) -> Reading:
    if old := re.fullmatch(r"(c|gnu)\+\+(?:98|03|0x|11|1y|14)", reading.value):
        remark = "is raised to C++17, which ROCm's libraries and the helper headers need"
        return reading._replace(becomes=(f"-std={old[1]}++17",), remark=remark)
    return _from_table(option, reading)


def _optimisation(option: Option, reading: Reading) -> Reading:
    # nvcc's -O is for host code alone. Above 0 it stays one word here, for the build files' sake.
    if reading.value == "0":
        return reading._replace(becomes=("-Xarch_host", "-O0"))
    return _from_table(option, reading)


def _architecture(option: Option, reading: Reading) -> Reading:
    if reading.value.startswith("gfx"):
        return reading._replace(becomes=(f"--offload-arch={reading.value}",), remark="")
    return reading


def host_options(value: str) -> Iterator[str]:
    """The arguments in a value of -Xcompiler, which nvcc splits at commas and a shell then splits at blanks."""
    for item in split_list(value):
        yield from re.findall(r"""(?:"[^"]*"|\S)+""", item.strip('"') if item.startswith('"') else item)


def _for_host_compiler(option: Option, reading: Reading) -> Reading:
    becomes: list[str] = []
    for word in host_options(reading.value):
        if becomes and re.match(r"-Wl(?:,|$)", becomes[-1]) and (becomes[-1] == "-Wl" or not word.startswith("-")):
            becomes[-1] += f",{word}"
        elif is_among(word, GCC_ONLY_OPTIONS):
            reading = reading._replace(remark=f"loses {word}, which clang does not have")
        elif is_among(word, (*HOST_ONLY_OPTIONS, "-ffp-contract=*")):
            becomes += ["-Xarch_host", word]
        elif re.match(r"-Werror\b|-pedantic-errors$", word):
            becomes += re.sub(r"^-Werror$|(?<=-W)error[=-]|-errors$", "", word).split()
            reading = reading._replace(remark=f"loses the errors of {word}: clang warns about other things than GCC")
        elif word.startswith(("-std=", "-l")):
            becomes += read_option([word]).becomes
        else:
            becomes.append(word)
    return reading._replace(becomes=tuple(becomes))


def _for_linker(option: Option, reading: Reading) -> Reading:
    return reading._replace(becomes=tuple(part for word in host_options(reading.value) for part in ("-Xlinker", word)))


def _for_assembler(option: Option, reading: Reading) -> Reading:
    """ptxas only tunes and reports, but for its option that forbids fused multiply-adds."""
    if re.search(r"-fmad[= ,]false", reading.value):
        return reading._replace(becomes=("-ffp-contract=off",), remark="")
    if re.search(r"-(?:dlcm|def-load-cache|flcm|force-load-cache)[= ,]c[gv]", reading.value):
        remark = "is dropped, so loads use the first-level cache; data that blocks share needs atomics or volatile"
        return reading._replace(remark=remark, severity=Severity.WARNING)
    return reading


_SPECIAL: dict[str, Callable[[Option, Reading], Reading]] = {
    "-D": _macros,
    "-U": _macros,
    "-l": _libraries,
    "-x": _language,
    "-std": _standard,
    "-O": _optimisation,
    "-arch": _architecture,
    "-Xcompiler": _for_host_compiler,
    "-Xlinker": _for_linker,
    "-Xptxas": _for_assembler,
}
