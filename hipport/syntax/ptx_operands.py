"""Split PTX into tokens, and read its operands and constant expressions."""

import operator
import re
import struct
from collections.abc import Callable
from itertools import islice
from typing import NoReturn

from hipport.syntax.ptx_nodes import Address, Binary, Integer, Name, Operand, PtxError, Real, Unary, Vector

TOKEN = r"""(?x)
    (?>(?: \s+ | //[^\n]* | /\*(?s:.*?)\*/ )*)
    ( \.(?:loc|file|version|target)\b (?>(?:".*"|//.*|[^\n;])*) # These end with their line. Paths may hold semicolons.
    | \.section\b[^{]*\{ (?>(?:[^}/]++|//.*|/)*) \}             # Debug data.
    | [A-Za-z_$%][\w$]* (?:\.\w+(?:::\w+)*)*
    | \.[A-Za-z_]\w*(?:::\w+)*
    | (?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)? | \d+[eE][-+]?\d+ | \d\w*
    | "[^"\n]*" | << | >> | /\* | \S | $ )
"""
MAX_NESTING = 100
WORD = (1 << 64) - 1

PRECEDENCE = {"|": 1, "^": 2, "&": 3, "<<": 4, ">>": 4, "+": 5, "-": 5, "*": 6, "/": 6}
FOLD: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "<<": lambda a, b: (a << (b & 63)) & WORD,
    ">>": lambda a, b: a >> (b & 63),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
}


def is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] in ("_", "$", "%")


class OperandReader:
    """A cursor over the tokens of one text. The empty token is the end."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = re.findall(TOKEN, text)
        self._index = 0
        self._depth = 0
        self.token = self._tokens[0]

    def take(self) -> str:
        token = self.token
        if not token:
            self.fail("more text")
        self._index += 1
        self.token = self._tokens[self._index]
        return token

    def take_until(self, closer: str) -> list[str]:
        """The tokens before the next `closer`, which becomes the current one."""
        start = self._index
        try:
            self._index = self._tokens.index(closer, start)
        except ValueError:
            self.fail(f"'{closer}' after this")
        self.token = closer
        return self._tokens[start : self._index]

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.take()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"'{token}'")

    def fail(self, expected: str) -> NoReturn:
        here = next(islice(re.finditer(TOKEN, self._text), self._index, None))
        line = self._text.count("\n", 0, here.start(1)) + 1
        found = ascii(self.token[:40]) if self.token else "the end"
        raise PtxError(f"expected {expected} but found {found} on line {line}")

    def descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.fail(f"at most {MAX_NESTING} levels of nesting")

    def ascend(self) -> None:
        self._depth -= 1

    def name(self) -> str:
        if not is_name(self.token):
            self.fail("a name")
        return self.take()

    def count(self) -> int:
        value = self.expression()
        if not isinstance(value, Integer) or value.value < 0:
            self.fail("a number before this")
        return value.value

    def operands(self, closer: str) -> tuple[Operand, ...]:
        """A list with commas, up to and including `closer`."""
        items: list[Operand] = []
        while not self.accept(closer):
            if items:
                if self.token != ",":
                    self.fail(f"',' or '{closer}'")
                self.take()
            items.append(self.expression())
        return tuple(items)

    def expression(self, weakest: int = 1) -> Operand:
        depth = self._depth
        left = self._term()
        while PRECEDENCE.get(self.token, 0) >= weakest:
            self.descend()  # A long chain is a deep tree as well.
            sign = self.take()
            left = self._combine(sign, left, self.expression(PRECEDENCE[sign] + 1))
        self._depth = depth
        return left

    def _combine(self, sign: str, left: Operand, right: Operand) -> Operand:
        if not (isinstance(left, Integer) and isinstance(right, Integer)):
            return Binary(sign, left, right)
        if sign == "/" and right.value == 0:
            self.fail("a divisor other than 0")
        return Integer(FOLD[sign](left.value, right.value))

    def _term(self) -> Operand:
        if is_name(self.token) and self.token != "generic":
            name = self.take()
            return Integer(32) if name == "WARP_SZ" else Name(name)
        self.descend()
        term = self._compound()
        self.ascend()
        return term

    def _compound(self) -> Operand:
        if self.token in ("-", "+", "!", "~"):
            return _apply(self.take(), self._term())
        if self.accept("generic"):
            return Unary("generic", self._term()) if self.token == "(" else Name("generic")
        if self.accept("{"):
            return Vector(self.operands("}"))
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("["):
            location = self.expression()
            self.accept(",")
            return Address(location, self.operands("]"))
        number = self._number()
        if isinstance(number, Integer) and self.token == "(":
            # `0xFF00(address)` in an initialiser is the byte of the address that the mask covers.
            shift = Integer(max(number.value.bit_length() - 8, 0))
            return self._combine(">>", self._combine("&", self._term(), number), shift)
        return number

    def _number(self) -> Integer | Real:
        number = _literal(self.token)
        if number is None:
            self.fail("an operand")
        self.take()
        return number


def _literal(token: str) -> Integer | Real | None:
    if re.fullmatch(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}", token):
        return Real(int(token[2:], 16), 4 * (len(token) - 2))
    digits = token.removesuffix("U")
    if re.fullmatch(r"0[0-7]{0,22}", digits):
        return Integer(int(digits, 8))
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|[1-9][0-9]{0,19}", digits):
        return Integer(int(digits, 0))
    if re.fullmatch(r"([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?", token):
        return Real(int.from_bytes(struct.pack("<d", float(token)), "little"), 64)
    return None


def _apply(sign: str, operand: Operand) -> Operand:
    if sign == "+":
        return operand
    if isinstance(operand, Integer):
        return Integer({"-": -operand.value, "~": ~operand.value, "!": int(not operand.value)}[sign])
    if isinstance(operand, Real) and sign == "-":
        return Real(operand.bits ^ (1 << (operand.width - 1)), operand.width)
    return Unary(sign, operand)
