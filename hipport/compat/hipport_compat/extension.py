"""For the AMD build of a Python extension whose sources keep CUDA's spelling. They need the headers in cuda/."""

from __future__ import annotations

import inspect
import shlex
from pathlib import Path
from typing import Any, Callable  # noqa: UP035 - the project's Python may be older than hipport's

_FOLDER = Path(__file__).resolve().parent / "cuda"
_FOR_ALL = ["-D__HIP_PLATFORM_AMD__=1"]
_FOR_HIP = [*_FOR_ALL, "-include", str(_FOLDER / "cuda_runtime.h")]


def with_cuda_headers(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps setuptools' Extension, or PyTorch's CUDAExtension, CppExtension, load or load_inline."""

    def load(*arguments: Any, **named: Any) -> Any:
        call = inspect.signature(function).bind(*arguments, **named)
        for name, options in (("extra_cflags", _FOR_ALL), ("extra_cuda_cflags", _FOR_HIP)):
            # These go into a shell's command as they are. PyTorch would translate the headers of extra_include_paths.
            call.arguments[name] = [*(call.arguments.get(name) or ()), *map(shlex.quote, [f"-I{_FOLDER}", *options])]
        return function(*call.args, **call.kwargs)

    def extension(*arguments: Any, **named: Any) -> Any:
        made = function(*arguments, **named)
        # Only now, when PyTorch has translated the headers of the other folders.
        made.include_dirs = [str(_FOLDER), *made.include_dirs]
        given = made.extra_compile_args
        if function.__name__ == "CUDAExtension" or isinstance(given, dict):
            by_compiler = {"cxx": [], "nvcc": [], **given} if isinstance(given, dict) else {"cxx": given, "nvcc": given}
            more = {"cxx": _FOR_ALL, "nvcc": _FOR_HIP}
            made.extra_compile_args = {name: [*options, *more.get(name, ())] for name, options in by_compiler.items()}
        else:
            made.extra_compile_args = [*given, *_FOR_ALL]
        return made

    return load if function.__name__.startswith("load") else extension
