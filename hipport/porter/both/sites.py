"""Sort one source's findings into those that the headers serve and those that need an edit, and note what it uses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hipport.database.rows import Row
from hipport.porter.both.forms import WARP_SIZE, Form, Site, Uses, is_forwarded, is_served
from hipport.porter.both.homes import RUNTIME_API, brought_by, home_of, knows_hip
from hipport.porter.both.names import is_implied
from hipport.rules.analysis.branches import nvidia_only, unseen
from hipport.rules.analysis.declarations import How, candidates, declaration_at
from hipport.rules.analysis.references import Reference, all_references, compiled_for_device, includes_cuda
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text import suffixes
from hipport.text.findings import Finding

LAUNCH_BOUNDS = "launch_bounds.h"
_CONDITIONS = (b"if", b"elif", b"ifdef", b"ifndef", b"elifdef", b"elifndef")
_FOR_HOST_FILES_TOO = r"__NVCC__|__CUDACC_VER_|__CUDA_ARCH_LIST__"


class Sorted(NamedTuple):
    edited: list[Finding]
    """The findings whose edits have to be made."""
    uses: Uses
    lacks_runtime: bool
    """A host file relies on the headers, and includes none of them."""


def sorted_out(unit: Unit, findings: Sequence[Finding], forms: Mapping[str, Form] | None) -> Sorted:
    renames = _renames(unit, findings)
    sites = {start: _site(unit, reference) for start, reference in renames.items()}
    includes = {item.start: item.path for item in unit.code.includes if not item.is_probe}
    served = {("cuda-name", start) for start, site in sites.items() if is_served(site, forms)}
    served |= {("cuda-include", start) for start in includes}
    bounds = {token.start for token in unit.code.occurrences(b"__launch_bounds__")}
    served |= {("launch-bounds", start) for start in bounds}
    live = [item for item in findings if item.edits and not _is_dead(unit, item.offset)]
    edited = [item for item in live if (item.rule, item.offset) not in served]
    needs = {(RUNTIME_API, LAUNCH_BOUNDS) for item in live if item.rule == "launch-bounds" and item.offset in bounds}
    ported = (item.offset for item in findings if item.rule == "cuda-include" and item.routine)
    uses = Uses(
        frozenset(sites.values()),
        frozenset(_forbidden(unit, {item.offset for item in findings if item.rule == "cuda-name"})),
        frozenset({*needs, *_needs(unit, findings)}),
        frozenset(includes[start] for start in ported if start in includes),
        *_other_includes(unit),
        in_c=frozenset(unit.visible.union(_names) if unit.is_c else ()),
    )
    return Sorted(edited, uses, _lacks_runtime(unit, edited, list(sites.values())))


def _is_dead(unit: Unit, offset: int) -> bool:
    return offset in unit.analysis(unseen) or offset in unit.analysis(nvidia_only)


def _references(unit: Unit) -> dict[int, Reference]:
    return {item.start: item for item in unit.analysis(all_references)}


def _names(unit: Unit) -> set[str]:
    return {item.row.cuda for item in unit.analysis(all_references)}


def _renames(unit: Unit, findings: Sequence[Finding]) -> dict[int, Reference]:
    """The references whose findings only put another name in their place."""
    spans = {edit[:2] for item in findings if item.rule == "cuda-name" for edit in item.edits}
    return {start: item for start, item in unit.analysis(_references).items() if (start, item.end) in spans}


def _site(unit: Unit, reference: Reference) -> Site:
    code, row = unit.code, reference.row
    token = Token(code.text[reference.start : reference.end], reference.start)
    before, line = code.before(token.start), code.directive_at(token.start)
    declared = None if "::" in row.cuda else declaration_at(unit, token)
    if (declared and declared.how is How.MACRO) or (line and line.keyword == b"undef"):
        return Site(row.cuda, Form.NEITHER, binds=not _is_dead(unit, token.start))
    if line and _is_tested(unit, line.keyword, before):
        # Only version.h's macros are known to be defined, or not, by the time that the headers are read.
        return Site(row.cuda, Form.MACRO if row.library == "compiler" else Form.NEITHER)
    if _is_ambiguous(unit, reference):
        return Site(row.cuda, Form.NEITHER)
    is_free = not (declared or reference.overloaded or (line and line.keyword in _CONDITIONS))
    served_by = Form.EITHER if is_free and _suits_a_declaration(unit, token, row) else Form.MACRO
    return Site(row.cuda, served_by, binds=bool(declared and declared.scope is None))


def _is_tested(unit: Unit, keyword: bytes, before: Token) -> bool:
    if before.text == b"(":
        before = unit.code.before(before.start)
    return before.text == b"defined" or keyword in _CONDITIONS[2:]


def _suits_a_declaration(unit: Unit, token: Token, row: Row) -> bool:
    code = unit.code
    before = code.before(token.start)
    if before.text in (b"struct", b"class", b"union", b"enum"):
        return False
    if before.text == b"namespace":
        return code.before(before.start).text == b"using"
    if row.kind == "constant" and "::" not in row.cuda:
        owner = code.before(before.start)
        return not (before.text == b"::" and owner.is_name and owner.end == before.start)
    if row.kind == "function" and is_forwarded(row):
        call = code.call_at(token) if code.after(token.end).text == b"(" else None
        # A forwarder takes its arguments by value, which spoils a symbol, and has nothing to deduce from braces.
        if call is None or unit.is_c or "Symbol" in row.cuda:
            return False
        return not any(code.text.startswith(b"{", start) for start, _ in call.arguments)
    return True


def _is_ambiguous(unit: Unit, reference: Reference) -> bool:
    """After `using namespace cub`, a bare `BlockLoad` would find both the helper and hipCUB's own."""
    space = reference.row.cuda.rpartition("::")[0]
    is_bare = b"::" not in unit.code.text[reference.start : reference.end]
    return (
        is_bare and bool(space and unit.database.row(space.encode())) and not is_implied(reference.row, unit.database)
    )


def _forbidden(unit: Unit, ported: set[int]) -> Iterator[tuple[str, Form]]:
    """For each occurrence of one of CUDA's names that the plain port leaves as it is."""
    for token in unit.analysis(candidates):
        if token.start in ported or _is_dead(unit, token.start):
            continue
        name, declared = token.text.decode(), declaration_at(unit, token)
        if declared and declared.how is How.MACRO:
            continue
        yield name, Form.MACRO
        means_hips = name == WARP_SIZE and token.start in unit.analysis(_references)
        if means_hips or (declared and declared.scope is None and name not in ("cub", "cuda")):
            yield name, Form.DECLARATION


def _needs(unit: Unit, findings: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """A library's helpers go with its header, so that only its users compile them, if this source includes that."""
    for finding in findings:
        if not finding.needs or finding.rule in ("cuda-include", "runtime-header"):
            continue
        reference = unit.analysis(_references).get(finding.offset)
        home = home_of(reference.row) if reference else RUNTIME_API
        home = home if unit.visible.has(_homes, home) else RUNTIME_API
        yield from ((home, need) for need in finding.needs)
    for finding in findings:
        if finding.rule == "runtime-header":
            yield from ((RUNTIME_API, need) for need in finding.needs if not need.startswith("<hip/"))


def _homes(unit: Unit) -> set[str]:
    paths = (item.path for item in unit.code.includes if item not in unit.project_includes)
    return {home for path in paths for home in brought_by(path, unit.database)}


def _other_includes(unit: Unit) -> tuple[frozenset[str], frozenset[str]]:
    """Those of libraries that know HIP, and the paths that no header of the port may take."""
    includes = unit.code.includes
    outside = [item for item in includes if item not in unit.project_includes and not _is_dead(unit, item.start)]
    meets_macros = not suffixes.is_host_source(unit.source.path) or unit.visible.any(includes_cuda)
    foreign = {item.path for item in outside if meets_macros and knows_hip(item.path)}
    own = (item.path for item in unit.project_includes if not item.quoted or unit.database.header(item.path))
    probed = (item.path for item in includes if item.is_probe and knows_hip(item.path))
    return frozenset(foreign), frozenset({*own, *probed})


def _lacks_runtime(unit: Unit, edited: Sequence[Finding], sites: Sequence[Site]) -> bool:
    if unit.is_cuda_file or unit.analysis(compiled_for_device) or unit.visible.any(includes_cuda):
        return False
    return any(item.needs for item in edited) or any(re.match(_FOR_HOST_FILES_TOO, site.name) for site in sites)
