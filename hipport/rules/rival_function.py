"""A project's function that HIP has too, with other parameters.

HIP declares `powi(double, int)` and `powif(float, int)` for device code, and CUDA does not. A call that fits HIP's
better than the project's reaches HIP's, and no compiler says so:

```cuda
template <class T> __device__ T powi(T base, int exponent) { /* the project's own */ }
```

becomes, by hand,

```cpp
template <class T> __device__ T integer_power(T base, int exponent) { /* the project's own */ }
```

One with the very same parameters fails to compile, and is repaired by `name-collision`.
"""

from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_BASE_TYPES = {b"powi": b"double", b"powif": b"float"}


def check(unit: Unit) -> Iterator[Finding]:
    for name, base in _BASE_TYPES.items():
        own = [item for item in unit.scopes.by_name.get(name, ()) if item.container is None]
        own = [item for item in own if b"__device__" in item.qualifiers or item.may_hide_qualifiers]
        if own and all(unit.scopes.parameter_types(item) != (base, b"int") for item in own):
            rival = f"{name.decode()}({base.decode()}, int)"
            yield unit.warning(own[0].name.start, f"calls may reach HIP's {rival} in place of this function; rename it")


RULE = Rule("rival-function", check, __doc__, tuple(_BASE_TYPES))
