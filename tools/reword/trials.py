"""Reword the corpus, and see what the rules make of each result."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from hipport.project.tree import Tree, port_files
from hipport.settings import Settings
from hipport.text.findings import Finding, Severity
from hipport.text.source import Source
from tools.reword import control, directives, moving, naming, spelling
from tools.reword.corpus import Case
from tools.reword.program import Program, Rewording

_IN_PLACE: tuple[Rewording, ...] = (
    *(naming.rename, naming.name_value, naming.split_declaration, naming.alias_type, naming.respell_type),
    *(naming.constant_macro, naming.constant_constexpr, naming.constant_enum, naming.constant_member),
    *(naming.constant_local, naming.constant_template, naming.constant_computed, naming.constant_in_header),
    *(naming.into_namespace, naming.into_header),
    *(control.invert_if, control.nest_conditions, control.guard_clause, control.if_to_switch),
    *(control.conditional_operator, control.loop_form, control.braces),
    *(spelling.swap_operands, spelling.powers_of_two, spelling.warp_size, spelling.comparison, spelling.barrier),
    *(spelling.thread_index, spelling.full_mask, spelling.assignment, spelling.pointer, spelling.cast),
    *(spelling.parentheses, spelling.layout),
    *(directives.respell_directive, directives.invert_directive, directives.name_test),
)
_PLACES = {
    "helper": moving.helper,
    "member": moving.member,
    "lambda": moving.closure,
    "macro": moving.macro,
    "header": moving.header,
}
REWORDINGS: dict[str, Rewording] = {
    **{rewording.__name__.replace("_", "-"): rewording for rewording in _IN_PLACE},
    **{
        f"{pieces.__name__}-to-{name}": moving.moved(pieces, place)
        for pieces in (moving.expressions, moving.statements)
        for name, place in _PLACES.items()
    },
}
COMPOSED_STEPS = range(2, 7)


class Trial(NamedTuple):
    case: Case
    steps: tuple[str, ...]
    """The rewordings that were made, in order."""
    program: Program


class Outcome(NamedTuple):
    trial: Trial
    findings: list[Finding]
    """The rule's own, of any severity, for a hazard. Every warning and error for a harmless program."""

    @property
    def holds(self) -> bool:
        return bool(self.findings) == self.trial.case.is_hazard


def reworded(trial: Trial, name: str, random: Random) -> Trial | None:
    """The trial with one more rewording at one of its places, or None if it has no place."""
    choices = [edits for edits in REWORDINGS[name](trial.program, random) if edits]
    if not choices:
        return None
    return Trial(trial.case, (*trial.steps, name), trial.program.edited(random.choice(choices)))


def original(case: Case) -> Trial:
    return Trial(case, (), Program(case.text))


def trials(cases: Iterable[Case], names: Sequence[str], seed: int, composed: int, share: float = 1) -> Iterator[Trial]:
    """Each case under a share of the rewordings alone, and under some chains of them.

    A trial depends on the seed and its own case, and so can be had again in a run of fewer cases.
    """
    for case in cases:
        for name in names:
            random = Random(f"{seed} {case.rule} {case.name} {name}")
            if random.random() < share and (trial := reworded(original(case), name, random)):
                yield trial
        for number in range(composed):
            if (chain := _chain(case, names, Random(f"{seed} {case.rule} {case.name} {number}"))).steps:
                yield chain


def _chain(case: Case, names: Sequence[str], random: Random) -> Trial:
    trial, length = original(case), random.choice(COMPOSED_STEPS)
    for name in random.choices(names, k=10 * length):
        if len(trial.steps) < length and not trial.program.root.has_error:
            trial = reworded(trial, name, random) or trial
    return trial


def judge(trial: Trial) -> Outcome:
    files = trial.program.files()
    tree = Tree(Path("/"), sorted(files), lambda name: Source(name, files[name].encode()))
    findings = port_files(tree, Settings(targets=("gfx942",))).findings
    if trial.case.is_hazard:
        return Outcome(trial, [item for item in findings if item.rule == trial.case.rule])
    return Outcome(trial, [item for item in findings if item.severity is not Severity.NOTE])
