"""Templates such as a package's `Config.cmake.in`, which get the helpers' functions when they are filled in."""

import posixpath
import re
from functools import lru_cache

from hipport.buildfiles.cmake.syntax import Command
from hipport.buildfiles.cmake.values import Values
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.kinds import is_cmake_template

FUNCTIONS = "@HIPPORT_FUNCTIONS@"
PREPARE = "hipport_prepare_templates"

_FILLING = ("configure_file", "configure_package_config_file", "ecm_configure_package_config_file")


def fills_in_template(command: Command, values: Values, context: BuildContext) -> bool:
    """Whether a command may fill in a template that has to do with CUDA."""
    if command.name not in _FILLING or not command.values:
        return False
    # A variable, such as the project's name, may be any part of the file's.
    pieces = (re.split(r"\$\{[^}]*\}", posixpath.basename(ending)) for ending in values.endings(command.values[0]))
    patterns = [".*".join(map(re.escape, each)) for each in pieces]
    return any(re.fullmatch(pattern, name) for name in _cuda_templates(context) for pattern in patterns)


@lru_cache(maxsize=1)
def _cuda_templates(context: BuildContext) -> set[str]:
    paths = filter(is_cmake_template, context.files)
    about_cuda = r"(?:\(|\s)\s*\"?CUDA(?:Toolkit)?\b|/cuda\b|ENV\{CUDA|nvcc|HIPPORT_FUNCTIONS"
    return {posixpath.basename(path) for path in paths if re.search(about_cuda, context.text_of(path))}
