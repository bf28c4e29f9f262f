"""Port one Makefile."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles import pages
from hipport.buildfiles.changes import Word, caveat, replaced, written
from hipport.buildfiles.context import BuildContext, path_to_helpers
from hipport.buildfiles.guards import newline_of
from hipport.buildfiles.host_thrust import HOST_THRUST, announcement, files_with_thrust
from hipport.buildfiles.make.host import with_launcher, with_libomp
from hipport.buildfiles.make.paths import ROCM
from hipport.buildfiles.make.platform_macro import (
    has_host_sources,
    may_compile_cuda_users,
    may_use_built_in_rules,
    platform_macro,
)
from hipport.buildfiles.make.rewriter import COMPILER, Rewriter
from hipport.buildfiles.make.scope import makefiles_of
from hipport.buildfiles.make.sweeps import sweeps_of
from hipport.buildfiles.make.syntax import MAX_NESTING, Kind, Statement, TooDeepError, variables_in
from hipport.buildfiles.make.variables import Variables
from hipport.compat.build_scripts import PREINCLUDE
from hipport.errors import HipportError
from hipport.text.findings import Finding

_USES_SUPPORT = r"\$\((?:HIP|ROCM_PATH|call hip_)"


def port_makefile(path: str, text: str, context: BuildContext) -> list[Finding]:
    try:
        makefiles = makefiles_of(context)
        statements, variables = makefiles.parse(text), makefiles.variables(path)
        rewriter = Rewriter(variables, context.settings)
        changes = [change for statement in statements for change in rewriter.statement(statement)]
        swept = list(sweeps_of(path, statements, context))
        missing = list(_missing_variables(statements, variables))
        helps_host = variables.mentions_cuda and bool(files_with_thrust(context))
        changes += _for_host_compiler(statements, variables, helps_host=helps_host)
        needs_headers = False
        if context.settings.both and (
            has_host_sources(context) if variables.mentions_cuda else may_compile_cuda_users(path, statements, context)
        ):
            # Where nvcc is named, that file has the opening lines.
            needs_headers = not variables.names_nvcc and may_use_built_in_rules(statements, context)
            carriers, recipes = platform_macro(statements, variables, text)
            missing += carriers
            changes += recipes
    except (TooDeepError, RecursionError):
        raise HipportError(f"{path}: references are nested deeper than the limit of {MAX_NESTING}") from None
    if context.settings.both and (foreign := _other_make(path, text)) and (missing or changes or needs_headers):
        message = "only GNU make can read the switch for AMD, so this file is left as it is and builds for NVIDIA only"
        return [caveat(foreign, pages.UNPORTED, message)]
    changes += swept
    new = " ".join(map(written, changes))
    included = ("rocm.mk", "host.mk") if helps_host else ("rocm.mk",)
    needs = (*included, "launch.sh", *["host.sh"] * helps_host)
    needs += (PREINCLUDE,) * context.settings.both
    needs += ("device-link.ld",) * ("$(HIP_DEVICE_LINK)" in new + text)
    own = {item.body.text.rstrip().rpartition("/")[2]: item for item in statements if item.kind is Kind.INCLUDE}
    if first := own.get("rocm.mk"):
        if helps_host and "host.mk" not in own:  # An earlier port had no need of it.
            line = newline_of(text) + _include(path, "host.mk")
            changes.append(replaced(first.body.end, first.body.end, line, pages.COMPILER, HOST_THRUST, routine=True))
        return [change._replace(needs=needs) for change in changes]
    # Sources that keep CUDA's spelling need its headers, even if only a library's name has changed here.
    needs_headers |= context.settings.both and any(item.edits for item in changes)
    if missing or needs_headers or re.search(_USES_SUPPORT, new):
        search = "C_INCLUDE_PATH CPLUS_INCLUDE_PATH" if variables.is_set("CPATH") else "CPATH"
        lines = [f"HIPPORT_CUDA_HEADERS := {search}"] * context.settings.both
        lines += [*(_include(path, name) for name in included), *missing]
        changes.append(_preamble(text, context, lines)._replace(needs=needs))
        if helps_host:
            changes.append(announcement(changes[-1].offset, context))
    return changes


def _other_make(path: str, text: str) -> Word | None:
    """A sign that the file is for Microsoft's nmake or for BSD's make."""
    if directive := re.search(r"(?im)^[!.][ \t]*(?:ifn?(?:def)?|include)\b", text):
        return Word(*directive.span(), directive[0])
    return Word(0, 0, "") if re.search(r"(?i)[._-](?:nmake|msvc|vc\d*)(?:\.mak)?$", path) else None


def _for_host_compiler(statements: Sequence[Statement], variables: Variables, *, helps_host: bool) -> Iterator[Finding]:
    for statement in statements:
        if helps_host:
            yield from with_launcher(statement, variables)
        if helps_host or variables.gives_nvcc_openmp:
            yield from with_libomp(statement, variables)


def _missing_variables(statements: Sequence[Statement], variables: Variables) -> Iterator[str]:
    """Assignments for what the file expected from the environment, where it would still mean CUDA."""
    used = {name for statement in statements for name in variables_in(statement.body.text)}
    for name in sorted(used):
        if name in variables.toolkits and not variables.is_always_set(name):
            yield f"{name} := {ROCM}"
    if "NVCC" in used and not variables.is_set("NVCC"):
        yield f"NVCC ?= {COMPILER}"  # A parent make may have exported it.


def _include(path: str, name: str) -> str:
    return f"include $(dir {_preamble_own_path(path)}){path_to_helpers(path)}/{name}"


def _preamble(text: str, context: BuildContext, statements: list[str]) -> Finding:
    targets = " ".join(context.settings.effective_targets)
    lines = [f"GPU_TARGETS ?= {targets}", *statements, ""]
    # A comment that a blank line sets apart is about the file; one that touches a statement is about that statement.
    heading = re.match(r"(?: {3}(?=#))?(?>(?:#.*\n)+)[ \t]*\r?\n", text)
    start = heading.end() if heading else 0
    newline = newline_of(text)
    message = f"this Makefile now builds with ROCm, for GPU_TARGETS (by default {targets})"
    return replaced(start, start, newline.join(lines) + newline, pages.COMPILER, message, routine=True)


def _preamble_own_path(path: str) -> str:
    """One word that matches the Makefile's path. MAKEFILE_LIST has blanks both between and inside paths."""
    whole = "$(subst $() ,[[:blank:]],$(strip $(MAKEFILE_LIST)))"
    if " " in path and (start := re.match(r"[\w.+-]+", path, re.ASCII)):  # The root's Makefile may have included it.
        whole = f"$(lastword $(subst [[:blank:]]{start[0]}, {start[0]},{whole}))"
    return f"$(or $(wildcard $(lastword $(MAKEFILE_LIST))),{whole})"
