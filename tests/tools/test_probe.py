"""Uses that are generated from CUDA's headers, through the plain filter and hipcc."""

import pytest

from hipport.errors import HipportError
from tools.probe.gaps import GAPS
from tools.probe.probes import Probe
from tools.probe.probing import run_probes, valid_probes
from tools.probe.suites import Suite, api_suites, header_suites
from tools.probe.toolkit import toolkit_with

KINDS = {
    "runtime": {"overload", "default", "literal", "enumerator", "field"},
    "driver": {"overload", "literal", "enumerator", "field"},
    "vectors": {"overload", "default", "conversion", "variable"},
    "intrinsics": {"overload", "default", "literal"},
    "floats": {"overload", "conversion", "variable"},
    "curand": {"overload", "literal", "variable"},
    "cub": {"name", "trait", "header"},
}


@pytest.fixture(scope="module")
def toolkit(nvcc):
    """cuRAND is the one library with device code and overloads. The others' wheels hold a gigabyte."""
    return toolkit_with(nvcc, ["curand"])


def suite_of(*codes, header="cuda_runtime.h"):
    return Suite("own", (header,), lambda _: [Probe(code, "overload", code) for code in codes], is_deep=False)


@pytest.mark.parametrize("name", KINDS)
def test_each_use_compiles_or_is_reported_or_is_a_known_gap(name, toolkit, rocm):
    (suite,) = (suite for suite in api_suites(toolkit) if suite.name == name)
    probes = valid_probes(suite, toolkit)
    assert {probe.kind for probe in probes} >= KINDS[name]
    outcome = run_probes(suite, probes, rocm)
    assert not outcome.unexplained, outcome.summary()
    assert outcome.announced + len(outcome.known) < len(probes) / 3
    closed = {gap for gap in GAPS if gap.suite == name and gap.is_everywhere} - set(outcome.known.values())
    assert closed == set()


def test_each_header_brings_in_the_standard_headers_that_cudas_does(toolkit, rocm):
    suites = header_suites(toolkit, in_batches=True)
    assert sum(len(suite.headers) for suite in suites) > 90
    outcomes = {suite.name: run_probes(suite, valid_probes(suite, toolkit), rocm) for suite in suites}
    assert all(outcome.probes > 10 for outcome in outcomes.values())
    assert {name: outcome.summary() for name, outcome in outcomes.items() if outcome.unexplained} == {}


def test_each_kind_of_failure_is_told_from_the_others(toolkit, rocm):
    sound = "void @() { cudaFree(0); }"
    not_cuda = "void @() { cudaFree(1, 2); }"
    blocked = "void @(cudaLaunchConfig_t *c, int *n) { cudaOccupancyMaxActiveClusters(n, (void *)0, c); }"
    broken = "int @(cudaFuncAttributes a) { return a.requiredClusterWidth; }"
    suite = suite_of(sound, not_cuda, blocked, broken)
    outcome = run_probes(suite, valid_probes(suite, toolkit), rocm)
    assert (outcome.probes, outcome.announced) == (3, 1)
    assert [probe.code for probe in outcome.unexplained] == [broken]


def test_a_missing_header_does_not_pass_for_success(rocm):
    suite = suite_of("void @() {}", header="absent.h")
    with pytest.raises(HipportError, match="outside the probes"):
        run_probes(suite, suite.candidates(None), rocm)
