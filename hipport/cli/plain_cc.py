"""The compiler front itself, which reads its own arguments."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from hipport.cli.common import print_findings, settings_for
from hipport.driver.compiler import as_hipcc_reads_it, plan, refuse_impossible, with_pipe
from hipport.driver.fronts import AS_OPTION, DEVICE_QUERY, nvcc_banner, nvcc_trace, write_fronts
from hipport.nvcc.translation import Mode, Remark, Translation, translate
from hipport.settings import DEFAULT_TARGET
from hipport.text.findings import Severity
from hipport.toolchain.hipcc import hipcc_command, run_hipcc
from hipport.toolchain.rocm import require_rocm

# Questions about the compiler itself, which need no input.
_QUERY = r"--(?:short-version|cxxflags|ldflags)|--?print-.*|-dump(?:machine|version|fullversion)"


def run_cc(arguments: list[str]) -> int | None:
    """Returns the exit status, or None if the caller asks for help."""
    front = arguments.pop(0).removeprefix(AS_OPTION) if arguments and arguments[0].startswith(AS_OPTION) else ""
    call = translate([re.sub(r"^--arch(?==|$)", "-arch", word) for word in arguments])
    asks_hipcc = front == "hipcc" and call.mode in (Mode.VERSION, Mode.HELP)
    if asks_hipcc or arguments == ["-v"] or any(re.fullmatch(_QUERY, word) for word in arguments):
        return _run([hipcc_command(require_rocm(), arguments)])
    if front == DEVICE_QUERY:
        print("{}{}".format(*settings_for(Path(), announce=False).compute_capability), end="")
    elif call.mode is Mode.VERSION:
        print(nvcc_banner(settings_for(Path(), announce=False).cuda_version))
    elif call.mode is Mode.HELP:
        return None
    else:
        if front == "nvcc" and "-v" in arguments:
            capability = settings_for(Path(), announce=False).compute_capability
            print(nvcc_trace(write_fronts(require_rocm()), capability), file=sys.stderr)
        call = call if front == "nvcc" else with_pipe(call)
        if front == "hipcc" or (not front and any(word.startswith("--offload-arch") for word in arguments)):
            call = as_hipcc_reads_it(call, arguments)
        return _compile(call)
    return 0


def _compile(call: Translation) -> int:
    refuse_impossible(call)
    rocm = require_rocm()
    sources = [Path(file.path) for file in call.inputs if file.language]
    settings = settings_for(sources[0].parent if sources else Path(), call.targets, announce=False)
    quiet = os.environ.get("HIPPORT_QUIET", "0") not in ("", "0")
    with tempfile.TemporaryDirectory(prefix="hipport-") as scratch:
        commands, findings = plan(call, rocm, settings, Path(scratch))
        _print_remarks([remark for remark in call.remarks if not quiet or remark.severity is not Severity.NOTE])
        if not (quiet or settings.targets) and any(file.language == "hip" for file in call.inputs):
            print(
                f"hipport: note: no AMD GPU found, so the target is {DEFAULT_TARGET}; set HIPPORT_ARCH", file=sys.stderr
            )
        print_findings(finding for finding in findings if not quiet or finding.severity is not Severity.NOTE)
        return _run(commands)


def _print_remarks(remarks: Sequence[Remark]) -> None:
    """One line for each reason, since a build repeats them for every file."""
    options = defaultdict(list)
    for remark in remarks:
        options[remark.severity, remark.message].append(remark.option)
    for (severity, message), (first, *others) in options.items():
        likewise = f" (likewise {', '.join(others)})" if others else ""
        print(f"hipport: {severity}: {first} {message}{likewise}", file=sys.stderr)


def _run(commands: list[list[str]]) -> int:
    for command in commands:
        is_hipcc = Path(command[0]).name == "hipcc"
        if status := run_hipcc(command) if is_hipcc else subprocess.run(command).returncode:
            return status if status > 0 else 128 - status
    return 0
