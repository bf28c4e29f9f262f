"""`hipport env`: make `nvcc` and `hipcc` in this shell mean `hipport cc`."""

import os
import shlex

import click

from hipport.cli.options import arch_option
from hipport.database.targets import parse_targets
from hipport.driver.fronts import write_fronts
from hipport.errors import HipportError
from hipport.toolchain.rocm import require_rocm

_ASSIGNMENTS = {"sh": "export {}={}", "fish": "set -gx {} {};"}


@click.command("env")
@arch_option
@click.option("--shell", type=click.Choice(list(_ASSIGNMENTS)), default="sh", help="sh serves bash and zsh too.")
def command(arch: tuple[str, ...], shell: str) -> None:
    """Print the shell lines that put nvcc and hipcc fronts for `hipport cc` on PATH.

    \b
      eval "$(hipport env)"
      make                              # an unchanged CUDA project
      cat foo.cu | hipport | hipcc      # gives a.out
    """
    rocm = require_rocm()
    toolkit = write_fronts(rocm)
    if os.pathsep in str(toolkit):
        raise HipportError(f"{toolkit}: PATH cannot hold a folder with a colon; set HIPPORT_CACHE to another")
    variables = {
        "ROCM_PATH": str(rocm.root),
        "HIP_PLATFORM": "amd",
        "CUDA_PATH": str(toolkit),
        "CUDA_HOME": str(toolkit),
        "LIBRARY_PATH": _search_path("LIBRARY_PATH", str(toolkit / "lib64")),
        "PATH": _search_path("PATH", str(toolkit / "bin"), str(rocm.root / "bin")),
    }
    if targets := parse_targets(arch):
        variables["HIPPORT_ARCH"] = ",".join(targets)
    for name, value in variables.items():
        click.echo(os.fsencode(_ASSIGNMENTS[shell].format(name, _quoted(value, shell))))


def _quoted(value: str, shell: str) -> str:
    """fish reads escapes between single quotes too."""
    return shlex.quote(value.replace("\\", "\\\\") if shell == "fish" else value)


def _search_path(variable: str, first: str, *last: str) -> str:
    """Each folder once, so that a second `eval` changes nothing."""
    present = os.environ[variable].split(os.pathsep) if os.environ.get(variable) else []
    return os.pathsep.join(dict.fromkeys([first, *present, *last]))
