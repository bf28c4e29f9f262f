"""Rewordings that change names, or give one to a constant, a value or a type."""

import re
from collections.abc import Iterator
from random import Random

from tree_sitter import Node

from hipport.text.edits import Edit
from tools.reword.meaning import integer, is_pure, is_written, needs_constant, statement_of, type_of
from tools.reword.program import (
    HEADER_END,
    Choices,
    Program,
    above,
    below,
    children,
    insert,
    operator,
    parent,
    part,
    replace,
)

_FIXED_WIDTH = {
    "int": "int32_t",
    "unsigned": "uint32_t",
    "unsigned char": "uint8_t",
    "long long": "int64_t",
    "unsigned long long": "uint64_t",
    "size_t": "uint64_t",
}


def rename(program: Program, random: Random) -> Choices:
    """Every variable, function and macro at once."""
    declared = {
        program[node]
        for node in program.all("identifier")
        if parent(node).type in ("preproc_def", "preproc_function_def", "reference_declarator")
        or node in parent(node).children_by_field_name("declarator")
    }
    members = {program[node] for node in program.all("field_identifier")}
    names = {old: program.fresh(random) for old in sorted(declared - members - {"main"})}
    words = re.finditer(r'#include.*|"[^"]*"|//.*|std::\w+|(\w+)', program.text)
    yield [
        Edit(*word.span(), (names[old].upper() if old.isupper() else names[old]).encode())
        for word in words
        if (old := word[1]) in names
    ]


def _constants(program: Program, random: Random) -> Iterator[tuple[Node, str, str]]:
    """Each number in the code, with its type and a name for it."""
    for node in program.code("number_literal"):
        yield node, str(type_of(program, node)), program.fresh(random).upper()


def _everywhere(program: Program, number: Node, name: str) -> list[Edit]:
    return [replace(node, name) for node in program.code("number_literal") if program[node] == program[number]]


def constant_macro(program: Program, random: Random) -> Choices:
    for node, _, name in _constants(program, random):
        value = random.choice(["{}", "({})"]).format(program[node])
        yield [program.at_top(f"#define {name} {value}"), *_everywhere(program, node, name)]


def constant_constexpr(program: Program, random: Random) -> Choices:
    for node, kind, name in _constants(program, random):
        lead = random.choice(["constexpr", "static constexpr", *(["const"] * (integer(program[node]) is not None))])
        yield [program.at_top(f"{lead} {kind} {name} = {program[node]};"), *_everywhere(program, node, name)]


def constant_in_header(program: Program, random: Random) -> Choices:
    for definition, *uses in random.choice([constant_macro, constant_constexpr, constant_enum])(program, random):
        yield [definition, insert(0, HEADER_END), *uses]


def constant_enum(program: Program, random: Random) -> Choices:
    for node, kind, name in _constants(program, random):
        # A template or `auto` would take the enumeration's type for its own.
        if kind == "int" and "std::min" not in program.text and parent(node).type != "init_declarator":
            yield [program.at_top(f"enum {{ {name} = {program[node]} }};"), replace(node, name)]


def constant_member(program: Program, random: Random) -> Choices:
    for node, kind, name in _constants(program, random):
        scope, definition = program.fresh(random).title(), f"static constexpr {kind} {name} = {program[node]};"
        holder = random.choice([f"struct {scope} {{ {definition} }};", f"namespace {scope} {{ {definition} }}"])
        yield [program.at_top(holder), *_everywhere(program, node, f"{scope}::{name}")]


def constant_local(program: Program, random: Random) -> Choices:
    for node, kind, name in _constants(program, random):
        if not any(above(node, "lambda_expression")):
            body = part(next(above(node, "function_definition")), "body")
            lead = "constexpr" if needs_constant(program, node) else random.choice(["const ", "constexpr ", ""])
            yield [
                insert(body.start_byte + 1, f"\n  {lead.strip()} {kind} {name} = {program[node]};"),
                replace(node, name),
            ]


def constant_template(program: Program, random: Random) -> Choices:
    for node, kind, name in _constants(program, random):
        function = program.outermost(node)
        is_plain = function.type == "function_definition" and " main(" not in program[function]
        if is_plain and integer(program[node]) is not None:
            yield [program.ahead_of(node, f"template <{kind} {name} = {program[node]}>"), replace(node, name)]


def constant_computed(program: Program, random: Random) -> Choices:
    for node, kind, _ in _constants(program, random):
        if kind == "int" and (value := integer(program[node])) and value > 1:
            forms = [f"({2 * value} / 2)", f"({value + 1} - 1)"]
            forms += [f"(1 << {value.bit_length() - 1})", f"({value // 2} * 2)"] if value.bit_count() == 1 else []
            yield [replace(node, random.choice(forms))]


def values(program: Program) -> Iterator[Node]:
    """The expressions that compute something at run time, and of which only the value is used."""
    kinds = "binary", "unary", "cast", "call", "conditional", "field", "subscript", "pointer"
    for node in program.code(*(f"{kind}_expression" for kind in kinds)):
        holder = next(item for item in above(node) if item.type != "parenthesized_expression")
        is_used = holder.type not in ("expression_statement", "call_expression", "field_expression", "for_statement")
        is_operand = operator(node) == "&" and node.type == "pointer_expression"
        is_foreign = "std::cout" in program[statement_of(node)] or "this_thread_block" in program[node]
        if is_used and not (is_operand or is_foreign or is_written(program, node) or needs_constant(program, node)):
            yield node


def _comes_first(program: Program, node: Node, statement: Node) -> bool:
    """Whether an expression is evaluated exactly once, and may be so before the rest of its statement."""
    if statement.type not in (
        "if_statement",
        "switch_statement",
        "expression_statement",
        "return_statement",
        "declaration",
    ):
        return False
    if len(statement.children_by_field_name("declarator")) > 1 or parent(statement).type == "case_statement":
        return False
    is_inert = is_pure(program, node)
    while (holder := parent(node)) != statement:
        is_lazy = holder.type == "conditional_expression" or operator(holder) in ("&&", "||")
        if is_lazy and node != children(holder)[0]:
            return False
        has_operands = holder.type in ("binary_expression", "argument_list") and not is_lazy
        if (
            has_operands
            and not is_inert
            and not all(is_pure(program, item) for item in children(holder) if item != node)
        ):
            return False
        node = holder
    return True


def name_value(program: Program, random: Random) -> Choices:
    for node in values(program):
        if _comes_first(program, node, statement := statement_of(node)):
            name, kind = program.fresh(random), type_of(program, node) or "auto"
            lead = random.choice([kind, f"const {kind}", "auto"])
            first, *last = program.before(statement, f"{lead} {name} = {program[node]};")
            yield [first, replace(node, name), *last]


def split_declaration(program: Program, random: Random) -> Choices:
    """`int x = 1;` becomes `int x; x = 1;`."""
    for node in program.code("declaration"):
        match = re.fullmatch(r"(?:const )?((?:\w+ )+)(\w+) = ([^;]*);", program[node])
        is_simple = match and not re.search("auto|const|thread_block", match[1]) and len(children(node)) <= 3
        if match and is_simple and parent(node).type == "compound_statement" and integer(match[3]) is None:
            yield [replace(node, f"{match[1]}{match[2]};\n  {match[2]} = {match[3]};")]


def _uses_of_types(program: Program) -> dict[str, list[Node]]:
    uses: dict[str, list[Node]] = {}
    for node in program.all("primitive_type", "sized_type_specifier"):
        if parent(node).type != "sized_type_specifier" and not any(above(node, "type_definition", "alias_declaration")):
            uses.setdefault(program[node], []).append(node)
    return uses


def alias_type(program: Program, random: Random) -> Choices:
    for kind, nodes in _uses_of_types(program).items():
        if not kind.endswith("_t") or kind == "size_t":
            name = program.fresh(random).title()
            alias = random.choice([f"using {name} = {kind};", f"typedef {kind} {name};", f"#define {name} {kind}"])
            uses = [node for node in nodes if not alias.startswith("#") or parent(node).type != "call_expression"]
            yield [
                program.at_top(alias + random.choice(["", "\n" + HEADER_END[:-1]])),
                *(replace(use, name) for use in uses),
            ]


def respell_type(program: Program, random: Random) -> Choices:
    for kind, nodes in _uses_of_types(program).items():
        if kind in _FIXED_WIDTH:
            name = random.choice(["", "std::"]) + _FIXED_WIDTH[kind]
            yield [*program.include("cstdint"), *(replace(node, name) for node in nodes)]


def into_namespace(program: Program, random: Random) -> Choices:
    """The last function, and those before it back to the nearest directive or header."""
    items = []
    for item in reversed(program.root.named_children):
        if item.type not in ("function_definition", "template_declaration") or " main(" in program[item]:
            break
        items.append(item)
    if items and not any(below(program.root, "namespace_definition")):
        name = random.choice(["", program.fresh(random)])
        yield [program.ahead_of(items[-1], f"namespace {name} {{"), insert(len(program.text), "}\n")]


def into_header(program: Program, random: Random) -> Choices:
    """All that stands before some function."""
    for item in program.root.named_children[1:]:
        if item.type in ("function_definition", "template_declaration"):
            yield [insert(program.start_of(item), HEADER_END)]
