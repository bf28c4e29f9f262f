"""The ways to write one formula: in place, or behind a function, a template, a member, a lambda or a macro."""

import re
from collections.abc import Mapping
from random import Random
from textwrap import indent

from tools.generate.formulas import OPERAND, Formula

_FORMS = ("in place",) * 5 + ("function", "function", "template", "member", "lambda", "macro")


def spell(formula: Formula, arguments: Mapping[str, str], variable: str, random: Random) -> tuple[str, str]:
    """What goes before the kernel, and the statements that define `variable`."""
    form = random.choice(_FORMS)
    result = formula.result.spelling
    names = dict(zip(formula.operands, "pqrsuwx", strict=False))
    passed = ", ".join(arguments.values())
    parameters = ", ".join(f"{kind.spelling} {names[operand]}" for operand, kind in formula.operands.items())
    body = "{\n" + indent(_with(names, f"{formula.setup}\nreturn {formula.value};").lstrip(), "  ") + "\n}"
    helper, value = "", f"make_{variable}({passed})"
    if form == "function":
        helper = f"{random.choice(('', 'static ', '__forceinline__ '))}__device__ {result} make_{variable}"
        helper += f"({parameters}) {body}"
    elif form == "template" and names:
        types = ", ".join(f"class {name.upper()}" for name in names.values())
        deduced = ", ".join(f"{name.upper()} {name}" for name in names.values())
        helper = f"template <{types}>\n__device__ {result} make_{variable}({deduced}) {body}"
    elif form == "member":
        member = indent(f"__device__ {result} operator()({parameters}) const {body}", "  ")
        helper, value = f"struct Make_{variable} {{\n{member}\n}};", f"Make_{variable}()({passed})"
    elif form == "lambda":
        lambda_ = f"auto make_{variable} = []({parameters}) -> {result} {body};"
        return formula.declarations, f"{lambda_}\n{result} {variable} = {value};"
    elif form == "macro" and not formula.setup:
        replacement = _with({operand: f"({name})" for operand, name in names.items()}, formula.value)
        helper = f"#define MAKE_{variable}({', '.join(names.values())}) ({replacement})"
        value = f"MAKE_{variable}({passed})"
    elif formula.setup:
        block = indent(_with(arguments, f"{formula.setup}\n{variable} = {formula.value};"), "  ")
        return formula.declarations, f"{result} {variable};\n{{\n{block}\n}}"
    else:
        value = _with(arguments, formula.value)
    return f"{formula.declarations}\n{helper}".strip(), f"{result} {variable} = {value};"


def _with(operands: Mapping[str, str], text: str) -> str:
    return re.sub(OPERAND, lambda found: operands[found[0]], text)
