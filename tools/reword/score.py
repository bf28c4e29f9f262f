"""Recall and false alarms, as tables, and the programs that were judged wrongly, as files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.reword.trials import Outcome, Trial

REQUIRED_RECALL = 0.95


@dataclass
class Score:
    hazards: int = 0
    found: int = 0
    harmless: int = 0
    false_alarms: int = 0

    @property
    def recall(self) -> float:
        return self.found / self.hazards if self.hazards else 1

    @property
    def passes(self) -> bool:
        return self.recall >= REQUIRED_RECALL and not self.false_alarms


def score(outcomes: Iterable[Outcome]) -> Score:
    total = Score()
    for outcome in outcomes:
        if outcome.trial.case.is_hazard:
            total.hazards += 1
            total.found += outcome.holds
        else:
            total.harmless += 1
            total.false_alarms += not outcome.holds
    return total


def row(label: str, outcomes: Iterable[Outcome]) -> str:
    total = score(outcomes)
    recall = f"{total.found:5} of {total.hazards:<5} {total.recall:6.1%}"
    return f"{label:24} {recall}   {total.false_alarms:5} of {total.harmless}"


def table(title: str, outcomes: Sequence[Outcome], label: Callable[[Trial], str]) -> Iterator[str]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[label(outcome.trial)].append(outcome)
    yield f"{title:24} {'hazards found':>21}   {'false alarms':>13}"
    yield from (row(name, group) for name, group in sorted(groups.items()))


def write_misses(outcomes: Iterable[Outcome], folder: Path) -> None:
    """A folder for each, which `hipport check` can be given. The last lines of `main.cu` say what went wrong."""
    for number, (trial, findings) in enumerate(outcome for outcome in outcomes if not outcome.holds):
        case, files = trial.case, trial.program.files()
        remarks = [f"rule: {case.rule}" if case.is_hazard else "clean", f"reworded by: {', '.join(trial.steps)}"]
        files["main.cu"] += "".join(f"// {remark}\n" for remark in (*remarks, *findings))
        place = folder / f"{case.rule}.{'missed' if case.is_hazard else 'alarm'}.{case.name}.{number}"
        place.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (place / name).write_text(text)
