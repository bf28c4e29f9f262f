"""The lines that give a ported CMake file the helpers' commands."""

from hipport.buildfiles import pages
from hipport.buildfiles.changes import replaced
from hipport.buildfiles.cmake.commands import FIND_CUDA
from hipport.buildfiles.cmake.probes import AS_HIP
from hipport.buildfiles.cmake.syntax import Command, above_comments
from hipport.buildfiles.cmake.templates import FUNCTIONS, PREPARE
from hipport.buildfiles.context import BuildContext, path_to_helpers
from hipport.buildfiles.guards import newline_of
from hipport.buildfiles.host_thrust import files_with_thrust
from hipport.buildfiles.kinds import is_cmake_template
from hipport.compat.build_scripts import PREINCLUDE
from hipport.text.findings import Finding

_BEHIND_ROCM_CMAKE = ("targets.cmake", "openmp.cmake", "launch.sh")
_DEFINED_IN = {FIND_CUDA: "find-cuda.cmake", AS_HIP: "probes.cmake", PREPARE: "package.cmake"}


def preamble(path: str, text: str, user: Command, context: BuildContext, used: str) -> Finding:
    """Goes before the first command that needs it. `used` holds the names of all that the ported file calls."""
    settings = context.settings
    targets = " ".join(settings.effective_targets)
    arguments = "TARGETS {} CUDA_VERSION {}.{} CAPABILITY {}{}".format(
        targets, *settings.cuda_version, *settings.compute_capability
    )
    files = ["rocm.cmake", *(file for name, file in _DEFINED_IN.items() if name in used)]
    needs = [*files, *_BEHIND_ROCM_CMAKE, *[_DEFINED_IN[FIND_CUDA]] * (PREPARE in used)]
    lines = [f'include("${{CMAKE_CURRENT_LIST_DIR}}/{path_to_helpers(path)}/{file}")' for file in files]
    if is_cmake_template(path):
        lines = [FUNCTIONS]
    elif files_with_thrust(context):
        arguments += " HOST_THRUST"
        needs.append("host.sh")
    if settings.both and not is_cmake_template(path):
        arguments += " CUDA_HEADERS"
        needs.append(PREINCLUDE)
    start = above_comments(text, user.block_start)
    message = f"this project now builds with ROCm, for CMAKE_HIP_ARCHITECTURES (by default {targets})"
    new = newline_of(text).join([*lines, f"hipport_use_rocm({arguments})", ""])
    return replaced(start, start, new, pages.COMPILER, message, routine=True)._replace(needs=tuple(needs))
