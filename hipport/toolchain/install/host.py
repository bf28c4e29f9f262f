"""What the installer needs from the machine, and what to do where it cannot work."""

import platform
import shutil
from pathlib import Path

from hipport.errors import HipportError
from hipport.programs import output_of

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
AMD_GUIDE = "https://rocm.docs.amd.com/projects/install-on-linux"
PACKAGE_ADVICE = {
    "fedora": "sudo dnf install rocm-hip-devel hipblas-devel hipblaslt-devel hipcub-devel hipify",
    "arch": "sudo pacman -S rocm-hip-sdk",
}
# Each program, with the Debian package that holds it. clang takes the C++ library and the linker from g++.
PROGRAMS = {"g++": "g++", "perl": "perl", "tar": "tar", "dpkg-deb": "dpkg"}


def os_release() -> dict[str, str]:
    try:
        return platform.freedesktop_os_release()
    except OSError:
        return {}


def require_apt_host() -> None:
    if not shutil.which("apt-get"):
        raise HipportError(f"the installer needs Debian's apt; {advice(platform.system(), os_release())}")
    missing = [package for program, package in PROGRAMS.items() if not shutil.which(program)]
    if not KEYRING.is_file():
        missing.append("debian-archive-keyring")
    if missing:
        raise HipportError(f"the installer needs more packages; run: sudo apt-get install {' '.join(missing)}")


def advice(system: str, release: dict[str, str]) -> str:
    """How to get ROCm on a system that the installer does not serve."""
    if system != "Linux":
        return "here, run hipport in a Debian container or under WSL (porting and checking work without ROCm)"
    if command := PACKAGE_ADVICE.get(release.get("ID", "")):
        return f"here, install ROCm with: {command}"
    return f"here, install ROCm as {AMD_GUIDE} describes and set ROCM_PATH"


def debian_mirror() -> str:
    """The mirror from which this machine takes its own release."""
    release = os_release()
    if release.get("ID") == "debian":
        suites = {release.get("VERSION_CODENAME"), "oldstable", "stable", "testing", "unstable", "sid"}
        sources = output_of(["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"])
        for suite, _, address in (line.partition(" ") for line in sources.splitlines()):
            if suite in suites and "debian" in address.rstrip("/").rpartition("/")[2]:
                return address
    raise HipportError(f"apt names no Debian mirror; give one with --mirror URL, or, {advice('Linux', release)}")


def multiarch() -> str:
    """The name of Debian's library folder for this machine, such as x86_64-linux-gnu."""
    return output_of(["g++", "-print-multiarch"]).strip()
