"""The AMD targets to build for."""

import os
import re
from collections.abc import Sequence

from hipport.database.targets import parse_targets, target
from hipport.errors import HipportError
from hipport.settings import Settings
from hipport.toolchain import gpus

_FAMILIES = {"gfx9-generic": r"gfx90[02469c]", "gfx9-4-generic": r"gfx9(42|50)", "gfx12-generic": r"gfx120\w"}
"""Those whose members do not follow from the name."""


def default_targets(settings: Settings) -> tuple[str, ...]:
    """Where the caller names none: those of HIPPORT_ARCH, of the settings file or of the installed GPUs."""
    named = parse_targets([os.environ.get("HIPPORT_ARCH", "")]) or settings.targets
    return named or gpus.installed_targets() or tuple(filter(None, [gpus.overriding_target()]))


def targets_for_gpu(wanted: Sequence[str]) -> tuple[str, ...]:
    """For a program that is to run here: those of the wanted targets that the GPUs can load, or else their own."""
    installed = gpus.installed_targets()
    chosen = [name for card in installed for name in wanted if _fits(name, card)]
    if installed and not any(_fits(name, installed[0]) for name in chosen):
        chosen = list(installed)
    if not (chosen or wanted):
        raise HipportError("the kernel's driver does not say which AMD GPU this is; name its target with --arch")
    return tuple(dict.fromkeys(chosen or wanted))


def require_loadable(named: Sequence[str]) -> None:
    """Settings may list the targets of other machines. Those of a command line are meant for this one."""
    installed = gpus.installed_targets()
    if installed and not any(_fits(name, installed[0]) for name in named):
        raise HipportError(
            f"the GPU here loads code for {installed[0]}, not for {' or '.join(named)}; choose another card with"
            f" HIP_VISIBLE_DEVICES, or have ROCm take this one for a close relative with {gpus.OVERRIDE}"
        )


def _fits(name: str, card: str) -> bool:
    code = target(name)
    if not code.is_generic:
        return code.processor == card
    by_name = code.processor.removesuffix("generic").replace("-", "") + r"\w+"
    return bool(re.fullmatch(_FAMILIES.get(code.processor, by_name), card))
