"""CUB's temporary storage used by two block collectives with no barrier between them.

CUB requires the barrier, but NVIDIA's algorithms often get away without it. rocPRIM's lay out their storage
differently, so a fast warp can overwrite what a slow one has yet to read.

```cuda
int sum = Reduce(storage).Sum(value);
int most = Reduce(storage).Reduce(value, Larger());
```

becomes, by hand,

```cpp
int sum = Reduce(storage).Sum(value);
__syncthreads();
int most = Reduce(storage).Reduce(value, Larger());
```

Only uses that follow each other in one block of statements are compared.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from hipport.rules.analysis.values import meaning
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.spans import starting_in
from hipport.text.findings import Finding

# `Type(storage).Method(` or `Type<...>(storage.member).Method(`.
_USE = rb"\b(\w++)\s*+(?:<[^;(){}]{1,200}>\s*)?\(\s*(\w+)(?:\s*\.\s*\w+)?\s*\)\s*\.\s*[A-Z]\w*\s*\("
_DIRECT = rb"Block(?:Load|Store)\b(?!.*TRANSPOSE)"


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    for function in unit.scopes.definitions:
        uses: dict[tuple[bytes, int | None], list[re.Match[bytes]]] = {}
        for use in code.find(_USE, function.body) if b"TempStorage" in code.words_in(*function.body) else ():
            collective = meaning(unit, use[1], use.start()) or use[0]
            is_alone = code.before(use.start()).text not in (b")", b"else")
            if is_alone and re.search(rb"\bBlock[A-Z]", collective) and not re.search(_DIRECT, collective):
                uses.setdefault((use[2], code.enclosing(use.start())), []).append(use)
        for first, second in (pair for group in uses.values() for pair in pairwise(group)):
            if not any(starting_in(unit.analysis(_separators), (first.end(), second.start()), int)):
                line, _ = unit.source.position(first.start())
                message = (
                    f"{second[2].decode()} may still be in use from line {line}; put __syncthreads() between the two"
                )
                yield unit.warning(second.start(), message, library="cub")


def _separators(unit: Unit) -> list[int]:
    return [match.start() for match in unit.code.find(rb"(?i)sync|\bbreak\b|#\s*el(?:se|if)")]


RULE = Rule("storage-reuse", check, __doc__, (b"TempStorage",))
