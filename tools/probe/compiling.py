"""Ask nvcc which probes are CUDA, and hipcc which of their ports compile."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from hipport import programs
from hipport.errors import HipportError
from hipport.toolchain.hipcc import FOR_AMD, hipcc_command
from hipport.toolchain.rocm import Rocm
from tools.probe.toolkit import Toolkit

FILE = "probes.cu"
TARGET = "gfx1100"
"""One that has texture units."""

Errors = dict[int, str]
"""The first error that each line causes."""


def refused_by_nvcc(toolkit: Toolkit, source: str, is_deep: bool) -> Errors:
    options = ["-ptx", "-fdevice-syntax-only", "-arch=sm_90", "-w", "-Xcudafe", "--error_limit=1000000"]
    return _refused(
        [str(toolkit.nvcc.path), *options, *toolkit.include_options, FILE, "-o", os.devnull], source, is_deep
    )


def refused_by_hipcc(rocm: Rocm, ported: str, left_out: Collection[int], is_deep: bool) -> Errors:
    """No option is given that would make hipcc more lenient, since the filter's users give none."""
    options = [f"--offload-arch={TARGET}", "-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics"]
    options += ["-fno-spell-checking", *([] if is_deep else ["--cuda-host-only"])]
    return _refused(hipcc_command(rocm, [*options, "-x", "hip", FILE]), _without(ported, left_out), is_deep)


def _refused(command: Sequence[str], source: str, is_deep: bool) -> Errors:
    """One error can hide another, in a template or in the next pass, so a deep file is compiled until it is clean."""
    errors: Errors = {}
    with TemporaryDirectory(prefix="hipport-probe-") as folder:
        while True:
            Path(folder, FILE).write_text(_without(source, errors))
            done = programs.run(command, folder=Path(folder), environment={**FOR_AMD, "LC_ALL": "C"})
            if done.status == 0:
                return errors
            printed = os.fsdecode(done.stderr)
            found = dict(reversed(list(_errors_in(printed))))
            if found.keys() <= errors.keys() or re.search("(fatal|catastrophic) error", printed):
                raise HipportError(f"{Path(command[0]).name} failed outside the probes:\n{printed[:2000]}")
            errors = found | errors
            if not is_deep:
                return errors


def _without(source: str, numbers: Collection[int]) -> str:
    """With some lines left blank. In a port, they count from its `#line`."""
    prelude, marker, rest = source.rpartition(f'#line 1 "{FILE}"\n')
    lines = ("" if number in numbers else line for number, line in enumerate(rest.split("\n"), 1))
    return prelude + marker + "\n".join(lines)


def _errors_in(printed: str) -> Iterator[tuple[int, str]]:
    """An error inside a header belongs to the probe that its notes name."""
    places = rf"(?m)^{FILE}[:(](\d+)(?:\)|:\d+): (?:error|note: (?:in |called by))|at line (\d+) of {FILE}"
    for report in re.split(r"(?m)^(?=\S+: (?:fatal )?error\b)", printed):
        if (place := re.search(places, report)) and (message := re.search(r"error\b.*?: (.*)", report)):
            yield int(place[1] or place[2]), message[1]
