"""What a template's parameters are seen to be in the source that defines it."""

from itertools import islice

from hipport.rules.analysis.values import constant
from hipport.rules.flow import terms as made_of
from hipport.rules.flow.datatypes import INT, Type, split_list
from hipport.rules.flow.functions import head_of
from hipport.rules.flow.reader import Names, Reader
from hipport.rules.flow.resolving import declared, record_named, resolve, template_argument
from hipport.rules.flow.symbols import Callee, Parameter, symbols
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for
from hipport.syntax.scopes import Function
from hipport.text import suffixes

_MOST_USES = 48
_DEEPEST = 3
_ARRAY_OR_ARGUMENT = rb"\b((?:\w++\s++)?\w++)\s*+\*+\s*[\w)]|<\s*([\w:]+(?:\s+\w+)?)\s*[>,]"


def _uses(unit: Unit, name: bytes) -> list[tuple[int, list[bytes]]]:
    """Where a template is named, other than to declare it, with the arguments that are written there."""
    code, found = unit.code, []
    heads = {item.name.start for item in unit.scopes.by_name.get(name, ()) if _declares_template(unit, item)}
    for token in islice((token for token in code.occurrences(name) if token.start not in heads), _MOST_USES):
        opening = code.match(rb"\s*<(?!\s*<)", token.end)
        end = code.angle_end(opening.end() - 1) if opening else None
        found.append((token.start, split_list(code.text[opening.end() : end - 1]) if opening and end else []))
    return found


def _declares_template(unit: Unit, function: Function) -> bool:
    return function.is_defined or bool(unit.analysis_of(head_of, function).template)


def _element_types(unit: Unit, function: Function) -> list[bytes]:
    found = pattern_for(_ARRAY_OR_ARGUMENT).findall(unit.code.statements, function.start, function.body[1])
    return list(dict.fromkeys(first or second for first, second in found))[:_MOST_USES]


def _outer_arrays(unit: Unit) -> list[bytes]:
    """The same for the members and variables outside functions."""
    texts = (item.text for items in unit.analysis(symbols).values() for item in items if item.kind == "variable")
    return list(dict.fromkeys(text.partition(b"*")[0] for text in texts if b"*" in text))[:_MOST_USES]


def is_generic(unit: Unit, function: Function) -> bool:
    records = declared(unit, function.container.name) if function.container else ()
    return b"template" in function.qualifiers or any(item.parameters for item in records)


def open_names(reader: Reader, callee: Callee) -> tuple[Names, Type]:
    """For reading a function as it stands: its templates' parameters, and the record that it belongs to.

    An open type's `arguments` are the types that it may be. A setting's parts are the values that it is seen to take,
    and its name is `open` if it may take others.
    """
    names: Names = {}
    record = record_named(callee.unit, callee.owner)
    outer = record.parameters if record else ()
    own = [item for item in callee.unit.analysis_of(head_of, callee.function).template if item not in outer]
    for name, parameters in ((callee.owner, outer), (callee.function.name.text, own)):
        uses = callee.unit.analysis_of(_uses, name) if parameters else []
        for position, parameter in enumerate(parameters):
            if parameter.is_type:
                spellings = callee.unit.analysis_of(_spellings, name, position, parameter, 0)
                seen = tuple(dict.fromkeys(resolve(reader, text, {}) if text else None for text in spellings))
                names[parameter.name] = Type("open", name=parameter.name, arguments=seen, alias=parameter.name)
            else:
                texts = {
                    given[position] if position < len(given) else parameter.default: at for at, given in uses if given
                }
                values = [_value(reader, callee.unit, *item) for item in (texts or {parameter.default: 0}).items()]
                parts = [reader.terms.number(value) for value in values if isinstance(value, int)]
                is_open = len(parts) < len(values) or suffixes.may_be_included(callee.unit.source.path)
                setting = reader.terms.new("given", list(dict.fromkeys(parts)), INT, made_of.SETTING, b"open" * is_open)
                names[parameter.name] = reader.holding(setting)
    arguments = tuple(meaning if isinstance(meaning := names[item.name], Type) else None for item in outer)
    return names, Type("record", name=callee.owner, arguments=arguments) if record else Type()


def _value(reader: Reader, unit: Unit, text: bytes, offset: int) -> Type | int | None:
    """It may be a constant of the function that uses the template."""
    value = template_argument(reader, text, {})
    return value if isinstance(value, int) or not text else constant(unit, text, offset)


def _spellings(unit: Unit, name: bytes, position: int, parameter: Parameter, depth: int) -> list[bytes]:
    """The types that a template's parameter is given. An empty one stands for any."""
    uses = unit.analysis_of(_uses, name)
    found: list[bytes] = [] if uses else [b""]
    found += [parameter.default] if parameter.default else []
    for offset, given in uses:
        user = unit.scopes.function_at(offset)
        template = unit.analysis_of(head_of, user).template if user else ()
        for text in given[position : position + 1] or _deducible(unit, offset, user):
            inner = next((at for at, item in enumerate(template) if item.name in text.split()), None)
            if (passed := _through_macro(unit, offset, text)) is not None:
                found += passed
            elif user is None or inner is None:
                found.append(b"" if text == b"scalar_t" and b"AT_DISPATCH_FLOATING" not in unit.code.text else text)
            elif depth < _DEEPEST:
                found += unit.analysis_of(_spellings, user.name.text, inner, template[inner], depth + 1)
    return list(dict.fromkeys(found))[:_MOST_USES]


def _through_macro(unit: Unit, offset: int, text: bytes) -> list[bytes] | None:
    """What the uses of a macro give for a text, if that is one of its parameters."""
    macro = unit.code.macro_at(offset)
    names = pattern_for(rb"\w+").findall(macro.parameters or b"") if macro else []
    return unit.analysis_of(_macro_arguments, macro.name, names.index(text)) if macro and text in names else None


def _macro_arguments(unit: Unit, name: bytes, position: int) -> list[bytes]:
    code = unit.code
    calls = [call for call in code.calls(name) if code.before(call.name.start).text != b"define"]
    spans = (span for call in calls for span in call.arguments[position : position + 1])
    return list(dict.fromkeys(b"" if code.macro_at(start) else code.text[start:end] for start, end in spans)) or [b""]


def _deducible(unit: Unit, offset: int, user: Function | None) -> list[bytes]:
    """A deduced type may be any that the using function has arrays of, or that an instantiation names."""
    if user:
        return [*unit.analysis_of(_element_types, user), *unit.analysis(_outer_arrays)] or [b""]
    call = unit.code.match(rb"\w+\s*\(([^;{]*)", offset)
    return (
        [text.partition(b"*")[0] for text in split_list(call[1])] if call and not unit.code.macro_at(offset) else [b""]
    )
