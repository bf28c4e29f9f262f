"""What a compiler has added to a port: repairs, and a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from hipport.text.findings import Finding

READ = "read from the source"
_MOST_NAMES = 5


class Repairs(NamedTuple):
    """Those of one file."""

    before: bytes
    """The port without them."""
    after: bytes
    findings: tuple[Finding, ...] = ()
    helpers: tuple[str, ...] = ()


class Compiled(NamedTuple):
    targets: tuple[str, ...]
    rocm: str
    """The release, such as `7.2`."""
    succeeded: bool
    options: str
    """Where they came from, as words that follow `using`."""
    left_out: tuple[str, ...] = ()
    """The CUDA sources that no compiler saw."""

    def __str__(self) -> str:
        verb = "compiles" if self.succeeded else "does not compile"
        return f"{verb} for {', '.join(self.targets)} with ROCm {self.rocm}"


def joined(verdicts: Sequence[Compiled], unseen: Sequence[str]) -> Compiled | None:
    """One verdict for several paths, of which `unseen` were not compiled at all."""
    if not verdicts:
        return None
    return verdicts[0]._replace(
        succeeded=all(verdict.succeeded for verdict in verdicts),
        options=" and ".join(dict.fromkeys(verdict.options for verdict in verdicts)),
        left_out=(*(name for verdict in verdicts for name in verdict.left_out), *unseen),
    )


def basis(compiled: Compiled | None) -> str:
    """The sentences that say what a report rests on."""
    if compiled is None:
        return f"That is {READ}; nothing was compiled."
    if not (compiled.left_out and compiled.succeeded):
        return f"The port {compiled}, using {compiled.options}."
    rest = len(compiled.left_out) - _MOST_NAMES
    names = ", ".join(compiled.left_out[:_MOST_NAMES]) + (f" and {rest} more" if rest > 0 else "")
    return f"Part of the port {compiled}, using {compiled.options}. Left out, and only {READ}: {names}."
