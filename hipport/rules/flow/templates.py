"""What a template's parameters are seen to be in the source that defines it."""

from collections.abc import Iterator
from itertools import islice

from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import INT, Type, split_list
from hipport.rules.flow.functions import head_of
from hipport.rules.flow.reader import Names, Reader
from hipport.rules.flow.resolving import declared, resolve, template_argument
from hipport.rules.flow.symbols import Callee, Parameter
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.text import suffixes

_MOST_USES = 48
_DEEPEST = 3
_ARRAY_OR_ARGUMENT = rb"((?:\w+\s+)?\w+)\s*\*+\s*[\w)]|<\s*([\w:]+(?:\s+\w+)?)\s*[>,]"


def _uses(unit: Unit, name: bytes, definition: int) -> Iterator[tuple[int, list[bytes]]]:
    """Where a template is named, with the arguments that are written there."""
    code = unit.code
    for token in islice(code.occurrences(name), _MOST_USES):
        opening = code.match(rb"\s*<(?!\s*<)", token.end)
        end = code.angle_end(opening.end() - 1) if opening else None
        if token.start != definition:
            yield token.start, split_list(code.text[opening.end() : end - 1]) if opening and end else []


def open_names(reader: Reader, callee: Callee) -> tuple[Names, Type]:
    """For reading a function as it stands: its templates' parameters, and the record that it belongs to.

    An open type's `arguments` are the types that it may be. A setting's parts are the values that it takes.
    """
    names: Names = {}
    record = next((item for item in declared(callee.unit, callee.owner) if item.kind == "record"), None)
    outer = record.parameters if record else ()
    own = [item for item in callee.unit.analysis_of(head_of, callee.function).template if item not in outer]
    for name, parameters in ((callee.owner, outer), (callee.function.name.text, own)):
        uses = list(_uses(callee.unit, name, callee.function.name.start)) if parameters else []
        for position, parameter in enumerate(parameters):
            if parameter.is_type:
                seen = tuple(dict.fromkeys(_types(reader, callee.unit, uses, position, parameter)))
                names[parameter.name] = Type("open", name=parameter.name, arguments=seen, alias=parameter.name)
            else:
                texts = [given[position] if position < len(given) else parameter.default for _, given in uses if given]
                values = (template_argument(reader, text, {}) for text in dict.fromkeys(texts or [parameter.default]))
                parts = [reader.terms.number(value) for value in values if isinstance(value, int)]
                setting = reader.terms.new("given", list(dict.fromkeys(parts)), INT, made_of.SETTING)
                names[parameter.name] = reader.holding(setting)
    arguments = tuple(meaning if isinstance(meaning := names[item.name], Type) else None for item in outer)
    return names, Type("record", name=callee.owner, arguments=arguments) if record else Type()


def _types(
    reader: Reader, unit: Unit, uses: list[tuple[int, list[bytes]]], position: int, parameter: Parameter, depth: int = 0
) -> Iterator[Type | None]:
    """None stands for any type. Where one is deduced, it may be any that the using function has arrays of."""
    if not uses and suffixes.may_be_included(unit.source.path):
        yield None
    if parameter.default:
        yield resolve(reader, parameter.default, {})
    for offset, given in uses:
        user = unit.scopes.function_at(offset)
        template = unit.analysis_of(head_of, user).template if user else ()
        texts = given[position : position + 1]
        if user and not texts:
            found = pattern_for(_ARRAY_OR_ARGUMENT).findall(unit.code.statements, user.start, user.body[1])
            texts = list(dict.fromkeys(first or second for first, second in found))[:_MOST_USES]
        elif not texts and (call := unit.code.match(rb"\w+\s*\(([^;{]*)", offset)):
            texts = [text.partition(b"*")[0] for text in split_list(call[1])]
        for text in texts:
            inner = next((at for at, item in enumerate(template) if item.name in text.split()), None)
            if user is None or inner is None:
                type_ = resolve(reader, text, {})
                yield None if text == b"scalar_t" and b"AT_DISPATCH_FLOATING" not in unit.code.text else type_
            elif depth < _DEEPEST:
                outer = list(_uses(unit, user.name.text, user.name.start))
                yield from _types(reader, unit, outer[: _MOST_USES >> 2 * depth], inner, template[inner], depth + 1)
