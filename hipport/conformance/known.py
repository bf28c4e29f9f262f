"""The conformance programs, and how their output is held against the H100's."""

import math
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest
from pathlib import Path

from hipport.errors import HipportError

HOST_ATOMICS, RECORDER = "host-atomics", "recorder"
SELF_CHECKS = {
    HOST_ATOMICS: "atomics on managed and pinned memory give what the host computes",
    RECORDER: "the recorder's trace replays with the same results",
}
"""The trials that have no H100's output behind them, each with what a pass shows."""
DEFAULT_SECONDS = 60.0
"""For one run. Each takes well under a second, but a runtime may be slow to start."""
LONGEST_SECONDS = 1_000_000
_FLOAT = re.compile(r"-?\d\.\d+e[-+]\d+")
_LIBRARIES = ("cublasLt", "cublas")
_TOLERANCE = 1e-4


def programs_dir() -> Path:
    """Inside the package when it is installed from a wheel, and among the fixtures in a checkout."""
    packed = Path(__file__).with_name("programs")
    return packed if packed.is_dir() else Path(__file__).parents[2] / "fixtures" / "conformance" / "programs"


def trial_names(patterns: Sequence[str] = ()) -> list[str]:
    """Those that match any of the shell's patterns, or all."""
    names = sorted(path.stem for path in programs_dir().glob("*.cu"))
    if not names:
        raise HipportError(f"{programs_dir()} holds no programs; install hipport again")
    names += SELF_CHECKS
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise HipportError(f"no program matches {pattern!r}; `hipport doctor --list` names them")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]


def link_options(source: Path) -> tuple[str, ...]:
    """The CPU engine needs none, but a GPU does. cuBLASLt's header brings cuBLAS too."""
    text = source.read_text()
    return tuple(f"-l{name}" for name in _LIBRARIES if f"#include <{name}" in text)


def first_difference(expected: str, printed: str) -> tuple[str, ...]:
    """Empty if they agree: floats nearly, and all else exactly."""
    for number, (wanted, got) in enumerate(zip_longest(expected.splitlines(), printed.splitlines()), 1):
        if wanted is None or got is None or not _agree(wanted, got):
            shown = ["(no more lines)" if line is None else line for line in (wanted, got)]
            return f"line {number} differs", f"expected: {shown[0]}", f"printed:  {shown[1]}"
    return ()


def _agree(wanted: str, got: str) -> bool:
    pairs = zip(_FLOAT.findall(wanted), _FLOAT.findall(got), strict=True)
    are_close = (math.isclose(float(left), float(right), rel_tol=_TOLERANCE) for left, right in pairs)
    return _FLOAT.split(wanted) == _FLOAT.split(got) and all(are_close)
