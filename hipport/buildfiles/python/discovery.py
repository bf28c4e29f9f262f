"""Keep setuptools' automatic discovery from taking the helpers' folder for a package.

Beside one package it would stop the build, and beside a single module it would be packed in that module's place.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from hipport.buildfiles import pages
from hipport.buildfiles.changes import replaced
from hipport.buildfiles.context import BuildContext
from hipport.buildfiles.guards import newline_of
from hipport.buildfiles.host_sources import has_cuda
from hipport.compat.headers import FOLDER
from hipport.text.findings import Finding, Severity

PYPROJECT, SETUP = "pyproject.toml", "setup.py"

# What setuptools passes over in a flat layout.
_NO_PACKAGE = (
    r"ci|bin|debian|docs?|documentation|manpages|news|newsfragments|changelog|(?:unit_)?tests?|examples?|scripts|tools|"
    r"utils?|python|build|dist|v?env|requirements|tasks|fabfile|site_scons|benchmarks?|exercises?|htmlcov|_.*"
)
_NO_MODULE = (
    r"setup|conftest|tests?|examples?|build|toxfile|noxfile|pavement|dodo|tasks|fabfile|[Ss][Cc]onstruct|conanfile|"
    r"manage|benchmarks?|exercises?|_.*"
)
_LAYOUT = r"\b(?:packages|py[-_]modules|package[-_]dir)\b"
_PROBLEM = f"setuptools' automatic discovery would take {FOLDER}/ for a package"


def name_packages(path: str, text: str, context: BuildContext) -> Iterator[Finding]:
    """For the root's pyproject.toml where that configures setuptools, and else for its setup.py."""
    if path not in (PYPROJECT, SETUP):
        return
    toml, setup, config = (
        context.text_of(name) if name in context.files else "" for name in (PYPROJECT, SETUP, "setup.cfg")
    )
    project = _parsed(toml) or {}
    own = _table(_table(project, "tool"), "setuptools")
    is_configured = "project" in project or bool(own)
    backend = str(_table(project, "build-system").get("build-backend", "setuptools"))
    if path != (PYPROJECT if is_configured else SETUP) or not backend.startswith("setuptools"):
        return
    is_explicit = any(re.match(_LAYOUT, key) for key in own) or re.search(
        rf"""{_LAYOUT}["'\]\s]*[=:]""", setup + config
    )
    if is_explicit or "options.packages.find" in config or not (lines := _layout(context)) or not has_cuda(context):
        return
    if not is_configured:
        # Extensions turn the discovery off, unless pyproject.toml configures the project.
        if (call := re.search(r"\bsetup\(", text)) and "setuptools" in text and "ext_modules" not in text:
            message = f"{_PROBLEM}; give setup() packages= or py_modules="
            yield replaced(*call.span(), None, pages.HELPERS, message, Severity.WARNING)
        return
    newline = newline_of(text)
    table = newline * (not text.endswith("\n")) + newline.join(["", *lines, ""])
    # Arguments that setup.py gets from elsewhere may name the packages, and the table would overrule them.
    if _parsed(text + table) is None or re.search(r"[(,]\s*\*\*\w", setup):
        message = f"{_PROBLEM}; unless setup.py names the packages, put {lines[1]} under {lines[0]}"
        yield replaced(0, 0, None, pages.HELPERS, message, Severity.WARNING)
    else:
        yield replaced(len(text), len(text), table, pages.HELPERS, f"{_PROBLEM}, so this names what it found before")


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return None


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _layout(context: BuildContext) -> tuple[str, str] | None:
    """The table and the key that say what the discovery finds. None where the helpers make no difference to it."""
    folders = {path.partition("/")[0] for path in context.files if "/" in path} - {FOLDER}
    packages = sorted(name for name in folders if name.isidentifier() and not re.fullmatch(_NO_PACKAGE, name))
    if "src" in folders or len(packages) > 1:
        return None
    if packages:
        names = [*packages, *sorted(name for name in folders if name.endswith("-stubs"))]
        patterns = [pattern for name in names for pattern in (name, f"{name}.*")]
        return "[tool.setuptools.packages.find]", f"include = {json.dumps(patterns)}"
    stems = (path.removesuffix(".py") for path in context.files if path.endswith(".py"))
    modules = [name for name in stems if name.isidentifier() and not re.fullmatch(_NO_MODULE, name)]
    return ("[tool.setuptools]", f"py-modules = {json.dumps(modules)}") if len(modules) <= 1 else None
