"""Give the recorder its orders for one run, and watch it at work. recorder/orders.h reads them."""

import os
import re
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hipport.verify.names import Names
from hipport.verify.options import Options
from hipport.verify.trace import Kernel

RECORDER = Path(__file__).parent / "recorder"
_PROGRESS_SECONDS = 1.0


class Orders(NamedTuple):
    """What one run is for, beyond the user's options."""

    activity: str = "running"
    is_compared: bool = False
    """The run gets repeatable seeds, and what its host sees of the device is recorded."""
    answers: Mapping[str, str] = {}
    """To give the program in place of its device's."""
    last_launch: int = 0
    """End the program there, unless this is 0."""
    prepare: Callable[[Path], None] = lambda _: None
    """Writes more files into the recorder's folder: a plan to replay, or guides."""
    seconds: int = 0
    """End each process after this long, unless this is 0."""


@contextmanager
def recording(
    kernels: Mapping[str, Kernel],
    exported: Mapping[str, int],
    names: Names,
    place: object,
    options: Options,
    orders: Orders,
) -> Iterator[Path]:
    """The folder to name in HIPPORT_RECORD."""
    with tempfile.TemporaryDirectory(prefix="hipport-") as name:
        folder = Path(name)
        write_orders(folder / "orders", kernels, exported, names, options, orders)
        orders.prepare(folder)
        with _watching(folder, f"{orders.activity} on {place}", names, options.progress):
            yield folder


def write_orders(
    path: Path,
    kernels: Mapping[str, Kernel],
    exported: Mapping[str, int],
    names: Names,
    options: Options,
    orders: Orders,
) -> None:
    rows = *_rows(kernels, names, options, orders), *(("exported", *each) for each in exported.items())
    lines = (" ".join(map(str, row)) + "\n" for row in rows)
    path.write_bytes(os.fsencode("".join(lines)))


def _rows(
    kernels: Mapping[str, Kernel], names: Names, options: Options, orders: Orders
) -> Iterator[tuple[object, ...]]:
    yield "limits", options.max_launches, options.stop_after, orders.last_launch, options.max_bytes, orders.seconds
    # Copies would show the work of the kernels that were left out.
    flags = orders.is_compared and not options.is_selective, options.zero_memory, orders.is_compared
    yield "run", *map(int, flags), options.run.clock_rate
    yield from (("answer", *each) for each in orders.answers.items())
    for symbol, kernel in kernels.items():
        if options.chooses(name := names[symbol]):
            roles = name.is_library, not name.is_library and name.bare not in options.unshared
            yield "kernel", symbol, *map(int, roles), len(kernel.parameter_sizes), *kernel.parameter_sizes


@contextmanager
def _watching(folder: Path, activity: str, names: Names, progress: Callable[[str], None]) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        positions: Counter[Path] = Counter()
        launches, kernel = 0, ""
        while not done.wait(_PROGRESS_SECONDS):
            for path in folder.glob("*/events"):
                with path.open("rb") as log:
                    log.seek(positions[path])
                    news = log.read()
                positions[path] += len(news)
                symbols = re.findall(rb'"event":"(?:start|skip)","kernel":"([^"]+)"', news)
                launches += len(symbols)
                kernel = names[symbols[-1].decode()].bare if symbols else kernel
            progress(f"{activity}: launch {launches}, {kernel}" if launches else activity)

    progress(activity)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
