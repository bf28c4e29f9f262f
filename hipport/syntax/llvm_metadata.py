"""The numbered metadata of a module in LLVM's textual IR, which holds its debug information."""

import os
import re
from collections.abc import Iterator
from functools import cached_property


class Metadata:
    """Nodes go by their references, such as `!12`. One that does not exist, such as `null`, is empty."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _nodes(self) -> dict[str, str]:
        return dict(re.findall(r"(?m)^(!\d+) = (?:distinct )?(.*)", self._text))

    def fields(self, node: str) -> dict[str, str]:
        """Of a node such as `!DIFile(filename: "a.cu")`. Strings lose their quotes and escapes."""
        found = re.findall(r'(\w+): (?:"([^"]*)"|([^,)]*))', self._nodes.get(node, ""))
        return {key: _unescaped(quoted) or bare for key, quoted, bare in found}

    def items(self, node: str) -> list[str]:
        """Of a list such as `!{null, !3}`."""
        return re.findall(r"!\d+|null", self._nodes.get(node, ""))

    def of_kind(self, kind: str, having: str) -> Iterator[dict[str, str]]:
        """The fields of each node of a kind, such as `DIFile`, that has a certain field."""
        start, key = f"!{kind}(", f"{having}: "
        likely = (self.fields(node) for node, text in self._nodes.items() if text.startswith(start) and key in text)
        return (fields for fields in likely if having in fields)


def _unescaped(text: str) -> str:
    """LLVM doubles a backslash, and writes any other unusual byte as a backslash and two hexadecimal digits."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 16)]) if escape[1] else b"\\"

    return os.fsdecode(re.sub(rb"\\(?:\\|([0-9A-F]{2}))", byte, text.encode())) if "\\" in text else text
