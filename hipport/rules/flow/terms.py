"""Values, as terms over what a function is given. A variable has no term of its own: it holds that of its value."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from hipport.rules.flow.datatypes import BOOL, INT, Type, common, promoted

# What a term is made from. These are plain bits, since an enum's flags would take much of the analysis's time.
THREAD = 1
"""threadIdx.x, or anything else that each thread has for itself."""
ROW = 2
"""threadIdx.y or threadIdx.z."""
BLOCK = 4
GRID = 8
"""gridDim."""
INPUT = 16
"""Known only when the kernel runs, and the same for all of its threads."""
SETTING = 32
"""Known to the compiler and not to the analysis, such as a template's argument."""
DATA = 64
"""It has been through memory, or through arithmetic that the analysis does not repeat."""
UNKNOWN = 128
LOOP = 256
POLL = 512
"""Read in a way that sees what other threads write meanwhile."""
MULTIPROCESSORS = 1024
WAVEFRONT = 2048
"""The width of an AMD wavefront, as a project's own code states it."""
SHARED = 4096
LOCAL = 8192
"""These two are of addresses: into a block's shared memory, or into a thread's own."""
LAYER = 16384
"""threadIdx.z."""

COMPARISONS = frozenset(("<", ">", "<=", ">=", "==", "!="))
_LOGICAL = COMPARISONS | {"&&", "||"}
MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
NEGATED = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}
_ADDRESSING = ("cast", "+", "-", "member", "round")
_MOST_MEMBERS = 16
_LOST = {"load": SHARED | LOCAL, "poll": SHARED | LOCAL, "call": LOCAL, "block vote": THREAD | ROW | LAYER | UNKNOWN}


def _quotient(a: Any, b: Any) -> Any:
    if isinstance(a, float) or isinstance(b, float):
        return a / b if b else 0
    return 0 if not b else a // b if (a < 0) == (b < 0) else -(-a // b)


ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - _quotient(a, b) * b,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << b if 0 <= b < 64 else 0,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else 0,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "min": min,
    "max": max,
}


class Term:
    """`op` is a key of ARITHMETIC, or one of these.

    number      A constant.
    thread      A coordinate of threadIdx, with its axis in `name`.
    given       An input, a setting or something unknown. A setting's parts are the values that it is seen to take.
    storage     The address of a variable in memory.
    member      A member of a value, or the address of one.
    record      A value with some members replaced, which `name` lists.
    closure, this, type   A lambda; the pointer `this`; a type that the grammar has taken for a value.
    cast        Its part in another type.
    choice      A condition, the value if it holds, and the value if not.
    round       A variable at the head of a loop: its first value, then those that the rounds end with.
    load, poll  What an address holds. A poll's further parts are its atomic's operands.
    warp vote   What a group of lanes gets alike from a value. The second part is the group's size.
    block vote  The same for a block.
    call        The result of the function in `name`.
    """

    __slots__ = ("name", "number", "op", "parts", "serial", "slot", "sources", "type")

    def __init__(self, op: str, parts: Sequence["Term"], type_: Type, sources: int, serial: int, name: bytes) -> None:
        self.op, self.parts, self.type, self.sources, self.serial, self.name = op, parts, type_, sources, serial, name
        self.number: Any = None
        self.slot: Slot | None = None


Slot = tuple[Term | bytes, ...]


def wrapped(number: int, type_: Type) -> int:
    if type_.bits == 1:
        return int(bool(number))
    offset = 1 << type_.bits - 1 if type_.is_signed else 0
    return (number + offset) % (1 << type_.bits) - offset


class Terms:
    """Makes the terms of one function. Constants are folded, and one operation on the same parts is one term."""

    def __init__(self) -> None:
        self.all: list[Term] = []
        self._made: dict[Hashable, Term] = {}

    def new(self, op: str, parts: Sequence[Term], type_: Type, sources: int = 0, name: bytes = b"") -> Term:
        if parts:
            inherited = 0
            for part in parts:
                inherited |= part.sources
            sources |= inherited & ~_LOST[op] if op in _LOST else inherited
        term = Term(op, parts, type_, sources, len(self.all), name)
        self.all.append(term)
        return term

    def pure(self, op: str, parts: tuple[Term, ...], type_: Type, sources: int = 0, name: bytes = b"") -> Term:
        key = op, parts, name, type_ if op == "cast" else None
        if (term := self._made.get(key)) is None:
            term = self._made[key] = self.new(op, parts, type_, sources, name)
        return term

    def number(self, value: float, type_: Type = INT, sources: int = 0) -> Term:
        key = value, type_.kind, type_.bits, type_.is_signed, sources
        if (term := self._made.get(key)) is None:
            term = self._made[key] = self.new("number", (), type_, sources)
            term.number = wrapped(int(value), type_) if type_.kind == "integer" else value
        return term

    def unknown(self, type_: Type, *parts: Term) -> Term:
        return self.new("call", parts, type_, UNKNOWN | DATA)

    def binary(self, op: str, left: Term, right: Term) -> Term:
        if op in ("<<", ">>"):
            operands = type_ = promoted(left.type)
        else:
            operands = INT if left.type is INT is right.type else common(left.type, right.type)
            type_ = BOOL if op in _LOGICAL else operands
        if left.number is not None and right.number is not None:
            if operands.kind == "integer" and right.type.kind == "integer":
                second = right.number if op in ("<<", ">>") else wrapped(right.number, operands)
                value = ARITHMETIC[op](wrapped(left.number, operands), second)
                return self.number(value, type_, left.sources | right.sources)
            if operands.kind == "real" and op not in ("%", "&", "|", "^", "<<", ">>") and (op != "/" or right.number):
                return self.number(ARITHMETIC[op](float(left.number), float(right.number)), type_)
        if op == "+" and right.type.kind in ("pointer", "array"):
            left, right = right, left
        return self.pure(op, (left, right), type_, DATA if operands.kind == "real" else 0)

    def negation(self, term: Term) -> Term:
        return self.binary("==", term, self.number(0))

    def cast(self, term: Term, type_: Type) -> Term:
        if term.type == type_:
            return term
        if term.number is not None and type_.kind in ("integer", "real"):
            low, high = type_.limits
            if type_.kind == "real" or term.type.kind == "integer" or low <= term.number <= high:
                return self.number(bool(term.number) if type_.bits == 1 else term.number, type_, term.sources)
        return self.pure("cast", (term,), type_)

    def choice(self, condition: Term, first: Term, second: Term) -> Term:
        if first is second or condition.number is not None:
            return first if condition.number else second
        type_ = first.type if first.type == second.type else common(first.type, second.type)
        return self.pure("choice", (condition, first, second), type_)

    def settle(self) -> None:
        """Pass on what the rounds of loops have learnt from their ends."""
        pending = [term for term in self.all if term.op == "round"]
        users: dict[Term, list[Term]] = defaultdict(list)
        for term in self.all[pending[0].serial :] if pending else ():
            for part in term.parts:
                users[part].append(term)
        pending += [term.parts[-1] for term in pending]
        while pending:
            for user in users.get(part := pending.pop(), ()):
                if gained := part.sources & ~user.sources & ~_LOST.get(user.op, 0):
                    user.sources |= gained
                    pending.append(user)


def plain(term: Term) -> Term:
    """Without casts, and with the only value of a setting in its place."""
    while term.op == "cast" or (term.op == "given" and len(term.parts) == 1):
        term = term.parts[0]
    return term


def slot(address: Term) -> Slot:
    """The variable or the pointer that an address is made from, and the members on the way from it.

    Addresses in one slot may be the same.
    """
    way = []
    while not address.slot and address.op in _ADDRESSING and address.parts[0].type.kind != "record":
        way.append(address)
        address = address.parts[0]
    found = address.slot or (address,)
    for term in reversed(way):
        term.slot = found = (*found, term.name) if term.op == "member" and len(found) < _MOST_MEMBERS else found
    return found


def ingredients(terms: Iterable[Term], since: int) -> Iterator[Term]:
    """Some terms and all that they are made from, but for those made before a serial number."""
    seen: set[Term] = set()
    for whole in terms:
        pending = [] if whole in seen else [whole]
        seen.add(whole)
        while pending:
            if (term := pending.pop()).serial >= since:
                yield term
                pending += (fresh := [part for part in dict.fromkeys(term.parts) if part not in seen])
                seen.update(fresh)


def conjuncts(condition: Term, holds: bool, limit: int = 16) -> Iterator[tuple[Term, bool]]:
    """The simplest conditions whose truth follows if a condition holds, or if it does not."""
    pending = [(condition, holds)]
    while pending and (limit := limit - 1):
        term, holds = pending.pop()
        while term.op == "cast" and BOOL in (term.type, term.parts[0].type):
            term = term.parts[0]
        if term.op == ("&&" if holds else "||"):
            pending += ((part, holds) for part in term.parts)
        elif term.op in ("==", "!=") and term.parts[0].type == BOOL and term.parts[1].number == 0:
            pending.append((term.parts[0], holds == (term.op == "!=")))
        else:
            yield term, holds


def comparisons(condition: Term, holds: bool) -> Iterator[tuple[str, Term, Term]]:
    """The comparisons among those, as they are true, each in both directions."""
    for term, is_true in conjuncts(condition, holds):
        if term.op in COMPARISONS:
            op, (left, right) = term.op if is_true else NEGATED[term.op], term.parts
            yield from ((op, left, right), (MIRRORED[op], right, left))
