"""Time hipport beside hipify-perl on any folder of CUDA, in one run.

    python benchmarks/speed.py FOLDER [--runs N] [--compile FILE] [--large]

Each time is the median wall time of whole commands, start-up included, run in turn so that both meet the same load.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import hipport
from hipport.project.discovery import project_files
from hipport.text.suffixes import is_source
from hipport.toolchain.rocm import require_rocm

Command = Sequence[str | Path]
HIPPORT = Path(sys.executable).with_name("hipport")
SMALL_BYTES = 4000


def run(command: Command) -> tuple[float, int]:
    """The seconds that a command takes, and the bytes that its largest process holds."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, command[:4]))} ... failed with {process.returncode}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def medians(commands: Sequence[Command], runs: int, reset: Callable[[], object] = lambda: None) -> list[float]:
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        reset()
        for own, command in zip(times, commands, strict=True):
            own.append(run(command)[0])
    return [statistics.median(own) for own in times]


def against_hipify(folder: Path, sources: list[str], scratch: Path, runs: int) -> None:
    hipify: Command = [require_rocm().tool("hipify-perl") or sys.exit("hipify-perl is missing"), "-quiet-warnings"]
    ours, theirs = scratch / "ours", scratch / "theirs"

    def reset() -> None:
        for copy in (ours, theirs):
            shutil.rmtree(copy, ignore_errors=True)
        for name in sources:
            (theirs / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, theirs / name)

    in_one_process: Command = [*hipify, "-inplace", *(theirs / name for name in sources)]
    port, perl = medians([[HIPPORT, "port", folder, "-o", ours], in_one_process], runs, reset)
    print(f"port the tree:      {port:.3f} s against {perl:.3f} s, {perl / port:.1f} times as fast")

    candidates = [name for name in sources if name.endswith(".cu")] or sources
    small = folder / min(candidates, key=lambda name: abs((folder / name).stat().st_size - SMALL_BYTES))
    piped, checked, perl = medians([[HIPPORT, small], [HIPPORT, "check", small], [*hipify, small]], 3 * runs)
    print(f"filter a small file: {piped:.3f} s against {perl:.3f} s, {perl / piped:.2f} times as fast ({small.name})")
    print(f"check a small file:  {checked:.3f} s against {perl:.3f} s, {perl / checked:.2f} times as fast")


def replicate(folder: Path, sources: list[str], destination: Path, copies: int) -> Path:
    for copy in range(copies):
        for name in sources:
            (destination / str(copy) / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, destination / str(copy) / name)
    return destination


def scaling(folder: Path, sources: list[str], scratch: Path, runs: int) -> None:
    joined = b"\n".join((folder / name).read_bytes() for name in sources)
    for copies in (1, 10):
        (scratch / f"joined-{copies}.cu").write_bytes(joined * copies)
    once, tenfold = medians([[HIPPORT, scratch / f"joined-{copies}.cu"] for copies in (1, 10)], runs)
    print(f"ten times one file:  {tenfold:.2f} s against {once:.2f} s, {tenfold / once:.1f} times the time")
    trees = [replicate(folder, sources, scratch / f"copies-{copies}", copies) for copies in (1, 10)]
    once, tenfold = medians([[HIPPORT, "check", tree] for tree in trees], runs)
    print(f"ten times the files: {tenfold:.2f} s against {once:.2f} s, {tenfold / once:.1f} times the time")


def large_tree(folder: Path, sources: list[str], size: int, scratch: Path) -> None:
    copies = -(-100_000_000 // size)
    tree = replicate(folder, sources, scratch / "large", copies)
    seconds, peak = run([HIPPORT, "port", tree, "-o", scratch / "large-port"])
    print(f"port {copies * size / 1e6:.0f} MB: {seconds:.0f} s, and {peak / 1e6:.0f} MB in the largest process")


def compiler_overhead(source: Path, scratch: Path, runs: int) -> None:
    subprocess.run([HIPPORT, "port", source, "-o", scratch / "compiled"], check=True, capture_output=True)
    ported = next((scratch / "compiled").rglob(source.name))
    options: Command = ["--offload-arch=gfx942", "-O3", "-std=c++17", "-c", "-o", scratch / "out.o"]
    front: Command = [HIPPORT, "cc", *options, source]
    plain: Command = [require_rocm().hipcc, *options, ported]
    # A compile's own time varies by more than the front costs, so that is timed with -###, which compiles nothing.
    with_front, without, whole = medians([[*front, "-###"], [*plain, "-###"], plain], runs)
    added = with_front - without
    print(f"hipport cc: adds {added:.3f} s to hipcc's {whole:.2f} s on the ported file, {added / whole:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--compile", type=Path, metavar="FILE", help="also time `hipport cc` against hipcc on FILE")
    parser.add_argument("--large", action="store_true", help="also port 100 MB of copies, and measure the memory")
    options = parser.parse_args()
    folder = options.folder.resolve()
    sources = [name for name in project_files(folder) if is_source(name) and not (folder / name).is_symlink()]
    if not sources:
        parser.error(f"{folder} holds no C++ or CUDA")
    size = sum((folder / name).stat().st_size for name in sources)
    print(f"{len(sources)} sources, {size / 1e6:.2f} MB, {os.cpu_count()} cores")
    compileall.compile_dir(Path(hipport.__file__).parent, quiet=1)  # as pip does when it installs a wheel
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        against_hipify(folder, sources, scratch, options.runs)
        scaling(folder, sources, scratch, options.runs)
        if options.compile:
            compiler_overhead(options.compile, scratch, options.runs)
        if options.large:
            large_tree(folder, sources, size, scratch)


if __name__ == "__main__":
    main()
