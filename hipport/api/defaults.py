"""How every function reads its common arguments."""

import os
from collections.abc import Sequence
from pathlib import Path

from hipport.database.targets import parse_targets
from hipport.errors import system_errors_named
from hipport.project.settings_file import load_settings, own_hip_choice
from hipport.settings import Settings
from hipport.toolchain.targets import default_targets

AnyPath = str | os.PathLike[str]


@system_errors_named()
def settings_for(
    path: AnyPath = ".",
    settings: Settings | None = None,
    *,
    arch: Sequence[str] = (),
    exclude: Sequence[str] = (),
    own_hip: str | None = None,
    both: bool = False,
) -> Settings:
    """The given settings, or else those found above a path, with their targets settled.

    Targets come from `arch`, the given settings, HIPPORT_ARCH, the settings file, then the installed GPU.
    """
    named = parse_targets(listed(arch)) or parse_targets(listed(settings.targets) if settings else ())
    settings = settings or load_settings(Path(path))
    settings = settings._replace(own_hip=own_hip_choice(own_hip or settings.own_hip), both=both or settings.both)
    targets = named or default_targets(settings)
    return settings._replace(targets=targets, exclude=(*listed(settings.exclude), *listed(exclude)))


def listed(items: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one item, and not its letters."""
    return (items,) if isinstance(items, str) else tuple(items)
