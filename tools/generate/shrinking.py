"""Cuts a kernel that differs down to the lines that matter.

A build costs seconds however small the program is, so all smaller forms of all kernels are tried in one.
"""

from collections.abc import Iterator, Sequence
from random import Random

from hipport.execution.places import Place
from tools.generate.judging import Verdict, judge
from tools.generate.kernels import BLOCKS, Kernel, Step, load


def shrink(verdicts: Sequence[Verdict], reference: Place) -> list[Verdict]:
    """For each, the shortest kernel found that still has a difference which nothing explains."""
    smallest = list(verdicts)
    for place in dict.fromkeys(verdict.place for verdict in verdicts):
        origins: dict[str, int] = {}
        trials: list[Kernel] = []
        for index, verdict in enumerate(verdicts):
            for kernel in dict.fromkeys(_smaller(verdict)) if verdict.place == place else ():
                trials.append(kernel._replace(name=f"{kernel.name}_{len(trials)}"))
                origins[trials[-1].name] = index
        for trial in judge(trials, reference, [place]):
            index = origins[trial.kernel.name]
            best = smallest[index]
            trial = trial._replace(kernel=trial.kernel._replace(name=best.kernel.name))
            if trial.unexplained and len(trial.kernel.text) < len(best.kernel.text):
                smallest[index] = trial
    return smallest


def _smaller(verdict: Verdict) -> Iterator[Kernel]:
    kernel = verdict.kernel
    known = verdict.unexplained[0].step
    for suspect in [known] if known else [step for step in kernel.steps if step.recipe]:
        for steps in (_with_fresh_operands(kernel, suspect), _with_dependencies(kernel, suspect)):
            yield kernel._replace(steps=steps)
            yield kernel._replace(steps=steps, active=BLOCKS * kernel.threads)


def _with_fresh_operands(kernel: Kernel, last: Step) -> tuple[Step, ...]:
    random = Random(kernel.name)
    operands = (step for step in kernel.steps if step.variable in last.uses)
    return *(load(step.variable, step.kind, random) if step.recipe else step for step in operands), last


def _with_dependencies(kernel: Kernel, last: Step) -> tuple[Step, ...]:
    needed = {last.variable}
    for step in reversed(kernel.steps):
        if step.variable in needed:
            needed.update(step.uses)
    return tuple(step for step in kernel.steps if step.variable in needed)
