"""python -m tools.derive_lt_kernels FOLDER...

Writes the table of products for which the stand-in for hipBLASLt has a kernel. It is read from the library's own
tables: the `.dat` files of an installed library, or the `.yaml` logic files of its source.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from hipport.execution import libraries

TABLE = libraries.FOLDER / "blas_lt" / "kernels.inc"
_HEAD = "// Written by tools/derive_lt_kernels.py. docs/libraries.md says from what.\n"
# CUDA code never names AMD's own 8-bit floats, so those are left out.
_TYPES = {
    "Float": "32F",
    "Double": "64F",
    "Half": "16F",
    "BFloat16": "16BF",
    "Int8": "8I",
    "Int32": "32I",
    "Float8": "8F_E4M3",
    "BFloat8": "8F_E5M2",
}
_TYPE_NUMBERS = {0: "Float", 1: "Double", 4: "Half", 6: "Int32", 7: "BFloat16", 8: "Int8"}
_BIAS_SOURCES = {0: "sum-of-a", 1: "sum-of-b", 3: "bias"}
_BINDING = {"auxiliary", "gradient", "largest"}
"""A kernel with one of these serves only products that ask for it."""

ProblemType = Mapping[str, Any]


class Kernel(NamedTuple):
    target: str
    transposes: str
    types: tuple[str, ...]
    """Of A, B and D."""
    features: frozenset[str]

    def outdoes(self, other: "Kernel") -> bool:
        is_alike = self[:3] == other[:3] and self.features & _BINDING == other.features & _BINDING
        return is_alike and self.features > other.features


def kernel_of(target: str, problem: ProblemType) -> Kernel | None:
    """None if a ported program cannot reach it."""
    types = tuple(_TYPES.get(problem[key], "") for key in ("aType", "bType", "dType"))
    is_special = any(problem.get(key) for key in ("groupedGemm", "sparse", "swizzleTensorA", "swizzleTensorB"))
    is_narrowed = problem["f32XdlMathOp"] != "Float" or (types[0] == "32F" and problem["computeInputType"] != "Float")
    if is_special or is_narrowed or not all(types):
        return None
    switches = {
        "auxiliary": problem["useE"],
        "gradient": problem["useGradient"],
        "largest": problem.get("outputAmaxD"),
        "activation": problem["activationType"].lower() != "none",
        "alpha-vector": problem["useScaleAlphaVec"] & 1,
        "scale-ab": problem["useScaleAB"] == "Scalar",
        "scale-cd": problem["useScaleCD"],
    }
    features = {name for name, is_on in switches.items() if is_on}
    if problem["useBias"]:
        features |= {_BIAS_SOURCES[source] for source in problem["biasSrcWhiteList"]}
        features |= {f"bias-{_TYPES[name]}" for name in problem["biasDataTypeWhiteList"] if name in _TYPES}
    return Kernel(target, "NT"[problem["transA"]] + "NT"[problem["transB"]], types, frozenset(features))


def _installed(path: Path) -> Iterator[Kernel | None]:
    import msgpack

    target = path.stem.rpartition("_")[2]
    if target.startswith("gfx"):
        for solution in msgpack.unpackb(path.read_bytes(), strict_map_key=False).get("solutions", ()):
            yield kernel_of(target, solution["problemType"])


def _in_source(path: Path) -> Iterator[Kernel | None]:
    import yaml

    # The kernels follow the problem's type, and are megabytes of text.
    _, _, target, _, given = yaml.safe_load(path.read_text().partition("\n- - ")[0])[:5]
    inputs = given["DataType"]
    numbers = {
        "aType": given.get("DataTypeA", inputs),
        "bType": given.get("DataTypeB", inputs),
        "dType": given["DestDataType"],
        "computeInputType": inputs,
        "f32XdlMathOp": given.get("F32XdlMathOp", 0),
    }
    problem = {
        **{key[0].lower() + key[1:]: value for key, value in given.items()},
        **{key: _TYPE_NUMBERS.get(number) for key, number in numbers.items()},
        "transA": given["TransposeA"],
        "transB": given["TransposeB"],
        "useGradient": given.get("Gradient"),
        "biasSrcWhiteList": ["ABCD".index(given.get("BiasSrc", "D"))],
        "biasDataTypeWhiteList": map(_TYPE_NUMBERS.get, given.get("BiasDataTypeList", ())),
    }
    yield kernel_of(target["Architecture"] if isinstance(target, dict) else target, defaultdict(int, problem))


def table_of(kernels: Iterable[Kernel]) -> str:
    """Rows of C++, with the targets and the transposes that share their kernels in one."""
    distinct = set(kernels)
    transposes = defaultdict(list)
    for kernel in distinct:
        if not any(other.outdoes(kernel) for other in distinct):
            transposes[kernel.types, " ".join(sorted(kernel.features)), kernel.target].append(kernel.transposes)
    targets = defaultdict(list)
    for (types, features, target), each in transposes.items():
        targets[" ".join(types), " ".join(sorted(each)), features].append(target)
    rows = ((*key, " ".join(sorted(each))) for key, each in sorted(targets.items()))
    return _HEAD + "".join("{" + ", ".join(f'"{field}"' for field in row) + "},\n" for row in rows)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "output", type=click.Path(dir_okay=False, path_type=Path), default=TABLE, help="Write it here.")
def main(folders: tuple[Path, ...], output: Path) -> None:
    """Derive the stand-in's table of kernels from the tables of hipBLASLt below FOLDERS."""
    readers = {".dat": _installed, ".yaml": _in_source}
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in readers]
    kernels = {kernel for path in paths for kernel in readers[path.suffix](path) if kernel}
    if not kernels:
        raise click.UsageError("these folders hold none of hipBLASLt's tables")
    output.write_text(table_of(kernels))


if __name__ == "__main__":
    main()
