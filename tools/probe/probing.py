"""Take a suite from CUDA's headers through nvcc, the filter and hipcc."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hipport.database.rows import load_database
from hipport.porter.sources import Ported, port_source
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.text.findings import Severity
from hipport.text.source import Source
from hipport.toolchain.rocm import Rocm
from tools.probe.compiling import FILE, TARGET, refused_by_hipcc, refused_by_nvcc
from tools.probe.gaps import Gap, gap_of
from tools.probe.probes import Probe, by_line, source_of
from tools.probe.suites import Suite
from tools.probe.toolkit import Toolkit


class Outcome(NamedTuple):
    probes: int
    announced: int
    """How many of them hipport says will not compile."""
    known: dict[Probe, Gap]
    unexplained: dict[Probe, str]
    """The others that do not compile, with hipcc's reason."""

    def summary(self) -> str:
        compiled = self.probes - self.announced - len(self.known) - len(self.unexplained)
        counts = f"{compiled} compile, {self.announced} reported, {len(self.known)} known gaps"
        failures = (f"UNEXPLAINED: {probe.code}: {reason}" for probe, reason in self.unexplained.items())
        return "\n  ".join([f"{self.probes} probes: {counts}, {len(self.unexplained)} unexplained", *failures])


def valid_probes(suite: Suite, toolkit: Toolkit) -> list[Probe]:
    probes = suite.candidates(toolkit)
    refused = refused_by_nvcc(toolkit, source_of(suite.headers, probes), suite.is_deep)
    return [probe for line, probe in by_line(suite.headers, probes).items() if line not in refused]


def run_probes(suite: Suite, probes: Sequence[Probe], rocm: Rocm) -> Outcome:
    lines = by_line(suite.headers, probes)
    port = _filtered(source_of(suite.headers, probes))
    announced = {finding.line for finding in port.findings if finding.severity is Severity.ERROR} & lines.keys()
    announced |= {line for line, probe in lines.items() if _is_warned_of(probe, rocm)}
    errors = refused_by_hipcc(rocm, port.data.decode(), announced, suite.is_deep)
    failures = {lines[line]: errors[line] for line in sorted(errors.keys() - announced)}
    known = {probe: gap for probe in failures if (gap := gap_of(suite.name, probe))}
    unexplained = {probe: reason for probe, reason in failures.items() if probe not in known}
    return Outcome(len(probes), len(announced), known, unexplained)


def _is_warned_of(probe: Probe, rocm: Rocm) -> bool:
    """Whether it has a name whose warning says that this release lacks it, or that its arguments differ in HIP."""
    rows = filter(None, map(load_database().name, re.findall(rb"[\w:]+", probe.code.encode())))
    return any(not row.is_in(rocm.release) or row.note.endswith("adjust the call") for row in rows)


def _filtered(source: str) -> Ported:
    return port_source(Source(FILE, source.encode()), Context(Settings(targets=(TARGET,))))
