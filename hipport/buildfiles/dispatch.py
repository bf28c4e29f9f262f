"""Recognise build files, and hand each to the porter for its language."""

from collections.abc import Iterable

from hipport.buildfiles import kinds
from hipport.buildfiles.changes import placed
from hipport.buildfiles.context import BuildContext, as_text
from hipport.buildfiles.pages import RULES
from hipport.text.findings import Finding
from hipport.text.source import Source

__all__ = ["RULES", "BuildContext", "check_build_file", "is_build_file"]


def is_build_file(relative_path: str) -> bool:
    tests = (kinds.is_makefile, kinds.is_cmake, kinds.is_python, kinds.is_pyproject, kinds.is_script)
    return any(test(relative_path) for test in tests)


def check_build_file(source: Source, context: BuildContext) -> Iterable[Finding]:
    """The findings of one build file, in the order in which their edits count."""
    return placed(source, _changes(source.path, as_text(source), context))


def _changes(path: str, text: str, context: BuildContext) -> Iterable[Finding]:
    # Each porter is loaded when a file needs it: the filter, which must start quickly, needs none.
    if kinds.is_makefile(path):
        from hipport.buildfiles.make.porter import port_makefile

        return port_makefile(path, text, context)
    if kinds.is_cmake(path):
        from hipport.buildfiles.cmake.porter import port_cmake

        return port_cmake(path, text, context)
    if kinds.is_python(path):
        from hipport.buildfiles.python.porter import port_python

        return port_python(path, text, context)
    if kinds.is_pyproject(path):
        from hipport.buildfiles.python.discovery import name_packages
        from hipport.buildfiles.python.pyproject import port_pyproject

        return [*port_pyproject(text), *name_packages(path, text, context)]
    from hipport.buildfiles.scripts import check_script

    return check_script(text)
