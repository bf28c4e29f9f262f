"""python -m tools.sweep"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

from hipport.errors import HipportError
from hipport.execution.places import parse_place
from hipport.toolchain.cuda import require_nvcc
from tools.sweep.comparing import Verdict
from tools.sweep.inputs import EDGE_COUNT
from tools.sweep.sweeping import compare, load_reference, run_reference, save_reference, select_cases

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--reference", type=click.Choice(["cpu:cuda", "nvidia"]), default="cpu:cuda", help="Runs the original.")
@click.option("--on", "places", multiple=True, default=["cpu:gfx942", "cpu:gfx1100"], help="Is compared with it.")
@click.option("--only", default="", metavar="PATTERN", help="Sweep the signatures in which this regex is found.")
@click.option("--rounds", type=click.IntRange(2), default=8, help=f"Rounds of {EDGE_COUNT**2} values; one is edges.")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--record", type=FILE, help="Save the reference's results.")
@click.option("--against", type=FILE, help="Take the reference's results from a record.")
@click.argument("nvcc_options", nargs=-1)
def main(
    reference: str,
    places: Sequence[str],
    only: str,
    rounds: int,
    seed: int,
    record: Path | None,
    against: Path | None,
    nvcc_options: Sequence[str],
) -> None:
    """Compare CUDA's device functions with their ports. Exits 1 if any disagrees for no known reason."""
    options = nvcc_options or ["-arch=sm_80"]
    failed = False
    try:
        targets = [parse_place(place) for place in places]
        cases = select_cases(require_nvcc(), only, options)
        if against:
            original = load_reference(against, cases)
        else:
            original = run_reference(cases, parse_place(reference), rounds * EDGE_COUNT**2, seed, options)
        if record:
            save_reference(original, record)
        for target in targets:
            verdicts = compare(original, target, options)
            click.echo(f"{target} against {original.place}: {summarize(verdicts)}")
            failed |= any(verdict.failures for verdict in verdicts)
    except (HipportError, re.error) as error:
        raise click.UsageError(str(error)) from error
    raise SystemExit(failed)


def summarize(verdicts: Sequence[Verdict]) -> str:
    wrong = [verdict for verdict in verdicts if verdict.failures]
    known = [verdict for verdict in verdicts if verdict.reasons and not verdict.failures]
    identical = sum(verdict.is_identical for verdict in verdicts)
    names_by_reason = defaultdict(set)
    for verdict in verdicts:
        for reason in verdict.reasons:
            names_by_reason[reason].add(verdict.case.name)
    lines = [
        f"{len(verdicts)} overloads of {len({verdict.case.name for verdict in verdicts})} functions",
        f"{identical} identical, {len(verdicts) - identical - len(known) - len(wrong)} within the documented error, "
        f"{len(known)} with a known difference, {len(wrong)} unexplained",
        *(f"known: {reason}: {', '.join(sorted(names))}" for reason, names in names_by_reason.items()),
        *(f"UNEXPLAINED in {each.failures} rows: {each.case.label}: {each.example}" for each in wrong),
    ]
    return "\n  ".join(lines)


if __name__ == "__main__":
    main()
