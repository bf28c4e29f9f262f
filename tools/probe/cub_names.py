"""Probes of CUB: that each of its public names is found, and that its traits serve each type of number."""

import re

from tools.probe.probes import DEVICE, Probe
from tools.probe.toolkit import Toolkit

_DECLARED = r"(?m)^(?:struct|class|enum|using) (?:[A-Z_]+ )?([A-Z]\w+)|^(?:\w+ )+([A-Z]\w+)\("
_NUMBERS = ("float", "double", "__half", "__nv_bfloat16")
_TRAITS = ("FpLimits<{}>::Max()", "FpLimits<{}>::Lowest()", "Traits<{}>::Max()", "Traits<{}>::Lowest()")


def cub_probes(toolkit: Toolkit) -> list[Probe]:
    """Its templates are too many for libclang to read quickly. nvcc says which of these words are names in `cub`."""
    public = [path for folder in toolkit.folders for depth in ("", "*/") for path in folder.glob(f"cub/{depth}*.cuh")]
    texts = (path.read_text() for path in public if path.parent.name not in ("agent", "detail"))
    names = sorted({first or second for text in texts for first, second in re.findall(_DECLARED, text)})
    probes = [Probe(f"cub::{name}", "name", f"namespace @ {{ using cub::{name}; }}") for name in names]
    uses = ((number, f"cub::{trait.format(number)}") for number in _NUMBERS for trait in _TRAITS)
    return probes + [Probe(use, "trait", f"{DEVICE}{number} @() {{ return {use}; }}") for number, use in uses]
