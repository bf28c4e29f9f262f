"""The generator of kernels: a small seeded run, and that it finds and shrinks a difference."""

import math

import pytest
from click.testing import CliRunner

from hipport.execution.places import parse_place
from tools.generate.__main__ import describe, main, summarize
from tools.generate.comparing import agree
from tools.generate.formulas import Recipe, all_recipes
from tools.generate.judging import judge
from tools.generate.kernels import Kernel, draw_kernel
from tools.generate.kinds import KINDS
from tools.generate.shrinking import shrink

CUDA, AMD = parse_place("cpu:cuda"), parse_place("cpu:gfx942")


def recipe_named(name):
    return next(recipe for recipe in all_recipes() if recipe.name == name)


def test_a_seed_gives_the_same_kernels_and_draws_every_recipe():
    kernels = [draw_kernel(all_recipes(), 1, number) for number in range(2000)]
    assert kernels[7] == draw_kernel(all_recipes(), 1, 7) != draw_kernel(all_recipes(), 2, 7)
    drawn = {step.recipe for kernel in kernels for step in kernel.steps}
    assert drawn == {"", *(recipe.name for recipe in all_recipes())}
    assert not [kernel.text for kernel in kernels if "$" in kernel.text]


@pytest.mark.parametrize(
    ("expected", "actual", "ulps", "agrees"),
    [
        (math.nan, -math.nan, 0, True),
        (0.0, -0.0, 0, False),
        (1.0, 1 + 2**-23, 0, False),
        (1.0, 1 + 2**-22, 2, True),
        (1.0, 1 + 2**-21, 2, False),
        (math.inf, 3e38, 8, False),
        (math.nan, 1.0, 8, False),
    ],
)
def test_floats_agree_only_within_their_bound(expected, actual, ulps, agrees):
    assert agree(expected, actual, KINDS["float"], ulps) == agrees


@pytest.mark.parametrize("options", [("--only", "("), ("--only", "no such recipe"), ("--on", "nowhere")])
def test_a_wrong_call_is_refused(options):
    assert CliRunner().invoke(main, options).exit_code == 2


def test_a_seeded_run_shows_only_the_difference_that_the_manual_lists(rocm, nvcc):
    """A cast of a double to bfloat16 rounds twice, and is one unit off at a tie."""
    verdicts = list(judge([draw_kernel(all_recipes(), 0, number) for number in range(80)], CUDA, [AMD]))
    assert len(verdicts) == 80
    others = [
        describe(verdict)
        for verdict in verdicts
        if not all("is 16777216.0, not 16908288.0" in each.description for each in verdict.unexplained)
    ]
    assert not others, "\n".join(others)


def joined(*parts):
    """One kernel with a step of each recipe."""
    steps = ()
    for recipe in parts:
        drawn = (draw_kernel([recipe], 0, number).steps for number in range(1000))
        steps += next(each[len(steps) : len(steps) + 1] for each in drawn if is_whole(each, len(steps)))
    return Kernel("k0", 64, 128, steps)


def is_whole(steps, index):
    return index < len(steps) and steps[index].recipe and not steps[index].uses


def test_a_difference_is_found_behind_a_warning_and_is_shrunk(rocm, nvcc):
    # No port can hide which compiler builds it.
    planted = Recipe("planted", "int", "$int1 / 2 + sizeof(SPELLED(__clang__))", {})
    planted = planted._replace(declarations="#define QUOTED(x) #x\n#define SPELLED(x) QUOTED(x)")
    kernel = joined(recipe_named("warps.split"), recipe_named("integers.promoted"), planted)
    (verdict,) = judge([kernel], CUDA, [AMD])
    assert [each.step.recipe for each in verdict.differences] == ["warps.split", "planted"]
    assert "1 differ without a warning (planted 1)" in summarize([verdict])
    (smallest,) = shrink([verdict], CUDA)
    assert [step.recipe for step in smallest.kernel.steps] == ["planted"]
    assert "// On cpu:gfx942: v2 is " in describe(smallest)
