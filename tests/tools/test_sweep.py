"""The sweep itself, and that it would notice a wrong port."""

import numpy as np
import pytest

from hipport.errors import HipportError
from hipport.execution.places import parse_place
from tools.sweep.__main__ import summarize
from tools.sweep.cases import declared_cases
from tools.sweep.comparing import judge
from tools.sweep.datatypes import data_types
from tools.sweep.inputs import EDGE_COUNT, make_column
from tools.sweep.sweeping import compare, load_reference, run_reference, save_reference, select_cases

OPTIONS = ["-arch=sm_80"]


def cases_in(*prototypes):
    text = "".join(f"extern __attribute__((device)) __attribute__((const)) {each};\n" for each in prototypes)
    return list(declared_cases('# 1 "include/crt/math_functions.h" 3\n' + text))


def failures(prototype, arguments, expected, actual):
    (case,) = cases_in(prototype)
    given = [np.array([[value]], kind.element) for value, kind in zip(arguments, case.arguments, strict=True)]
    return judge(case, given, *([np.array([[value]], case.result.element)] for value in (expected, actual))).failures


@pytest.fixture(scope="module")
def reference(nvcc):
    return run_reference(select_cases(nvcc, options=OPTIONS), parse_place("cpu:cuda"), 8 * EDGE_COUNT**2, 0, OPTIONS)


@pytest.mark.parametrize("place", ["cpu:gfx942", "cpu:gfx1100"])
def test_no_function_disagrees_without_a_reason(rocm, reference, place):
    verdicts = compare(reference, parse_place(place), OPTIONS)
    assert len({verdict.case.name for verdict in verdicts}) > 800
    assert not any(verdict.failures for verdict in verdicts), summarize(verdicts)


def test_a_record_gives_back_what_was_saved(reference, tmp_path):
    cases = [case for case in reference.cases if case.name in ("sincos", "__hfma2", "normf", "__nv_cvt_float_to_e8m0")]
    results = {case.label: reference.results[case.label] for case in cases}
    save_reference(reference._replace(cases=cases, results=results), tmp_path / "record")
    loaded = load_reference(tmp_path / "record", reference.cases)
    assert (loaded.place, loaded.cases) == ("cpu:cuda", cases)
    assert all(values.tobytes() == reference.inputs[column].tobytes() for column, values in loaded.inputs.items())
    for label, arrays in results.items():
        assert [array.tobytes() for array in loaded.results[label]] == [array.tobytes() for array in arrays]


def test_a_file_that_is_no_record_is_refused(tmp_path):
    (tmp_path / "record").write_text("text")
    with pytest.raises(HipportError, match="not a record"):
        load_reference(tmp_path / "record", [])


def test_prototypes_become_calls():
    cases = cases_in(
        "unsigned long long int __double2ull_rn(const double x)",
        "void sincosf(float x, float *const sptr, float *const cptr)",
        "__half &operator+=(__half &lh, const __half &rh)",
        "int __isnanl(long double)",
        "int __shfl_sync(unsigned mask, int var, int lane, int width = 32)",
        "void __trap()",
    )
    assert [(case.label, case.call, [kind.spelling for kind in case.results]) for case in cases] == [
        ("__double2ull_rn(double)", "__double2ull_rn({0})", ["unsigned long long"]),
        ("sincosf(float)", "sincosf({0}, &{1}, &{2})", ["float", "float"]),
        ("operator+=(__half, __half)", "copy({0}) += {1}", ["__half"]),
    ]


@pytest.mark.parametrize("spelling", ["float", "double", "int", "unsigned long long"])
def test_two_arguments_meet_in_every_pairing_of_edges(spelling):
    first, second = (make_column(data_types()[spelling], position, EDGE_COUNT**2, 0) for position in (0, 1))
    edges = {value.tobytes() for value in first}
    assert len(edges) > 28
    assert len({(a.tobytes(), b.tobytes()) for a, b in zip(first, second, strict=True)}) == len(edges) ** 2


@pytest.mark.parametrize(
    ("prototype", "arguments", "expected", "actual", "is_wrong"),
    [
        ("int __half2int_rn(__half)", [-12.6], -13, -12, True),
        ("long long __double2ll_rn(double)", [1e19], 2**63 - 1, 2**63 - 2, True),
        ("float __fadd_rd(float, float)", [1, -1], -0.0, 0.0, True),
        ("float __fadd_rd(float, float)", [np.nan, 1], np.nan, -np.nan, False),
        ("float sqrtf(float)", [1], 1, 1 + 2**-23, True),
        ("float expf(float)", [0], 1, 1 + 2 * 2**-23, False),
        ("float expf(float)", [0], 1, 1 + 9 * 2**-23, True),
        ("float expf(float)", [100], np.inf, np.nan, True),
        ("float __expf(float)", [-90], 8e-40, 0, True),
        ("float jnf(int, float)", [2, 1e-30], np.nan, 0, False),
        ("float jnf(int, float)", [2, 1], np.nan, 0, True),
    ],
)
def test_verdicts(prototype, arguments, expected, actual, is_wrong):
    assert failures(prototype, arguments, expected, actual) == is_wrong
