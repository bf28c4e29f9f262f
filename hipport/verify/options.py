"""What the user chose for one verification or recording."""

from collections.abc import Callable, Iterable
from types import MappingProxyType
from typing import NamedTuple

from hipport.execution.program import RunOptions
from hipport.text.findings import Finding
from hipport.verify.names import Name
from hipport.verify.tolerances import Tolerances

DEFAULT_MAX_MIB = 4096


class Options(NamedTuple):
    run: RunOptions = RunOptions()
    tolerances: Tolerances = MappingProxyType({})
    only: tuple[str, ...] = ()
    """Shell patterns for the kernels to look at. Empty means all."""
    skip: tuple[str, ...] = ()
    max_launches: int = 0
    """For each kernel. 0 means no limit."""
    stop_after: int = 0
    """Compare this many launches of each kernel, leave out repeats of them, and then end the program."""
    unshared: frozenset[str] = frozenset()
    """Kernels of which one side has more instances. Waiting for them would stop the sides at different points."""
    max_bytes: int = DEFAULT_MAX_MIB << 20
    """Recording stops once this much distinct memory has been stored."""
    zero_memory: bool = False
    """Zero each fresh allocation, for programs that count on what NVIDIA's driver usually gives them."""
    ignore_lines: tuple[str, ...] = ()
    """Regular expressions for printed lines to leave out."""
    progress: Callable[[str], None] = lambda _: None
    show_findings: Callable[[Iterable[Finding]], None] = lambda _: None
    """Gets what the porter had to say about the sources, once they are built."""

    def chooses(self, name: Name) -> bool:
        return (not self.only or name.matches(self.only)) and not name.matches(self.skip)

    def capturing(self) -> "Options":
        return self._replace(run=self.run._replace(capture=True))

    def on_device(self, device: str) -> "Options":
        return self._replace(run=self.run._replace(device=device))

    @property
    def is_selective(self) -> bool:
        return bool(self.only or self.skip or self.max_launches)
