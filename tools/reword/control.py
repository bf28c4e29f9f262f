"""Rewordings of branches and loops."""

import re
from random import Random

from tree_sitter import Node

from tools.reword.meaning import INTEGERS, integer, jumps, negation, type_of
from tools.reword.program import Choices, Program, bare, below, children, operator, parent, part, replace


def _inside(program: Program, statement: Node) -> str:
    return program[statement][1:-1] if statement.type == "compound_statement" else f" {program[statement]} "


def _block(program: Program, statement: Node) -> str:
    return f"{{{_inside(program, statement)}}}"


def _otherwise(branch: Node) -> Node | None:
    clause = branch.child_by_field_name("alternative")
    return children(clause)[0] if clause else None


def _test(program: Program, statement: Node) -> str:
    return program[bare(part(statement, "condition"))]


def _alone(node: Node, text: str) -> str:
    """Braces keep an `else` that follows from joining the new text."""
    return text if parent(node).type == "compound_statement" else f"{{ {text} }}"


def invert_if(program: Program, random: Random) -> Choices:
    for node in program.code("if_statement"):
        other, condition = _otherwise(node), part(node, "condition")
        test = random.choice([negation(program, condition), f"!{program[condition]}"])
        arms = f"{_block(program, other) if other else '{}'} else {_block(program, part(node, 'consequence'))}"
        yield [replace(node, f"if ({test}) {arms}")]


def nest_conditions(program: Program, random: Random) -> Choices:
    for node in program.code("if_statement"):
        condition = bare(part(node, "condition"))
        if operator(condition) == "&&" and not _otherwise(node):
            outer, inner = (program[side] for side in children(condition))
            text = f"if ({outer}) {{ if ({inner}) {_block(program, part(node, 'consequence'))} }}"
            yield [replace(node, text)]


def guard_clause(program: Program, random: Random) -> Choices:
    """An early return for an `if` around the rest of a kernel, or the reverse.

    Ahead of a barrier that would turn one rule's hazard into another's.
    """
    if re.search(r"__syncthreads|\bsync\(", program.text):
        return
    for function in program.all("function_definition"):
        body = part(function, "body")
        for node in children(body) if program[part(function, "type")] == "void" else ():
            if node.type != "if_statement" or _otherwise(node):
                continue
            test, arm = negation(program, part(node, "condition")), part(node, "consequence")
            if node == children(body)[-1]:
                yield [replace(node, f"if ({test}) return;\n  {_block(program, arm)}")]
            elif _inside(program, arm).strip() == "return;":
                yield [replace(node, f"if ({test}) {{"), replace(body.children[-1], "  }\n}")]


def if_to_switch(program: Program, random: Random) -> Choices:
    for node in program.code("if_statement"):
        condition = bare(part(node, "condition"))
        if operator(condition) not in ("==", "!=") or "break" in jumps(program, node):
            continue
        subject, value = children(condition)
        if integer(program[value]) is not None and type_of(program, subject) in INTEGERS:
            other = _otherwise(node)
            arms = [_block(program, part(node, "consequence")), _block(program, other) if other else "{}"]
            equal, unequal = arms if operator(condition) == "==" else arms[::-1]
            cases = f"case {program[value]}: {equal} break;\n  default: {unequal}"
            yield [replace(node, f"switch ({program[subject]}) {{\n  {cases}\n  }}")]


def _assignment(statement: Node | None) -> Node | None:
    """The plain assignment that is all of a statement."""
    while statement and statement.type in ("compound_statement", "expression_statement"):
        statement = children(statement)[0] if len(children(statement)) == 1 else None
    return statement if statement and operator(statement) == "=" else None


def conditional_operator(program: Program, random: Random) -> Choices:
    """An `if` with two assignments for `?:`, or the reverse."""
    for node in program.code("if_statement"):
        first, second = _assignment(part(node, "consequence")), _assignment(_otherwise(node))
        if first and second and program[part(first, "left")] == program[part(second, "left")]:
            yes, no = part(first, "right"), part(second, "right")
            if type_of(program, yes) and type_of(program, yes) == type_of(program, no):
                choice = f"{program[part(node, 'condition')]} ? {program[yes]} : {program[no]}"
                yield [replace(node, f"{program[part(first, 'left')]} = {choice};")]
    for node in program.code("expression_statement"):
        if (whole := _assignment(node)) and (value := bare(part(whole, "right"))).type == "conditional_expression":
            test, taken, other = (program[item] for item in children(value))
            target = program[part(whole, "left")]
            yield [replace(node, _alone(node, f"if ({test}) {target} = {taken};\n  else {target} = {other};"))]


def _while_forms(program: Program, loop: Node) -> list[str]:
    test, body = _test(program, loop), _block(program, part(loop, "body"))
    if test in ("true", "1"):
        return [f"for (;;) {body}", f"do {body} while (1);"]
    leave = f"if ({negation(program, part(loop, 'condition'))}) break;"
    return [
        f"for (; {test};) {body}",
        f"for (;;) {{ {leave} {body} }}",
        f"while (true) {{ {leave} {body} }}",
        _alone(loop, f"if ({test}) {{ do {body} while ({test}); }}"),
    ]


def _do_forms(program: Program, loop: Node) -> list[str]:
    leave = f"if ({negation(program, part(loop, 'condition'))}) break;"
    return [f"{head} {{ {_block(program, part(loop, 'body'))} {leave} }}" for head in ("for (;;)", "while (1)")]


def _for_forms(program: Program, loop: Node) -> list[str]:
    start, test, step = (loop.child_by_field_name(name) for name in ("initializer", "condition", "update"))
    first = program[start].rstrip(";") + ";" if start else ""
    body = f"{_block(program, part(loop, 'body'))} {program[step] + ';' if step else ''}"
    forms = [f"{{ {first} while ({program[test] if test else 'true'}) {{ {body} }} }}"]
    if test:
        forms.append(f"for ({first or ';'};) {{ if ({negation(program, test)}) break; {body} }}")
    return forms


def loop_form(program: Program, random: Random) -> Choices:
    forms = {"while_statement": _while_forms, "do_statement": _do_forms, "for_statement": _for_forms}
    for loop in program.code(*forms):
        if not any(below(loop, "continue_statement")):
            yield [replace(loop, random.choice(forms[loop.type](program, loop)))]


def braces(program: Program, random: Random) -> Choices:
    """Put them around a lone statement, or take them away."""
    for node in program.code("if_statement", "while_statement", "for_statement"):
        body = node.child_by_field_name("consequence") or part(node, "body")
        inner = children(body)
        if body.type != "compound_statement":
            yield [replace(body, _block(program, body))]
        elif not inner:
            yield [replace(body, ";")]
        elif len(inner) == 1 and inner[0].type in ("expression_statement", "return_statement"):
            yield [replace(body, program[inner[0]])]
