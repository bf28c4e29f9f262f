"""python -m tools.reword"""

from collections.abc import Sequence
from pathlib import Path

import click

from tools.reword.corpus import load_cases
from tools.reword.score import row, score, table, write_misses
from tools.reword.trials import REWORDINGS, judge, original, trials


@click.command(context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--only", default="", metavar="TEXT", help="Take the programs whose RULE/NAME holds this text.")
@click.option(
    "--rewording", "names", multiple=True, type=click.Choice(list(REWORDINGS)), metavar="NAME", help="Use only these."
)
@click.option("--share", type=click.FloatRange(0, 1), default=1.0, help="The share of single rewordings to try.")
@click.option("--composed", type=click.IntRange(0), default=10, help="Chains of rewordings for each program.")
@click.option("--misses", type=click.Path(file_okay=False, path_type=Path), help="Write what is judged wrongly here.")
def main(seed: int, only: str, names: Sequence[str], share: float, composed: int, misses: Path | None) -> None:
    """Reword the programs of fixtures/reword. Exits 1 if under 95% of hazards are found, or on a false alarm."""
    cases = [case for case in load_cases() if only in f"{case.rule}/{case.name}"]
    if not cases:
        raise click.UsageError(f"no program's RULE/NAME holds {only!r}")
    originals = [judge(original(case)) for case in cases]
    outcomes = [judge(trial) for trial in trials(cases, names or list(REWORDINGS), seed, composed, share)]
    by_rewording = table("rewording", outcomes, lambda trial: "(composed)" if trial.steps[1:] else trial.steps[0])
    by_rule = table("rule", outcomes, lambda trial: trial.case.rule)
    click.echo("\n".join([*by_rewording, "", *by_rule, "", row("as written", originals), row("reworded", outcomes)]))
    if misses:
        write_misses([*originals, *outcomes], misses)
    raise SystemExit(not score(outcomes).passes)


if __name__ == "__main__":
    main()
