"""What the user can set. `hipport.project.settings_file` reads it from disk."""

from typing import NamedTuple

DEFAULT_TARGET = "gfx942"
OWN_HIP_CHOICES = ("keep", "ignore")
HOST_ATOMICS_CHOICES = ("auto", "always", "never")


class Settings(NamedTuple):
    """Immutable settings for one run."""

    targets: tuple[str, ...] = ()
    """AMD targets such as gfx942. Empty until the command line, the settings or an installed GPU names some."""
    exclude: tuple[str, ...] = ()
    """Patterns, in .gitignore syntax, for files that are neither ported nor checked."""
    folder: str = ""
    """The folder of the settings file, from which the patterns count. Empty is the root of the ported tree."""
    ignore: frozenset[str] = frozenset()
    """Rules whose findings are not shown. Their edits are still made."""
    mappings: tuple[tuple[str, str], ...] = ()
    """The user's own renames, of names or of headers. They win over the built-in rows."""
    amd_macros: frozenset[str] = frozenset()
    """Macros that only AMD builds define, beside the compiler's own."""
    cuda_version: tuple[int, int] = (12, 4)
    """The CUDA release whose `#if` branches the port takes."""
    compute_capability: tuple[int, int] = (8, 0)
    """The NVIDIA GPU generation whose `#if` branches the port takes."""
    own_hip: str = "keep"
    """Whether to "keep" the project's own HIP branches, or to "ignore" them and port the CUDA ones."""
    host_atomics: str = "auto"
    """Whether atomics have to work on managed and pinned memory: "always", "never", or where a program has some."""
    both: bool = False
    """The port still builds for NVIDIA: sources keep CUDA's spelling, and the build files gain a switch."""
    multiprocessors: int | None = None
    """The most that a program is shown, where 0 means all. None leaves that to `device-size-assumption`."""

    @property
    def effective_targets(self) -> tuple[str, ...]:
        return self.targets or (DEFAULT_TARGET,)
