"""What a port for both vendors does for the project as a whole: its headers, and the settings that it was made with."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from hipport.compat.headers import CUDA_FOLDER, FOLDER, is_helper_file, is_known, with_siblings
from hipport.database.rows import load_database
from hipport.porter.both.forms import Form, Uses, forms_of, is_served, joined
from hipport.porter.both.headers import EXTRA, headers_for, helpers_in
from hipport.porter.both.sorting import sorted_out
from hipport.project.git import submodules
from hipport.project.neighbours import TreeFiles
from hipport.project.settings_file import MADE_WITH, made_with_text
from hipport.project.workers import FileResult
from hipport.settings import Settings
from hipport.text import suffixes
from hipport.text.findings import Finding, Severity

if TYPE_CHECKING:
    from hipport.project.tree import Tree

_NOT_IGNORED = b"# The AMD build needs all of these, whatever else the project ignores.\n!*\n__pycache__/\n"


def settle(
    results: dict[str, FileResult],
    port_again: Callable[[str, Mapping[str, Form]], FileResult],
    tree: "Tree",
    settings: Settings,
) -> None:
    """Add the headers to the results. The sources that have hoped for more than those can serve are ported again."""
    database = load_database(settings.mappings)
    each = {name: result.uses for name, result in results.items() if result.uses}
    read_with_headers = _reached(results, joined(each.values()).readers)
    parts = [own if name in read_with_headers else own._replace(forbidden=frozenset()) for name, own in each.items()]
    uses = joined([*parts, *_of_unported(tree, settings, results, read_with_headers)])
    forms = forms_of(uses, database)
    for name, own in each.items():
        if any(is_served(site, None) and not is_served(site, forms) for site in own.sites):
            results[name] = port_again(name, forms)
    names = set(tree.names)
    present = (name.removeprefix(f"{CUDA_FOLDER}/") for name in names if name.startswith(f"{CUDA_FOLDER}/"))
    files, helpers = headers_for(uses, forms, database, settings, present)
    files |= {MADE_WITH: made_with_text(settings, tree.root), f"{FOLDER}/.gitignore": _NOT_IGNORED}
    if EXTRA in names:
        helpers += with_siblings(filter(is_known, helpers_in(tree.read(EXTRA).data)))
    for name, data in files.items():
        is_current = name in names and tree.read(name).data.splitlines() == data.splitlines()
        results[name] = FileResult(None if is_current else data, [], Counter(), tuple(helpers))
    for folder in absent_submodules(tree) if MADE_WITH in names and "outside-tree" not in settings.ignore else ():
        message = "this submodule is not checked out, so the headers lose the names that only it uses"
        results[folder] = FileResult(
            None, [Finding("outside-tree", Severity.WARNING, folder, 1, 1, message)], Counter(), ()
        )


def absent_submodules(tree: "Tree") -> list[str]:
    folders = submodules(tree.root)
    return [folder for folder in folders if not any(name.startswith(f"{folder}/") for name in tree.names)]


def _reached(results: Mapping[str, FileResult], roots: frozenset[str]) -> set[str]:
    found, pending = set(roots), list(roots)
    while pending:
        new = {name for name in results[pending.pop()].includes if name in results} - found
        found |= new
        pending += new
    return found


def _of_unported(
    tree: "Tree", settings: Settings, ported: Mapping[str, FileResult], readers: set[str]
) -> Iterator[Uses]:
    """HIP sources and excluded headers stay as they are, and their names must keep HIP's meaning."""
    names = [name for name in tree.names if name not in tree.links and not is_helper_file(name)]
    roots = {*filter(suffixes.is_hip, names), *(readers if settings.exclude else ())}
    files = TreeFiles(names, tree.read, settings)
    seen = set(ported)
    for root in sorted(roots):
        for unit in files.next_unit(root).visible:
            if unit.source.path not in seen:
                seen.add(unit.source.path)
                uses = sorted_out(unit, [], None).uses
                yield Uses(forbidden=uses.forbidden, foreign=uses.foreign, withheld=uses.withheld)
