"""Puts kernels into one program, and runs it somewhere."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import jinja2

from hipport.errors import BuildError, HipportError
from hipport.execution.engines import engine_for
from hipport.execution.places import Place
from hipport.execution.program import BuiltProgram, Extras, Program, Report, RunOptions
from hipport.project.atomic import write_atomically
from hipport.text.findings import Severity
from hipport.toolchain.cache import cache_dir
from tools.generate.kernels import BLOCK_SIZES, BLOCKS, MAX_OFFSET, Kernel
from tools.generate.kinds import KINDS

CELL_BYTES = 8
ROW_CELLS = BLOCKS * max(BLOCK_SIZES)
ROW_BYTES = ROW_CELLS * CELL_BYTES
_OPTIONS = ("-std=c++17", "-arch=sm_80", "--expt-relaxed-constexpr", "-w")


class Warned(NamedTuple):
    """A warning or an error of the porter's."""

    rule: str
    variable: str
    """Of the step on whose lines it is. Empty if it is on the kernel's own, and so about all steps."""


class Outcome(NamedTuple):
    """Of one kernel on one place."""

    rows: bytes = b""
    """One for each step."""
    failure: str = ""
    """Why there are none: the compiler's error, or what stopped the run."""
    warnings: tuple[Warned, ...] = ()
    reports: tuple[Report, ...] = ()
    program: Path | None = None


class Source:
    """A file that stays, so that the engine can keep its builds and a line can be looked up."""

    def __init__(self, kernels: Sequence[Kernel]) -> None:
        used = {kind for kernel in kernels for kind in kernel.inputs}
        template = Path(__file__).with_name("program.cu.j2").read_text()
        text = jinja2.Template(template, trim_blocks=True, lstrip_blocks=True).render(
            kernels=kernels,
            headers=sorted({header for kernel in kernels for header in kernel.headers}),
            inputs=[(seed, kind) for seed, kind in enumerate(KINDS.values()) if kind in used],
            input_count=ROW_CELLS + MAX_OFFSET,
            rows=max(len(kernel.steps) for kernel in kernels),
            row_cells=ROW_CELLS,
            blocks=BLOCKS,
        )
        self.path = cache_dir() / "generate" / f"{sha256(text.encode()).hexdigest()[:16]}.cu"
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, text.encode())
        starts = [n for n, line in enumerate(text.split("\n"), 1) if re.fullmatch(r"namespace k\w+ \{", line)]
        self._owners = {
            line: (kernel.name, variable)
            for start, kernel in zip(starts, kernels, strict=True)
            for line, variable in enumerate(kernel.line_owners, start)
        }

    def owners(self, lines: Iterable[int]) -> set[tuple[str, str]]:
        """The kernels and the steps to which these lines belong, by name and variable."""
        return {self._owners[line] for line in lines if line in self._owners}


def run_kernels(kernels: Sequence[Kernel], place: Place, *options: str) -> dict[str, Outcome]:
    """By name. An AMD place ports the program first, as `hipport run` does. One kernel's failure spares the others."""
    if not kernels:
        return {}
    source = Source(kernels)
    try:
        built = engine_for(place).build(Program((source.path,), (*_OPTIONS, *options)), Extras())
    except BuildError as error:
        failed = _blamed(source, str(error))
        return failed | run_kernels([kernel for kernel in kernels if kernel.name not in failed], place, *options)
    outcomes = _run(built, kernels)
    for finding in built.findings:
        if finding.severity is not Severity.NOTE and Path(finding.path).name == source.path.name:
            for name, variable in source.owners((finding.line, *finding.other_lines)):
                warnings = (*outcomes[name].warnings, Warned(finding.rule, variable))
                outcomes[name] = outcomes[name]._replace(warnings=warnings)
    return {name: outcome._replace(program=source.path) for name, outcome in outcomes.items()}


def _blamed(source: Source, messages: str) -> dict[str, Outcome]:
    """An error in a header is followed by notes that lead to the kernel."""
    failed: dict[str, Outcome] = {}
    for message in re.split(r"(?m)^(?=.*\b(?:error|warning)\b)", messages):
        head = message.partition("\n")[0]
        lines = re.findall(rf"{re.escape(source.path.name)}[:(](\d+)", message) if "error" in head else []
        for name, _ in source.owners(map(int, lines)):
            failed.setdefault(name, Outcome(failure=f"does not build: {head}", program=source.path))
    if not failed:
        raise HipportError(f"{source.path} does not build:\n{messages}")
    return failed


def _run(built: BuiltProgram, kernels: Sequence[Kernel]) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    while len(outcomes) < len(kernels):
        with NamedTemporaryFile(prefix="hipport-generate-") as output:
            options = RunOptions((str(len(outcomes)), output.name), capture=True, jobs=1)
            run = engine_for(built.place).run(built, options)
            for kernel in kernels[len(outcomes) :]:
                reports = tuple(report for report in run.reports if report.kernel.startswith(f"{kernel.name}::"))
                if rows := output.read(len(kernel.steps) * ROW_BYTES):
                    outcomes[kernel.name] = Outcome(rows, reports=reports)
                    continue
                last_words = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                outcomes[kernel.name] = Outcome(failure=last_words or f"exit status {run.status}", reports=reports)
                break
    return outcomes
