"""Every place where a source means something of CUDA's, as opposed to a name of its own that is spelled alike."""

from collections.abc import Iterator
from typing import NamedTuple

from hipport.database.rows import Row
from hipport.rules.analysis.branches import native_conditions
from hipport.rules.analysis.declarations import (
    Declaration,
    How,
    candidates,
    declaration_at,
    declarations,
    global_declarations,
)
from hipport.rules.analysis.namespaces import QUALIFIED, cuda_aliases, is_declared, opened_namespaces, passes_on
from hipport.rules.analysis.own_branches import compiled_with, is_renamed, shelved
from hipport.rules.unit import Unit, uses_device_language
from hipport.syntax.code import Token
from hipport.syntax.spans import Spans
from hipport.text import suffixes


class Reference(NamedTuple):
    start: int
    end: int
    row: Row
    overloaded: bool = False
    """The project declares a function or macro of this name too."""


def _mentions_cuda(unit: Unit) -> bool:
    if unit.has_device_code or b"dim3" in unit.code.words:
        return True
    includes = (include for include in unit.code.includes if include not in unit.project_includes)
    if any(unit.database.header(include.path) or include.path.startswith("hip/") for include in includes):
        return True
    return any(not item.row.is_generic for item in unit.analysis(all_references))


def includes_cuda(unit: Unit) -> bool:
    return any(unit.database.header(item.path) for item in unit.code.includes if item not in unit.project_includes)


def meets_clang(unit: Unit) -> bool:
    """Whether hipcc may compile a source's host code, where nvcc had g++ do that."""
    if unit.is_cuda_file or unit.context.inherited.meets_clang or unit.analysis(compiled_for_device):
        return True
    return unit.visible.any(includes_cuda)


def compiled_for_device(unit: Unit) -> bool:
    """Whether a source is CUDA for the GPU compiler, as opposed to host code or no CUDA at all."""
    path = unit.source.path
    if unit.has_device_code:
        return True
    if unit.is_cuda_file or suffixes.has_suffix(path, suffixes.CUDA_HEADERS):
        return unit.visible.any(_mentions_cuda)
    return not suffixes.is_host_source(path) and unit.visible.any(uses_device_language)


def references(unit: Unit) -> list[Reference]:
    """The references of a source, in order."""
    found = unit.analysis(all_references)
    if unit.analysis(compiled_for_device):
        return found
    return [item for item in found if not item.row.is_generic or _can_only_be_cuda(unit, item.row)]


def _can_only_be_cuda(unit: Unit, row: Row) -> bool:
    """Whether a generic name in a file that shows no sign of CUDA would otherwise go silently wrong."""
    if unit.visible.has(global_declarations, row.cuda.encode()):
        return False
    if row.cuda in ("min", "max"):
        # A C++ file may be compiled with `-x cu`, and the overloads are hidden from other compilers.
        is_from_std = unit.visible.any(_says_using)
        return (unit.analysis(_mentions_cuda) and not unit.is_c) or (unit.is_cuda_file and not is_from_std)
    return row.kind == "variable"


def _says_using(unit: Unit) -> bool:
    return b"using" in unit.code.words


def all_references(unit: Unit) -> list[Reference]:
    """The references that a source would have if the GPU compiler read it."""
    qualified = list(_qualified_references(unit))
    starts = {item.start for item in qualified}
    plain = (_plain_reference(unit, token) for token in unit.analysis(candidates) if token.start not in starts)
    idle = unit.analysis(_idle_definitions)
    return sorted(
        (item for item in [*qualified, *plain] if item and item.start not in idle), key=lambda item: item.start
    )


def _idle_definitions(unit: Unit) -> Spans:
    """The project's own macros for CUDA's names, in HIP branches that are off. They are right as they stand."""
    off = unit.analysis(shelved)
    macros = (macro for macro in unit.code.macros if macro.start in off) if any(off) else ()
    return Spans((macro.start, macro.end) for macro in macros if is_renamed(unit, macro.name))


def _visible_declarations(unit: Unit) -> dict[bytes, set[Declaration]]:
    """The live, global declarations of a source's words, there and in the project headers that it reaches."""
    found = {}
    reached = unit.analysis(compiled_with)
    for name in reached.among(global_declarations, unit.code.words):
        certain = unit.always_visible.values(global_declarations, name)
        doubtful = (reached - unit.always_visible).values(global_declarations, name)
        found[name] = {item for items in certain for item in items}
        found[name].update(item._replace(is_certain=False) for items in doubtful for item in items)
    return found


def _plain_reference(unit: Unit, token: Token) -> Reference | None:
    row = unit.database.name(token.text)
    if row is None or not _stands_as(unit, token, row):
        return None
    if row.kind == "macro" and token.start in unit.analysis(native_conditions) and not _is_either_compiler(unit, token):
        return None
    relevant = unit.analysis(_visible_declarations).get(token.text, set())
    if own := unit.analysis(declarations).get(token.text):
        if token.start in own.hidden_in and not _escapes(unit, token):
            return None
        if (this := own.at.get(token.start)) and this.scope is None:
            if row.is_helper and row.kind != "function":
                return None  # a helper's qualified name cannot be declared
            if this.how is How.MACRO and unit.code.after(token.end).text == row.hip.encode():
                return None  # renaming `#define cudaX hipX` would wipe out HIP's own macro
            relevant = relevant | {this}  # a fallback that is never compiled still has to stay well formed
    if any(_is_own(unit, row, declaration) for declaration in relevant):
        return None
    overloaded = row.kind == "function" and any(item.how in (How.FUNCTION, How.MACRO) for item in relevant)
    return Reference(token.start, token.end, row, row.is_helper and (overloaded or _has_forwarder(unit, row)))


def _is_either_compiler(unit: Unit, token: Token) -> bool:
    """`defined(__NVCC__) || defined(__HIPCC__)` holds for nvcc's host files, and has to for the port's."""
    line = unit.code.directive_at(token.start)
    if token.text != b"__NVCC__" or line is None or unit.is_cuda_file:
        return False
    text = unit.code.text[line.rest : line.end]
    return (b"__HIPCC__" in text or b"__HIP__" in text) and b"&&" not in text and b"!" not in text


def _escapes(unit: Unit, token: Token) -> bool:
    """`cudaError other;` and `::cudaFree(p)` mean CUDA's even where a variable or a method hides the name."""
    return unit.code.before(token.start).text == b"::" or unit.code.after(token.end).is_name


def _has_forwarder(unit: Unit, row: Row) -> bool:
    """Whether an earlier port of a part of the project has found this helper overloaded."""
    guard = b"HIPPORT_HAS_" + row.hip.replace("::", "_").encode()
    return unit.visible.has(_forwarder_guards, guard)


def _forwarder_guards(unit: Unit) -> set[bytes]:
    words = unit.code.words if b"HIPPORT_HAS_" in unit.code.text else ()
    return {word for word in words if word.startswith(b"HIPPORT_HAS_")}


def _stands_as(unit: Unit, token: Token, row: Row) -> bool:
    """Whether the tokens around a name let it be what the row describes."""
    code = unit.code
    before = code.before(token.start)
    is_member = before.text == b"." or (before.text == b"->" and not _follows_trailing_arrow(row))
    if is_member or row.kind == "member":
        return is_member and row.kind == "member"
    if _is_qualified(unit, before) or (before.text == b"##" and row.is_helper):
        return False
    if row.kind == "namespace":
        return _names_a_namespace(unit, token, before)
    if row.kind == "function" and row.is_generic and code.after(token.end).text not in (b"(", b"<"):
        # `#define SHUFFLE f` and `&f` name a function too, but a variable called `min` does not.
        return row.is_helper and before.text == b"" and code.after(token.end).text == b""
    return not (row.kind == "variable" and code.after(token.end).text in (b"(", b"="))


def _follows_trailing_arrow(row: Row) -> bool:
    """A member is hardly ever named like one of CUDA's types, so in `auto f() -> cudaError_t` it is the type."""
    return row.kind == "type" and row.cuda != "cudaError"


def _is_qualified(unit: Unit, before: Token) -> bool:
    """Whether a name follows `Something::`. An enum's own name is no qualifier, nor is the global `::`."""
    if before.text != b"::":
        return False
    owner = unit.code.before(before.start)
    if owner.end != before.start or not (owner.is_name or owner.text == b">"):
        return False
    row = unit.database.name(owner.text)
    return not (row and row.kind == "type") and owner.text not in (b"return", b"else", b"case")


def _names_a_namespace(unit: Unit, token: Token, before: Token) -> bool:
    code = unit.code
    if token.text == b"cuda" and is_declared(unit, token.text):
        return False
    if before.text == b"::":
        before = code.before(before.start)
    is_alias = before.text == b"=" and code.before(code.before(before.start).start).text == b"namespace"
    after = code.after(token.end).text
    return after == b"::" or is_alias or (before.text == b"namespace" and after != b"=")


def _is_own(unit: Unit, row: Row, declaration: Declaration) -> bool:
    """Whether a global declaration makes a name the project's."""
    if row.hip == row.cuda and row.status == "ok":
        return declaration.is_certain and (declaration.how is How.MACRO or row.kind != "function")
    if row.is_blocked:
        return declaration.defines or declaration.how is not How.FUNCTION
    if not declaration.is_certain:
        return False
    if declaration.how is How.CLASS:
        return True
    if declaration.how is How.OTHER:
        return row.kind not in ("type", "constant") or row.is_helper or row.is_generic
    if row.is_helper:
        return row.kind != "function"
    # What is left is renamed at its declaration too, which is right for a prototype, an overload or a fallback.
    return declaration.how is How.FUNCTION and declaration.defines and row.library not in unit.analysis(_libraries)


def _libraries(unit: Unit) -> set[str]:
    """The libraries whose headers a source reaches. nvcc includes the runtime's unasked."""
    return {"runtime", "intrinsics", "math", "warp", *unit.visible.union(_own_libraries)}


def _own_libraries(unit: Unit) -> set[str]:
    return {row.library for include in unit.code.includes if (row := unit.database.header(include.path))}


def _qualified_references(unit: Unit) -> Iterator[Reference]:
    """Names with a row of two or more parts, reached in full, through an alias or through a using-directive."""
    database, code = unit.database, unit.code
    meanings = {root: root for root in database.qualified if root in code.words}
    implied = {name: space + b"::" + name for space in opened_namespaces(unit) for name in database.qualified[space]}
    aliases = cuda_aliases(unit)
    own: set[bytes] = set()
    if unit.context.inherited.opened:  # Another of its includers may not open them, and mean the project's.
        own = unit.visible.among(_own_members, code.words.intersection(implied))
    meanings |= {name: meaning for name, meaning in implied.items() if name not in own} | aliases
    for token in code.occurrences(*meanings):
        before = code.before(token.start)
        chain = code.match(QUALIFIED, token.start)
        if chain is None or before.text in (b".", b"->"):
            continue
        if token.text in implied and token.text not in aliases and _is_hidden(unit, token):
            continue
        start = _start_of_passed_name(unit, token, before) if _is_qualified(unit, before) else token.start
        if start is None or (start < token.start and token.text not in implied):
            continue
        name = meanings[token.text]
        found = None
        if token.text in implied and token.text not in aliases and (row := database.row(name)):
            found = Reference(start, token.end, row)
        for part in code.find(rb"\w+", (token.end, chain.end())):
            name += b"::" + part[0]
            if row := database.row(name):
                found = Reference(start, part.end(), row)
        if found:
            yield found


def _own_members(unit: Unit) -> set[bytes]:
    return set(unit.analysis(_member_declarations))


def _member_declarations(unit: Unit) -> dict[bytes, bool]:
    """The names that one source declares, of those that a namespace with rows has too, and if only as plain aliases."""
    code, found = unit.code, dict[bytes, bool]()
    for token in code.occurrences(*(name for names in unit.database.qualified.values() for name in names)):
        if declaration_at(unit, token):
            before = code.before(token.start)
            is_alias = before.text == b">" or (before.text == b"using" and code.before(before.start).text != b">")
            found[token.text] = is_alias and found.get(token.text, True)
    return found


def _is_hidden(unit: Unit, token: Token) -> bool:
    """An alias takes no arguments, so in `typedef WarpReduce<int> WarpReduce;` the first is still CUB's."""
    is_alias = unit.analysis(_member_declarations).get(token.text)
    return is_alias is not None and not (is_alias and unit.code.after(token.end).text == b"<")


def _start_of_passed_name(unit: Unit, token: Token, before: Token) -> int | None:
    """Where `own::Name` starts, if the project's namespace has that name only from a using-directive."""
    owner = unit.code.before(before.start)
    if not passes_on(unit, owner.text) or unit.visible.has(_own_members, token.text):
        return None
    while (colons := unit.code.before(owner.start)).text == b"::" and _is_qualified(unit, colons):
        owner = unit.code.before(colons.start)
    return owner.start
