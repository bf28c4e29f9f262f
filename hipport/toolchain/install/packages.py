"""Choose and fetch ROCm's packages from Debian, through an apt that shares no state with the host's."""

import getpass
import os
import re
from pathlib import Path
from typing import NamedTuple

from hipport.errors import HipportError
from hipport.programs import output_of
from hipport.toolchain.install.host import KEYRING

SUITES = {6: "sid", 7: "experimental"}
"""Where Debian keeps each release. What a suite lacks comes from sid."""
# Only ROCm's own packages are taken from another suite: a newer C library from there would not fit the rest.
ROCM_PACKAGES = "/^(hip|rocm|lib(amdhip|amd-comgr|hip|hsa|roc|rccl))/"
DEVELOPMENT = (
    "libamd-comgr-dev",
    "libamdhip64-dev",
    "libhipblas-common-dev",
    "libhipblas-dev",
    "libhipblaslt-dev",
    "libhipcub-dev",
    "libhipfft-dev",
    "libhiprand-dev",
    "libhipsolver-dev",
    "libhipsparse-dev",
    "libhsa-runtime-dev",
    "librccl-dev",
    "librocblas-dev",
    "librocm-smi-dev",
    "librocprim-dev",
    "librocrand-dev",
    "librocthrust-dev",
    "libroctx-dev",
)
# The libraries that programs link. The roc* kernels below them are gigabytes that no compile or link reads.
LINKED = r"lib(amd|hip|hsa-runtime|omp|rocm-smi|rocrand|roctx)"
# Programs are built against the host's C and C++ libraries, so unstable's headers for those stay out.
UNWANTED = r"^lib(c6|stdc\+\+-.*|gcc-.*|objc-.*|c)-dev$|san[0-9]|python"


class Package(NamedTuple):
    name: str
    file: str
    size: int


class Archive:
    """Debian unstable at one mirror, with one release of ROCm. Everything that apt writes goes under `work`."""

    def __init__(self, mirror: str, release: int, work: Path) -> None:
        if not re.fullmatch(r"[a-z+]+:[^\s\[\]#]+", mirror):
            raise HipportError(f"{mirror!r} is not the URL of a Debian mirror")
        self._work = work
        for folder in ("lists/partial", "cache/archives/partial", "empty"):
            (work / folder).mkdir(parents=True, exist_ok=True)
        suite = SUITES[release]
        sources = (f"deb [signed-by={KEYRING}] {mirror} {each} main\n" for each in sorted({"sid", suite}))
        (work / "sources.list").write_text("".join(sources))
        (work / "preferences").write_text(f"Package: {ROCM_PACKAGES}\nPin: release {suite}\nPin-Priority: 995\n")
        settings = {
            "Dir::Etc::SourceList": work / "sources.list",
            "Dir::Etc::SourceParts": work / "empty",
            "Dir::Etc::Preferences": work / "preferences",
            "Dir::Etc::PreferencesParts": work / "empty",
            "Dir::State::Lists": work / "lists",
            "Dir::State::status": os.devnull,
            "Dir::Cache": work / "cache",
            # Container images turn this cache off, and then every query reads the whole index again.
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "APT::Default-Release": "sid",
            "APT::Sandbox::User": getpass.getuser(),
            "APT::Update::Error-Mode": "any",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        self._options = [f"-o{name}={value}" for name, value in settings.items()]

    def update(self) -> None:
        self._apt("apt-get", "update")

    def llvm_version(self) -> str:
        """The LLVM release that today's hipcc is built on."""
        for name in self._dependencies("hipcc"):
            if found := re.fullmatch(r"clang-(\d+)", name):
                return found[1]
        raise HipportError("the mirror's hipcc package names no clang; try another mirror with --mirror")

    def select(self, llvm: str) -> list[Package]:
        """The compiler with all that it loads, and of the libraries the headers and the layer that is linked."""
        tools = (f"{tool}-{llvm}" for tool in ("clang", "clang-tools", "lld", "llvm"))
        plan = self._apt("apt-get", "install", "--simulate", "--no-install-recommends", *tools)
        closure = re.findall(rf"^Inst ((?:lib|zlib)\S*|(?:clang|lld|llvm)\S*-{llvm}\S*)", plan, re.MULTILINE)
        development = [*DEVELOPMENT, f"libomp-{llvm}-dev"]
        names = {
            *(name for name in closure if not re.search(UNWANTED, name)),
            *(name for name in self._dependencies(*development) if re.match(LINKED, name) and name[-4:] != "-dev"),
            *development,
            *("hipcc", "hipify-perl", "patchelf", f"rocm-device-libs-{llvm}", f"libclang-rt-{llvm}-dev"),
        }
        # apt leaves out what is in the current folder already, hence the empty one.
        listing = self._apt("apt-get", "download", "--print-uris", *sorted(names), cwd=self._work / "empty")
        rows = (line.split() for line in listing.splitlines())
        return [Package(row[1].partition("_")[0], row[1], int(row[2])) for row in rows]

    def download(self, packages: list[Package], folder: Path) -> None:
        """apt checks each file against the signed index, and keeps those that an earlier attempt completed."""
        self._apt("apt-get", "download", *(package.name for package in packages), cwd=folder)

    def _dependencies(self, *names: str) -> set[str]:
        return set(re.findall(r"Depends: ([^<\s]+)", self._apt("apt-cache", "depends", "--important", *names)))

    def _apt(self, program: str, *arguments: str, cwd: Path | None = None) -> str:
        return output_of([program, "-qq", *self._options, *arguments], folder=cwd)
