"""python -m tools.probe"""

import re

import click

from hipport.errors import HipportError
from hipport.toolchain.cuda import require_nvcc
from hipport.toolchain.rocm import require_rocm
from tools.probe.probing import run_probes, valid_probes
from tools.probe.suites import api_suites, header_suites
from tools.probe.toolkit import LIBRARIES, toolkit_with


@click.command()
@click.option("--only", default=".*", metavar="PATTERN", help="Run the suites whose names match this regex.")
@click.option("--release", "releases", type=int, multiple=True, help="A release of ROCm, in place of the one in use.")
@click.option("--installed", is_flag=True, help="Leave out the libraries that CUDA lacks, and download nothing.")
def main(only: str, releases: tuple[int, ...], installed: bool) -> None:
    """Compile the ports of uses of CUDA's headers. Exits 1 if any fails for no known reason."""
    failed = False
    try:
        rocms = [require_rocm(release) for release in releases] or [require_rocm()]
        wanted = [library for library in LIBRARIES if not installed and re.fullmatch(only, library)]
        toolkit = toolkit_with(require_nvcc(), wanted)
        for suite in (*api_suites(toolkit), *header_suites(toolkit)):
            if re.fullmatch(only, suite.name):
                probes = valid_probes(suite, toolkit)
                for rocm in rocms:
                    outcome = run_probes(suite, probes, rocm)
                    click.echo(f"{suite.name} on ROCm {rocm.release}: {outcome.summary()}")
                    failed |= bool(outcome.unexplained)
    except (HipportError, re.error) as error:
        raise click.UsageError(str(error)) from error
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
