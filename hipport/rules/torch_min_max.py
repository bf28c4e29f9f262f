"""`std::min` and `std::max` in the GPU sources of a PyTorch extension.

On ROCm, PyTorch translates an extension's `.cu` and `.cuh` files once more when it builds them, and turns `std::min(`
into `::min(`. That function is not `constexpr`, and in host code it takes only `int`, so sizes wrap and fractions are
cut off. Parentheses hide the call from that step and change nothing else.

```cuda
int64_t blocks = std::min(rows, limit);
```

becomes

```cpp
int64_t blocks = (std::min)(rows, limit);
```

A file counts as part of an extension when it reaches one of PyTorch's headers. Names such as `at::cuda` are left for
PyTorch to translate.
"""

from collections.abc import Iterator

from hipport.rules.analysis.pytorch import includes_torch
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding


def check(unit: Unit) -> Iterator[Finding]:
    if unit.is_cuda_file and unit.visible.any(includes_torch):
        for call in unit.code.find(rb"(?:(?<![\w>])::|(?<![\w:]))std::(?:min|max)(?=\()"):
            edits = unit.insert(call.start(), "("), unit.insert(call.end(), ")")
            yield unit.ported(call.start(), "PyTorch's own translation would turn this into HIP's function", *edits)


RULE = Rule("torch-min-max", check, __doc__, (b"min", b"max"))
