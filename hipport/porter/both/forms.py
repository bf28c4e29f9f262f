"""How the headers give each CUDA name its meaning: by a declaration, by a macro, or not at all.

The headers serve the whole project, so they may serve a name only if every file then reads as its plain port does.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Flag, auto
from typing import NamedTuple

from hipport.database.rows import Database, Row

WARP_SIZE = "warpSize"
_IN_ROCM = ("CUDA_SUCCESS",)
"""ROCm's headers have this one of CUDA's branded names."""


class Form(Flag):
    NEITHER = 0
    DECLARATION = auto()
    MACRO = auto()
    EITHER = DECLARATION | MACRO


class Site(NamedTuple):
    """One way in which a name is used."""

    name: str
    served_by: Form
    binds: bool = False
    """It declares the name. If it is edited, so must all uses be."""


class Uses(NamedTuple):
    """What some sources ask of the headers, and what they forbid."""

    sites: frozenset[Site] = frozenset()
    forbidden: frozenset[tuple[str, Form]] = frozenset()
    """A macro would capture a name of the project's own, or a declaration would collide with one."""
    needs: frozenset[tuple[str, str]] = frozenset()
    """A header of CUDA's, and a helper or a system header that it has to bring."""
    headers: frozenset[str] = frozenset()
    """CUDA's."""
    foreign: frozenset[str] = frozenset()
    """Those of libraries that know HIP themselves."""
    withheld: frozenset[str] = frozenset()
    """Paths that mean a file of the project, or whose presence it tests."""
    in_c: frozenset[str] = frozenset()
    """The names that a C compiler reads."""
    readers: frozenset[str] = frozenset()
    """The sources that are compiled with the headers, and so are all that they include."""


def joined(parts: Iterable[Uses]) -> Uses:
    return Uses._make(frozenset().union(*column) for column in zip(Uses(), *parts, strict=True))


def forms_of(uses: Uses, database: Database) -> dict[str, Form]:
    sites: dict[str, list[Site]] = defaultdict(list)
    for site in uses.sites:
        sites[site.name].append(site)
    rows = (row for name in sites if (row := database.row(name.encode())))
    return {row.cuda: _chosen(row, sites[row.cuda], uses) for row in rows}


def _chosen(row: Row, sites: list[Site], uses: Uses) -> Form:
    forms = [form for form in _preferences(row, row.cuda in uses.in_c) if (row.cuda, form) not in uses.forbidden]
    forms = [form for form in forms if all(form in site.served_by for site in sites if site.binds)]
    whole = (form for form in forms if all(form in site.served_by for site in sites if site.served_by))
    return next(whole, forms[0] if forms else Form.NEITHER)


def _preferences(row: Row, is_in_c: bool) -> tuple[Form, ...]:
    if "::" in row.cuda or row.kind in ("namespace", "variable"):
        return (Form.DECLARATION,)
    # A declaration would need its target in every release of ROCm, and as a constant expression.
    if _may_be_in_rocm(row) or row.releases or row.hip.startswith("HIPPORT_"):
        return (Form.MACRO,)
    # No declaration copies a function's overloads, default arguments and address: it can only forward plain calls. In
    # C, a constant would become one of another enum, at which compilers warn.
    if row.kind == "function" or (row.kind == "constant" and is_in_c):
        return Form.MACRO, Form.DECLARATION
    return (Form.DECLARATION, Form.MACRO) if row.kind in ("type", "constant") else (Form.MACRO,)


def _may_be_in_rocm(row: Row) -> bool:
    is_reserved = row.cuda.startswith("_") and not row.cuda.lower().startswith("__nv_")
    return is_reserved or row.is_generic or row.cuda in _IN_ROCM


def is_forwarded(row: Row) -> bool:
    """Whether a function's declaration has to forward its calls, since a using-declaration cannot rename."""
    return row.cuda.rpartition(":")[2] != row.hip.rpartition(":")[2] or "::" not in row.cuda


def is_seen_by_others(row: Row) -> bool:
    """Whether a macro of this name could change what another library's headers mean."""
    return row.kind not in ("function", "type", "constant") or _may_be_in_rocm(row)


def is_served(site: Site, forms: Mapping[str, Form] | None) -> bool:
    """Without `forms`, on the hope that the rest of the project leaves a choice."""
    return bool(site.served_by & (Form.EITHER if forms is None else forms.get(site.name, Form.NEITHER)))
