"""What differs between GPUs, as far as a port and its emulation are concerned."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hipport.errors import HipportError

USUAL_TARGETS = ("gfx942", "gfx1100")
"""One of each wavefront width."""

_NAME = r"gfx(9|1[0-9])(?:([0-9])[0-9a-f]|(?:-([0-9]))?-generic)(?::(?:xnack|sramecc)[+-])*"
_KIB = 1024


class Target(NamedTuple):
    name: str
    wavefront: int = 32
    shared_memory: int = 64 * _KIB
    """Bytes for one block."""
    has_textures: bool = True
    has_fnuz_fp8: bool = False
    """Its 8-bit floats are AMD's own "fnuz" formats, and not the Open Compute Project's."""
    has_tf32: bool = False
    """The vendor's BLAS has TF32 kernels for it."""
    has_independent_lanes: bool = False
    """A lane that spins does not hold up the rest of its warp."""
    major: int = 0
    minor: int = 0
    """As in the device's properties: gfx942 is 9.4."""

    @property
    def processor(self) -> str:
        """The name without features such as `:xnack-`."""
        return self.name.partition(":")[0]

    @property
    def is_generic(self) -> bool:
        """Whether it stands for a whole family, and so for no GPU in particular."""
        return self.processor.endswith("-generic")

    @property
    def loses_host_atomics(self) -> bool:
        """Whether an atomic instruction that PCIe does not carry does nothing on managed or pinned memory."""
        return self.major < 12 and (self.major, self.minor) not in ((9, 4), (9, 5))


# By major and minor version, or else by the major alone. Any other has the defaults, so that a new GPU is not refused.
_AMD_FAMILIES: dict[tuple[int, ...], Target] = {
    (9,): Target("gfx9", 64),
    (9, 4): Target("gfx94x", 64, has_textures=False, has_fnuz_fp8=True, has_tf32=True),
    (9, 5): Target("gfx95x", 64, 160 * _KIB, has_textures=False, has_tf32=True),
    (12, 5): Target("gfx125x", 32, 320 * _KIB, has_textures=False),
}

# By compute capability. The others have 99.
_NVIDIA_SHARED_KIB = {75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}


def target(name: str) -> Target:
    """The facts of an AMD target such as `gfx942` or `gfx90a:xnack-`."""
    match = re.fullmatch(_NAME, name)
    if match is None:
        raise HipportError(f"'{name}' is not an AMD GPU target; name one such as gfx942 (MI300) or gfx1100 (RX 7900)")
    major, minor = int(match[1]), int(match[2] or match[3] or 0)
    family = _AMD_FAMILIES.get((major, minor)) or _AMD_FAMILIES.get((major,)) or Target(name)
    return family._replace(name=name, major=major, minor=minor)


def nvidia_target(capability: int) -> Target:
    """The facts of a compute capability such as 86. Its shared memory is the most that a kernel can ask for."""
    major, minor = divmod(capability, 10)
    shared_memory = _NVIDIA_SHARED_KIB.get(capability, 99) * _KIB
    return Target("cuda", 32, shared_memory, has_tf32=major >= 8, has_independent_lanes=True, major=major, minor=minor)


def parse_targets(lists: Iterable[str]) -> tuple[str, ...]:
    """Checked names from lists that commas, semicolons or spaces separate."""
    names = (name for text in lists for name in re.split(r"[\s,;]+", text) if name)
    return tuple(dict.fromkeys(target(name).name for name in names))


def processor_name(major: int, minor: int, stepping: int) -> str:
    """9.0.10 is gfx90a."""
    return f"gfx{major}{minor:x}{stepping:x}"


def is_processor_name(text: str) -> bool:
    """Whether it is spelled as one AMD GPU is, be that too old for `target` or not."""
    return re.fullmatch(r"gfx[0-9a-f]{3,4}", text) is not None
