"""The compiler front itself, which reads its own arguments."""

import os
import re
import stat
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from hipport import api, programs
from hipport.cli.common import print_findings
from hipport.driver.fronts import AS_OPTION, DEVICE_QUERY, nvcc_banner, nvcc_trace, write_fronts
from hipport.driver.plan import make_plan, refuse_impossible
from hipport.nvcc.table import Mode
from hipport.nvcc.translation import Input, Remark, Translation, translate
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
        return _shown(*_run([hipcc_command(require_rocm(), arguments)]))
    if front == DEVICE_QUERY:
        print("{}{}".format(*api.settings_for().compute_capability), end="")
    elif call.mode is Mode.VERSION:
        print(nvcc_banner(api.settings_for().cuda_version))
    elif call.mode is Mode.HELP:
        return None
    else:
        if front == "nvcc" and "-v" in arguments:
            capability = api.settings_for().compute_capability
            print(nvcc_trace(write_fronts(require_rocm()), capability), file=sys.stderr)
        call = call if front == "nvcc" else _with_pipe(call)
        if front == "hipcc" or (not front and any(word.startswith("--offload-arch") for word in arguments)):
            call = _as_hipcc_reads_it(call, arguments)
        return _compile(call)
    return 0


def _with_pipe(call: Translation) -> Translation:
    """A call that names no input reads what is piped or redirected to it."""
    if call.inputs or stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode):
        return call
    return call._replace(arguments=(Input("-", "hip"), *call.arguments))  # In front, where libraries can serve it.


def _as_hipcc_reads_it(call: Translation, written: Sequence[str]) -> Translation:
    """Where the two compilers differ: hipcc takes C++ files for HIP, and optimises host code unless told otherwise."""
    arguments = call.arguments
    if not any(word.startswith("-x") for word in written) and os.environ.get("HIP_COMPILE_CXX_AS_HIP") != "0":
        arguments = tuple(
            word._replace(language="hip") if isinstance(word, Input) and word.language == "c++" else word
            for word in arguments
        )
    level = [word for word in written if word.startswith("-O")][-1:] or ["-O3"]
    return call._replace(arguments=(*arguments, *level))


def _compile(call: Translation) -> int:
    refuse_impossible(call)
    rocm = require_rocm()
    sources = [Path(file.path) for file in call.inputs if file.language]
    settings = api.settings_for(sources[0] if sources else ".", arch=call.targets)._replace(both=False)
    quiet = os.environ.get("HIPPORT_QUIET", "0") not in ("", "0")
    with tempfile.TemporaryDirectory(prefix="hipport-") as scratch:
        plan = make_plan(call, rocm, settings)
        commands = plan.commands(Path(scratch))
        _print_remarks([remark for remark in call.remarks if not quiet or remark.severity is not Severity.NOTE])
        if not (quiet or settings.targets) and any(file.language == "hip" for file in call.inputs):
            print(
                f"hipport: note: no AMD GPU found, so the target is {DEFAULT_TARGET}; set HIPPORT_ARCH", file=sys.stderr
            )
        status, messages = _run(commands)
        while status and (better := plan.repaired(os.fsdecode(messages))):
            plan = better
            status, messages = _run(plan.commands(Path(scratch)))
    print_findings(finding for finding in plan.findings if not quiet or finding.severity is not Severity.NOTE)
    return _shown(status, messages)


def _print_remarks(remarks: Sequence[Remark]) -> None:
    """One line for each reason, since a build repeats them for every file."""
    options = defaultdict(list)
    for remark in remarks:
        options[remark.severity, remark.message].append(remark.option)
    for (severity, message), (first, *others) in options.items():
        likewise = f" (likewise {', '.join(others)})" if others else ""
        print(f"hipport: {severity}: {first} {message}{likewise}", file=sys.stderr)


def _run(commands: list[list[str]]) -> tuple[int, bytes]:
    """hipcc's messages are held back, since a repair may answer them."""
    messages = b""
    for command in commands:
        is_hipcc = Path(command[0]).name == "hipcc"
        status, more = run_hipcc(command) if is_hipcc else (programs.run_attached(command).status, b"")
        messages += more
        if status:
            return status, messages
    return 0, messages


def _shown(status: int, messages: bytes) -> int:
    sys.stderr.flush()
    sys.stderr.buffer.write(messages)
    sys.stderr.buffer.flush()
    return status
