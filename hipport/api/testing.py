"""Try hipport on the GPU at hand."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hipport.api.defaults import listed, settings_for
from hipport.api.running import with_arch
from hipport.conformance.known import DEFAULT_SECONDS, LONGEST_SECONDS, trial_names
from hipport.conformance.machine import describe_machine
from hipport.conformance.trials import PlaceReport, Trials
from hipport.errors import HipportError, system_errors_named
from hipport.execution.gpu import has_gpu, missing_for, require_gpu
from hipport.execution.places import Place, parse_place
from hipport.settings import Settings
from hipport.toolchain.commands import core_count

_GPUS = (Place("amd"), Place("nvidia"))


class SelfTest(NamedTuple):
    machine: tuple[str, ...]
    """Lines with the versions, and the variables that steer hipport and the runtime."""
    places: tuple[PlaceReport, ...]

    @property
    def passed(self) -> bool:
        return all(place.passed for place in self.places)


@system_errors_named()
def self_test(
    *,
    on: Sequence[str] = (),
    only: Sequence[str] = (),
    arch: Sequence[str] = (),
    timeout: float = DEFAULT_SECONDS,
    jobs: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> SelfTest:
    """Run the conformance programs and the recorder on each place, or on this machine's GPUs. No settings are read."""
    if not 0 <= timeout <= LONGEST_SECONDS:
        raise HipportError(f"the timeout must be from 0 to {LONGEST_SECONDS:,} seconds, not {timeout}")
    names = trial_names(listed(only))
    places = list(dict.fromkeys(map(parse_place, listed(on)))) or list(filter(has_gpu, _GPUS))
    if not places:
        raise HipportError(
            f"{', and '.join(map(missing_for, _GPUS))}; to test the CPU engine instead, add --on cpu:gfx942,"
            " --on cpu:gfx1100 or --on cpu:cuda"
        )
    for place in places:
        require_gpu(place)
    settings, machine = with_arch(settings_for(settings=Settings()), arch, places), describe_machine(places)
    reports = (Trials(place, settings, timeout).run_all(names, jobs or core_count(), progress) for place in places)
    return SelfTest(tuple(machine), tuple(reports))
