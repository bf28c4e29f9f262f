"""The PTX parser."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hipport.syntax.ptx import parse_module, parse_statements
from hipport.syntax.ptx_nodes import (
    Address,
    Binary,
    Block,
    BranchTargets,
    Instruction,
    Integer,
    Label,
    Location,
    Name,
    PtxError,
    Real,
    Unary,
    Variable,
    Vector,
)

MODULE = """
.version 8.0
.target sm_80
.address_size 64
.extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
.global .attribute(.managed) .align 8 .u64 table[2][2] = {{1, 2}, {generic(other)+4}};
.extern .shared .align 16 .b8 dynamic[];
.visible .entry kernel(.param .u64 .ptr .global .align 4 pointer, .param .align 8 .b8 record[24])
.maxntid 128, 1, 1
{
  .reg .pred %p<3>;
  .loc 1 16 3, function_name $L__info, inlined_at 1 30 3
  jumps: .branchtargets first, first;
first:
  { call.uni (result), vprintf, (a, b); }
}
.file 1 "with space.cu"
.section .debug_str { $L__info: .b8 95,0 }
"""


def test_a_module():
    module = parse_module(MODULE)
    table, dynamic = module.variables
    declaration, kernel = module.functions
    address = Binary("+", Unary("generic", Name("other")), Integer(4))
    assert (table.length, table.managed, table.initial) == (4, True, (Integer(1), Integer(2), address))
    assert (dynamic.linkage, dynamic.length, dynamic.alignment) == ("extern", 0, 16)
    assert (declaration.body, len(declaration.results), len(declaration.parameters)) == (None, 1, 2)
    assert [(each.type, each.length) for each in kernel.parameters] == [("u64", 1), ("b8", 24)]
    assert kernel.tuning == {"maxntid": (128, 1, 1)}
    call = Instruction("call", ("uni",), (Vector((Name("result"),)), Name("vprintf"), Vector((Name("a"), Name("b")))))
    assert kernel.body.statements == (
        Variable("reg", "pred", "%p", numbered=3),
        Location(1, 16, 3, inlined_at=Location(1, 30, 3)),
        BranchTargets("jumps", ("first", "first")),
        Label("first"),
        Block((call,)),
    )
    assert module.files == {1: "with space.cu"}


def test_an_instruction_with_a_guard_and_qualified_modifiers():
    (instruction,) = parse_statements("@!p ld.global.L2::128B .v2.f32 {a, _}, [%1+-8]; /* ; */ // }")
    operands = (Vector((Name("a"), Name("_"))), Address(Binary("+", Name("%1"), Integer(-8))))
    assert instruction == Instruction("ld", ("global", "L2::128B", "v2", "f32"), operands, Unary("!", Name("p")))


@pytest.mark.parametrize(
    ("text", "operand"),
    [
        ("0x1fU", Integer(31)),
        ("017", Integer(15)),
        ("0b101", Integer(5)),
        ("(0xf0 & 0xcc) | 1 << 1 + 1", Integer(0xC4)),
        ("-7 / 2", Integer(-3)),
        ("WARP_SZ - 1", Integer(31)),
        ("0f3F800000", Real(0x3F800000, 32)),
        ("-1.5", Real(0xBFF8 << 48, 64)),
        ("2e0", Real(0x4000 << 48, 64)),
        ("%tid.x", Name("%tid.x")),
        ("d|p", Binary("|", Name("d"), Name("p"))),
    ],
)
def test_operands(text, operand):
    assert parse_statements(f"op {text};")[0].operands == (operand,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("add a, b", "expected ',' or ';' but found the end on line 1"),
        ("ret;\nadd a, 09;", "expected an operand but found '09' on line 2"),
        ("mov a, 1 / 0;", "a divisor other than 0"),
        (".reg a;", "expected a type"),
        ("ret; /* open", "found '/\\*'"),
        ("{" * 5000, "at most 100 levels"),
        ("mov a, " + "b+" * 5000 + "c;", "at most 100 levels"),
    ],
    ids=range(7),
)
def test_bad_text_is_refused_with_its_place(text, message):
    with pytest.raises(PtxError, match=message):
        parse_statements(text)


@pytest.mark.slow
@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.integers(0, len(MODULE)), st.integers(0, 12), st.text(max_size=3))
def test_damage_raises_nothing_but_the_parsers_own_error(start, length, inserted):
    with contextlib.suppress(PtxError):
        assert len(parse_module(MODULE[:start] + inserted + MODULE[start + length :]).functions) <= 2
