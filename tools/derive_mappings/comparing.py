"""Say how a CUDA declaration and the HIP one that replaces it differ."""

from collections.abc import Mapping

from tools.derive_mappings.declarations import Api, Declaration, Parameter, Shape

# The types of parameter to which any argument of the same width or less converts.
NUMBERS = {"int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long", "double"}

# Types that are spelled differently without a row in the files derived here.
SAME_TYPES = {
    "float2": "HIP_vector_type<float, 2>",
    "double2": "HIP_vector_type<double, 2>",
}


def signature_difference(cuda: Declaration, hip: Declaration, api: Api, targets: Mapping[str, str]) -> str:
    """What would keep a call that suits `cuda` from suiting `hip`, or an empty string."""
    if cuda.parameters is None or hip.parameters is None:
        return ""
    if len(cuda.parameters) != len(hip.parameters):
        return f"takes {len(cuda.parameters)} arguments where {hip.name} takes {len(hip.parameters)}"
    for number, (ours, theirs) in enumerate(zip(cuda.parameters, hip.parameters, strict=True), 1):
        if targets.get(ours.written.base, "").startswith("hipport_"):
            continue  # The header of a helper's type has overloads for it.
        if not _converts(_ported(ours, api, targets), theirs.canonical):
            return f"takes {_spell(ours.written)} as argument {number} where {hip.name} takes {_spell(theirs.written)}"
        if ours.optional and not theirs.optional:
            return f"has a default for argument {number} where {hip.name} has none"
    return _order_difference(cuda, hip)


def _order_difference(cuda: Declaration, hip: Declaration) -> str:
    ours, theirs = ([each.name.lower() for each in side.parameters or ()] for side in (cuda, hip))
    if ours != theirs and sorted(ours) == sorted(theirs):
        return f"names its arguments in another order than {hip.name}"
    return ""


def _ported(parameter: Parameter, api: Api, targets: Mapping[str, str]) -> Shape:
    """The type that an argument of this type has after the port."""
    for shape in (parameter.written, parameter.canonical):
        target = api.get(targets.get(shape.base, shape.base))
        if target and target.shape:
            return Shape(target.shape.base, shape.pointers + target.shape.pointers)
    base = parameter.canonical.base
    return Shape(SAME_TYPES.get(base, base), parameter.canonical.pointers)


def _converts(given: Shape, wanted: Shape) -> bool:
    if not given.pointers and not wanted.pointers:
        return given.base == wanted.base or wanted.base in NUMBERS
    if not given.pointers or not wanted.pointers or given.pointers[0] > wanted.pointers[0]:
        return False
    if wanted.base == "void" and len(wanted.pointers) == 1:
        return True
    inner_const_added = all(wanted.pointers) and len(given.pointers) == len(wanted.pointers)
    return given.base == wanted.base and (given.pointers[1:] == wanted.pointers[1:] or inner_const_added)


def _spell(shape: Shape) -> str:
    return shape.base + "".join(" const*" if const else "*" for const in reversed(shape.pointers))


def renumbered(cuda: Declaration, cuda_api: Api, hip_api: Api, targets: Mapping[str, str]) -> bool:
    """Whether any constant of an enumeration has another value after the port."""
    pairs = ((cuda_api.get(name), hip_api.get(targets.get(name, ""))) for name in cuda.members)
    return any(
        ours.value != theirs.value
        for ours, theirs in pairs
        if ours and theirs and ours.value is not None and theirs.value is not None
    )


def reordered(cuda: Declaration, hip: Declaration) -> bool:
    """Whether the fields that two structures share stand in another order."""
    shared = set(cuda.members) & set(hip.members)
    return [name for name in cuda.members if name in shared] != [name for name in hip.members if name in shared]


def became_pointer(cuda: Declaration, hip: Declaration) -> bool:
    return bool(
        cuda.shape and hip.shape and cuda.shape.base in NUMBERS and len(hip.shape.pointers) > len(cuda.shape.pointers)
    )
