"""A run-time test of the compute capability.

HIP reports an AMD GPU's own generation, which is 9 for an MI300 and would choose code for Hopper. In a port,
`cudaGetDeviceProperties` and `cudaDeviceGetAttribute` report the capability in the settings instead, 8.0 by default, so
host code agrees with the `#if __CUDA_ARCH__` branches. That is a note.

It is a warning if the test asks for a later generation, since the program then takes its fallback or refuses to run,
and if the properties come from PyTorch, which reports the AMD number. Test for the feature that you need:

```cuda
if (properties.major >= 9) run_with_clusters();
```

becomes, by hand,

```cpp
if (properties.sharedMemPerBlock >= needed) run_with_large_tiles();
```
"""

from collections.abc import Iterator

from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_TORCH_QUERIES = (b"getCurrentDeviceProperties", b"getDeviceProperties")


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    stated = "{}.{}".format(*unit.settings.compute_capability)
    for token in code.occurrences(b"major"):
        access = code.before(token.start)
        if access.text not in (b".", b"->") or code.after(token.end).text == b"=":
            continue
        owner = code.before(access.start)
        if owner.text in (b")", b"]"):
            owner = code.before(code.pairs.get(owner.start, owner.start))
        test = code.match(rb"\s*(>=|==|<|>)\s*(\d+)\b", token.end)
        if owner.text in unit.analysis(_from_torch):
            yield unit.warning(token.start, "PyTorch reports the AMD generation, 9 for an MI300; test gcnArchName")
        elif not unit.visible.has(_properties, owner.text):
            continue
        elif test and int(test[2]) + (test[1] == b">") > unit.settings.compute_capability[0]:
            yield unit.warning(
                token.start, f"the port reports compute capability {stated}, so this takes the older path"
            )
        else:
            yield unit.ported(token.start, f"the port reports compute capability {stated}, whatever the AMD GPU")


def _properties(unit: Unit) -> set[bytes]:
    """The variables that one source declares with the type of the device's properties."""
    types = (item for item in unit.analysis(references) if item.row.cuda in ("cudaDeviceProp", "cudaDeviceProp_t"))
    declarators = (unit.code.match(rb"(?:\s|[*&>]|const\b)*(\w+)", item.end) for item in types)
    return {match[1] for match in declarators if match}


def _from_torch(unit: Unit) -> set[bytes]:
    """PyTorch's functions and the variables that hold their results. A project may have its own of the same name."""
    queries = unit.code.words.intersection(_TORCH_QUERIES)
    if not (queries := queries - unit.visible.among(_properties, queries)):
        return set()
    return {
        *queries,
        *(match[1] for match in unit.code.find(rb"\b(\w++)\s*=\s*[\w:]*(?:%s)\b" % b"|".join(sorted(queries)))),
    }


RULE = Rule("compute-capability", check, __doc__, (b"major",))
