"""What a report says about the machine, and what it must not say."""

import getpass
import os
import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from hipport.execution.places import Place
from hipport.toolchain import gpus
from hipport.toolchain.cuda import require_nvcc
from hipport.toolchain.rocm import require_rocm


def describe_machine(places: Sequence[Place]) -> list[str]:
    """Raises `HipportError` if a place lacks its compiler."""
    system = f"{platform.system()} {platform.release()}, {platform.machine()}"
    with suppress(OSError):
        system = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {system}"
    lines = [f"hipport {version('hipport')}, Python {platform.python_version()}, {system}"]
    tools = (
        f"nvcc {require_nvcc().version()}" if place.is_cuda else f"HIP {require_rocm().version}" for place in places
    )
    lines.append(", ".join(dict.fromkeys(tools)))
    lines += _variables("HIPPORT_")
    if not all(place.is_emulated for place in places):
        lines += _variables(gpus.OVERRIDE, "HSA_XNACK", *gpus.VISIBILITY)
    return lines


def _variables(*prefixes: str) -> Iterator[str]:
    for name, value in sorted(os.environ.items()):
        if name.startswith(prefixes):
            yield anonymous(f"{name}={value}")


def anonymous(text: str) -> str:
    """With each path cut to its last part, and without the names of the user, the host and the cards."""
    text = text.replace(str(Path.home()) + "/", "/")  # It may hold spaces, at which a path seems to end.
    text = re.sub(r"(?:\.*/[^\s/:'\"]+)+/(?=[^\s/])", ".../", text)
    text = re.sub(r"\b(GPU|MIG)-[0-9a-fA-F-]{4,}", r"\1-...", text)
    names = {Path.home().name: "USER", platform.node(): "HOST"}
    with suppress(KeyError, OSError):  # A container may run as a user that has no name.
        names[getpass.getuser()] = "USER"
    for name in filter(None, names):
        text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", names[name], text)
    return text
