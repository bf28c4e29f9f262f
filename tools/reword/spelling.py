"""Rewordings that spell one operation in another way."""

import re
from random import Random

from tree_sitter import Node

from tools.reword.meaning import (
    COMPARISONS,
    INTEGERS,
    in_device_code,
    integer,
    is_natural,
    is_pure,
    needs_constant,
    type_of,
)
from tools.reword.naming import values
from tools.reword.program import Choices, Program, children, insert, operator, parent, part, replace

_GROUPS = "cooperative_groups"
_FULL_MASKS = ("0xffffffff", "0xFFFFFFFFu", "~0u", "(unsigned)-1", "4294967295u")


def _fitted(node: Node, text: str) -> str:
    """Text for the place of an operation, whatever its own precedence."""
    return (
        f"({text})"
        if parent(node).type.endswith(("binary_expression", "unary_expression", "cast_expression"))
        else text
    )


def swap_operands(program: Program, random: Random) -> Choices:
    for node in program.code("binary_expression"):
        sign, (left, right) = operator(node), children(node)
        pure = is_pure(program, left) + is_pure(program, right)
        if pure >= (2 if sign in ("&&", "||") else 1) and sign in (*COMPARISONS, "+", "*", "&", "|", "^", "&&", "||"):
            text = f"{program.operand(right)} {COMPARISONS.get(sign, sign)} {program.operand(left)}"
            yield [replace(node, text)]


def powers_of_two(program: Program, random: Random) -> Choices:
    """`/ 32` and `>> 5`, `% 32` and `& 31`."""
    for node in program.code("binary_expression"):
        left, right = children(node)
        if not (value := integer(program[right])) or type_of(program, right) != "int" or not is_natural(program, left):
            continue
        forms = {">>": f"/ {1 << min(value, 30)}"} if value <= 30 else {}
        if value.bit_count() == 1:
            forms |= {"/": f">> {value.bit_length() - 1}", "%": f"& {value - 1}"}
        if (value + 1).bit_count() == 1:
            forms["&"] = f"% {value + 1}"
        if operator(node) in forms:
            yield [replace(node, _fitted(node, f"{program.operand(left)} {forms[operator(node)]}"))]


def warp_size(program: Program, random: Random) -> Choices:
    for node in program.code("number_literal", "identifier"):
        other = {"32": "warpSize", "31": "(warpSize - 1)", "16": "(warpSize / 2)", "warpSize": "32"}.get(program[node])
        if other and in_device_code(program, node) and not needs_constant(program, node):
            yield [replace(node, other)]


def comparison(program: Program, random: Random) -> Choices:
    """`< 32` and `<= 31`, `== 0` and `!`."""
    for node in program.code("binary_expression"):
        sign, (left, right) = operator(node), children(node)
        if (value := integer(program[right])) is None or type_of(program, left) not in INTEGERS:
            continue
        subject = program.operand(left)
        forms = {">": f"{subject} >= {value + 1}", "<=": f"{subject} < {value + 1}", "!=": f"!({subject} == {value})"}
        if value:
            forms |= {
                "<": f"{subject} <= {value - 1}",
                ">=": f"{subject} > {value - 1}",
                "==": f"!({subject} != {value})",
            }
        else:
            forms["=="] = random.choice([f"!{subject}", *[f"{subject} < 1"] * is_natural(program, left)])
        if sign in forms and type_of(program, right) == "int":
            yield [replace(node, _fitted(node, forms[sign]))]


def barrier(program: Program, random: Random) -> Choices:
    block = f"{_GROUPS}::this_thread_block()"
    for node in program.code("expression_statement"):
        if program[node] == "__syncthreads();":
            name = program.fresh(random)
            forms = [
                f"{block}.sync();",
                f"{_GROUPS}::sync({block});",
                f"{{ auto {name} = {block}; {name}.sync(); }}",
                f"{{ {_GROUPS}::thread_block {name} = {block}; {_GROUPS}::sync({name}); }}",
            ]
            yield [*program.include(f"{_GROUPS}.h"), replace(node, random.choice(forms))]


def thread_index(program: Program, random: Random) -> Choices:
    members = {"threadIdx": "thread_index", "blockIdx": "group_index", "blockDim": "group_dim"}
    for node in program.code("identifier"):
        if name := members.get(program[node]):
            yield [*program.include(f"{_GROUPS}.h"), replace(node, f"{_GROUPS}::this_thread_block().{name}()")]


def full_mask(program: Program, random: Random) -> Choices:
    for node in program.code("number_literal", "unary_expression"):
        if re.fullmatch(r"0xf{8}u?|~0u", program[node]):
            yield [replace(node, random.choice([mask for mask in _FULL_MASKS if mask != program[node]]))]
    for node in program.code("call_expression"):
        if program[node] == "__syncwarp()":
            yield [replace(node, f"__syncwarp({random.choice(_FULL_MASKS)})")]


def assignment(program: Program, random: Random) -> Choices:
    """`x += 1`, `x = x + 1` and `++x`."""
    for node in program.code("assignment_expression", "update_expression"):
        target = children(node)[0]
        if parent(node).type not in ("expression_statement", "for_statement") or "(" in program[target]:
            continue
        if node.type == "update_expression":
            yield [replace(node, f"{program[target]} {operator(node)[0]}= 1")]
        elif operator(node) != "=" and type_of(program, target) in (*INTEGERS, "float", "double"):
            value = f"{program[target]} {operator(node)[:-1]} {program.operand(part(node, 'right'))}"
            yield [replace(node, f"{program[target]} = {value}")]


def pointer(program: Program, random: Random) -> Choices:
    """`*p` and `p[0]`, `p[i]` and `*(p + i)`."""
    for node in program.code("pointer_expression", "subscript_expression"):
        base = program.operand(part(node, "argument"))
        if node.type == "subscript_expression":
            address = f"{base} + {program.operand(children(part(node, 'indices'))[0])}"
            is_address = parent(node).type == "pointer_expression" and operator(parent(node)) == "&"
            yield [replace(parent(node), f"({address})") if is_address else replace(node, f"(*({address}))")]
        elif operator(node) == "*":
            yield [replace(node, f"{base}[0]")]


def cast(program: Program, random: Random) -> Choices:
    for node in program.code("cast_expression"):
        kind, value = program[part(node, "type")], program[part(node, "value")]
        is_one_word = kind.isidentifier() and f"#define {kind} " not in program.text
        yield [replace(node, random.choice([f"static_cast<{kind}>({value})", *[f"{kind}({value})"] * is_one_word]))]
    for node in program.code("call_expression"):
        if named := re.fullmatch(r"static_cast<(.*)>", program[part(node, "function")]):
            yield [replace(node, f"(({named[1]}){program[part(node, 'arguments')]})")]


def parentheses(program: Program, random: Random) -> Choices:
    for node in values(program):
        yield [replace(node, f"({program[node]})")]


def layout(program: Program, random: Random) -> Choices:
    """Line ends and misleading comments between tokens."""
    gaps = ["\n      ", " /* __threadfence(); return; */ ", "  "]
    lists = program.code("argument_list", "binary_expression", "condition_clause")
    places = [children(node)[-1].start_byte for node in lists if children(node)]
    yield [insert(place, random.choice(gaps)) for place in places if random.random() < 0.5]
