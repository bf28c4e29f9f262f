"""What atomic functions, and the members of `cuda::atomic`, do."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import (
    INT,
    UNKNOWN,
    Type,
    pointer_to,
)
from hipport.rules.flow.functions import Argument
from hipport.rules.flow.graph import Does
from hipport.rules.flow.paths import Variable
from hipport.rules.flow.reader import Location, Reader
from hipport.rules.flow.terms import Term

if TYPE_CHECKING:
    from tree_sitter import Node


_ATOMIC_MEMBERS = {
    **{b"fetch_" + name.lower(): b"atomic" + name for name in b"Add Sub And Or Xor Min Max".split()},
    **dict.fromkeys((b"exchange", b"store", b"test_and_set", b"clear"), b"atomicExch"),
    **dict.fromkeys((b"compare_exchange_weak", b"compare_exchange_strong"), b"atomicCAS"),
}


def atomic(reader: Reader, node: "Node", name: bytes, address: Term, operands: Sequence[Term]) -> Term:
    type_ = address.type.element or UNKNOWN
    type_ = type_._replace(is_volatile=False)
    if name in (b"atomicAdd", b"atomicOr", b"atomicSub", b"atomicXor") and made_of.plain(operands[0]).number == 0:
        return reader.poll(node, address, type_)
    result = reader.poll(node, address, type_, *operands, name=name)
    reader.add(Does.STORE, node, address, *operands, result, name=name)
    return result


def _referent(reference: Term) -> Term:
    """The address that an `atomic_ref` was made from."""
    while reference.parts and reference.op != "load":
        reference = reference.parts[reference.op == "choice"]
    return reference.parts[0] if reference.parts else reference


def atomic_member(
    reader: Reader, node: "Node", this: Location, name: bytes, arguments: Sequence[Argument], values: list[Term]
) -> Term | None:
    """Of `cuda::atomic` and `atomic_ref`, which fence unless they are told not to."""
    type_ = next((item for item in reader.type_at(this).arguments if isinstance(item, Type)), INT)
    address = reader.terms.cast(_referent(this.value) if isinstance(this, Variable) else this, pointer_to(type_))
    if b"relaxed" not in (node.children[-1].text or b""):
        reader.add(Does.FENCE, node)
    if name not in _ATOMIC_MEMBERS:
        return reader.poll(node, address, type_) if name in (b"load", b"test") else None
    is_swap = _ATOMIC_MEMBERS[name] == b"atomicCAS" and len(values) > 1
    result = atomic(reader, node, _ATOMIC_MEMBERS[name], address, values[: 1 + is_swap] or [reader.terms.number(1)])
    if is_swap:
        reader.write(arguments[0].location, result, node)
        return reader.terms.binary("==", result, values[0])
    return result
