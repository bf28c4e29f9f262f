"""The policy for edits that overlap."""

import pytest

from hipport import api
from hipport.porter.overlaps import settled

DATA = b"f(warpSize, 2);"


def note(rule, start, end, text):
    return api.Finding(rule, api.Severity.NOTE, "", 1, 1, "said", edits=(api.Edit(start, end, text),), routine=True)


@pytest.mark.parametrize(
    ("first", "severity"),
    [
        pytest.param((0, 14, b"g()"), "note", id="the text is gone"),
        pytest.param((0, 14, b"g(warpSize)"), "warning", id="the text is still there, unported"),
        pytest.param((0, 5, b""), "warning", id="a part of it is gone"),
    ],
)
def test_the_later_finding_loses_its_edit_and_is_still_reported(first, severity):
    winner, loser = settled(DATA, [note("outer", *first), note("inner", 2, 10, b"32")])
    assert winner == note("outer", *first)
    assert (loser.rule, loser.severity, loser.edits, loser.routine) == ("inner", severity, (), severity == "note")
    assert "outer" in loser.message


def test_edits_that_only_touch_are_all_made():
    findings = [note("a", 2, 10, b"32"), note("b", 2, 2, b"("), note("c", 10, 10, b")"), note("d", 10, 11, b"+")]
    assert settled(DATA, findings) == findings


def test_a_rename_inside_dropped_text_is_reported():
    port = api.port_code("__global__ void __launch_bounds__(256, CUDART_VERSION / 6000) k() {}")
    assert b"__launch_bounds__(256)" in port.data
    assert [item.message for item in port.findings if item.rule == "cuda-name"] == [
        "CUDART_VERSION becomes HIPPORT_CUDA_LEVEL; here launch-bounds has rewritten the text"
    ]
