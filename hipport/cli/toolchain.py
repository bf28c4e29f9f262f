"""`hipport toolchain`: get a ROCm to compile with."""

import shlex
import sys

import click

from hipport.database.releases import DEFAULT_RELEASE, RELEASES
from hipport.toolchain.rocm import find_rocm, require_rocm

RELEASE = click.Choice(list(RELEASES))


@click.group()
def command() -> None:
    """Install a compile-only ROCm, or show the one in use."""


@command.command()
@click.option("--release", type=RELEASE, help="The first ROCm of this release instead.")
def path(release: int | None) -> None:
    """Print the root of the ROCm in use."""
    click.echo(require_rocm(release).root)


@command.command()
@click.option("--release", type=RELEASE, help=f"Which ROCm. Default: {DEFAULT_RELEASE}.")
@click.option("--mirror", metavar="URL", help="The Debian mirror to fetch from. Default: the one that apt uses.")
@click.option("--force", is_flag=True, help="Unpack afresh, even if there is a ROCm already.")
def install(release: int | None, mirror: str | None, force: bool) -> None:
    """Unpack a compile-only ROCm into the cache, without root.

    It compiles and links HIP programs but cannot run them. Nothing is fetched if there is a ROCm already, of the
    release if one is given. Releases lie side by side, and ROCM_PATH chooses among them.
    HIPPORT_CACHE chooses another cache folder.
    """
    from hipport.toolchain.install import installer

    rocm = find_rocm(release)
    if force or rocm is None or rocm.is_cached:
        with ProgressLine() as progress:
            rocm = installer.install(release or DEFAULT_RELEASE, mirror, progress, force=force)
        click.echo(f"ROCm with HIP {rocm.version} is ready in {rocm.root}")
    used = find_rocm()
    if used and not (used.is_cached and used.root == rocm.root):
        click.echo(f"hipport uses the ROCm in {used.root}, found through {used.origin}")
    if used and used.root != rocm.root:
        click.echo(f"To use ROCm {rocm.release}: export ROCM_PATH={shlex.quote(str(rocm.root))}")


class ProgressLine:
    """One line a step on standard error. On a terminal it also counts up."""

    def __init__(self) -> None:
        self._step = ""
        self._live = sys.stderr.isatty()

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self._end_line()

    def __call__(self, step: str, fraction: float | None = None) -> None:
        if step != self._step:
            self._end_line()
            self._step = step
            click.echo(step, nl=not self._live, err=True)
        if self._live and fraction is not None:
            click.echo(f"\r{step} {fraction:4.0%}", nl=False, err=True)

    def _end_line(self) -> None:
        if self._live and self._step:
            click.echo(err=True)
