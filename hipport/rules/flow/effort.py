"""The limit on the work of reading one function, which keeps that in step with the function's size.

Some shapes cost the square of their size, or more: many ways out of a loop that each bring their own variables, many
labels, lambdas that each call the one before twice. Whatever goes over something a second time pays for it here.
"""

PER_NODE = 40
"""What each node of a function's own tree allows. A unit is about the time that it takes to copy one item."""
TO_START = 1_000_000
TERM = 10
"""The price of making a term, or of looking at a variable or a step."""
NODE = 20
"""The price of reading a node that is not the function's own, or one of its own again."""


class TooMuch(Exception):
    """A function is past a limit, and counts as not analysed."""


class Effort:
    __slots__ = ("_left",)

    def __init__(self, nodes: int) -> None:
        self._left = TO_START + PER_NODE * nodes

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise TooMuch
