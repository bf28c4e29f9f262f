"""Where the number of multiprocessors comes from, as terms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import INT
from hipport.rules.flow.symbols import symbols
from hipport.rules.flow.terms import Term, Terms, plain
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for

if TYPE_CHECKING:
    from hipport.rules.flow.reader import Reader

COUNT = b"multiProcessorCount"
ATTRIBUTES = (b"cudaDevAttrMultiProcessorCount", b"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT")
_THREADS = 2048
_MOST_BLOCKS = 32
_HELD = (
    rb"(?:[;{}).>]|\belse\b)\s*+(\w++)\s*+=\s*+[\w.>\[\]()-]{1,80}\bmultiProcessorCount\s*+;"
    rb"|&[\w.>\[\]-]{0,80}?\b(\w++)\s*+,\s*+(?:%s)\b" % b"|".join(ATTRIBUTES)
)
_TELLING = rb"(?i)sm|mp|proc|unit|cus"


def count(terms: Terms) -> Term:
    return terms.pure("given", (), INT, made_of.MULTIPROCESSORS, COUNT)


def threads_of_each(terms: Terms) -> Term:
    return _between(terms, _THREADS // 2, _THREADS)


def _between(terms: Terms, least: int, most: int) -> Term:
    return terms.new("given", (terms.number(least), terms.number(most)), INT, made_of.INPUT)


def holders(unit: Unit) -> set[bytes]:
    """The globals and members in which one source keeps the number as it is.

    Members are told apart by name alone, so one with a name such as `count` is left out.
    """
    if unit.code.words.isdisjoint((COUNT, *ATTRIBUTES)):
        return set()
    names = {match[1] or match[2] for match in unit.code.find(_HELD)}
    return {name for name in names if unit.visible.has(symbols, name) or pattern_for(_TELLING).search(name)}


def is_held_at(unit: Unit, address: Term) -> bool:
    return address.op in ("storage", "member") and unit.visible.has(holders, address.name)


def answer(reader: "Reader", name: bytes, values: Sequence[Term], second: bytes) -> Term | None:
    """What a query of the device stores at its first argument. `second` is the text of the next."""
    terms = reader.terms
    if name.endswith(b"DeviceGetAttribute") and b"processorcount" in second.lower().replace(b"_", b""):
        return count(terms)
    if b"OccupancyMaxPotentialBlockSize" in name:
        return terms.binary("*", count(terms), terms.unknown(INT))
    if b"OccupancyMaxActiveBlocks" in name and len(values) > 2 and (threads := plain(values[2]).number):
        return _between(terms, 0, min(_MOST_BLOCKS, int(_THREADS // threads)))
    return None
