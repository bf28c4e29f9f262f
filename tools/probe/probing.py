"""Take a suite from CUDA's headers through nvcc, the filter and hipcc."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hipport.porter.sources import Ported, port_source
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.text.findings import Severity
from hipport.text.source import Source
from hipport.toolchain.cuda import Nvcc
from hipport.toolchain.rocm import Rocm
from tools.probe.compiling import FILE, TARGET, refused_by_hipcc, refused_by_nvcc
from tools.probe.probes import Probe, by_line, source_of
from tools.probe.suites import Suite


class Outcome(NamedTuple):
    probes: int
    announced: int
    """How many of them got an error from hipport."""
    failures: dict[Probe, str]
    """The others that do not compile, with hipcc's reason."""


def valid_probes(suite: Suite, nvcc: Nvcc, include: Path) -> list[Probe]:
    probes = suite.candidates(include)
    refused = refused_by_nvcc(nvcc, include, source_of(suite.headers, probes))
    return [probe for line, probe in by_line(suite.headers, probes).items() if line not in refused]


def run_probes(suite: Suite, probes: Sequence[Probe], rocm: Rocm) -> Outcome:
    lines = by_line(suite.headers, probes)
    port = _filtered(source_of(suite.headers, probes))
    announced = {finding.line for finding in port.findings if finding.severity is Severity.ERROR}
    errors = refused_by_hipcc(rocm, port.data.decode(), announced, suite.has_device_code)
    failures = {lines[line]: errors[line] for line in sorted(errors.keys() - announced)}
    return Outcome(len(probes), len(announced), failures)


def _filtered(source: str) -> Ported:
    return port_source(Source(FILE, source.encode()), Context(Settings(targets=(TARGET,))))
