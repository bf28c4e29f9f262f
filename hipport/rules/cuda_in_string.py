"""CUDA inside a string: a kernel to compile at run time, PTX to load, or a library or function to look up by name.

hipport never rewrites strings, so these still say CUDA when the program runs, and fail then. Keep a kernel's text in a
file of its own, which can be ported, and load HIP's library and names:

```cuda
void *library = dlopen("libcudart.so", RTLD_NOW);
void *allocate = dlsym(library, "cudaMalloc");
```

becomes, by hand,

```cpp
void *library = dlopen("libamdhip64.so", RTLD_NOW);
void *allocate = dlsym(library, "hipMalloc");
```

A CUDA name in a message for people is not reported.
"""

from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.text.findings import Finding

_SUSPECTS = rb"""(?x)
    (?P<kernel>__global__\s+(?:\w+\s+)*?void\b)
  | (?P<ptx>\.target\s+sm_\d | [\w%]\.(?:ptx|cubin|fatbin)"$)
  | (?P<library>(?:lib(?:cu(?:da|dart|blas|blasLt|sparse|solver|fft|rand)|nvrtc|nccl)\.so | nvcuda\.dll)[.\d]*"$)
"""
_MESSAGES = {
    "kernel": "this string holds a kernel, which is not ported; keep its text in a file and port that",
    "ptx": "PTX and NVIDIA binaries cannot be loaded on AMD; build a code object with hipcc --genco and load that",
    "library": "this names one of CUDA's libraries, which a ROCm system lacks; load ROCm's instead",
}
_LOOKUPS = (b"dlsym", b"dlvsym", b"GetProcAddress", b"cuGetProcAddress", b"cudaGetDriverEntryPoint")


def check(unit: Unit) -> Iterator[Finding]:
    data = unit.source.data
    said = set()
    for start, end in unit.code.strings:
        match = pattern_for(_SUSPECTS).search(data, start, end) if end - start > 6 else None
        if match and match.lastgroup and match.lastgroup not in said:
            directive = unit.code.directive_at(start)
            if directive is None or directive.keyword == b"define":
                said.add(match.lastgroup)
                yield unit.warning(match.start(), _MESSAGES[match.lastgroup])
    for call in unit.code.calls(*_LOOKUPS):
        for start, end in call.arguments:
            name = data[start + 1 : end - 1].removesuffix(b"_v2")
            row = unit.database.name(name) if data[start] == ord('"') else None
            if row and row.hip != row.cuda:
                advice = f"ask for {row.hip}" if row.hip and not row.is_helper else "call it directly"
                yield unit.warning(
                    start, f"ROCm's libraries have no symbol {name.decode()}; {advice}", library=row.library
                )


RULE = Rule("cuda-in-string", check, __doc__)
