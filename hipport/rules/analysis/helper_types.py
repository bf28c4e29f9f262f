"""The variables and aliases whose CUDA type becomes a type of hipport's, and not HIP's."""

from collections.abc import Iterator
from typing import NamedTuple

from hipport.rules.analysis.own_branches import is_compiled
from hipport.rules.analysis.references import references
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.scopes import Function

_DECLARATOR = rb"(?>(?:\s|[*&]|\bconst\b|\bvolatile\b|\b__restrict_*\b)*)([A-Za-z_]\w*+)(?!\s*::)"
_LONGEST_ALIAS_CHAIN = 4


class HelperTyped(NamedTuple):
    """For each name, the CUDA type."""

    local: dict[tuple[Function, bytes], str]
    shared: dict[bytes, str]
    """Globals, members and aliases, which other files may use too."""


def helper_typed(unit: Unit, compiled: bool) -> HelperTyped:
    """Those in the code that a ported build compiles, or those in the rest."""
    code = unit.code
    found = HelperTyped({}, {})
    typed = (item for item in unit.analysis(references) if item.row.kind == "type" and item.row.is_helper)
    uses = [(Token(code.text[item.start : item.end], item.start), item.row.cuda) for item in typed]
    borrowed = unit.visible.included.among(_direct_aliases, code.words) if unit.project_includes else set()
    uses += [(use, next(unit.visible.values(_direct_aliases, use.text))) for use in code.occurrences(*borrowed)]
    for _ in range(_LONGEST_ALIAS_CHAIN):
        aliases = {}
        for use, cuda in (item for item in uses if is_compiled(unit, item[0].start) == compiled):
            alias = _alias_of(unit, use)
            aliases.update({alias: cuda} if alias and alias not in found.shared else {})
            function = unit.scopes.function_at(use.start)
            for name in [alias] if alias else _declared(unit, use):
                if function and not alias:
                    found.local[function, name] = cuda
                else:
                    found.shared[name] = cuda
        uses = [(use, aliases[use.text]) for use in code.occurrences(*aliases)]
    return found


def shared_helper_typed(unit: Unit) -> dict[bytes, str]:
    return unit.analysis_of(helper_typed, True).shared


def _direct_aliases(unit: Unit) -> dict[bytes, str]:
    typed = (item for item in unit.analysis(references) if item.row.kind == "type" and item.row.is_helper)
    typed = (item for item in typed if is_compiled(unit, item.start))
    named = ((_alias_of(unit, Token(unit.code.text[start:end], start)), row.cuda) for start, end, row, _ in typed)
    return {alias: cuda for alias, cuda in named if alias}


def _alias_of(unit: Unit, use: Token) -> bytes | None:
    """The name that a `#define`, `using` or `typedef` gives to this mention of a type."""
    code = unit.code
    before = code.before(use.start)
    if not before.text and not code.after(use.end).text and (macro := code.macro_at(use.start)):
        return macro.name
    if before.text == b"=" and code.before((name := code.before(before.start)).start).text == b"using":
        return name.text
    return next(_declared(unit, use), None) if before.text == b"typedef" else None


def _declared(unit: Unit, use: Token) -> Iterator[bytes]:
    """The variables that are declared with a mention of a type. A function's parameters end it at the first."""
    code = unit.code
    after = code.after(use.end)
    offset = (code.angle_end(after.start) if after.text == b"<" else None) or use.end
    is_parameter = (opening := code.enclosing(use.start)) is not None and code.text[opening] == ord("(")
    while (name := code.match(_DECLARATOR, offset)) and not code.match(rb"\s*\([^;]{0,400}?\)\s*\{", name.end()):
        yield name[1]
        more = None if is_parameter else code.match(rb"[^;,(){}]*(?:\{\s*\w*\s*\}\s*)?,", name.end())
        if more is None:
            return
        offset = more.end()
