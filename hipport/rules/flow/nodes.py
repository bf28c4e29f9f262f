"""Small questions about the nodes of a syntax tree."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def text_of(node: "Node | None") -> bytes:
    return (node.text or b"") if node else b""


def part(node: "Node", field: str) -> "Node":
    """A child that the grammar requires."""
    return node.child_by_field_name(field) or node.children[-1]
