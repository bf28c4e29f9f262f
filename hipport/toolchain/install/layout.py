"""Turn unpacked Debian packages into a ROCm root that works on an older system."""

import os
import re
import shlex
from pathlib import Path

from hipport.programs import Command, output_of
from hipport.toolchain.arguments import argument_file
from hipport.toolchain.install.packages import LINKED

UNPACKED = "debian"


class Layout:
    """Works in `stage`, and writes `root` wherever a path is recorded, since the stage is renamed to that when done."""

    def __init__(self, stage: Path, root: Path, llvm_version: str, multiarch: str) -> None:
        self._stage = stage
        self._root = root
        self._usr = Path(UNPACKED, "usr")
        self._libraries = self._usr / "lib" / multiarch
        self._llvm = self._usr / "lib" / f"llvm-{llvm_version}"
        self._loader = next((stage / self._libraries).glob("ld-linux*.so.*")).relative_to(stage)

    def arrange(self) -> None:
        for folder in ("bin", "lib", "share"):
            (self._stage / folder).mkdir()
        self._link_folders()
        self._write_link_stubs()
        self._relocate_programs()
        self._configure_clang()
        self._write_wrappers()
        self._forward_cmake_packages()

    def _link_folders(self) -> None:
        links = {
            Path("include"): self._usr / "include",
            Path("llvm"): self._llvm,
            Path("lib", self._llvm.name): self._llvm,
            Path("bin/hipify-perl"): self._usr / "bin/hipify-perl",
            Path("share/hip"): self._usr / "share/hip",
            self._usr / "lib/lib": self._libraries,  # libLLVM looks for its own needs in ../lib.
        }
        for link, target in links.items():
            (self._stage / link).symlink_to(os.path.relpath(target, link.parent))

    def _write_link_stubs(self) -> None:
        """Fill lib/ with each library's symbols and nothing else.

        The real libraries need a newer C library and kernels that were not fetched, so g++ would refuse to link them.
        A program linked to a stub is the same as one linked to the library, and runs where ROCm is installed.
        """
        for library in (self._stage / self._libraries).glob("lib*.so*"):
            if not re.match(LINKED, library.name.replace("_", "-")) or not library.exists():
                continue
            stub = self._stage / "lib" / library.name
            if library.is_symlink():
                stub.symlink_to(library.resolve().name)
            else:
                options = ("--input-format=ELF", "--strip-undefined", "--strip-needed", f"--output-elf={stub}")
                self._run(self._llvm / "bin/llvm-ifs", *options, library)

    def _relocate_programs(self) -> None:
        """Unstable's programs need unstable's C library: point each at the unpacked one."""
        programs = [self._stage / self._usr / "bin" / name for name in ("hipcc", "hipconfig")]
        for program in (*programs, *(self._stage / self._llvm / "bin").iterdir()):
            if program.is_symlink() or not _is_elf(program):
                continue
            folders = (self._stage / self._libraries, self._stage / self._llvm / "lib")
            search = ":".join(f"$ORIGIN/{os.path.relpath(folder, program.parent)}" for folder in folders)
            options = ("--set-interpreter", self._root / self._loader, "--force-rpath", "--set-rpath", search)
            self._run(self._usr / "bin/patchelf", *options, program)

    def _configure_clang(self) -> None:
        """Defaults for every use of this clang, CMake's included."""
        bitcode = next((self._stage / self._llvm).rglob("ocml.bc")).parent.relative_to(self._stage)
        options = (
            f"--rocm-path={self._root}",
            f"--rocm-device-lib-path={self._root / bitcode}",
            f"-L{self._root / 'lib'}",
            "-Xlinker",
            f"-rpath-link={self._root / 'lib'}",
        )
        for name in ("clang.cfg", "clang++.cfg"):
            (self._stage / self._llvm / "bin" / name).write_bytes(argument_file(options))

    def _write_wrappers(self) -> None:
        root, clang = shlex.quote(str(self._root)), shlex.quote(str(self._root / "llvm/bin"))
        # hipcc pastes two of its paths into shell commands as they are, so it gets them with their quotes on.
        paths = {"hipcc": (shlex.quote(root), shlex.quote(clang)), "hipconfig": (root, clang)}
        for name, (rocm_path, clang_path) in paths.items():
            # The script takes the program's own place too, where HIP's CMake package asks it for the platform.
            packaged = self._usr / "bin" / name
            program = self._usr / "libexec" / name  # It acts by its name, and finds its libraries from its depth.
            (self._stage / program).parent.mkdir(exist_ok=True)
            (self._stage / packaged).rename(self._stage / program)
            variables = f"ROCM_PATH={rocm_path} HIP_PATH={root} HIP_CLANG_PATH={clang_path} HIP_PLATFORM=amd"
            for script in (packaged, Path("bin", name)):
                self._write_script(script, f'{variables} exec {shlex.quote(str(self._root / program))} "$@"')
        self._write_script(Path("bin/rocm_agent_enumerator"), "# hipcc asks this for GPUs. This ROCm can drive none.")

    def _write_script(self, script: Path, line: str) -> None:
        (self._stage / script).write_bytes(os.fsencode(f"#!/bin/sh\n{line}\n"))
        (self._stage / script).chmod(0o755)

    def _forward_cmake_packages(self) -> None:
        """Put CMake packages where a ROCm root keeps them. They forward, since each finds its files from its path."""
        for parent in (self._libraries, self._usr / "share"):
            for package in (self._stage / parent).glob("cmake/*/"):
                if self._point_at_stubs(package):
                    self._forward(package)

    def _point_at_stubs(self, package: Path) -> bool:
        """Whether the package's libraries are all here. One that is not would be a fatal error, even if optional."""
        shared = re.compile(rf'(?<=_IMPORT_PREFIX\}}/)lib/{self._libraries.name}/(lib[^"/]+\.so[.\d]*)')
        complete = True
        for file in package.glob("*.cmake"):
            # Fortran bindings are packaged apart, and CMake would check for them although nothing here links them.
            text = re.sub(r"(?im)^.*(?:IMPORTED_LOCATION|_import_check_).*_fortran\b.*\n", "", file.read_text())
            complete &= all((self._stage / "lib" / library).exists() for library in shared.findall(text))
            file.write_text(shared.sub(r"../../lib/\1", text))
        return complete

    def _forward(self, package: Path) -> None:
        folder = self._stage / "lib/cmake" / package.name
        folder.mkdir(parents=True)
        for config in (*package.glob("*[Cc]onfig*.cmake"), *package.glob("Find*.cmake")):
            (folder / config.name).write_text(
                'list(APPEND CMAKE_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}/../../..")\n'
                f'include("${{CMAKE_CURRENT_LIST_DIR}}/{os.path.relpath(config, folder)}")\n'
            )

    def _run(self, program: Path, *arguments: str | Path) -> None:
        """Start an unpacked program under the unpacked loader."""
        loader: Command = [self._stage / self._loader, "--library-path", self._libraries]
        output_of([*loader, program, *arguments], folder=self._stage)


def _is_elf(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"
