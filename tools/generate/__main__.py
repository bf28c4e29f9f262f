"""python -m tools.generate"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import click

from hipport.errors import HipportError
from hipport.execution.places import parse_place
from tools.generate.comparing import Difference
from tools.generate.formulas import all_recipes
from tools.generate.judging import Verdict, judge
from tools.generate.kernels import draw_kernel
from tools.generate.running import Source
from tools.generate.shrinking import shrink


@click.command(context_settings={"show_default": True})
@click.option("--kernels", "count", type=click.IntRange(1), default=250, help="How many to generate.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--reference", type=click.Choice(["cpu:cuda", "nvidia"]), default="cpu:cuda", help="Runs the original.")
@click.option("--on", "places", multiple=True, default=["cpu:gfx942", "cpu:gfx1100"], help="Is compared with it.")
@click.option("--only", default="", metavar="PATTERN", help="Use the recipes in whose name this regex is found.")
@click.option("--examples", type=click.IntRange(0), default=2, help="Differences to shrink and show for each recipe.")
def main(count: int, seed: int, reference: str, places: Sequence[str], only: str, examples: int) -> None:
    """Compare generated CUDA kernels with their ports. Exits 1 if one differs without a warning."""
    try:
        original, targets = parse_place(reference), [parse_place(place) for place in dict.fromkeys(places)]
        if not (recipes := [recipe for recipe in all_recipes() if re.search(only, recipe.name)]):
            raise HipportError(f"no recipe's name matches {only}")
        kernels = [draw_kernel(recipes, seed, number) for number in range(count)]
        with click.progressbar(judge(kernels, original, targets), count * len(targets), file=sys.stderr) as progress:
            verdicts = list(progress)
        unexplained = _by_recipe(verdicts)
        for verdict in shrink([each for found in unexplained.values() for each in found[:examples]], original):
            click.echo(describe(verdict))
    except (HipportError, re.error) as error:
        raise click.UsageError(str(error)) from error
    click.echo(summarize(verdicts))
    raise SystemExit(bool(unexplained))


def _recipe(difference: Difference) -> str:
    return (difference.step.recipe or "an input") if difference.step else "a failed build or run"


def _by_recipe(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    """The differences that nothing explains, each kernel once."""
    found = defaultdict(list)
    for verdict in {each.kernel.name: each for each in verdicts if each.unexplained}.values():
        found[_recipe(verdict.unexplained[0])].append(verdict)
    return found


def describe(verdict: Verdict) -> str:
    lines = [
        *(f"// On {verdict.place}: {difference.description}" for difference in verdict.unexplained),
        *(f"// {report.message} [{report.kind}]" for report in verdict.port.reports),
        f"// Seen in {verdict.port.program}, whose other kernels can matter to the porter.",
        f"// Alone in a program: {Source([verdict.kernel]).path}",
        verdict.kernel.text,
    ]
    return "\n".join(lines) + "\n"


def summarize(verdicts: Sequence[Verdict]) -> str:
    """Counts kernels, whatever the place. One kernel can be in several lines."""
    differing = {verdict.kernel.name for verdict in verdicts if verdict.differences}

    def tally(label: str, keys: Callable[[Verdict], Iterable[str]]) -> str:
        pairs = {(verdict.kernel.name, key) for verdict in verdicts for key in keys(verdict)}
        parts = ", ".join(f"{key} {count}" for key, count in sorted(Counter(key for _, key in pairs).items()))
        return f"{len({name for name, _ in pairs})} {label}" + f" ({parts})" * bool(parts)

    def warned(verdict: Verdict) -> Iterable[str]:
        return map(_recipe, filter(verdict.has_warning, verdict.differences))

    def optimised(verdict: Verdict) -> Iterable[str]:
        return (_recipe(each) for each in verdict.differences if each.is_optimisers and not verdict.has_warning(each))

    def reported(verdict: Verdict) -> Iterable[str]:
        return (report.kind for report in verdict.port.reports if verdict.kernel.name not in differing)

    lines = [
        f"{len({verdict.kernel.name for verdict in verdicts})} kernels",
        tally("have a warning", lambda verdict: (warning.rule for warning in verdict.port.warnings)),
        tally("agree and have a report from the engine", reported),
        tally("differ where there is a warning", warned),
        tally("differ only from what nvcc's optimiser makes of the original", optimised),
        tally("differ without a warning", lambda verdict: map(_recipe, verdict.unexplained)),
    ]
    return "\n  ".join(lines)


if __name__ == "__main__":
    main()
