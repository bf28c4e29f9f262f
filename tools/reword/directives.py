"""Rewordings of `#if` and its kin."""

import re
from random import Random

from tree_sitter import Node

from hipport.text.edits import Edit
from tools.reword.meaning import COMPARISONS
from tools.reword.program import HEADER_END, Choices, Program, below, children, operator, part, replace


def _head(program: Program, node: Node) -> tuple[int, str]:
    """Where the first line of a conditional ends, and its test as `#if` would spell it."""
    if node.type == "preproc_if":
        return part(node, "condition").end_byte, program[part(node, "condition")]
    name = part(node, "name")
    return name.end_byte, f"{'!' * program[node].startswith('#ifndef')}defined({program[name]})"


def _tests(program: Program) -> list[Node]:
    conditions = [part(node, "condition") for node in program.all("preproc_if", "preproc_elif")]
    return [node for item in conditions for node in below(item, "binary_expression") if operator(node) in COMPARISONS]


def respell_directive(program: Program, random: Random) -> Choices:
    for node in program.all("preproc_ifdef"):
        end, test = _head(program, node)
        yield [Edit(node.start_byte, end, f"#if {test}".encode())]
    for node in _tests(program):
        sign, (left, right) = operator(node), (program[side] for side in children(node))
        yield [replace(node, f"{right} {COMPARISONS[sign]} {left}")]
        if right.isdigit() and sign in (">=", "<"):
            yield [replace(node, f"({left} {'>' if sign == '>=' else '<='} {int(right) - 1})")]


def invert_directive(program: Program, random: Random) -> Choices:
    for node in program.all("preproc_if", "preproc_ifdef"):
        other = node.child_by_field_name("alternative")
        if other is None or other.type == "preproc_else":
            (end, test), last = _head(program, node), node.children[-1].start_byte
            first = program.text[end : other.start_byte if other else last].strip()
            second = program.text[other.start_byte + len("#else") : last].strip() if other else ""
            yield [replace(node, f"#if !({test})\n{second}\n#else\n{first}\n#endif")]


def name_test(program: Program, random: Random) -> Choices:
    """A macro for a test or its number, or one that is defined only if the test holds."""
    for node in _tests(program):
        name, test = program.fresh(random).upper(), program[node]
        forms = [(f"#define {name} ({test})", name), (f"#if {test}\n#define {name}\n#endif", f"defined({name})")]
        if number := re.search(r"\b\d+\b", test):
            forms.append((f"#define {name} {number[0]}", test.replace(number[0], name)))
        definition, use = random.choice(forms)
        definition += random.choice(["", "\n" + HEADER_END[:-1]])
        # At the top, no macro of the program's own is defined yet.
        if all(word.startswith("__") for word in re.findall(r"\b[A-Z_]\w*", test)):
            yield [program.at_top(definition), replace(node, use)]
