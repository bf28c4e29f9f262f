"""Tell from its path what kind of build file something is."""

import posixpath
import re

from hipport.text import suffixes


def _name(path: str) -> str:
    # What CMake generates is made anew by the next build.
    return "" if "/CMakeFiles/" in f"/{path}" else posixpath.basename(path).lower()


def is_makefile(path: str) -> bool:
    name = _name(path)
    named = re.fullmatch(r"(?:gnu)?makefile(?:[._-].*)?|make\.[\w.-]+|makedefs|.*\.(?:mk|mak|make|makefile)", name)
    other = (
        r"\.(?:am|in|sh|bash|bat|cmd|ps1|py|pl|js|lua|go|md|rst|txt|html|pdf|png|json|ya?ml|log|exe|bak|orig|prehip)$"
    )
    is_code = suffixes.is_source(name) or suffixes.is_hip(name) or suffixes.is_binary(name)
    return bool(named) and not (is_code or re.search(other, name))


def is_cmake(path: str) -> bool:
    name = _name(path).removesuffix(".in")
    return name == "cmakelists.txt" or (name.endswith(".cmake") and name != "cmake_install.cmake")


def is_cmake_template(path: str) -> bool:
    """What `configure_file` makes of it lies in the build folder or is installed, away from the helpers."""
    return is_cmake(path) and _name(path).endswith(".in")


def is_python(path: str) -> bool:
    return _name(path).endswith(".py")


def is_pyproject(path: str) -> bool:
    return _name(path) == "pyproject.toml"


def is_script(path: str) -> bool:
    """A script, or a file of a build system that is reported and not ported."""
    named = r"makefile\.(?:am|in)|configure\.ac|meson\.build|sconstruct|sconscript|xmake\.lua|build\.(?:rs|bazel)"
    return re.fullmatch(rf"{named}|.*\.(?:sh|bash|bat|slurm|sbatch|bzl|pro|vcxproj)", _name(path)) is not None
