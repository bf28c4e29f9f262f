"""A project's free operators that may apply to vectors, and whether each computes what HIP's own does."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hipport.rules.analysis.functions import replacements, spaces, substituted, with_macros
from hipport.rules.analysis.macros import changed_macros
from hipport.rules.analysis.types import WIDTHS, is_scalar, meanings
from hipport.rules.analysis.variables import return_type
from hipport.rules.analysis.vector_types import plain_name, vectors_of
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.syntax.scopes import Function
from hipport.text.source import Source

_HIPS_OPERATORS = rb"operator\s*((?:[-+*/%^|&]|<<|>>)=?|[=!]=)"
_PARAMETER = rb"(?s)(.*?[\s&>])(?!(?:int|long|short|char|double|const)$)(\w+)"
_ELEMENTS = {b"unsigned": b"uint", b"uint8_t": b"uchar", b"uint32_t": b"uint", b"int32_t": b"int"}
_MOST_EXPANSIONS = 256


class Kind(Enum):
    VECTOR = auto()
    SCALAR = auto()
    OPEN = auto()
    """A template's type."""


class Operand(NamedTuple):
    kind: Kind
    name: bytes
    spelled: bytes
    """Its type, with qualifiers and ampersands."""
    type: bytes
    meanings: frozenset[bytes]


class Operator(NamedTuple):
    function: Function
    symbol: bytes
    operands: tuple[Operand, Operand]
    body: bytes
    """Without spaces."""
    result: bytes
    """Empty for a reference."""
    where: bytes
    """Its execution space, as qualifiers."""
    end: int
    """Past its text, or past the use of the macro that makes it."""
    macro: Token | None = None

    @property
    def is_template(self) -> bool:
        return b"template" in self.function.qualifiers

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(operand.kind for operand in self.operands)

    @property
    def vectors(self) -> frozenset[bytes]:
        return frozenset().union(*(item.meanings for item in self.operands if item.kind is Kind.VECTOR))

    @property
    def signature(self) -> tuple[object, ...]:
        return self.symbol, *(operand.meanings for operand in self.operands)

    @property
    def is_compound(self) -> bool:
        return self.symbol.endswith(b"=") and self.symbol not in (b"==", b"!=")

    @property
    def width(self) -> int:
        """How many components its body names."""
        return max((b"xyzw".index(letter) + 1 for letter in re.findall(rb"\.([xyzw])\b", self.body)), default=0)

    @property
    def delegates(self) -> bool:
        """Whether all that it does is to apply other operators to its operands."""
        rest = re.sub(
            rb"\b(?:%s|%s)\b" % tuple(item.name for item in self.operands), b"", self.body.replace(b"return", b"")
        )
        return bool(self.body) and not re.search(rb"\w", rest)


def operators(unit: Unit) -> list[Operator]:
    return unit.analysis(_operators)


def _operators(unit: Unit) -> list[Operator]:
    found = list(_read(unit, unit)) if b"operator" in unit.code.words else []
    if unit.visible.any(operator_macros):
        for use, end, text in _expansions(unit):
            made = Unit(Source(unit.source.path, text), unit.context._replace(neighbours=None))
            found += (item._replace(end=end, macro=use) for item in _read(unit, made))
    return found


def operator_macros(unit: Unit) -> list[Token]:
    """The keyword in the macros of a source."""
    return [token for token in unit.code.occurrences(b"operator") if unit.code.macro_at(token.start)]


def _expansions(unit: Unit) -> Iterator[tuple[Token, int, bytes]]:
    """Of the macros that define operators, where they stand outside functions and classes."""
    code = unit.code
    for use in code.occurrences(*unit.visible.among(_macros_with_parameters, code.words)):
        if not code.directive_at(use.start) and b"operator" in unit.analysis_of(with_macros, frozenset([use.text])):
            around = code.enclosing(use.start)
            container = unit.scopes.containers.get(around or -1)
            if (around is None or (container and container.keyword == b"namespace")) and (call := code.call_at(use)):
                yield use, call.closing + 1, _expanded(unit, code.text[use.start : call.closing + 1])


def _macros_with_parameters(unit: Unit) -> set[bytes]:
    return {macro.name for macro in unit.code.macros if macro.parameters is not None}


def _expanded(unit: Unit, text: bytes) -> bytes:
    offset = 0
    call = re.compile(rb"\b(\w+)\s*\(([^()]*)\)")
    for _ in range(_MOST_EXPANSIONS):
        found = ((match, next(replacements(unit, match[1]), None)) for match in call.finditer(text, offset))
        match, macro = next((item for item in found if item[1] and item[1].parameters is not None), (None, None))
        if match is None or macro is None:
            break
        offset = match.start()
        text = text[:offset] + substituted(macro, [item.strip() for item in match[2].split(b",")]) + text[match.end() :]
    return text


def _read(unit: Unit, holder: Unit) -> Iterator[Operator]:
    """`holder` has the text, and `unit` knows its names."""
    code = holder.code
    for function in holder.scopes.functions:
        symbol = re.fullmatch(_HIPS_OPERATORS, function.name.text)
        if not symbol or function.is_member or code.before(function.name.start).text == b"::":
            continue
        open_types = re.findall(rb"(?:class|typename)\s+(\w+)\s*[,>]", code.text[function.start : function.name.start])
        operands = [_operand(unit, code.text[slice(*span)], open_types) for span in code.split(*function.parameters)]
        if len(operands) == 2 and operands[0] and operands[1]:
            body = b"".join(code.statements[slice(*function.body)].split())
            where = _where(unit, function, holder)
            end = function.body[1] + (not function.is_defined)
            result = return_type(holder, function)
            yield Operator(function, symbol[1], (operands[0], operands[1]), body, result, where, end)


def _where(unit: Unit, function: Function, holder: Unit) -> bytes:
    """Both sides, if it is constexpr or its qualifiers may be in a macro that only an includer defines."""
    found = spaces(unit, function, holder)
    unknown = (word for word in function.qualifiers if not unit.visible.has(changed_macros, word))
    if found == {b"__host__"} and any(word == b"constexpr" or (word.isupper() and word[1:]) for word in unknown):
        found = {*found, b"__device__"}
    return b" ".join(sorted(found, reverse=True))


def _operand(unit: Unit, text: bytes, open_types: list[bytes]) -> Operand | None:
    """None for a type of the project's own."""
    named = re.fullmatch(_PARAMETER, text)
    spelled, name = (named[1], named[2]) if named and named[1].strip() != b"const" else (text, b"_")
    spelled = b" ".join(spelled.split())
    plain = b" ".join(re.sub(rb"\b(?:const|volatile)\b|&", b"", spelled).split())
    if plain in open_types:
        return Operand(Kind.OPEN, name, spelled, plain, frozenset())
    if vectors := vectors_of(unit, plain):
        return Operand(Kind.VECTOR, name, spelled, plain, frozenset(map(plain_name, vectors)))
    if is_scalar(unit, plain):
        texts = (re.sub(rb"^unsigned ", b"u", text).replace(b" ", b"") for text in meanings(unit, plain))
        return Operand(Kind.SCALAR, name, spelled, plain, frozenset(_ELEMENTS.get(text, text) for text in texts))
    return None


def is_by_component(operator: Operator, width: int) -> bool:
    """Whether a body is one of the usual ways to apply the operator to each component."""
    symbol = operator.symbol.removesuffix(b"=") if operator.is_compound else operator.symbol
    components = [bytes([letter]) for letter in b"xyzw"[:width]]

    def sides(component: bytes) -> list[bytes]:
        is_whole = [item.kind is Kind.SCALAR or not component for item in operator.operands]
        return [
            item.name + (b"" if whole else rb"\." + component)
            for item, whole in zip(operator.operands, is_whole, strict=True)
        ]

    def term(component: bytes) -> bytes:
        orders = [sides(component), sides(component)[::-1]][: 2 if symbol in b"+ * & | ^ == !=".split() else 1]
        return rb"\(?(?:%s)\)?" % b"|".join(re.escape(symbol).join(order) for order in orders)

    def update(component: bytes) -> bytes:
        left, right = sides(component)
        return rb"%s(?:%s=%s|=%s)[;,]" % (left, re.escape(symbol), right, term(component))

    listed = b",".join(map(term, components))
    forms = [
        rb"\w+?(\w+);%sreturn\1;" % b"".join(rb"\1\.%s=%s;" % (item, term(item)) for item in components),
        rb"\w+?(\w+)=?\w*[({]%s[)}];return\2;" % listed,
        rb"return\w*[({]%s[)}];" % listed,
        rb"%s(?:return\w+;)?" % b"".join(map(update, components)),
        rb"return\(?%s\)?;" % (b"&&" if symbol == b"==" else rb"\|\|").join(map(term, components)),
    ]
    return width > 0 and re.fullmatch(rb"\{(?:%s)\}" % b"|".join(forms), operator.body) is not None


def is_like_hips(unit: Unit, operator: Operator) -> bool:
    """Whether HIP's gives the same, last bits aside, for any operands that the project's accepts."""
    return _keeps_types(unit, operator) and (
        _computes_alike(operator)
        or (operator.delegates and not any(unit.visible.has(differing_vectors, name) for name in operator.vectors))
    )


def differing_vectors(unit: Unit) -> set[bytes]:
    """The vectors for which a source has an operator that is its own idea."""
    own = (
        item for item in operators(unit) if not (item.delegates or (_keeps_types(unit, item) and _computes_alike(item)))
    )
    return {name for item in own for name in item.vectors}


def _keeps_types(unit: Unit, operator: Operator) -> bool:
    """HIP's converts a scalar to the type of the components, and gives a vector of the operand's type."""
    elements = {name[:-1] for name in operator.vectors}
    scalars = (item.meanings for item in operator.operands if item.kind is Kind.SCALAR)
    results = set(map(plain_name, vectors_of(unit, operator.result)))
    is_same = operator.is_compound or operator.symbol in (b"==", b"!=") or results == operator.vectors
    return is_same and all(names == elements for names in scalars)


def _computes_alike(operator: Operator) -> bool:
    divisor = operator.operands[1]
    if operator.symbol[:1] == b"/" and divisor.meanings <= {b"float", b"double"} and divisor.kind is Kind.SCALAR:
        reciprocal = re.fullmatch(
            rb"\{(?:const)?(?:%s|auto)(\w+)=1[.0f]*/%s;(.*)" % (divisor.type, divisor.name), operator.body
        )
        if reciprocal:
            operands = operator.operands[0], divisor._replace(name=reciprocal[1])
            operator = operator._replace(
                symbol=b"*" + operator.symbol[1:], operands=operands, body=b"{" + reciprocal[2]
            )
            if operator.delegates:
                return True
    return bool(operator.vectors) and all(is_by_component(operator, WIDTHS.get(name, 0)) for name in operator.vectors)
