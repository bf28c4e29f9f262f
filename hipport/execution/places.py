"""WHERE a program runs."""

from typing import NamedTuple

from hipport.database.targets import is_processor_name
from hipport.errors import HipportError


class Place(NamedTuple):
    """`nvidia`, `amd`, `cpu:cuda`, or `cpu:` and an AMD target."""

    engine: str
    """`nvidia` or `amd` for a real GPU, else the emulator: `cpu`."""
    target: str = ""
    """What an emulator imitates: `cuda` or an AMD target."""

    def __str__(self) -> str:
        return f"{self.engine}:{self.target}" if self.target else self.engine

    @property
    def is_cuda(self) -> bool:
        """Whether the place runs the original, as opposed to the port."""
        return self.engine == "nvidia" or self.target == "cuda"

    @property
    def is_emulated(self) -> bool:
        return bool(self.target)


def parse_place(text: str) -> Place:
    engine, _, target = text.partition(":")
    if text not in ("nvidia", "amd", "cpu:cuda") and not (engine == "cpu" and is_processor_name(target)):
        raise HipportError(
            f"cannot run on {text!r}: choose nvidia, amd, cpu:cuda, or cpu: and an AMD target such as cpu:gfx942"
        )
    return Place(engine, target)
