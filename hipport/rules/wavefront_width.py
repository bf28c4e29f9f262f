"""Code that already assumes 64 lanes on AMD, beside warp operations that the port holds to 32.

A ported warp has 32 lanes on every target. A project that has been adapted to AMD by hand may set its own warp size
to 64, and then its loops and the ported shuffles disagree. Use 32 throughout, or keep hipport out of that code:

```cuda
#ifdef __HIP_PLATFORM_AMD__
#define WARP_SIZE 64
#endif
for (int step = WARP_SIZE / 2; step > 0; step /= 2) sum += __shfl_down_sync(mask, sum, step);
```

becomes, by hand,

```cpp
#define WARP_SIZE 32
```
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.own_branches import kept_spans
from hipport.rules.analysis.platforms import WIDTH_NAME, includes_hip
from hipport.rules.analysis.references import references
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_WIDTHS = (b"64", b"__AMDGCN_WAVEFRONT_SIZE", b"__AMDGCN_WAVEFRONT_SIZE__", b"__builtin_amdgcn_wavefrontsize")
_WIDE_MASKS = (b"__popcll", b"__ffsll", b"__clzll", b"__lane_id", b"0xffffffffffffffff", b"0xFFFFFFFFFFFFFFFF")
_TELLING = rb"(?i)(?:warp|wave|wavefront)_?(?:size|width)$"
"""The other names count only in a branch for HIP."""
_WIDE = rb"\s*=?\s*\(?\s*(?:%s)[uU]?\b" % b"|".join(_WIDTHS)


def _wide_definition(unit: Unit) -> str | None:
    """Where one source says that a warp is as wide as the hardware's."""
    if unit.code.words.isdisjoint((*_WIDTHS, b"64u", b"64U")):
        return None
    names = filter(re.compile(WIDTH_NAME).fullmatch, unit.code.words)
    for token in unit.code.occurrences(*names):
        is_telling = re.search(_TELLING, token.text) or token.start in unit.analysis(kept_spans)
        if unit.code.match(_WIDE, token.end) and is_telling and token.start not in unit.analysis(unseen):
            return f"{token.text.decode()} at {unit.source.path}:{unit.source.position(token.start)[0]}"
    return None


def check(unit: Unit) -> Iterator[Finding]:
    operations = (item for item in unit.analysis(references) if item.row.library == "warp" and item.row.is_helper)
    operation = next((item for item in operations if item.start not in unit.analysis(unseen)), None)
    if operation is None:
        return
    ported = f"{operation.row.cuda} is ported to a warp of 32 lanes"
    if header := next(iter(unit.visible.where(_wide_definition)), None):
        place = header.analysis(_wide_definition)
        yield unit.warning(operation.start, f"{ported}, but {place} assumes 64; use 32 there too", library="warp")
    elif includes_hip(unit) and not unit.code.words.isdisjoint(_WIDE_MASKS):
        message = f"{ported}, but this file is partly HIP and handles 64-bit masks; name it .hip to keep it as it is"
        yield unit.warning(operation.start, message, library="warp")


RULE = Rule("wavefront-width", check, __doc__)
