"""The CPU engine, through the programs in fixtures/engine/. Each is built once for a place and run for each case."""

import re
from functools import cache

import pytest
from support import FIXTURES

from hipport.execution.cpu import CpuEngine
from hipport.execution.places import parse_place
from hipport.execution.program import Extras, Program, RunOptions

BOTH_VENDORS = ["cpu:cuda", "cpu:gfx942"]
GENERATIONS = ["cpu:gfx90a", "cpu:gfx942", "cpu:gfx1030", "cpu:gfx1100", "cpu:gfx1201"]

CORRECT = [
    "barriers_in_three_dimensions",
    "static_and_dynamic_shared_memory",
    "barrier_after_exits_and_with_votes",
    "warps_leave_a_barrier_side_by_side",
    "volatile_keeps_a_warp_together",
    "arguments_of_every_size",
    "constants_and_symbols",
    "recursion_virtual_calls_and_new",
    "fresh_memory_holds_a_pattern",
    "conversions_saturate_and_division_by_zero_goes_on",
    "atomics_happen_in_thread_order",
    "threads_wait_for_later_ones",
    "pitched_memory",
    "kinds_of_memory",
    "streams_events_and_graphs",
    "graph_built_node_by_node",
    "node_added_during_capture",
]

pytestmark = pytest.mark.usefixtures("rocm", "nvcc")


@cache
def built(file, where, portable):
    place = parse_place(where)
    engine = CpuEngine(place, portable=portable)
    program = Program((FIXTURES / "engine" / file,), ("-std=c++17",), is_ported=not place.is_cuda)
    return engine, engine.build(program, Extras())


def run(case, where, file="kernels.cu", portable=False, **options):
    engine, build = built(file, where, portable)
    return engine.run(build, RunOptions((case,), capture=True, **{"jobs": 3, **options}))


def assert_clean(outcome):
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, b"ok\n", b"")


@pytest.mark.parametrize("where", [*BOTH_VENDORS, "cpu:gfx1100"])
@pytest.mark.parametrize("case", CORRECT)
def test_correct_program(case, where):
    assert_clean(run(case, where))


@pytest.mark.parametrize("case", CORRECT)
def test_portable_fibers(case):
    assert_clean(run(case, "cpu:cuda", portable=True))


@pytest.mark.parametrize("case", CORRECT)
def test_large_module(case):
    assert_clean(run(case, "cpu:gfx942", "large.cu"))


@pytest.mark.parametrize("case", ["past_shared_memory", "loop_past_shared_memory"])
def test_large_module_is_checked(case):
    assert_stopped(run(case, "cpu:gfx942", "large.cu"), "out-of-bounds", "byte 128 of the block's")


@pytest.mark.parametrize("where", BOTH_VENDORS)
@pytest.mark.parametrize("jobs", [1, 8])
@pytest.mark.parametrize("case", ["atomics_happen_in_thread_order", "threads_wait_for_later_ones"])
def test_results_do_not_depend_on_cores(case, jobs, where):
    assert_clean(run(case, where, jobs=jobs))


@pytest.mark.parametrize("where", BOTH_VENDORS)
def test_reverse_order(where):
    assert run("last_writer", where).stdout == b"299\nok\n"
    assert run("last_writer", where, reverse=True).stdout == b"0\nok\n"


@pytest.mark.parametrize("where", BOTH_VENDORS)
def test_device_output_comes_in_order_once_the_host_waits(where):
    lines = [f"{block}.{thread}  1.50 text -1099511627776 z 0xff   7 100%" for block in (0, 1) for thread in (0, 1)]
    assert run("printing", where).stdout.decode().splitlines() == ["launched", *lines, "ok"]


@pytest.mark.parametrize("where", BOTH_VENDORS)
@pytest.mark.parametrize(
    ("case", "kinds"),
    [
        ("unused_inactive_lane", ["inactive-lane"]),
        ("launch_limits", ["launch-refused"] * 3),
        ("grid_sync", ["launch-refused"]),
        ("errors", ["call-refused"]),
        ("waits_during_a_capture", ["call-refused"] * 3),
    ],
)
def test_warnings_let_the_program_go_on(case, kinds, where):
    outcome = run(case, where)
    assert (outcome.status, outcome.stdout) == (0, b"ok\n")
    assert [report.kind for report in outcome.reports] == kinds
    assert not any(report.is_fatal for report in outcome.reports)


@pytest.mark.parametrize(
    ("where", "printed"),
    [
        ("cpu:cuda", b"warp 32, blocks 8, runs with 48 48! 64! 100!"),
        ("cpu:gfx942", b"warp 64, blocks 8, runs with 48 64 48! 64!"),
        ("cpu:gfx1100", b"warp 32, blocks 8, runs with 48 64 48! 64!"),
    ],
)
def test_limits_are_the_targets(where, printed):
    assert run("limits", where).stdout.splitlines()[0] == printed


def assert_stopped(outcome, kind, message):
    (report,) = outcome.reports
    assert (outcome.status, report.kind) == (2 if kind == "unsupported" else 1, kind)
    assert re.search(".*".join(map(re.escape, message.split("..."))), report.message), report.message
    assert report.message in outcome.stderr.decode()
    assert report.kernel in report.message


@pytest.mark.parametrize("where", BOTH_VENDORS)
@pytest.mark.parametrize(
    ("case", "kind", "message"),
    [
        (
            "past_the_end",
            "out-of-bounds",
            "write_at(int*, int), block (3,0,0), thread (4,0,0): 4-byte write at byte 400 of a 400-byte allocation",
        ),
        ("before_the_start", "out-of-bounds", "byte -4 of a 400-byte allocation"),
        ("null_pointer", "out-of-bounds", "byte 8 of a null pointer"),
        ("host_pointer", "out-of-bounds", "not device memory"),
        ("after_free", "out-of-bounds", "has been freed"),
        ("past_a_variable", "out-of-bounds", "thread (4,0,0): 4-byte read at byte 16 of the 16-byte variable table"),
        ("past_shared_memory", "out-of-bounds", "thread (32,0,0)...byte 128 of the block's 128 bytes of shared"),
        ("loop_past_shared_memory", "out-of-bounds", "4-byte read at byte 128 of the block's 130 bytes of shared"),
        ("loop_before_shared_memory", "out-of-bounds", "4-byte read at byte -4 of the block's 128 bytes of shared"),
        ("assertion", "assert", "insist(int), block (0,0,0), thread (5,0,0)...faults.h...`threadIdx.x < limit`"),
        ("trap", "trap", "give_up(), block (0,0,0), thread (0,1,0)"),
        ("spin_for_ever", "deadlock", "wait_for_nobody...thread (3,0,0): spins on byte 0 of a 4-byte allocation"),
        ("stack_overflow", "crash", "recurse(int*)"),
        ("unknown_call", "unsupported", "host code...DeviceGetByPCIBusId"),
    ],
)
def test_fault(case, kind, message, where):
    assert_stopped(run(case, where), kind, message)


@pytest.mark.parametrize(
    ("where", "case", "kind", "message"),
    [
        (
            "cpu:cuda",
            "shuffle_against_barrier",
            "deadlock",
            "(0,0,0): waits...0xffffffff for thread (16,0,0)...barrier",
        ),
        ("cpu:cuda", "misaligned_vector", "misaligned", "read_vector...16-byte read at byte 4"),
        ("cpu:cuda", "loop_misaligned_in_shared_memory", "misaligned", "4-byte read at byte 6 of shared memory"),
        ("cpu:gfx942", "unknown_assembly", "unsupported", "use_assembly...v_bfrev_b32"),
        ("cpu:gfx942", "unknown_intrinsic", "unsupported", "use_intrinsic...llvm.amdgcn.cubeid"),
    ],
)
def test_fault_of_one_vendor(where, case, kind, message):
    assert_stopped(run(case, where), kind, message)


@pytest.mark.parametrize("where", BOTH_VENDORS)
def test_time_limit(where):
    assert_stopped(run("loop_for_ever", where, time_limit=0.2), "time-limit", "follow(int*, int*)...after 0.2 s")


@pytest.mark.parametrize("where", BOTH_VENDORS)
def test_stray_reads_can_be_allowed_but_not_writes(where):
    assert_stopped(run("stray_reads", where), "out-of-bounds", "thread (4,0,0): 4-byte read at byte 16")
    allowed = run("stray_reads", where, allow_stray_reads=True)
    assert (allowed.status, [report.kind for report in allowed.reports]) == (0, ["stray-read"])
    assert_stopped(run("past_the_end", where, allow_stray_reads=True), "out-of-bounds", "write")


def test_lock_within_a_warp_hangs_only_on_amd():
    assert_clean(run("lock_within_warp", "cpu:cuda"))
    assert_stopped(run("lock_within_warp", "cpu:gfx1100"), "deadlock", "lanes of one wavefront")


@pytest.mark.parametrize("where", GENERATIONS)
@pytest.mark.parametrize(
    "case",
    [
        "branches_meet_again",
        "loops_wait_for_their_last_lane",
        "iterations_stay_apart",
        "library_reductions",
        "shuffles",
        "shared_pointer_through_an_integer",
        "optimisation_barrier",
        "math_library",
        "low_precision",
        "packed_integers",
    ],
)
def test_wavefront(case, where):
    assert_clean(run(case, where, "wavefront.hip"))


@pytest.mark.parametrize(
    ("where", "printed"),
    [("cpu:gfx942", b"64 0 128 128 1 0 nan ok\n"), ("cpu:gfx1201", b"56 128 121 127 1 -0 288 ok\n")],
)
def test_fp8_has_the_format_of_its_generation(where, printed):
    assert run("fp8", where, "wavefront.hip").stdout == printed


def test_lockstep_shows_reliance_on_it():
    assert run("exchange_without_barrier", "cpu:gfx942", "wavefront.hip").status == 3
    assert_clean(run("exchange_without_barrier", "cpu:gfx942", "wavefront.hip", lockstep=True))


@pytest.mark.parametrize("where", BOTH_VENDORS)
@pytest.mark.parametrize("case", ["shift_values", "conversion_values"])
def test_undefined_operations_give_what_the_vendors_instructions_give(case, where):
    outcome = run(case, where, "undefined.cu")
    assert (outcome.status, outcome.stdout) == (0, b"ok\n")
