"""What a file's name says of its language. Every list of suffixes is here, those of launch.sh included."""

import posixpath
import re

CUDA = (".cu",)
HIP = (".hip",)
CUDA_HEADERS = (".cuh",)
CXX = (".cpp", ".cc", ".cxx", ".c++", ".cp")
C = (".c",)
HEADERS = (*CUDA_HEADERS, ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".cuinl")
OBJECTS = (".o", ".obj")
ARCHIVES = (".a",)

LANGUAGES = {"hip": (*CUDA, *CUDA_HEADERS, *HIP, ".CU"), "c++": (*CXX, ".C"), "c": C}
"""By clang's name for each. Only `.C` means something else than in lower case."""

_LANGUAGE_OF = {suffix: language for language, suffixes in LANGUAGES.items() for suffix in suffixes}
_SOURCES = (*CUDA, *CXX, *C, *HEADERS)


def has_suffix(path: str, suffixes: tuple[str, ...]) -> bool:
    """In any case. A template such as config.h.in counts as what it becomes."""
    return path.lower().removesuffix(".in").endswith(suffixes)


def is_source(path: str) -> bool:
    """Whether a file is C++ to port. macOS's `._` files are not."""
    return has_suffix(path, _SOURCES) and not posixpath.basename(path).startswith("._")


def is_header(path: str) -> bool:
    return has_suffix(path, HEADERS)


def may_be_included(path: str) -> bool:
    """`.inc` is no sign of C++ by itself, since Makefiles and assemblers use it too."""
    return has_suffix(path, (*HEADERS, ".inc"))


def is_host_source(path: str) -> bool:
    return has_suffix(path, (*CXX, *C))


def is_hip(path: str) -> bool:
    """A `.hip` file counts as ported already."""
    return has_suffix(path, HIP)


def is_binary(path: str) -> bool:
    """An object or a library."""
    return path.endswith((*OBJECTS, *ARCHIVES)) or re.search(r"\.so(\.[^/]*)?$", path) is not None


def language_of(path: str) -> str:
    """What to compile a file as, or nothing if its name does not say."""
    suffix = posixpath.splitext(path)[1]
    return _LANGUAGE_OF.get(suffix) or _LANGUAGE_OF.get(suffix.lower(), "")
