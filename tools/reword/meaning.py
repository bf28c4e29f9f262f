"""What a rewording must know to keep a program's meaning: variables, types and effects.

This shares nothing with the rules' analysis, which it is there to test. Where it does not know, nothing is reworded.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from tools.reword.program import Program, above, bare, below, children, operator, parent, part

COMPARISONS = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
"""Each with the one that takes its operands in the other order."""
INTEGERS = ("int", "unsigned", "long long", "size_t", "unsigned long long")
_RANKS = (*INTEGERS, "float", "double")
_BUILT_IN = r"(?:threadIdx|blockIdx|blockDim|gridDim)\.[xyz]"
_PURE_CALLS = r"(?:std::)?(?:min|max)|fm(?:in|ax)f|floorf|__popc|__\w+_as_\w+|static_cast<.*>"
_RESULTS = {
    r"__ballot_sync": "unsigned",
    r"__popc|__a(?:ny|ll)_sync|__syncthreads_\w+|__float_as_int": "int",
    r"fm(?:in|ax)f|floorf|__int_as_float|__half2float": "float",
    r"llroundf|__float2ll_rn": "long long",
}
_DECLARATIONS = ("declaration", "parameter_declaration", "optional_parameter_declaration", "field_declaration")


class Variable(NamedTuple):
    name: str
    type: str | None
    """Such as `const float *`, which is also what an array of them decays to."""
    declaration: Node
    value: Node | None
    is_local: bool
    in_memory: bool
    """Something other than its function's own statements may change it."""


def _declared(program: Program, declaration: Node) -> Iterator[Variable]:
    head = program.text[program.start_of(declaration) : part(declaration, "type").end_byte]
    base = " ".join(re.sub(r"\b(?:__\w+__|static|constexpr)\b", "", head).split())
    is_local = any(above(declaration, "function_definition", "template_parameter_list"))
    for declarator in declaration.children_by_field_name("declarator"):
        value, shapes = declarator.child_by_field_name("value"), []
        while declarator.type.endswith("_declarator"):
            shapes.append(declarator.type)
            declarator = declarator.child_by_field_name("declarator") or children(declarator)[0]
        stars = shapes.count("pointer_declarator") + shapes.count("array_declarator")
        kind = f"{base} *" if stars else base.removeprefix("const ")
        is_known = stars < 2 and "auto" not in base.split() and "function_declarator" not in shapes
        is_constant = not stars and re.search(r"\bconst(?:expr)?\b", head)
        is_open = not is_local or "reference_declarator" in shapes or re.search("__shared__|volatile", head)
        in_memory = bool(is_open and not is_constant and not (stars and is_local))
        yield Variable(program[declarator], kind if is_known else None, declaration, value, is_local, in_memory)


def variable(program: Program, use: Node) -> Variable | None:
    """What an identifier names."""
    for scope in above(use):
        holders = [scope]
        if scope.type in ("function_definition", "lambda_expression", "template_declaration"):
            head = scope.child_by_field_name("declarator") or scope.child_by_field_name("parameters")
            holders = list(below(head, "parameter_list", "template_parameter_list")) if head else []
        for item in (item for holder in holders for item in holder.named_children if item.type in _DECLARATIONS):
            if item.start_byte <= use.start_byte and program[use] in program[item]:
                for found in _declared(program, item):
                    if found.name == program[use]:
                        return found
    return None


def is_written(program: Program, use: Node) -> bool:
    """Whether this use of a variable may change it, or takes its address."""
    holder = next(node for node in above(use) if node.type != "parenthesized_expression")
    if holder.type == "assignment_expression":
        return bare(part(holder, "left")) == use
    if holder.type == "argument_list" and parent(holder).type == "call_expression":
        callee = re.split(r"\W", program[part(parent(holder), "function")])[-1]
        return bool(
            re.search(rf"(?:#define {callee}\b|\b{callee}(?: = \[&?\])?\([^()]*&[^()]*\) (?:const )?\{{)", program.text)
        )
    return holder.type == "update_expression" or (holder.type == "pointer_expression" and operator(holder) == "&")


def _common(*types: str | None) -> str | None:
    promoted = ["int" if kind in ("bool", "char", "unsigned char") else kind for kind in types]
    ranks = [_RANKS.index(kind) for kind in promoted if kind in _RANKS]
    return _RANKS[max(ranks)] if len(ranks) == len(types) else None


def _value_of(kind: str | None) -> str | None:
    return kind if kind is None or kind.endswith("*") else re.sub(r"(?:const|volatile) ", "", kind)


def _pointee(kind: str | None) -> str | None:
    return _value_of(kind.removesuffix(" *")) if kind and kind.endswith("*") else None


def integer(text: str) -> int | None:
    """The value of a literal with no sign."""
    match = re.fullmatch(r"(0x[\da-f]+|[1-9]\d*|0)[ul]*", text.lower())
    return int(match[1], 0) if match else None


def _literal_type(text: str) -> str:
    text = text.lower().lstrip("-")
    if (value := integer(text)) is None:
        return "float" if text.endswith("f") else "double"
    if "ll" in text:
        return "unsigned long long" if "u" in text else "long long"
    return "unsigned" if "u" in text or value >= 1 << 31 else "int"


def _call_type(program: Program, call: Node) -> str | None:
    name, arguments = program[part(call, "function")], children(part(call, "arguments"))
    if cast := re.fullmatch(r"static_cast<(.*)>", name):
        return cast[1]
    if re.fullmatch(r"(?:std::)?(?:min|max)", name):
        return _common(*(type_of(program, argument) for argument in arguments))
    if name.startswith("atomic"):
        return _pointee(type_of(program, arguments[0]))
    if name.startswith("__shfl"):
        return _common(type_of(program, arguments[1]))
    if own := re.search(rf"\b({'|'.join(_RANKS[::-1])}|bool) {re.escape(name)}\(", program.text):
        return own[1]
    return next((kind for pattern, kind in _RESULTS.items() if re.fullmatch(pattern, name)), None)


def _operation_type(program: Program, node: Node) -> str | None:
    sign = operator(node)
    if sign in (*COMPARISONS, "&&", "||", "!"):
        return "bool"
    types = [type_of(program, child) for child in children(node)]
    if node.type == "pointer_expression":
        # The qualifiers of what is pointed to are lost, so only an atomic's result may be derived from this.
        return _pointee(types[0]) if sign == "*" else types[0] and f"{types[0]} *"
    return _common(*types[: 1 if sign in ("<<", ">>") else 2])


def type_of(program: Program, node: Node) -> str | None:
    """The type of an expression's value."""
    node = bare(node)
    match node.type:
        case "number_literal":
            return _literal_type(program[node])
        case "identifier":
            found = variable(program, node)
            return _value_of(found.type) if found else "int" if program[node] == "warpSize" else None
        case "field_expression":
            return "unsigned" if re.fullmatch(_BUILT_IN, program[node]) else None
        case "subscript_expression":
            return _pointee(type_of(program, part(node, "argument")))
        case "cast_expression":
            return program[part(node, "type")]
        case "call_expression":
            return _call_type(program, node)
        case "binary_expression" | "unary_expression" | "pointer_expression":
            return _operation_type(program, node)
    return None


def is_pure(program: Program, node: Node) -> bool:
    """Whether an expression changes nothing, and reads nothing that a call could change."""
    match node.type:
        case "identifier":
            found = variable(program, node)
            return not (found and found.in_memory)
        case "field_expression":
            return bool(re.fullmatch(_BUILT_IN + r"|\w+\.multiProcessorCount", program[node]))
        case "call_expression":
            is_known = re.fullmatch(_PURE_CALLS, program[part(node, "function")])
            return bool(is_known) and all(is_pure(program, item) for item in children(part(node, "arguments")))
        case "cast_expression":
            return is_pure(program, part(node, "value"))
        case "binary_expression" | "unary_expression" | "parenthesized_expression" | "conditional_expression":
            return all(is_pure(program, child) for child in children(node))
    return node.type in ("number_literal", "char_literal", "true", "false", "qualified_identifier")


def is_natural(program: Program, node: Node) -> bool:
    """Whether an expression is an integer that is never negative."""
    node = bare(node)
    kind = type_of(program, node)
    if kind not in INTEGERS:
        return False
    if kind not in ("int", "long long") or integer(program[node]) is not None:
        return True
    if node.type == "binary_expression":
        return operator(node) in ("/", "%", ">>", "&") and all(is_natural(program, item) for item in children(node))
    found = variable(program, node) if node.type == "identifier" else None
    if (
        found is None
        or found.value is None
        or not re.fullmatch(_BUILT_IN + r"(?: (?:[/%&]|>>) \w+)?", program[found.value])
    ):
        return False
    uses = (use for use in below(parent(found.declaration), "identifier") if program[use] == found.name)
    return not any(is_written(program, use) for use in uses)


def needs_constant(program: Program, node: Node) -> bool:
    """Whether the language wants a constant expression here."""
    for child, holder in zip((node, *above(node)), above(node), strict=False):
        if holder.type in ("array_declarator", "template_argument_list", "sizeof_expression"):
            return True
        if holder.type == "case_statement" and child == holder.child_by_field_name("value"):
            return True
        if holder.type == "declaration" and "constexpr" in program[holder].split("=")[0]:
            return True
    return False


def in_device_code(program: Program, node: Node) -> bool:
    function = next(above(node, "function_definition"))
    return bool(re.search("__device__|__global__", program.text[program.start_of(function) : function.end_byte]))


def jumps(program: Program, node: Node) -> set[str]:
    """Which of `return`, `break` and `continue` may lead out of a statement."""
    loops = ("for_statement", "while_statement", "do_statement")
    catchers = {"return": ("lambda_expression",), "continue": loops, "break": (*loops, "switch_statement")}
    found = {
        word
        for word, kinds in catchers.items()
        for jump in below(node, f"{word}_statement")
        if all(catcher.start_byte < node.start_byte for catcher in above(jump, *kinds))
    }
    leaving_macros = re.findall(r"(?m)^#define (\w+).*\breturn\b", program.text)
    return found | {"return" for name in leaving_macros if re.search(rf"\b{name}\b", program[node])}


def negation(program: Program, condition: Node) -> str:
    node = bare(condition)
    sign = operator(node)
    if sign == "!":
        return program[bare(children(node)[0])]
    if sign in ("&&", "||"):
        left, right = (negation(program, side) for side in children(node))
        return f"({left}) {'||' if sign == '&&' else '&&'} ({right})"
    opposite = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}.get(sign)
    if opposite and all(type_of(program, side) in INTEGERS for side in children(node)):
        return f"{program[part(node, 'left')]} {opposite} {program[part(node, 'right')]}"
    return f"!{program.operand(node)}"


def statement_of(node: Node) -> Node:
    """The innermost statement that holds an expression. The start of a `for` belongs to the loop."""
    return next(
        holder
        for holder in above(node)
        if holder.type.endswith("_statement")
        or (holder.type == "declaration" and parent(holder).type != "for_statement")
    )
