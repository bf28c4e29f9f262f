"""What a port for both vendors does for the project as a whole: its headers, and the settings that it was made with."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from hipport.compat.headers import CUDA_FOLDER, is_known, with_siblings
from hipport.database.rows import load_database
from hipport.porter.both.forms import Form, forms_of, is_served, joined
from hipport.porter.both.headers import EXTRA, headers_for, helpers_in
from hipport.project.settings_file import MADE_WITH, made_with_text
from hipport.project.workers import FileResult
from hipport.settings import Settings
from hipport.text.source import Source


def settle(
    results: dict[str, FileResult],
    port_again: Callable[[str, Mapping[str, Form]], FileResult],
    names: Sequence[str],
    read: Callable[[str], Source],
    settings: Settings,
) -> None:
    """Add the headers to the results. The sources that have hoped for more than those can serve are ported again."""
    database = load_database(settings.mappings)
    each = {name: result.uses for name, result in results.items() if result.uses}
    uses = joined(each.values())
    forms = forms_of(uses, database)
    for name, own in each.items():
        if any(is_served(site, None) and not is_served(site, forms) for site in own.sites):
            results[name] = port_again(name, forms)
    present = (name.removeprefix(f"{CUDA_FOLDER}/") for name in names if name.startswith(f"{CUDA_FOLDER}/"))
    files, helpers = headers_for(uses, forms, database, settings, present)
    if EXTRA in names:
        helpers += with_siblings(filter(is_known, helpers_in(read(EXTRA).data)))
    for name, data in (files | {MADE_WITH: made_with_text(settings)}).items():
        is_current = name in names and read(name).data.splitlines() == data.splitlines()
        results[name] = FileResult(None if is_current else data, [], Counter(), tuple(helpers))
