"""What a call in host code reaches: the project's functions and lambdas, or a library's generator or stream."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hipport.rules.analysis import generators
from hipport.rules.analysis.functions import functions_named, is_device_only
from hipport.rules.analysis.places import Effects, Names, Place
from hipport.rules.analysis.types import classes, meanings, type_parameters
from hipport.rules.analysis.variables import Variable, class_of, head_of, return_type
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.lexer import Span
from hipport.syntax.scopes import Function


class Body(NamedTuple):
    """Of a function or a lambda."""

    parameters: Span
    statements: Span


class Call(NamedTuple):
    first: Token
    name: bytes
    place: Place
    """Of the callee."""
    is_method: bool
    kinds: set[bytes]
    """The types that the first name may have."""
    found: tuple[Unit, Variable] | None
    arguments: list[Span]

    @property
    def calls_variable(self) -> bool:
        return self.found is not None and not self.is_method and not _is_prototype(*self.found)


def _is_prototype(unit: Unit, variable: Variable) -> bool:
    """`float next(int);` reads like a variable, and `Engine e(seed);` like a function."""
    is_listed = any(item.name == variable.name for item in unit.scopes.by_name.get(variable.name.text, ()))
    if not is_listed or variable.type_name in generators.ENGINES | generators.DISTRIBUTIONS:
        return False
    return not unit.code.match(rb"\(\s*[-.\d]", variable.end)


def takes_reference(targets: list[tuple[Unit, Body]], index: int) -> bool:
    lists = ((holder, holder.code.split(*target.parameters)) for holder, target in targets)
    return any(b"&" in holder.code.text[slice(*spans[index])] for holder, spans in lists if index < len(spans))


def gives_object(names: Names, call: Call) -> bool:
    results = (return_type(*item) for item in functions_named(names.unit, call.name))
    texts = {call.name.removeprefix(b"make_"), *filter(None, results)}
    return names.is_class({head_of(meaning) for text in texts for meaning in meanings(names.unit, text)})


def result_of(names: Names, call: Call) -> Place:
    """A free function that returns a reference or a pointer is taken to give one object. `@` starts a temporary."""
    found = () if call.is_method else functions_named(names.unit, call.name)
    is_shared = any(holder.code.before(item.name.start).text in (b"&", b"*") for holder, item in found)
    return (b"::%s()" % call.name,) if is_shared else (b"@%d" % call.first.start, call.name)


def bodies_of(names: Names, call: Call) -> Iterator[tuple[Unit, Body]]:
    if call.calls_variable and call.found:
        holder, variable = call.found
        if head := holder.code.match(rb"=\s*\[[^]]*\]\s*(\()?", variable.end):
            past = holder.code.pairs.get(head.start(1), head.end()) if head[1] else head.end()
            if (body := holder.code.statements.find(b"{", past)) in holder.code.pairs:
                yield holder, Body((head.end(), past), (body, holder.code.pairs[body] + 1))
            return
    is_typed = (call.is_method or call.calls_variable) and len(call.place) <= 3 and call.kinds - {b"auto"}
    name = b"operator()" if call.calls_variable else call.name
    if call.first.text.startswith(b"std::") and not call.is_method:
        return
    found = list(functions_named(names.unit, name))
    of_class = [item for item in found if is_typed and item.function.is_defined and class_of(*item) in call.kinds]
    is_declared = is_typed and any(class_of(*item) in call.kinds and not _is_virtual(*item) for item in found)
    for holder, function in of_class if of_class or is_declared else found:
        if function.is_defined and not is_device_only(holder, function):
            owner = class_of(holder, function)
            if call.calls_variable:
                is_meant = owner in call.kinds
            elif call.is_method:
                is_meant = bool(owner) and not (is_typed and _rules_out(call))
            else:
                qualifier = call.first.text.split(b"::")[-2:-1]
                is_meant = not function.is_member or owner in qualifier or not qualifier
            count = len(holder.code.split(*function.parameters))
            has_defaults = re.search(rb"=|\.\.\.|^\s*void\s*$", holder.code.text[slice(*function.parameters)])
            if is_meant and (count == len(call.arguments) or has_defaults):
                yield holder, Body(function.parameters, function.body)


def _is_virtual(unit: Unit, function: Function) -> bool:
    return b"virtual" in unit.code.words_in(function.start, function.name.start)


def _rules_out(call: Call) -> bool:
    """Whether the object is one of the standard library's, whose methods are not the project's."""
    return bool(call.found and call.found[1].type.startswith(b"std::") and b"*" not in call.place[-2:])


def seen_by_caller(names: Names, call: Call, places: set[Place]) -> Iterator[Place]:
    for root, *rest in places:
        if root == b"this" and (call.is_method or call.calls_variable):
            yield (*(call.place[:-1] if call.is_method else call.place), *rest[1:])
        elif root == b"this" and names.unit.visible.has(classes, call.name):
            continue  # A constructor's object is new.
        elif not root.isdigit():
            yield (root, *rest)
        elif int(root) < len(call.arguments):
            given = names.place(call.arguments[int(root)])
            yield (*given[:-1], *rest[1:]) if given[-1] == b"&" else (*given, *rest)


def add_unread_call(names: Names, call: Call, effects: Effects) -> None:
    """A callee with no body to read."""
    count = len(call.arguments)
    if call.is_method:
        is_stream = not call.kinds.isdisjoint(generators.STREAMS) or call.place[0] == b"::cin"
        if generators.sounds_like_generator(call.name) or (is_stream and call.name in generators.STREAM_METHODS):
            effects.advance(call.place[:-1])
        else:
            (effects.changes if call.name in generators.CHANGING_METHODS else effects.reads).add(call.place[:-1])
    elif call.calls_variable:
        _object_call(names, call, effects)
    elif call.name in generators.SHARED_STATE:
        effects.advance((b"::" + generators.SHARED_STATE[call.name],))
    elif generators.STATE_ARGUMENT.get(call.name, count) < count:
        given = names.place(call.arguments[generators.STATE_ARGUMENT[call.name]])
        effects.advance(given[:-1] if given[-1] == b"&" else (*given, b"*"))
    elif call.name in generators.PARSERS and count > 1:
        text, end = map(names.place, call.arguments[:2])
        if end == (*text, b"&"):
            effects.advance(text)
    elif count == 1 and call.place[-1] in generators.DISTRIBUTIONS:  # a temporary
        effects.advance(names.place(call.arguments[0]))
    elif call.name in names.unit.analysis(generators.pointers_to_sources) or (
        generators.sounds_like_generator(call.name) and not call.first.text.startswith(b"std::")
    ):
        effects.advance((b"::" + call.name,))


def _object_call(names: Names, call: Call, effects: Effects) -> None:
    given = [names.place(span) for span in call.arguments]
    is_open = not call.kinds.isdisjoint((b"auto", b"function", *type_parameters(names.unit)))
    is_distribution = not call.kinds.isdisjoint(generators.DISTRIBUTIONS)
    if len(given) == 1 and (is_distribution or (is_open and _is_engine(names, call.arguments[0], given[0]))):
        effects.advance(given[0])
    elif not given and (is_open or holds_engines(call.found)):
        effects.advance(call.place)


def holds_engines(found: tuple[Unit, Variable] | None) -> bool:
    """Whether a variable is an engine, points to one, or is a container of them."""
    texts = meanings(found[0], found[1].type) if found else ()
    return any(word in generators.ENGINES for text in texts for word in re.findall(rb"\w+", text))


def _is_engine(names: Names, span: Span, place: Place) -> bool:
    found = names.variable(names.text(span), span[0])
    return bool(found and found[1].type_name in generators.ENGINES) or generators.sounds_like_generator(place[-1])
