"""The project's functions by name, which side each runs on, and which of them host code calls."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hipport.rules.analysis.branches import skipped_on_host
from hipport.rules.analysis.macros import changed_macros
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.conditions import Replacement
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function
from hipport.syntax.spans import Spans

_MOST_OVERLOADS = 16
_MOST_FOLLOWED = 64
_CALLED = b"()"
_NEAR = 2048


class Located(NamedTuple):
    unit: Unit
    function: Function


def functions_by_name(unit: Unit) -> dict[bytes, list[Function]]:
    return unit.scopes.by_name


def functions_named(unit: Unit, name: bytes) -> Iterator[Located]:
    """Declarations and definitions, in a source and the headers that it reaches."""
    holders = unit.visible.holding(functions_by_name, name).in_any_order()
    return islice(
        (Located(holder, item) for holder in holders for item in holder.scopes.by_name[name]), _MOST_OVERLOADS
    )


def replacements(unit: Unit, name: bytes) -> Iterator[Replacement]:
    """What a macro is defined as, in any branch of a source and the headers that it reaches."""
    holders = unit.visible.holding(changed_macros, name).in_any_order()
    values = (change.to for holder in holders for change in changed_macros(holder)[name])
    return islice((value for value in values if isinstance(value, Replacement)), _MOST_OVERLOADS)


def substituted(macro: Replacement, arguments: Sequence[bytes]) -> bytes:
    names = re.findall(rb"\w+|\.\.\.", macro.parameters or b"")
    given = dict(zip(names, arguments, strict=False))
    if names[-1:] == [b"..."]:
        given[b"__VA_ARGS__"] = b", ".join(arguments[len(names) - 1 :])
    body = re.sub(rb"(?<!#)#\s*\w+", b"0", re.sub(rb"\s*##\s*", b"\0", macro.body))
    return re.sub(rb"\w+", lambda word: given.get(word[0], word[0]), body).replace(b"\0", b"")


def with_macros(unit: Unit, words: frozenset[bytes]) -> set[bytes]:
    """Some words, and those that the macros among them stand for."""
    found, pending = set(words), list(words)
    while pending and len(found) < len(words) + _MOST_FOLLOWED:
        new = {word for macro in replacements(unit, pending.pop()) for word in re.findall(rb"\w+", macro.body)} - found
        found |= new
        pending += new
    return found


def spaces(unit: Unit, function: Function, holder: Unit | None = None) -> set[bytes]:
    """Where a function runs. `holder` has its text, if that is what a macro has made."""
    words = unit.analysis_of(with_macros, function.qualifiers)
    said = words & {b"__host__", b"__device__", b"__global__"}
    return said or {b"__device__" if (holder or unit).scopes.runs_on_device(function) else b"__host__"}


def is_host_only(unit: Unit, function: Function) -> bool:
    return spaces(unit, function) == {b"__host__"}


def is_device_only(unit: Unit, function: Function) -> bool:
    if b"__host__" in function.qualifiers:
        return False
    return function.is_kernel or b"__host__" not in spaces(unit, function)


def is_for_both(unit: Unit, function: Function) -> bool:
    return spaces(unit, function) == {b"__host__", b"__device__"}


def _device_lambdas(unit: Unit) -> Iterator[Span]:
    code = unit.code
    for match in code.find(rb"\]\s*__device__\b(?!\s*__host__)[^{;]*\{") if b"__device__" in code.words else ():
        yield match.start(), code.pairs.get(match.end() - 1, match.end())


def never_on_host(unit: Unit) -> Spans:
    """What the host's pass leaves out of a function that it compiles."""
    return Spans([*unit.analysis(skipped_on_host), *_device_lambdas(unit)])


def host_function_at(unit: Unit, offset: int) -> Function | None:
    """The function around an offset, if only the host runs that place."""
    function = None if unit.code.directive_at(offset) else unit.scopes.function_at(offset)
    if function and is_host_only(unit, function) and offset not in unit.analysis(never_on_host):
        return function
    return None


def _says_host(unit: Unit) -> bool:
    return b"__host__" in unit.code.words


def _functions_for_both(unit: Unit) -> dict[bytes, list[Function]]:
    found: dict[bytes, list[Function]] = {}
    for function in unit.scopes.definitions if unit.visible.any(_says_host) else ():
        if is_for_both(unit, function):
            owner = function.container if function.name.text == b"operator()" else None
            found.setdefault(owner.name + _CALLED if owner else function.name.text, []).append(function)
    return found


def functions_for_both(unit: Unit) -> dict[bytes, list[Function]]:
    """The `__host__ __device__` functions that one source defines. A class's `operator()` is under `Class()`."""
    return unit.analysis(_functions_for_both)


def host_calls_reaching(unit: Unit, is_wanted: Callable[[Located], object]) -> Iterator[tuple[Token, Located]]:
    """For each wanted `__host__ __device__` function, a place where the host code of a source leads to it."""
    seen: set[bytes] = set()
    functors = (name + _CALLED for name in unit.visible.among(_functors, unit.code.words))
    for name in sorted([*unit.visible.among(functions_for_both, unit.code.words), *functors]):
        uses = (use for use in _calls_of(unit, name) if host_function_at(unit, use.start))
        if name not in seen and (use := next(uses, None)):
            seen.add(name)
            yield from ((use, reached) for reached in _reached_from(unit, name, seen) if is_wanted(reached))


def _functors(unit: Unit) -> set[bytes]:
    return {name.removesuffix(_CALLED) for name in functions_for_both(unit) if name.endswith(_CALLED)}


def _calls_of(unit: Unit, name: bytes) -> Iterator[Token]:
    """An object that is only made may be for the device, so it has to be called as well."""
    code = unit.code
    for use in code.occurrences(name.removesuffix(_CALLED)):
        if use.text == name:
            yield use
        elif made := code.match(rb"(?:<[^;()]{0,200}>)?(?:[\s&]+(\w+)|\s*[({][^;(){}]{0,200}[)}]\s*\()", use.end):
            calls = code.calls(made[1], within=(made.end(), made.end() + _NEAR)) if made[1] else ()
            function = unit.scopes.function_at(use.start)
            yield from (call.name for call in calls if function and call.opening < function.body[1])
            yield from () if made[1] else [use]


def _reached_from(unit: Unit, name: bytes, seen: set[bytes]) -> Iterator[Located]:
    names = [name]
    for name in islice(names, _MOST_FOLLOWED):
        for holder in islice(unit.visible.holding(functions_for_both, name).in_any_order(), _MOST_OVERLOADS):
            for function in functions_for_both(holder)[name][:_MOST_OVERLOADS]:
                yield Located(holder, function)
                called = unit.visible.among(functions_for_both, holder.code.words_in(*function.body)) - seen
                seen |= called
                names += sorted(called)
