"""A project that already has branches for HIP.

A branch under one of hipcc's own macros, such as `__HIP_PLATFORM_AMD__` or `__HIPCC__`, is kept: the ported build
compiles it in place of the CUDA one. So is a branch under `USE_ROCM`, which PyTorch defines, or under one of the
settings' `amd-macros`. A branch under a switch of the project's, such as `USE_HIP`, stays off, since the port is of the
CUDA build; its `#define cudaX hipX` lines are left as they are and change nothing.

With `--own-hip ignore`, or `own-hip = "ignore"` in the settings, the CUDA branches are ported and taken instead:

```cuda
#ifdef __HIP_PLATFORM_AMD__
  return hipGraphExecUpdate(runnable, recorded, &culprit, &result);
#else
  return cudaGraphExecUpdate(runnable, recorded, &result);
#endif
```

becomes

```cpp
#ifdef HIPPORT_IGNORED_HIP_PLATFORM_AMD
  return hipGraphExecUpdate(runnable, recorded, &culprit, &result);
#else
  return hipport::graphExecUpdate(runnable, recorded, &result);
#endif
```

To keep one conditional even then, put its `#if` line between `// hipport: off` and `// hipport: on`. One that tests
`__HIP_PLATFORM_NVIDIA__` has no branch for plain CUDA, and is always kept. So is `__HIPCC__` in a file that is ported
already. `own-hip-conflict` reports the kept branches that disagree with the port.
"""

from collections.abc import Iterator
from operator import attrgetter

from hipport.rules.analysis.own_branches import own_branches
from hipport.rules.analysis.platforms import HIP_ON_NVIDIA, IGNORED, condition_names, tested
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.directives import Conditional
from hipport.syntax.spans import starting_in
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    found = unit.analysis(own_branches)
    is_ignoring = unit.settings.own_hip == "ignore"
    if found.active:
        advice = "" if is_ignoring else "; `--own-hip ignore` ports the CUDA ones instead"
        yield unit.note(found.active[0][0].directive.start, f"the project's own HIP branches are kept{advice}")
    switches = unit.analysis(tested).switches
    names = (name for group in found.dormant for name in _names(unit, group) if name.text in switches)
    if name := next(names, None):
        message = f"the project's own HIP branches under {name.text.decode()} stay off, and the CUDA ones are ported"
        yield unit.note(name.start, message)
    marks = [item for item in unit.analysis(references) if item.row.hip == "__HIPCC__"] if is_ignoring else []
    if marks:
        # These become __HIPCC__, and a later port knows by the helper that this is not the project's own test.
        yield unit.ported(marks[0].start, "a helper marks this file as ported", needs=["version.h"])


def switch_off(unit: Unit) -> Iterator[Finding]:
    """The edits that make a build take the CUDA branches. The other rules have to read the source after them."""
    macros = unit.analysis(tested)
    for group in unit.analysis(own_branches).active:
        names = _names(unit, group)
        if HIP_ON_NVIDIA.isdisjoint(name.text for name in names):
            chosen = (name for name in names if name.text in macros.defined or name.text in macros.varying)
            if edits := [unit.replace(name.start, name.end, IGNORED + name.text.strip(b"_")) for name in chosen]:
                message = "the project's own HIP branch is ignored, and the CUDA one is ported"
                yield unit.note(group[0].directive.start, message, *edits)


def _names(unit: Unit, group: Conditional) -> list[Token]:
    names = unit.analysis(_names_in_order)
    spans = ((branch.directive.rest, branch.directive.end) for branch in group)
    return [name for span in spans for name in starting_in(names, span, attrgetter("start"))]


def _names_in_order(unit: Unit) -> list[Token]:
    return sorted(unit.analysis(condition_names), key=attrgetter("start"))


RULE = Rule("own-hip", check, __doc__)
