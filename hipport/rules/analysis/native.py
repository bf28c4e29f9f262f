"""Tell code that was written for HIP from CUDA."""

from hipport.rules.analysis.declarations import is_alias_header
from hipport.rules.analysis.platforms import includes_hip
from hipport.rules.analysis.references import all_references
from hipport.rules.unit import Unit


def is_native_hip(unit: Unit) -> bool:
    """Whether a source is HIP already, so that its `warpSize` and `__ballot` mean the hardware's and have to stay."""
    return unit.source.is_hip or unit.analysis(is_alias_header) or (includes_hip(unit) and not is_plainly_cuda(unit))


def is_plainly_cuda(unit: Unit) -> bool:
    """Whether a source has CUDA's own headers, names or masked warp operations, as opposed to what HIP has too."""
    if any(unit.database.header(include.path) for include in unit.code.includes):
        return True
    if unit.analysis(is_alias_header):
        return False
    rows = (item.row for item in unit.analysis(all_references) if item.row.kind != "member")
    return any(
        row.cuda.endswith("_sync") or row.kind == "macro" or not (row.is_generic or row.cuda.startswith("__"))
        for row in rows
    )
