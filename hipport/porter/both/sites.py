"""Which forms can serve one use of a CUDA name."""

import re

from hipport.database.rows import Row
from hipport.porter.both.forms import Form, Site, is_forwarded
from hipport.porter.both.names import is_implied
from hipport.rules.analysis.branches import nvidia_only, skipped_on_host, unseen
from hipport.rules.analysis.declarations import How, declaration_at
from hipport.rules.analysis.functions import replacements, substituted, with_macros
from hipport.rules.analysis.references import Reference
from hipport.rules.unit import Unit
from hipport.syntax.code import Token

CONDITIONS = (b"if", b"elif", b"ifdef", b"ifndef", b"elifdef", b"elifndef")
_LOOKS_UP = rb"(?i)dlv?sym|procaddress|entrypoint"


def is_dead(unit: Unit, offset: int) -> bool:
    """Whether neither pass of an AMD build reads a place."""
    is_skipped = offset in unit.analysis(unseen) and offset in unit.analysis(skipped_on_host)
    return is_skipped or offset in unit.analysis(nvidia_only)


def site_of(unit: Unit, reference: Reference) -> Site:
    code, row = unit.code, reference.row
    token = Token(code.text[reference.start : reference.end], reference.start)
    before, line = code.before(token.start), code.directive_at(token.start)
    declared = None if "::" in row.cuda else declaration_at(unit, token)
    if (declared and declared.how is How.MACRO) or (line and line.keyword == b"undef"):
        return Site(row.cuda, Form.NEITHER, binds=not is_dead(unit, token.start))
    if line and _is_tested(unit, line.keyword, before):
        # Only version.h's macros are known to be defined, or not, by the time that the headers are read.
        return Site(row.cuda, Form.MACRO if row.library == "compiler" else Form.NEITHER)
    if _is_taken_as_text(unit, token, row):
        return Site(row.cuda, Form.NEITHER)
    is_free = not (declared or reference.overloaded or (line and line.keyword in CONDITIONS))
    served_by = Form.EITHER if is_free and _suits_a_declaration(unit, token, row) else Form.MACRO
    return Site(row.cuda, served_by, binds=bool(declared and declared.scope is None))


def _is_tested(unit: Unit, keyword: bytes, before: Token) -> bool:
    if before.text == b"(":
        before = unit.code.before(before.start)
    return before.text == b"defined" or keyword in CONDITIONS[2:]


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
        # A forwarder takes its arguments by value, which spoils a symbol. It cannot restore NULL beside a number that
        # is to be a dim3, and has nothing to deduce from braces.
        if call is None or unit.is_c or re.search("Symbol|Launch", row.cuda):
            return False
        return not any(code.text.startswith(b"{", start) for start, _ in call.arguments)
    return True


def is_ambiguous(unit: Unit, reference: Reference) -> bool:
    """After `using namespace cub`, a bare `BlockLoad` would find both the helper and hipCUB's own."""
    space = reference.row.cuda.rpartition("::")[0]
    is_bare = b"::" not in unit.code.text[reference.start : reference.end]
    return (
        is_bare and bool(space and unit.database.row(space.encode())) and not is_implied(reference.row, unit.database)
    )


def _is_taken_as_text(unit: Unit, token: Token, row: Row) -> bool:
    """Whether a macro makes another of CUDA's names out of this one, or looks a function up by it."""
    code = unit.code
    if code.before(token.start).text not in (b"(", b",") or code.after(token.end).text not in (b")", b","):
        return False
    opening = code.enclosing(token.start)
    call = None if opening is None else code.call_at(code.before(opening))
    macros = [macro for macro in replacements(unit, call.name.text) if b"#" in macro.body] if call else []
    if not (call and macros):
        return False
    arguments = [code.text[start:end] for start, end in call.arguments]
    words = {word for macro in macros for word in re.findall(rb"\w+", substituted(macro, arguments))}
    if any(token.text in word and unit.database.name(word) for word in words.difference(arguments)):
        return True
    return row.kind == "function" and any(re.search(_LOOKS_UP, word) for word in with_macros(unit, frozenset(words)))
