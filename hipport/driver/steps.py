"""Split one compiler call into the hipcc calls that do what nvcc would have done."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from hipport.driver.objects import device_code
from hipport.errors import HipportError
from hipport.nvcc.table import Mode
from hipport.nvcc.translation import Input, Translation

LINKING = (Mode.LINK, Mode.RUN, Mode.DEVICE_LINK, Mode.LIBRARY)

_SUFFIXES = {Mode.COMPILE: ".o", Mode.DEVICE_ASSEMBLY: ".ptx", Mode.CODE_OBJECT: ".cubin"}
_LINKED_NAMES = {Mode.LINK: "a.out", Mode.RUN: "a.out", Mode.DEVICE_LINK: "a_dlink.o", Mode.LIBRARY: "a.a"}
_CLANG_SUFFIXES = (".s", ".S", ".i", ".ii", ".ll", ".bc")
_ONE_SIDE = {"--cuda-host-only", "--cuda-device-only", "--offload-host-only", "--offload-device-only"}


def split(call: Translation, scratch: Path) -> list[Translation]:
    """The steps in order. Of those that link, the last has its output named."""
    sources = [file for file in call.inputs if file.language]
    if call.mode not in LINKING:
        sources += [file for file in call.inputs if not file.language and Path(file.path).suffix in _CLANG_SUFFIXES]
        if not sources:  # clang would do nothing, and succeed.
            raise HipportError(f"{call.inputs[0].path}: is not named like a source; give its language with -x")
        if call.output and len(sources) > 1:
            raise HipportError("-o names one file, but there are several sources and nothing to link")
        return [_alone(call, source) for source in sources]
    # clang refuses C++ options when any input is C, and an archive is made of objects.
    early = [source for source in sources if call.mode is Mode.LIBRARY or source.language == "c"]
    objects = {source: str(scratch / f"{number}-{Path(source.path).stem}.o") for number, source in enumerate(early)}
    options = tuple(word for word in call.arguments if word != "--emit-static-lib")
    compiling = call._replace(arguments=(*options, "-c"), mode=Mode.COMPILE)
    steps = [_alone(compiling._replace(output=objects[source]), source) for source in early]
    arguments = tuple(
        Input(objects[word], "") if isinstance(word, Input) and word in objects else word for word in options
    )
    output = call.output or str(Path(call.output_directory or "", _LINKED_NAMES[call.mode]))
    return [*steps, _with_device_link(call._replace(arguments=arguments, output=output))]


def _alone(call: Translation, source: Input) -> Translation:
    """The call for one of its sources."""
    arguments = [word for word in call.arguments if isinstance(word, str)]
    if source.language == "c":
        arguments = [word for word in arguments if not re.match(r"-std=\w+\+\+", word)]
    if call.mode in (Mode.PREPROCESS, Mode.DEPENDENCIES) and _ONE_SIDE.isdisjoint(arguments):
        arguments.append("--cuda-host-only")  # Else clang prints one copy for each target as well.
    stem = Path(call.output_directory or "", Path(source.path).stem)
    if call.mode is Mode.DEPENDENCIES and call.output_directory and "-MT" not in arguments:
        arguments += ["-MT", f"{stem}.o"]
    named_by_clang = call.mode not in _SUFFIXES or {"-S", "-fsyntax-only", "--genco"}.intersection(arguments)
    default = None if named_by_clang and call.mode is not Mode.DEVICE_ASSEMBLY else f"{stem}{_SUFFIXES[call.mode]}"
    return call._replace(arguments=(*arguments, source), output=call.output or default)


def _with_device_link(call: Translation) -> Translation:
    """nvcc links relocatable device code without being asked, unless `-dlink` has done it."""
    if call.mode is Mode.LIBRARY:
        return call
    found = {file: device_code(file) for file in _linked_files(call)}
    targets = tuple(dict.fromkeys(target for code in found.values() for target in code.relocatable))
    if call.mode is Mode.DEVICE_LINK:
        return _device_link_alone(call, [file for file, code in found.items() if code.relocatable], targets)
    if not targets:
        return call
    arguments = [word for word in call.arguments if word != "-fgpu-rdc"]
    if any(code.is_device_link for code in found.values()):
        return call._replace(arguments=tuple(arguments))
    return call._replace(arguments=(*arguments, "-fgpu-rdc"), targets=call.targets or targets)


def _device_link_alone(call: Translation, with_code: list[Path], targets: tuple[str, ...]) -> Translation:
    """nvcc passes over all that concerns the host's link, and a partial link would fail on it."""
    sources = [file for file in call.inputs if file.language]
    if not sources and not with_code:  # A build may ask regardless, and then expects an empty object.
        return call._replace(arguments=("-c", Input(os.devnull, "c")), mode=Mode.COMPILE)
    options = [
        word
        for previous, word in pairwise(("", *call.options))
        if not re.match(r"-l|-Wl,|-Xlinker$|-(shared|static|pie|rdynamic)$", word)
        and previous not in ("-Xlinker", "-l")
    ]
    inputs = (*sources, *(Input(str(file), "") for file in with_code))
    return call._replace(arguments=(*options, *inputs), targets=call.targets or targets)


def _linked_files(call: Translation) -> Iterator[Path]:
    yield from (Path(file.path) for file in call.inputs if not file.language and ".so" not in Path(file.path).suffixes)
    folders = _values("-L", call.options)
    for name in _values("-l", call.options):
        archives = (Path(folder, f"lib{name}.a") for folder in folders)
        yield from islice(filter(Path.is_file, archives), 1)


def _values(option: str, words: Sequence[str]) -> list[str]:
    return [word[2:] or following for word, following in pairwise((*words, "")) if word[:2] == option]
