"""The GPUs in this machine, as the vendors' runtimes will see them.

This reads what the kernel's drivers publish, so it needs no toolkit and starts no program.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hipport.database.targets import processor_name, target
from hipport.errors import HipportError

KFD_DEVICE = Path("/dev/kfd")
KFD_NODES = Path("/sys/class/kfd/kfd/topology/nodes")
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
VISIBILITY = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")


class _Card(NamedTuple):
    target: str
    uuid: str


def installed_targets() -> tuple[str, ...]:
    """The code that HIP wants for the AMD GPUs that it shows, each target once, and device 0's first."""
    cards = list(_cards(KFD_NODES))
    # HIP chooses among those that ROCr has chosen. To ROCr an empty list means none, and to HIP all.
    by_rocr, by_hip, by_cuda = map(os.environ.get, VISIBILITY)
    for listing in (by_rocr, by_hip or by_cuda or None):
        cards = cards if listing is None else _listed(cards, listing)
    return tuple(dict.fromkeys(card.target for card in cards))


def overriding_target(variable: str = OVERRIDE) -> str:
    """The target as which ROCm is told to treat a card, or nothing."""
    if not (text := os.environ.get(variable)):
        return ""
    if not re.fullmatch(r"\d+\.\d+\.\d+", text, re.ASCII):
        raise HipportError(f"{variable} is {text!r}, which ROCm refuses; it takes a version, as 10.3.0 for gfx1030")
    name = processor_name(*map(int, text.split(".")))
    try:
        return target(name).name
    except HipportError as error:
        raise HipportError(f"{variable} is {text!r}, but {name} is no AMD GPU target; 10.3.0 means gfx1030") from error


def _cards(nodes: Path) -> Iterator[_Card]:
    for number, values in enumerate(_readable_nodes(nodes)):
        # Two decimal digits a part: 90010 is 9.0.10, or gfx90a. Processors are nodes too, with version 0.
        if version := int(values.get("gfx_target_version", 0)):
            own = processor_name(version // 10000, version // 100 % 100, version % 100)
            name = overriding_target(f"{OVERRIDE}_{number}") or overriding_target() or own
            yield _Card(name, f"GPU-{int(values.get('unique_id', 0)):016X}")


def _readable_nodes(nodes: Path) -> Iterator[dict[str, str]]:
    for properties in sorted(nodes.glob("[0-9]*/properties"), key=lambda path: int(path.parent.name)):
        try:
            lines = properties.read_text().splitlines()
        except OSError:  # A container may list GPUs that it is not allowed to use.
            continue
        yield dict(line.partition(" ")[::2] for line in lines)


def _listed(cards: list[_Card], listing: str) -> list[_Card]:
    """An entry is an index or the start of a UUID. The list ends at the first that names no card."""
    chosen: dict[int, _Card] = {}
    for entry in map(str.strip, listing.upper().split(",")):
        by_uuid = (
            index for index, card in enumerate(cards) if entry.startswith("GPU-") and card.uuid.startswith(entry)
        )
        index = int(entry) if entry.isdecimal() else next(by_uuid, len(cards))
        if index >= len(cards):
            break
        chosen[index] = cards[index]
    return list(chosen.values())


def is_wsl() -> bool:
    """There any vendor's GPU is reached through one device, which does not say what it is."""
    return Path("/dev/dxg").exists()


def has_nvidia_gpu() -> bool:
    if not re.match(r"\s*(\d|GPU-|MIG-)", os.environ.get("CUDA_VISIBLE_DEVICES", "0")):
        return False
    # Under WSL NVIDIA's driver shows only as a library.
    return any(Path("/dev").glob("nvidia[0-9]*")) or Path("/usr/lib/wsl/lib/libcuda.so.1").exists()


def nvidia_identity() -> tuple[str, ...]:
    """It changes when nvcc's `-arch=native` may mean something else: on another host, or with other cards."""
    texts = (path.read_text() for path in sorted(Path("/proc/driver/nvidia/gpus").glob("*/information")))
    models = re.findall(r"^Model:\s*(.*)", "".join(texts), re.MULTILINE)
    return *(models or [os.uname().nodename]), os.environ.get("CUDA_VISIBLE_DEVICES", "")
