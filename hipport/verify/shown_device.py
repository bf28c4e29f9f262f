"""What a port's helpers show it of the device. The recorder sees only the runtime's answers, beneath them."""

import mmap
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hipport.execution.device_size import LIMIT_VARIABLE, chosen_limit
from hipport.verify.trace import Trace

_MARK = re.compile(LIMIT_VARIABLE.encode() + rb"(?:=(\d+))?\0")
_AS_ON_NVIDIA = ("maxBlocksPerMultiProcessor", "maxGridSize[1]", "maxGridSize[2]")


class ShownDevice(NamedTuple):
    has_helpers: bool = False
    most_multiprocessors: int = 0
    """0 means all."""

    def applied(self, trace: Trace) -> Trace:
        """With the answers as compat/hipport_compat/device_query.h changes them."""
        if not self.has_helpers:
            return trace
        answers = {key: value for key, value in trace.answers.items() if key not in _AS_ON_NVIDIA}
        if self.most_multiprocessors and (count := answers.get("multiProcessorCount")):
            answers["multiProcessorCount"] = str(min(int(count), self.most_multiprocessors))
        if shared_bytes := answers.get("sharedMemPerBlockOptin"):
            answers["sharedMemPerMultiprocessor"] = shared_bytes
        return trace._replace(answers=answers)


def shown_by(binaries: Iterable[Path]) -> ShownDevice:
    """Read from the built files, so that it holds for a port that was made earlier too."""
    marks: list[bytes] = []
    for path in binaries:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            marks += _MARK.findall(data)
    return ShownDevice(True, chosen_limit(least(int(mark) for mark in marks if mark))) if marks else ShownDevice()


def least(limits: Iterable[int]) -> int:
    return min(filter(None, limits), default=0)
