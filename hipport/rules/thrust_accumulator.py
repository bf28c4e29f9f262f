"""A Thrust reduction that may keep its running result in another type on AMD.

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
"""

import re
from collections.abc import Iterator

from hipport.rules.analysis.local_types import type_of
from hipport.rules.analysis.platforms import includes_hip
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Call
from hipport.text.findings import Finding

_FEWEST_WITH_OPERATOR = {b"reduce": 4, b"transform_reduce": 5, b"inner_product": 6, b"reduce_by_key": 5}
_POLICY = rb"(?:::)?thrust\s*::\s*(?:device|host|seq|(?:system::)?cuda::par\w*)\b"
_TYPED_OPERATOR = rb"[\w:]*\b(?:plus|multiplies|maximum|minimum|bit_\w+|logical_\w+)\s*<\s*(?!void\b)(\w[^<>]*)>"


def check(unit: Unit) -> Iterator[Finding]:
    if unit.visible.any(_names_thrust) and not includes_hip(unit):
        for call in unit.code.calls(*_FEWEST_WITH_OPERATOR):
            if _is_thrusts(unit, call) and _may_differ(unit, call):
                message = f"rocThrust's {call.name.text.decode()} may keep its running result in another type"
                yield unit.ported(call.name.start, message, needs=["thrust_reduce.h"], library="thrust")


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


def _may_differ(unit: Unit, call: Call) -> bool:
    name, arguments = call.name.text, call.arguments
    if b"__VA_ARGS__" in unit.code.words_in(call.opening, call.closing) or name == b"reduce_by_key":
        return True
    if arguments and unit.code.match(_POLICY, arguments[0][0]):
        arguments = arguments[1:]
    if len(arguments) < _FEWEST_WITH_OPERATOR[name]:
        return False
    start, operator = arguments[-3:-1] if name == b"inner_product" else arguments[-2:]
    if type_of(unit, operator) in (b"int", b"float", b"double"):
        return False  # The policy has another spelling, and this is the initial value.
    typed = re.match(_TYPED_OPERATOR, unit.code.text[slice(*operator)])
    return not typed or (name != b"reduce" and type_of(unit, start) != typed[1].strip())


RULE = Rule("thrust-accumulator", check, __doc__, tuple(_FEWEST_WITH_OPERATOR))
