"""Ties a program's objects to the stand-in runtime. See runtime/glue.cpp.j2."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hipport.execution.compilers import RUNTIME_DIR, Compilers, DeviceModule
from hipport.toolchain.commands import call, symbols_of

_VENDOR_FUNCTION = (
    r"(__)?(cuda|nccl|nvml|nvrtc|nvtx|npp[is]?|roctx|(cu|hip)(blas|fft|rand|sparse|solver|dnn|tensor|rtc)?)[A-Z]\w*"
    r"|(roc(blas|fft|rand|sparse|solver)|hipport_(amdgcn|llvm|ockl))_\w+"
)


def make_glue(
    compilers: Compilers, modules: Sequence[DeviceModule], objects: Sequence[Path], folder: Path
) -> tuple[list[Path], list[str]]:
    """The object and the link options that resolve all that the vendor's runtime and linker would have."""
    import jinja2  # A cached build does without it.

    symbols = symbols_of(objects)
    needed = {symbol.removeprefix("__real_") for symbol in symbols.undefined} - symbols.defined
    owners = dict(_device_code_references(modules))
    linked_binaries = {name: module for name, module in owners.items() if name.startswith("__cuda")}
    aliases = {name: module for name, module in owners.items() if name.startswith("__hip")}
    for name in needed:
        # With a default stream for each thread, calls go by other names.
        if (plain := re.sub(r"_(ptsz|ptds|spt)$", "", name)) in symbols.defined:
            aliases[name] = plain
    missing = sorted(name for name in needed - owners.keys() - aliases.keys() if re.fullmatch(_VENDOR_FUNCTION, name))

    template = jinja2.Template((RUNTIME_DIR / "glue.cpp.j2").read_text(), trim_blocks=True)
    source, glue = folder / "glue.cpp", folder / "glue.o"
    source.write_text(
        template.render(
            gpu=compilers.gpu,
            modules=[module.symbol for module in modules],
            linked_binaries=linked_binaries,
            handles=sorted(name for name in needed if name.startswith("__hip_gpubin_handle")),
            missing={name: _spoken_name(name) for name in missing},
        )
    )
    call([*compilers.host_compiler, "-std=c++17", "-w", "-fPIE", f"-I{RUNTIME_DIR}", "-c", source, "-o", glue])
    return [glue], [f"-Wl,--defsym={name}={meaning}" for name, meaning in sorted(aliases.items())]


def _device_code_references(modules: Sequence[DeviceModule]) -> Iterator[tuple[str, str]]:
    """The symbols through which host objects refer to their device code, each with the module that replaces it."""
    for module in modules:
        for name in symbols_of([file.host_object for file in module.compiled]).undefined:
            if name.startswith(("__hip_fatbin", "__cudaRegisterLinkedBinary")):
                yield name, module.symbol


def _spoken_name(symbol: str) -> str:
    if intrinsic := re.fullmatch(r"hipport_(?:llvm_|(?=amdgcn))(.*)", symbol):
        return "llvm." + intrinsic[1].replace("_", ".")
    return re.sub(r"^hipport_", "__", symbol)
