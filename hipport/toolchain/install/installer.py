"""The steps of an install, ordered so that it can be stopped at any point and run twice at once."""

import fcntl
import json
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from hipport import programs
from hipport.errors import HipportError
from hipport.toolchain.install import host, libomp
from hipport.toolchain.install.layout import UNPACKED, Layout
from hipport.toolchain.install.packages import Archive, Package
from hipport.toolchain.rocm import Rocm, cached_root

LAYOUT_VERSION = 1
RECEIPT = "hipport-install.json"
SPACE_NEEDED = 1500 << 20
# Manuals, hipBLASLt's GPU kernels, and two large LLVM programs that only LLVM's developers use.
LEFT_OUT = (
    "./usr/share/doc",
    "./usr/share/man",
    "./usr/lib/*-linux-gnu/hipblaslt",
    "*/llvm-exegesis*",
    "*/c-index-test*",
)


class Progress(Protocol):
    def __call__(self, step: str, fraction: float | None = None) -> None: ...


def is_installed(root: Path) -> bool:
    """Whether `root` holds a finished install that this hipport can use. Moving one breaks it."""
    try:
        return bool(json.loads((root / RECEIPT).read_bytes()) == _receipt(root))
    except (OSError, ValueError):
        return False


def install(release: int, mirror: str | None, progress: Progress, *, force: bool = False) -> Rocm:
    """Unpack a release beside its place in the cache and rename it, so that it is whole or absent."""
    root = cached_root(release)
    root.parent.mkdir(parents=True, exist_ok=True)
    with _locked(root.with_name(f"{root.name}.lock"), progress):
        if force or not is_installed(root):
            host.require_apt_host()
            if shutil.disk_usage(root.parent).free < SPACE_NEEDED:
                raise HipportError(f"{root.parent} has under {SPACE_NEEDED >> 20} MB free; set HIPPORT_CACHE elsewhere")
            work = root.with_name(f"{root.name}.partial")
            stage = _assemble(release, root, work, mirror or host.debian_mirror(), progress)
            with suppress(FileNotFoundError):
                root.rename(work / "replaced")
            stage.rename(root)
            shutil.rmtree(work)
        libomp.replace_stub(root)  # Also in an install by an earlier hipport.
    return Rocm(root)


def _assemble(release: int, root: Path, work: Path, mirror: str, progress: Progress) -> Path:
    archive = Archive(mirror, release, work / "apt")
    progress("Reading the package list")
    archive.update()
    llvm = archive.llvm_version()
    packages = archive.select(llvm)
    downloads, stage = work / "downloads", work / "stage"
    downloads.mkdir(exist_ok=True)
    _download(archive, packages, downloads, progress)

    for leftover in (stage, work / "replaced"):
        shutil.rmtree(leftover, ignore_errors=True)
    (stage / UNPACKED).mkdir(parents=True)
    for done, package in enumerate(packages, 1):
        _unpack(downloads / package.file, stage / UNPACKED)
        progress("Unpacking", done / len(packages))
    require_release(Rocm(stage / UNPACKED / "usr"), release)
    progress("Setting up the compiler")
    Layout(stage, root, llvm, host.multiarch()).arrange()
    (stage / RECEIPT).write_text(json.dumps(_receipt(root)))
    return stage


def require_release(unpacked: Rocm, release: int) -> None:
    """Debian moves a release from suite to suite, and a mirror may lack one."""
    if unpacked.release != release:
        found = f"HIP {unpacked.version}" if unpacked.version else "no HIP headers"
        raise HipportError(f"the mirror has {found} in place of ROCm {release}; try another --release or --mirror")


def _download(archive: Archive, packages: list[Package], folder: Path, progress: Progress) -> None:
    total = sum(package.size for package in packages)
    step = f"Downloading {len(packages)} packages ({total / 1e6:.0f} MB)"
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(archive.download, packages, folder)
        while wait([job], timeout=0.25).not_done:
            with suppress(FileNotFoundError):  # apt removes a damaged file before it fetches it again.
                progress(step, min(sum(file.stat().st_size for file in folder.iterdir()) / total, 1))
        job.result()
    progress(step, 1)


def _unpack(package: Path, folder: Path) -> None:
    archive = programs.run(["dpkg-deb", "--fsys-tarfile", package])
    tar = ["tar", "--extract", "--no-same-owner", *(f"--exclude={pattern}" for pattern in LEFT_OUT)]
    done = archive if archive.status else programs.run(tar, stdin=archive.stdout, folder=folder)
    if done.status:
        package.unlink()
        raise HipportError(f"{package.name} could not be unpacked ({done.reason}); run the command again")


@contextmanager
def _locked(file: Path, progress: Progress) -> Iterator[None]:
    """The kernel drops this lock when its holder dies, so a killed install never blocks the next."""
    with file.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("Waiting for another install to finish")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _receipt(root: Path) -> dict[str, object]:
    return {"version": LAYOUT_VERSION, "root": str(root)}
