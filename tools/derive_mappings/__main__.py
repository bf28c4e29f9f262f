"""The command line."""

from pathlib import Path

import click

from hipport.database.releases import RELEASES
from hipport.database.rows import mappings_dir
from hipport.toolchain.cache import cache_dir
from hipport.toolchain.rocm import require_rocm
from tools.derive_mappings.coverage import write_coverage
from tools.derive_mappings.deriving import derive_tables
from tools.derive_mappings.headers import GENERATIONS, fetch_cuda, read_cuda, read_hip
from tools.derive_mappings.stubs.finding import stubs_of
from tools.derive_mappings.stubs.marking import Stubs


@click.command()
@click.option(
    "--cuda-headers",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with the include folders 11, 12 and 13. Without it, NVIDIA's wheels (about 4 GB) are downloaded.",
)
@click.option("--coverage-only", is_flag=True, help="Only bring the table in docs/coverage.md up to date.")
def main(cuda_headers: Path | None, coverage_only: bool) -> None:
    """Rewrite the derived rows in mappings/, keeping the curated ones, and the coverage table."""
    if not coverage_only:
        releases = {release: read_hip(require_rocm(release).include) for release in RELEASES}
        if cuda_headers is None:
            cuda_headers = cache_dir() / "cuda-headers"
            fetch_cuda(cuda_headers)
        generations = {generation: read_cuda(cuda_headers / str(generation)) for generation in GENERATIONS}
        found = {release: stubs_of(require_rocm(release), api) for release, api in releases.items()}
        derive_tables(mappings_dir(), generations, releases, Stubs(found))
    write_coverage()


if __name__ == "__main__":
    main()
