"""The branches that a project has written for HIP, and which of them a ported build compiles."""

from collections.abc import Iterator
from typing import NamedTuple

from hipport.rules.analysis.branches import native_conditions, skipped_on_device, unseen
from hipport.rules.analysis.platforms import tested
from hipport.rules.unit import Unit
from hipport.syntax.conditions import UNDEFINED, KnownMacros, Outcomes, outcomes, skipped
from hipport.syntax.directives import Branch, Conditional, Macro
from hipport.syntax.include_graph import Reached
from hipport.syntax.spans import Spans

HIP_NAME = rb"(?:__)?(?:hip|HIP|roc(?:blas|sparse|solver|fft|rand|prim|wmma))(?!port|PORT)\w+"
_OF_NVCC = (b"__CUDACC__", b"__NVCC__", b"__CUDA_ARCH__")


class OwnBranches(NamedTuple):
    active: list[Conditional]
    """The conditionals in which a ported build parts from the CUDA build."""
    dormant: list[Conditional]
    """Those in which it would, if a switch such as USE_HIP were defined."""
    kept: list[Branch]
    """What a ported build compiles and the CUDA build does not."""
    switched_off: list[Branch]


def own_branches(unit: Unit) -> OwnBranches:
    macros = unit.analysis(tested)
    found = OwnBranches([], [], [], [])
    if not any(macros):
        return found
    off = dict.fromkeys(macros.switches, UNDEFINED)
    on_amd = dict.fromkeys(macros.defined, 1)
    cuda = _outcomes(unit, off | dict.fromkeys(macros.defined | macros.varying, UNDEFINED), with_hipcc=False)
    port = _outcomes(unit, {**off, **on_amd}, with_hipcc=True)
    own = _outcomes(unit, {**dict.fromkeys(macros.switches, 1), **on_amd}, with_hipcc=True)
    dead = skipped(unit.code, port)
    for group in unit.code.conditionals:
        starts = [branch.directive.start for branch in group]
        if starts[0] not in dead and any(cuda[start] != port[start] for start in starts):
            found.active.append(group)
        elif any(own[start] != port[start] for start in starts):
            found.dormant.append(group)
        for branch, start in zip(group, starts, strict=True):
            if cuda[start] is False and branch.start not in dead:
                found.kept.append(branch)
            elif port[start] is False and own[start] is not False:
                found.switched_off.append(branch)
    return found


def _outcomes(unit: Unit, known: KnownMacros, *, with_hipcc: bool) -> Outcomes:
    """The port keeps nvcc's macros defined, under other names, but for conditionals that have a branch for hipcc."""
    major, minor = unit.settings.compute_capability
    given = {**dict(zip(_OF_NVCC, (1, 1, major * 100 + minor * 10), strict=True)), **known}
    taken = outcomes(unit.code, given)
    native = unit.analysis(native_conditions)
    if not with_hipcc or not any(native):
        return taken
    stock = outcomes(unit.code, given | dict.fromkeys(_OF_NVCC, UNDEFINED))
    return {start: (stock if start in native else taken)[start] for start in taken}


def kept_spans(unit: Unit) -> Spans:
    return Spans((branch.start, branch.end) for branch in unit.analysis(own_branches).kept)


def aliases(unit: Unit) -> list[Macro]:
    """The lines such as `#define cudaMalloc hipMalloc`, for names that the port renames."""
    code = unit.code
    renamed = (macro for macro in code.macros if is_renamed(unit, macro.name))
    return [macro for macro in renamed if code.match(rb"[ \t(\\]*" + HIP_NAME, macro.body)]


def is_renamed(unit: Unit, name: bytes) -> bool:
    row = unit.database.name(name)
    return row is not None and not row.is_blocked and row.hip != row.cuda


def shelved(unit: Unit) -> Spans:
    """The project's HIP code that a ported build is not expected to compile.

    That is what a switch such as USE_HIP guards, and, whatever the switch is called, a branch with aliases.
    """
    branches = [*unit.analysis(own_branches).switched_off, *_alias_branches(unit)]
    return Spans((branch.start, branch.end) for branch in branches)


def _alias_branches(unit: Unit) -> Iterator[Branch]:
    code = unit.code
    starts = [macro.start for macro in unit.analysis(aliases) if macro.start not in unit.analysis(kept_spans)]
    if not starts:
        return
    branches = (branch for group in code.conditionals if group is not code.guard for branch in group)
    waiting = sorted(branches, key=lambda branch: -branch.start)
    around: list[Branch] = []
    for start in starts:
        while waiting and waiting[-1].start < start:
            around.append(waiting.pop())
        while around and around[-1].end < start:
            around.pop()
        yield from around[-1:]


def is_compiled(unit: Unit, offset: int) -> bool:
    """Whether a ported build is expected to compile a place."""
    if offset not in unit.code.conditional_spans:
        return True
    return offset not in unit.analysis(unseen) and offset not in unit.analysis(shelved)


def compiled_with(unit: Unit) -> Reached[Unit]:
    """A unit and the project's headers that it reaches in a ported build."""
    return unit.reached(_compiled_includes)


def _compiled_includes(unit: Unit) -> list[Unit]:
    return unit.analysis(_compiled_headers)


def _compiled_headers(unit: Unit) -> list[Unit]:
    return [header for include, header in unit.project_includes.items() if is_compiled(unit, include.start)]


def runs_in_port(unit: Unit, offset: int) -> bool:
    """Whether the device's pass of a ported build is expected to compile a place."""
    if offset not in unit.code.conditional_spans:
        return True
    return offset not in unit.analysis(skipped_on_device) and offset not in unit.analysis(switched_off)


def switched_off(unit: Unit) -> Spans:
    return Spans((branch.start, branch.end) for branch in unit.analysis(own_branches).switched_off)
