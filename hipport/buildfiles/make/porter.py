"""Port one Makefile."""

import re
from collections.abc import Iterator, Sequence

from hipport.buildfiles import pages
from hipport.buildfiles.changes import replaced, written
from hipport.buildfiles.context import BuildContext, path_to_helpers
from hipport.buildfiles.make.paths import ROCM
from hipport.buildfiles.make.rewriter import COMPILER, Rewriter
from hipport.buildfiles.make.scope import makefiles_of
from hipport.buildfiles.make.syntax import MAX_NESTING, Kind, Statement, TooDeepError, variables_in
from hipport.buildfiles.make.variables import Variables
from hipport.errors import HipportError
from hipport.text.findings import Finding

SUPPORT = ("rocm.mk", "launch.sh")


def port_makefile(path: str, text: str, context: BuildContext) -> list[Finding]:
    try:
        makefiles = makefiles_of(context)
        statements, variables = makefiles.parse(text), makefiles.variables(path)
        rewriter = Rewriter(variables, context.settings)
        changes = [change for statement in statements for change in rewriter.statement(statement)]
        missing = list(_missing_variables(statements, variables))
    except (TooDeepError, RecursionError):
        raise HipportError(f"{path}: references are nested deeper than the limit of {MAX_NESTING}") from None
    new = " ".join(map(written, changes))
    needs = (*SUPPORT, "device-link.ld") if "$(HIP_DEVICE_LINK)" in new + text else SUPPORT
    if any(item.kind is Kind.INCLUDE and item.body.text.rstrip().endswith("/rocm.mk") for item in statements):
        return [change._replace(needs=needs) for change in changes]
    if missing or re.search(r"\$\((?:HIP|ROCM_PATH|call hip_)", new):
        changes.append(_preamble(path, text, context, missing)._replace(needs=needs))
    return changes


def _missing_variables(statements: Sequence[Statement], variables: Variables) -> Iterator[str]:
    """Assignments for what the file expected from the environment, where it would still mean CUDA."""
    used = {name for statement in statements for name in variables_in(statement.body.text)}
    for name in sorted(used):
        if name in variables.toolkits and not variables.is_always_set(name):
            yield f"{name} := {ROCM}"
    if "NVCC" in used and not variables.is_set("NVCC"):
        yield f"NVCC ?= {COMPILER}"  # A parent make may have exported it.


def _preamble(path: str, text: str, context: BuildContext, assignments: list[str]) -> Finding:
    targets = " ".join(context.settings.effective_targets)
    include = f"include $(dir {_preamble_own_path(path)}){path_to_helpers(path)}/rocm.mk"
    lines = [f"GPU_TARGETS ?= {targets}", include, *assignments, ""]
    # A comment that a blank line sets apart is about the file; one that touches a statement is about that statement.
    heading = re.match(r"(?: {3}(?=#))?(?>(?:#.*\n)+)[ \t]*\r?\n", text)
    start = heading.end() if heading else 0
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    message = f"this Makefile now builds with ROCm, for GPU_TARGETS (by default {targets})"
    return replaced(start, start, newline.join(lines) + newline, pages.COMPILER, message, routine=True)


def _preamble_own_path(path: str) -> str:
    """One word that matches the Makefile's path. MAKEFILE_LIST has blanks both between and inside paths."""
    whole = "$(subst $() ,[[:blank:]],$(strip $(MAKEFILE_LIST)))"
    if " " in path and (start := re.match(r"[\w.+-]+", path, re.ASCII)):  # The root's Makefile may have included it.
        whole = f"$(lastword $(subst [[:blank:]]{start[0]}, {start[0]},{whole}))"
    return f"$(or $(wildcard $(lastword $(MAKEFILE_LIST))),{whole})"
