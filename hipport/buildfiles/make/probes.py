"""Answer the questions that a Makefile asks about the machine."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, renamed, replaced
from hipport.buildfiles.make.commands import program_candidates, program_name
from hipport.buildfiles.make.syntax import variable_of
from hipport.buildfiles.make.variables import Variables
from hipport.buildfiles.nvidia_tools import tool_advice
from hipport.nvcc.libraries import find_library
from hipport.settings import Settings
from hipport.text.findings import Finding

PACKAGE_LISTS = r"\b(?:dpkg|dpkg-query|rpm|ldconfig|apt|pacman|conda)\b"
SEARCHES = ("which", "command", "type", "whereis", "where")


def answer(command: Sequence[Word], variables: Variables, settings: Settings) -> Finding | None:
    """Replace a whole command that asks for the CUDA release or the compute capability."""
    text = " ".join(word.text for word in command)
    if not any(sign in text for sign in ("--version", "-V", "__nvcc_device_query", "nvidia-smi")):
        return None
    candidates = list(program_candidates(command))
    if not candidates:
        return None
    release = ".".join(map(str, settings.cuda_version))
    capability = ".".join(map(str, settings.compute_capability))
    if variables.compiler_index(command) is not None and re.search(r" (?:--version|-V)\b", text):
        new, given = f"$(call hip_cuda_version,{release})", f"CUDA release {release}"
    elif program_name(command) == "__nvcc_device_query":
        new, given = f"echo {capability.replace('.', '')}", f"compute capability {capability}"
    elif program_name(command) == "nvidia-smi" and re.search(r"--query-gpu[= ]compute_cap(?:\s|$)", text):
        new = f"echo {capability}" if "noheader" in text else rf"printf 'compute_cap\n{capability}\n'"
        given = f"compute capability {capability}"
    else:
        return None
    redirection = next((index for index, word in enumerate(command) if re.match(r"\d?>", word.text)), len(command))
    message = f"this probe is answered with {given}, as the #if tests in the sources are"
    return replaced(candidates[0][1].start, command[max(redirection, 1) - 1].end, new, pages.PROBE, message)


def tool_caveats(command: Sequence[Word], variables: Variables) -> Iterator[Finding]:
    program = program_name(command)
    searched = command[1:] if program in SEARCHES else ()
    for word in (*(word for _, word in program_candidates(command)), *searched):
        if advice := tool_advice(word.text) or variables.advice(variable_of(word.text) or ""):
            yield caveat(word, pages.PROBE, advice)
    if program == "pkg-config":
        for word in command:
            if find_library(word.text.partition("-")[0]):
                message = f"ROCm has no pkg-config file for {word.text}; write $(HIP_LDFLAGS) and the library's name"
                yield caveat(word, pages.PROBE, message)


def port_package(word: Word) -> Iterator[Finding]:
    """A name, such as `libnccl-dev`, in a search through the installed packages."""
    match = re.fullmatch(r"""(["']?\^?(?:lib)?)([a-zA-Z]+)\d*((?:-dev(?:el)?|\.so)?["']?)""", word.text)
    library = find_library(match[2]) if match else None
    if match and library and library.hip:
        yield renamed(word, match[1] + library.hip + match[3], pages.PROBE)._replace(routine=False)
