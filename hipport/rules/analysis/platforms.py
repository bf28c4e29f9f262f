"""The macros by which a source tells AMD builds from NVIDIA's."""

import re
from typing import NamedTuple

from hipport.compat.headers import FOLDER
from hipport.rules.unit import Unit
from hipport.syntax.code import Token

IGNORED = b"HIPPORT_IGNORED_"
"""In front of a macro that the port no longer heeds. Nothing defines such a name."""
SET_BY_FRAMEWORKS = frozenset({"USE_ROCM"})
"""PyTorch defines this for every extension that it builds on ROCm."""
HIP_ON_NVIDIA = frozenset((b"__HIP_PLATFORM_NVIDIA__", b"__HIP_PLATFORM_NVCC__"))
WIDTH_NAME = rb"(?i:\w*(?:(?:warp|wave|wavefront|wf|subgroup)_?(?:size|width|sz|len)|lanes(?:_?per_?\w+)?|warp|wave))"
"""What projects call their constant for the width of a warp."""

_OF_HIPCC = rb"__(?:HIP|HIPCC|HIP_PLATFORM_AMD|HIP_DEVICE_COMPILE|AMDGCN|AMDGPU)__"
_OF_TARGETS = rb"__(?:gfx|GFX)\w+__|__AMDGCN_\w+|HIP_VERSION(?:_MAJOR|_MINOR)?"
_SWITCH = rb"""(?x) _*HIP_(?:ENABLED?|BUILD|BACKEND|FOUND|SUPPORT|PLATFORM(?:_HCC|_AMD)?)_* | HIP
  | (?!_*HIP) (?:\w*_)? (?:(?:USE|WITH|HAVE)?(?:HIP|ROCM) | AMD_?GPU | (?:USE|WITH|HAVE|PLATFORM|GPU)_AMD) (?:_\w*)?"""


class Tested(NamedTuple):
    """The macros for AMD in a source's conditions."""

    defined: frozenset[bytes] = frozenset()
    """A ported build defines these, or may."""
    varying: frozenset[bytes] = frozenset()
    """They depend on the target or the release."""
    switches: frozenset[bytes] = frozenset()
    """Such as USE_HIP: the project's own AMD build defines them, and the port of its CUDA build does not."""


def includes_hip(unit: Unit) -> bool:
    """Whether every build of a source includes a HIP header that hipport has not put there."""
    code = unit.code
    if has_helpers(unit) or any(directive.keyword == b"line" for directive in code.directives):
        return False
    return any(item.path.startswith("hip/") and item.start not in code.conditional_spans for item in code.includes)


def has_helpers(unit: Unit) -> bool:
    return bool(unit.inlined) or any(FOLDER in item.path for item in unit.code.includes)


def is_switch_name(name: bytes) -> bool:
    return re.fullmatch(_SWITCH, name) is not None


def condition_names(unit: Unit) -> list[Token]:
    code = unit.code
    lines = (branch.directive for group in code.conditionals if group is not code.guard for branch in group)
    found = (match for line in lines for match in code.find(rb"[A-Za-z_]\w*", (line.rest, line.end)))
    return [Token(match[0], match.start()) for match in found]


def ignored_macros(unit: Unit) -> list[bytes]:
    return [word for word in unit.code.words if word.startswith(IGNORED)] if IGNORED in unit.code.text else []


def tested(unit: Unit) -> Tested:
    names = {token.text for token in unit.analysis(condition_names)}
    if not names:
        return Tested()
    if has_helpers(unit):
        names.discard(b"__HIPCC__")  # In a ported file, this is what `__CUDACC__` has become.
    stated = {name.encode() for name in unit.settings.amd_macros | SET_BY_FRAMEWORKS}
    defined = {name for name in names if name in stated or re.fullmatch(_OF_HIPCC, name)}
    varying = {name for name in names - defined if re.fullmatch(_OF_TARGETS, name)}
    switches = set(filter(is_switch_name, names - defined - varying))
    if switches:
        if unit.settings.own_hip == "keep":
            defined |= unit.visible.among(_derived_switches, switches)
        switches -= defined | unit.visible.among(_own_switches, switches)
    return Tested(frozenset(defined), frozenset(varying), frozenset(switches))


def _own_switches(unit: Unit) -> set[bytes]:
    """Those that a source defines, so that they are not the build's to set."""
    return {macro.name for macro in unit.code.macros if is_switch_name(macro.name)}


def _derived_switches(unit: Unit) -> set[bytes]:
    """Those that a source turns on when it finds itself compiled by hipcc."""
    code = unit.code
    if not any(re.fullmatch(_OF_HIPCC, token.text) for token in unit.analysis(condition_names)):
        return set()
    flags = (macro for macro in code.macros if code.text[macro.body : macro.end].strip() in (b"", b"1"))
    return {macro.name for macro in flags if is_switch_name(macro.name) and macro.start in code.conditional_spans}
