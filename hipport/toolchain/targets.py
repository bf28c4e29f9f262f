"""The AMD GPUs in this machine, and the targets to build for."""

import os
from pathlib import Path

from hipport.database.targets import parse_targets, processor_name
from hipport.settings import Settings

KFD_NODES = Path("/sys/class/kfd/kfd/topology/nodes")


def default_targets(settings: Settings) -> tuple[str, ...]:
    """Where the caller names none: those of HIPPORT_ARCH, of the settings file or of the installed GPUs."""
    return parse_targets([os.environ.get("HIPPORT_ARCH", "")]) or settings.targets or installed_targets()


def installed_targets(nodes: Path = KFD_NODES) -> tuple[str, ...]:
    """The targets of the installed GPUs, each once.

    This reads the kernel driver's topology, as ROCm's own enumerator does, so it needs no ROCm and starts no program.
    """
    names = (_target_of(properties) for properties in sorted(nodes.glob("*/properties")))
    return tuple(dict.fromkeys(filter(None, names)))


def _target_of(properties: Path) -> str | None:
    try:
        lines = properties.read_text().splitlines()
    except OSError:  # A container may list GPUs that it is not allowed to use.
        return None
    values = dict(line.partition(" ")[::2] for line in lines)
    # Two decimal digits a part: 90010 is 9.0.10, or gfx90a. Processors are nodes too, with version 0.
    version = int(values.get("gfx_target_version", 0))
    return processor_name(version // 10000, version // 100 % 100, version % 100) if version else None
