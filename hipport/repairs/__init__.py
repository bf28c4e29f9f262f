"""Edits to ported code that a compiler's error calls for. One module a repair."""
