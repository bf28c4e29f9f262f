"""A Thrust reduction that may keep its running result in another type on AMD, or write another key.

Thrust takes the type that the operator gives for the initial value and an item. rocThrust asks about two items, and
converts transformed items to the initial value's type. So this sum of ints is made in 64 bits on NVIDIA, and would
overflow on AMD:

```cuda
long long total = thrust::reduce(sizes.begin(), sizes.end(), 0LL, thrust::plus<>());
```

The call stays, and the file gets a header whose overloads choose as Thrust does:

```cpp
#include "hipport_compat/thrust_reduce.h"
```

That covers `reduce`, `transform_reduce`, `inner_product` and `reduce_by_key` on arithmetic types. A call whose
spelling shows that the types agree needs no header.

Of keys that count as equal, `reduce_by_key` writes the last on NVIDIA and the first on AMD. A call with its own
predicate is a warning, unless it discards the keys. A key type whose `==` compares only a part is not seen.
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.local_types import type_of
from hipport.rules.analysis.platforms import includes_hip
from hipport.rules.analysis.variables import local_variable
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call
from hipport.syntax.lexer import Span
from hipport.text.findings import Finding

_FEWEST_WITH_OPERATOR = {b"reduce": 4, b"transform_reduce": 5, b"inner_product": 6, b"reduce_by_key": 5}
_POLICY = rb"(?i)(?:::)?thrust\s*::\s*(?:device|host|seq)\b|[\w:]*(?:\bpar(?:_nosync)?\b|policy|exec)"
_POLICY_VALUE = rb"[\w:]*::\s*(?:device|host|seq|par|par_nosync)\b"
_PLAIN_EQUALITY = rb"\{\s*return\s+\w+\s*==\s*\w+\s*;\s*\}$"
_ON_HOST = rb"(?:::)?thrust\s*::\s*(?:host|seq)\b"
_TYPED_OPERATOR = rb"[\w:]*\b(?:plus|multiplies|maximum|minimum|bit_\w+|logical_\w+)\s*<\s*(?!void\b)(\w[^<>]*)>"


def check(unit: Unit) -> Iterator[Finding]:
    if unit.visible.any(_names_thrust) and not includes_hip(unit):
        for call in unit.code.calls(*_FEWEST_WITH_OPERATOR):
            if _is_thrusts(unit, call) and _may_differ(unit, call):
                message = f"rocThrust's {call.name.text.decode()} may keep its running result in another type"
                yield unit.ported(call.name.start, message, needs=["thrust_reduce.h"], library="thrust")
                if call.name.text == b"reduce_by_key" and _chooses_among_keys(unit, call):
                    message = "of keys that this predicate joins, rocThrust writes the first and Thrust the last"
                    yield unit.warning(call.name.start, f"{message}; map them to equal keys first", library="thrust")


def _names_thrust(unit: Unit) -> bool:
    return b"thrust" in unit.code.words


def _is_thrusts(unit: Unit, call: Call) -> bool:
    """Without a qualifier, it is found through its arguments or a using-directive."""
    before = unit.code.before(call.name.start)
    if before.text == b"::":
        return unit.code.before(before.start).text not in (b"std", b"cg", b"cooperative_groups")
    return before.text not in (b".", b"->") and not unit.visible.has(_function_names, call.name.text)


def _function_names(unit: Unit) -> set[bytes]:
    return {name for name in _FEWEST_WITH_OPERATOR if name in unit.code.words and name in unit.scopes.by_name}


def _without_policy(unit: Unit, call: Call) -> list[Span]:
    if not call.arguments:
        return []
    start, end = call.arguments[0]
    found = local_variable(unit, unit.code.text[start:end], start)
    given = unit.code.match(rb"=\s*", found.end) if found else None
    is_policy = unit.code.match(_POLICY, start) or (given and unit.code.match(_POLICY_VALUE, given.end()))
    # The two ends of a range begin with the same name, and a policy of another spelling does not.
    names = [unit.code.after(start).text for start, _ in call.arguments[:3]]
    stands_apart = len(names) == 3 and names[0] != names[1] == names[2] and unit.code.text[end - 2 : end] == b"()"
    return call.arguments[1:] if is_policy or stands_apart else call.arguments


def _chooses_among_keys(unit: Unit, call: Call) -> bool:
    arguments = [unit.code.text[start:end] for start, end in _without_policy(unit, call)]
    if len(arguments) not in (6, 7) or unit.code.match(_ON_HOST, call.arguments[0][0]):
        return False
    keys_out, predicate = arguments[3], arguments[5]
    if re.search(_PLAIN_EQUALITY, predicate):
        return False
    # An iterator in this place follows a policy of another spelling.
    if re.search(rb"equal_to|\b(?:c?begin|data)\s*\(|_iterator\b", predicate) or predicate in unit.analysis(
        _equalities
    ):
        return False
    return b"discard" not in keys_out and call.name.start not in unit.analysis(unseen)


def _equalities(unit: Unit) -> set[bytes]:
    """The variables that hold an `equal_to`."""
    found = unit.code.find(rb"equal_to\s*<[^;(){}]{0,200}>\s*(\w+)|\b(\w+)\s*=\s*[\w:]{0,40}equal_to\b")
    return {match[1] or match[2] for match in found}


def _may_differ(unit: Unit, call: Call) -> bool:
    name, arguments = call.name.text, _without_policy(unit, call)
    if b"__VA_ARGS__" in unit.code.words_in(call.opening, call.closing) or name == b"reduce_by_key":
        return True
    if len(arguments) < _FEWEST_WITH_OPERATOR[name]:
        return False
    start, operator = arguments[-3:-1] if name == b"inner_product" else arguments[-2:]
    if type_of(unit, operator) in (b"int", b"float", b"double"):
        return False  # The policy has another spelling, and this is the initial value.
    typed = re.match(_TYPED_OPERATOR, unit.code.text[slice(*operator)])
    return not typed or (name != b"reduce" and type_of(unit, start) != typed[1].strip())


RULE = Rule("thrust-reduction", check, __doc__, tuple(_FEWEST_WITH_OPERATOR))
