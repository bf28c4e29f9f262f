"""A field of a texture's description that HIP ignores or refuses.

HIP's structure has all of CUDA's fields, so the port compiles. But reads outside a texture give zero whatever
`borderColor` says, the clamps of the mipmap level have no effect, and `maxAnisotropy` or `mipmapLevelBias` makes
`hipCreateTextureObject` fail. Do that part in the kernel:

```cuda
description.borderColor[0] = far;
float depth = tex2D<float>(texture, x, y);
```

becomes, by hand,

```cpp
float depth = is_inside(x, y) ? tex2D<float>(texture, x, y) : far;
```

Setting a field to zero is not reported.
"""

from collections.abc import Iterator

from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.text.findings import Finding

_TYPES = (b"cudaTextureDesc", b"CUDA_TEXTURE_DESC")
_FIELDS = {
    b"borderColor": "is ignored by HIP, so reads outside the texture give zero; test the coordinates in the kernel",
    b"minMipmapLevelClamp": "is ignored by HIP; clamp the level in the kernel",
    b"maxMipmapLevelClamp": "is ignored by HIP; clamp the level in the kernel",
    b"mipmapLevelBias": "makes hipCreateTextureObject fail; add it to the level in the kernel",
    b"maxAnisotropy": "makes hipCreateTextureObject fail unless it is zero; leave it out",
}


def check(unit: Unit) -> Iterator[Finding]:
    code = unit.code
    said = set()
    for field in code.occurrences(*_FIELDS):
        access = code.before(field.start)
        is_zero = code.match(rb"\s*(?:\[\w+\]\s*)?=\s*0*\.?0*f?\s*[;,]", field.end)
        owner = code.before(access.start).text
        if access.text in (b".", b"->") and not is_zero and field.text not in said and _is_description(unit, owner):
            said.add(field.text)
            yield unit.warning(field.start, f"{field.text.decode()} {_FIELDS[field.text]}")


def _is_description(unit: Unit, variable: bytes) -> bool:
    """Vulkan's samplers have fields of the same names."""
    return unit.visible.has(_descriptions, variable)


def _descriptions(unit: Unit) -> set[bytes]:
    declarators = (unit.code.match(rb"(?:\s|[*&]|const\b)*(\w+)", each.end) for each in unit.code.occurrences(*_TYPES))
    return {match[1] for match in declarators if match}


RULE = Rule("texture-field", check, __doc__, tuple(_FIELDS))
