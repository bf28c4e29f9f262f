"""Fetch NVIDIA's headers, and read both vendors'."""

import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from hipport.compat.headers import FOLDER, INCLUDE_DIR
from hipport.toolchain.libclang import parse
from tools.derive_mappings.declarations import Api, read_api
from tools.derive_mappings.libraries import LIBRARIES

GENERATIONS = (11, 12, 13)
WHEELS = Path(__file__).with_name("wheels.txt")

# Headers from other packages, of which the declarations need two OpenGL types and nothing else.
FOREIGN = {"/foreign/GL/gl.h": "typedef unsigned GLuint;\ntypedef unsigned GLenum;\n", "/foreign/nv/target": "\n"}


def fetch_cuda(folder: Path) -> None:
    """Unpack the headers of the pinned wheels into one include folder for each CUDA generation."""
    for generation in GENERATIONS:
        for requirement in pinned_wheels(generation):
            unpack_headers(requirement, folder / str(generation))


def pinned_wheels(generation: int) -> list[str]:
    return [line.split()[1] for line in WHEELS.read_text().splitlines() if line.startswith(f"{generation} ")]


def unpack_headers(requirement: str, include: Path) -> None:
    done = include / f".{requirement}"
    if done.exists():
        return
    with tempfile.TemporaryDirectory() as scratch:
        download = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-cache-dir", "-d", scratch, requirement]
        subprocess.run(download, check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for member in wheel.infolist():
                member.filename = member.filename.partition("/include/")[2]
                if member.filename:
                    wheel.extract(member, include)
    done.touch()


def read_cuda(include: Path) -> Api:
    present = [name for library in LIBRARIES for name in library.cuda_headers if (include / name).exists()]
    arguments = ["-x", "c++", "-std=c++17", f"-I{include}", "-I/foreign", "-DNVTX_NO_IMPL"]
    texts = {"all.cpp": _includes(["cuda_runtime.h", *present]), **FOREIGN}
    return read_api(parse("all.cpp", arguments, texts=texts, macros=True), [include])


def read_hip(include: Path) -> Api:
    """ROCm's headers as a ported file sees them, with the helpers that types are mapped to."""
    names = [f"{FOLDER}/{helper}" for helper in ("blas_setup.h", "driver.h", "graphs.h", "memset_nodes.h")]
    names += [name for library in reversed(LIBRARIES) for name in library.hip_headers]
    arguments = ["-x", "c++", "-std=c++17", f"-I{include}", f"-I{INCLUDE_DIR}"]
    unit = parse("all.cpp", arguments, texts={"all.cpp": _includes(names)}, macros=True)
    return read_api(unit, [include, INCLUDE_DIR])


def _includes(names: Iterable[str]) -> str:
    return "".join(f"#include <{name}>\n" for name in names)
