"""Ask of each function of a release, and of each constant that one takes, whether the library serves it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from hipport.errors import HipportError
from hipport.toolchain.install.layout import UNPACKED
from hipport.toolchain.rocm import Rocm
from tools.derive_mappings.declarations import Api, Declaration, Shape
from tools.derive_mappings.stubs.binary import Binary
from tools.derive_mappings.stubs.paths import Outcome, outcome

SEARCHED = ("amdhip64", "hiprtc", "hipblas", "hipsolver", "hipsparse", "hipfft", "hiprand")
_IN_VECTOR_REGISTERS = (Shape("float"), Shape("double"))


def stubs_of(rocm: Rocm, api: Api) -> dict[str, Outcome]:
    return find_stubs((library_file(rocm, name) for name in SEARCHED), api)


def library_file(rocm: Rocm, name: str) -> Path:
    """The library itself. What hipport's own ROCm has in lib/ holds only the symbols."""
    folders = [*(rocm.root / UNPACKED).glob("usr/lib/x86_64-linux-gnu"), rocm.root / "lib"]
    if found := next((file for folder in folders for file in sorted(folder.glob(f"lib{name}.so*"))), None):
        return found
    raise HipportError(f"{rocm.root} has no lib{name}.so for x86-64")


def find_stubs(libraries: Iterable[Path], api: Api) -> dict[str, Outcome]:
    """Each function and constant that does not work. A constant counts if no function of a library serves it."""
    found: dict[str, Outcome] = {}
    served: set[str] = set()
    for binary in map(Binary, libraries):
        functions = [each for each in api.values() if each.parameters is not None and _symbol(each) in binary.exports]
        outcomes = {each.name: _of_function(binary, each) for each in functions}
        outcomes |= _of_constants(binary, [each for each in functions if outcomes[each.name] is Outcome.WORKS], api)
        served.update(name for name, result in outcomes.items() if result is Outcome.WORKS)
        found |= outcomes
    return {name: result for name, result in found.items() if name not in served}


def _symbol(function: Declaration) -> str:
    return function.alias or function.name


def _of_function(binary: Binary, function: Declaration) -> Outcome:
    result = outcome(binary, _symbol(function), len(function.parameters or ()))
    return Outcome.WORKS if result is Outcome.IDLE and not function.parameters else result


def _of_constants(binary: Binary, functions: list[Declaration], api: Api) -> dict[str, Outcome]:
    by_type = {each.shape: each.members for each in api.values() if _is_enumeration(each, api)}
    takers = defaultdict(list)
    for function in functions:
        integers = (each.canonical for each in function.parameters or () if each.canonical not in _IN_VECTOR_REGISTERS)
        for place, shape in enumerate(integers):
            for constant in by_type.get(shape, ()):
                takers[constant].append((function, place))
    return {name: _best(_probed(binary, api[name], each)) for name, each in takers.items()}


def _is_enumeration(declaration: Declaration, api: Api) -> bool:
    first = api.get(declaration.members[0]) if declaration.members else None
    return first is not None and first.kind == "constant" and first.value is not None


def _probed(binary: Binary, constant: Declaration, takers: list[tuple[Declaration, int]]) -> Iterator[Outcome]:
    for function, place in takers:
        yield outcome(binary, _symbol(function), len(function.parameters or ()), (place, constant.value or 0))


def _best(outcomes: Iterable[Outcome]) -> Outcome:
    seen = set()
    for each in outcomes:
        if each is Outcome.WORKS:
            return each
        seen.add(each)
    return next(each for each in (Outcome.UNDECIDED, Outcome.IDLE, Outcome.FAILS) if each in seen)
