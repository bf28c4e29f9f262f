"""How every function reads its common arguments."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hipport.database.targets import parse_targets
from hipport.errors import HipportError, system_errors_named
from hipport.project.settings_file import MADE_WITH, both_root, load_settings, own_hip_choice
from hipport.settings import Settings
from hipport.toolchain.targets import default_targets

if TYPE_CHECKING:
    from hipport.project.tree import TreePort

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


def targets_to_keep(path: AnyPath) -> tuple[str, ...]:
    """Those of a port for both vendors. Its build files hold them, so one contributor's HIPPORT_ARCH must not count."""
    return load_settings(Path(path)).targets if both_root(Path(path)) else ()


def check_kind_of_port(port: "TreePort", output: AnyPath) -> None:
    if not port.is_for_both and (Path(output) / MADE_WITH).is_file():
        raise HipportError(f"{output}: holds a port for both vendors; add --both, or name another folder")


def listed(items: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one item, and not its letters."""
    return (items,) if isinstance(items, str) else tuple(items)
