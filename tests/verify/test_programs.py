"""Whole programs: planted bugs are caught and named, and correct ports pass."""

import pytest
from support import FIXTURES

from hipport.report.verdict_text import verdict_text
from hipport.verify.results import FAILED, INCONCLUSIVE, PASSED
from hipport.verify.tolerances import parse_tolerances

# Scenario: the kernel to blame, the kind of problem, the first wrong value, and whether wave32 is spared.
BUGS = {
    "shuffle": ("broadcast", "values", "out[32]", True),
    "ballot": ("count_odd", "values", "out[1]", True),
    "warp-size": ("number_warps", "values", "out[32]", True),
    "bf16": ("narrow", "values", "out[", False),
    "arch": ("modern_only", "values", "data[0]", False),
    "off-by-one": ("increment", "values", "data[250]", False),
    "nan": ("clean", "values", "data[5]", False),
    "complex": ("square", "values", "data[0].x", False),
    "precision": ("thirds", "values", "out[", False),
    "wide-integer": ("hash", "values", "out[1]", False),
    "wrong-link": ("link_back", "values", "nodes[1].next", False),
    "grid": ("scale<float>", "values", "data[128]", False),
    "host-max": ("scale<float>", "inputs", "factor", False),
    "constant": ("weigh", "inputs", "weights[3]", False),
    "overrun": ("reverse", "launch", None, False),
    "block": ("scale<float>", "launch", None, False),
    "dropped-launch": ("halve", "missing", None, False),
    "copy": ("", "readback", "copy[", False),
}
# Scenario: what the report must admit.
SOUND = {
    "pointers": "",
    "mixed": "",
    "variables": "",
    "renamed": "",
    "seeds": "",
    "backwards": "",
    "atomics": "kept holds the same values in another order",
    "partial-sums": "splits its work differently",
    "drift": "the port drifts",
    "derived": "the port drifts",
    "untyped": "agrees as float32",
}
# Scenario: why nothing can be concluded.
UNDECIDED = {
    "offsets": "starts of reserve differs, but depends on the order of atomics",
    "masks": "nothing in the port pairs with it",
}


@pytest.mark.parametrize("scenario", BUGS)
def test_a_planted_bug_is_caught_in_a_program_that_prints_nothing(run_scenarios, scenario):
    kernel, kind, element, only_wave64 = BUGS[scenario]
    verdict = run_scenarios(scenario)
    problem = verdict.places[0].problems[0]
    assert (verdict.status, problem.kernel, problem.kind) == (FAILED, kernel, kind), verdict_text(verdict)
    assert verdict.only_wave64_differs == only_wave64
    if element:
        assert problem.differences[0].element.startswith(element)
    if kernel and kind != "missing":
        line = (FIXTURES / "verify/by_hand.hip").read_text().splitlines()[problem.line - 1]
        assert f" {kernel.partition('<')[0]}(" in line


@pytest.mark.parametrize("scenario", SOUND)
def test_a_port_that_differs_harmlessly_passes(run_scenarios, scenario):
    verdict = run_scenarios(scenario)
    assert verdict.passed, verdict_text(verdict)
    assert SOUND[scenario] in verdict_text(verdict)
    assert all(place.kernels[-1].values for place in verdict.places)


@pytest.mark.parametrize("scenario", UNDECIDED)
def test_a_buffer_that_cannot_be_compared_is_not_a_pass(run_scenarios, scenario):
    verdict = run_scenarios(scenario)
    assert verdict.status == INCONCLUSIVE
    assert UNDECIDED[scenario] in verdict.places[0].gaps[0]


def test_hipports_own_port_passes_every_scenario(run_scenarios):
    verdict = run_scenarios(*BUGS, *SOUND, *UNDECIDED, "report", port="original.cu")
    assert verdict.passed, verdict_text(verdict)
    assert {kernel.status for place in verdict.places for kernel in place.kernels} == {PASSED}


def test_only_the_kernel_at_fault_is_blamed(run_scenarios):
    wave64 = run_scenarios("chain").places[0]
    assert [(kernel.name, kernel.status) for kernel in wave64.kernels] == [
        ("scale<int>", PASSED),
        ("broadcast", FAILED),
    ]


def test_a_wave64_bug_is_told_apart_from_one_on_both_widths(run_scenarios):
    assert "In broadcast, only wave64 differs" in verdict_text(run_scenarios("complex", "shuffle"))


def test_a_bug_is_not_excused_by_earlier_harmless_differences(run_scenarios):
    wave64 = run_scenarios("drift", "atomics", "partial-sums", "complex").places[0]
    assert [problem.kernel for problem in wave64.problems] == ["square"]
    assert not run_scenarios("drift", "atomics", "host-max").passed


def test_a_mismatch_has_its_numbers(run_scenarios):
    (difference,) = run_scenarios("off-by-one").places[0].problems[0].differences
    assert (difference.argument, difference.element_type, difference.first_index) == ("data", "int", 250)
    assert (difference.wrong, difference.compared, difference.errors.ulp) == (1, 251, 1)
    assert int(difference.actual) == int(difference.expected) + 1
    assert difference.histogram == (0,) * 63 + (1,)


def test_tolerances_can_be_loosened_and_tightened(run_scenarios):
    assert run_scenarios("precision", tolerances=parse_tolerances(["double=1e-6"])).passed
    assert run_scenarios("mixed", tolerances=parse_tolerances(["float=0"])).status == FAILED


@pytest.mark.parametrize("scenarios", [(), ("idle",), ("no-such-scenario",), ("lost-buffer",)])
def test_a_run_that_compared_nothing_or_lost_a_buffer_is_not_a_pass(run_scenarios, scenarios):
    assert run_scenarios(*scenarios).status == INCONCLUSIVE


def test_nan_from_memory_that_was_never_written_hides_no_bug(run_scenarios):
    assert run_scenarios("unwritten").status == FAILED
    assert run_scenarios("unwritten", port="original.cu").passed
    assert run_scenarios("only-nan", port="original.cu").status == INCONCLUSIVE


def test_exit_status_and_printed_numbers_are_compared(run_scenarios):
    assert [problem.kind for problem in run_scenarios("status").places[0].problems] == ["exit-status"]
    assert "32 in the reference and 64 in the port" in run_scenarios("report").places[0].problems[0].message
    assert run_scenarios("report", "variables", ignore_lines=("^built",)).passed


def test_kernels_can_be_picked_and_launches_capped(run_scenarios):
    verdict = run_scenarios("shuffle", "drift", only=("log*",), max_launches=3)
    assert verdict.passed
    assert [(kernel.name, kernel.launches) for kernel in verdict.places[0].kernels] == [("logistic", 3)]
    assert "beyond --max-launches: 37" in verdict_text(verdict)


def test_a_recording_cut_short_by_its_size_is_not_a_pass(run_scenarios):
    assert run_scenarios("drift", max_bytes=4000).status == INCONCLUSIVE


def test_the_work_of_a_library_is_checked_through_what_the_host_reads(run_scenarios):
    files = {"original": "library.cu", "port": "library.cu", "places": ["cpu:gfx942"]}
    (right,) = run_scenarios(**files).places
    assert (right.status, [kernel.name for kernel in right.kernels], right.values_read_back) == (PASSED, ["square"], 64)
    (problem,) = run_scenarios("faulty", **files).places[0].problems
    assert (problem.kind, problem.differences[0].element_type, problem.differences[0].actual) == (
        "readback",
        "float",
        "1.5",
    )
    assert "the port copies 132" in verdict_text(run_scenarios("other", "size", **files))
