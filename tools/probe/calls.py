"""Probes of a function: each overload, with each default argument left out, and with literal zeros and nulls."""

import re
from collections.abc import Iterator, Sequence

from clang.cindex import Cursor, CursorKind, TypeKind

from tools.derive_mappings.declarations import ARRAYS, is_optional
from tools.probe.probes import HOST, Probe
from tools.probe.reading import children, sides, spelling

FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE)
DATA_TYPES = ("float", "int", "uchar4")
"""Each is tried for a template's types, and nvcc says which make sense."""
KERNEL_PARAMETERS = ("func", "entry")
INTEGERS = (TypeKind.INT, TypeKind.UINT, TypeKind.LONG, TypeKind.ULONG, TypeKind.LONGLONG, TypeKind.ULONGLONG)


def call_probes(function: Cursor, name: str, one_by_one: bool) -> Iterator[Probe]:
    """With `one_by_one`, each argument also becomes a literal alone, which matters where C++ chooses an overload."""
    parameters = children(function, CursorKind.PARM_DECL)
    declared = ", ".join(f"{spelling(each.type)} a{index}" for index, each in enumerate(parameters))
    result = name if function.kind == CursorKind.CONSTRUCTOR else spelling(function.result_type)
    variables = [each.spelling for each in children(function, CursorKind.TEMPLATE_TYPE_PARAMETER)]
    explicit = f"<{variables[0]}>" if variables and not re.search(rf"\b{variables[0]}\b", declared) else ""
    types = ("probe_kernel",) if any(each.spelling in KERNEL_PARAMETERS for each in parameters) else DATA_TYPES
    for side in sides(function):
        # Device functions read through their pointers, so a null one is no use that a program would make.
        for kind, arguments in _argument_lists(parameters, one_by_one, with_nulls=side == HOST):
            code = f"{side}{result} @({declared}) {{ return {_call(name + explicit, arguments)}; }}"
            yield from (Probe(name, kind, instance) for instance in _instances(code, variables, types))


def _instances(code: str, variables: Sequence[str], types: Sequence[str]) -> list[str]:
    if not variables:
        return [code]
    code = re.sub(r"\bUnaryFunction\b", "probe_functor", code)
    code = re.sub(r"typename [^@]*::type @", "auto @", code)  # the traits that pick a result type are CUDA's own
    return [re.sub(rf"\b(?:{'|'.join(variables)})\b", argument, code) for argument in types]


def _call(name: str, arguments: Sequence[str]) -> str:
    symbol = name.removeprefix("operator")
    if symbol == name:
        return f"{name}({', '.join(arguments)})"
    if len(arguments) == 1:
        return symbol + arguments[0]
    return arguments[0] + symbol if symbol in ("++", "--") else f" {symbol} ".join(arguments)


def _argument_lists(
    parameters: Sequence[Cursor], one_by_one: bool, with_nulls: bool
) -> Iterator[tuple[str, list[str]]]:
    names = [f"a{index}" for index in range(len(parameters))]
    yield "overload", names
    yield from (("default", names[:index]) for index, each in enumerate(parameters) if is_optional(each))
    kinds = [each.type.get_canonical().kind for each in parameters]
    pointers = [index for index, kind in enumerate(kinds) if with_nulls and kind in (TypeKind.POINTER, *ARRAYS)]
    integers = [index for index, kind in enumerate(kinds) if kind in INTEGERS]
    for literal, places in (("NULL", pointers), ("0", pointers + integers)):
        for chosen in filter(None, [places, *([place] for place in places if one_by_one)]):
            yield "literal", [literal if index in chosen else name for index, name in enumerate(names)]
