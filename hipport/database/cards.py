"""The real cards whose size the CPU engine can take."""

import re
from typing import NamedTuple

from hipport.database.targets import target
from hipport.errors import HipportError

_INSTINCT_FEATURES = ":sramecc+:xnack-"


class Card(NamedTuple):
    """One device as HIP shows it, which for an MI250X is one of its two dies."""

    title: str
    processor: str
    multiprocessors: int
    """Compute units, which HIP counts in pairs on Radeon cards."""
    memory_gib: int
    cache_mib: int
    """One L2 cache. An MI300X has eight."""
    bus_bits: int
    clock_mhz: int
    memory_clock_mhz: int

    @property
    def name(self) -> str:
        """As in `--device`."""
        return _plain(self.title)

    @property
    def features(self) -> str:
        """What follows the processor in `gcnArchName`."""
        return _INSTINCT_FEATURES if target(self.processor).wavefront == 64 else ""


CARDS = (
    Card("Instinct MI210", "gfx90a", 104, 64, 8, 4096, 1700, 1600),
    Card("Instinct MI250X", "gfx90a", 110, 64, 8, 4096, 1700, 1600),
    Card("Instinct MI300X", "gfx942", 304, 192, 4, 8192, 2100, 1300),
    Card("Instinct MI325X", "gfx942", 304, 256, 4, 8192, 2100, 1500),
    Card("Instinct MI350X", "gfx950", 256, 288, 4, 8192, 2200, 2000),
    Card("Instinct MI355X", "gfx950", 256, 288, 4, 8192, 2400, 2000),
    Card("Radeon RX 6800", "gfx1030", 30, 16, 4, 256, 2105, 1000),
    Card("Radeon RX 6900 XT", "gfx1030", 40, 16, 4, 256, 2250, 1000),
    Card("Radeon RX 7800 XT", "gfx1101", 30, 16, 4, 256, 2124, 1218),
    Card("Radeon RX 7900 XTX", "gfx1100", 48, 24, 6, 384, 2304, 1249),
    Card("Radeon PRO W7900", "gfx1100", 48, 48, 6, 384, 1760, 1124),
    Card("Radeon RX 9070 XT", "gfx1201", 32, 16, 8, 256, 2400, 1258),
)
MOST_MULTIPROCESSORS = max(each.multiprocessors for each in CARDS)


def card(text: str) -> Card:
    """By any usual spelling: `mi300x`, `AMD Instinct MI300X`, `rx-7900-xtx` or `7900XTX`."""
    for each in CARDS:
        if _plain(text) in (each.name, each.name.removeprefix("rx")):
            return each
    raise HipportError(f"{text!r} is not a device that hipport knows; choose {', '.join(each.name for each in CARDS)}")


def _plain(text: str) -> str:
    return re.sub(r"[\s_-]+|amd|instinct|radeon|pro", "", text.lower())
