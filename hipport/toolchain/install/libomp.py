"""Make the unpacked OpenMP library run on this machine. It needs no GPU, and `hipport run` loads it."""

import re
import struct
import sys
from pathlib import Path

from hipport import programs
from hipport.toolchain.install.layout import UNPACKED

_C23_VERSION = "GLIBC_2.38"
_FIRST_VERSIONS = ("GLIBC_2.2.5", "GLIBC_2.17")
"""The C library's oldest on x86-64, and on the other processors."""


def replace_stub(root: Path) -> None:
    """Put the library, or a copy for an older C library, in the place of its stub. If neither loads, the stub stays."""
    for library in (root / UNPACKED).glob("usr/lib/*-linux-gnu/libomp.so.5"):
        stub = root / "lib" / library.name
        trial = stub.with_name(f"{stub.name}.partial")
        original = library.read_bytes()
        choices = (original, _for_older_libc(original))
        for content in () if stub.read_bytes() in choices else choices:
            trial.write_bytes(content)
            if programs.run([sys.executable, "-Ic", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", trial]).status == 0:
                trial.replace(stub)
                break
        trial.unlink(missing_ok=True)


def _for_older_libc(library: bytes) -> bytes:
    """It calls C23's scanf and strtol, which differ from the first ones only in reading binary numbers.

    Each gets its old name, and the entry for the version that they need gets the first version's hash and name.
    """
    data = bytearray(re.sub(rb"__isoc23_(\w+)\0", lambda name: name[1].ljust(len(name[0]), b"\0"), library))
    newer, *firsts = (data.find(_entry_start(version)) for version in (_C23_VERSION, *_FIRST_VERSIONS))
    first = next((offset for offset in firsts if offset >= 0), None)
    if newer >= 0 and first is not None:
        for field in (0, 8):  # vna_hash and vna_name
            data[newer + field : newer + field + 4] = data[first + field : first + field + 4]
    return bytes(data)


def _entry_start(version: str) -> bytes:
    """How ELF's entry for a needed version begins: the hash of its name, and no flags."""
    value = 0
    for character in version.encode():
        value = (value << 4) + character
        value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
    return struct.pack("=IH", value, 0)
