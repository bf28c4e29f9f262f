import pytest

from hipport.syntax.llvm_ir import parse_module, rename_symbols, replace_functions, without_attributes
from hipport.syntax.llvm_values import layout_of, split_list, trailing_type, typed

NAMED = {'%"class.a<int, 2>"': "{ i8, double }"}


@pytest.mark.parametrize(
    ("type_", "size", "alignment"),
    [
        ("i1", 1, 1),
        ("<3 x float>", 16, 16),
        ("ptr addrspace(3)", 4, 4),
        ("[3 x [2 x half]]", 12, 2),
        ("<{ i8, i32 }>", 5, 1),
        ("{}", 0, 1),
        ('{ i16, [2 x %"class.a<int, 2>"], i8 }', 48, 8),
    ],
)
def test_layout(type_, size, alignment):
    assert layout_of(type_, NAMED) == (size, alignment)


def test_lists_keep_brackets_and_strings_whole():
    items = ["<2 x i8> <i8 1, i8 2>", '[3 x i8] c"a,("', "ptr getelementptr (i8, ptr @a, i64 1)"]
    assert split_list(", ".join(items)) == items


def test_attributes_are_dropped_from_values():
    assert typed('ptr addrspace(4) noundef byref(%"a)") align 4 captures(none) %x') == ("ptr addrspace(4)", "%x")
    assert typed("i32 noundef range(i32 0, 5) 3") == ("i32", "3")


@pytest.mark.parametrize(
    "type_", ["void", "ptr addrspace(1)", "<2 x float>", "{ float, i32 }", "[2 x i32]", "%struct.P"]
)
def test_result_type(type_):
    assert trailing_type(f"internal fastcc noundef range(i32 0, 5) {type_} ") == type_


MODULE = r"""
%struct.P = type { i8, double }
@text = private addrspace(4) constant [17 x i8] c"@helper( !dbg !9\00", align 1
@"a b" = protected addrspace(1) externally_initialized global %struct.P zeroinitializer, align 8, !dbg !2 #0
@other = hidden alias i32 (i32), ptr @helper

define internal noundef i32 @helper(i32 %0) #0 {
  ret i32 %0
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) %out, { i8, i8 } %pair) #0 !dbg !1 {
entry:
  %a = call i32 @helper(i32 1), !dbg !4

  ret void
}

attributes #0 = { noinline nounwind "note"="x" }
!0 = !DIFile(filename: "caf\C3\A9 \22a\22, b\\41.cu", directory: "/x")
!1 = distinct !DISubprogram(name: "kernel", file: !0, line: 3, types: !5)
!3 = !DILocalVariable(name: "out", arg: 1, scope: !1)
!4 = !DILocalVariable(name: "arg: ", scope: !1)
!5 = !{null, !3}
"""


def test_the_parts_of_a_module():
    module = parse_module(MODULE)
    assert (module.types, module.aliases) == ({"%struct.P": "{ i8, double }"}, {"other": "helper"})
    assert [(each.name, each.space, each.type, each.alignment, each.debug_node) for each in module.variables] == [
        ("text", 4, "[17 x i8]", 1, None),
        ('"a b"', 1, "%struct.P", 8, "!2"),
    ]
    helper, kernel = module.functions
    assert (helper.is_kernel, helper.result, helper.debug_node) == (False, "i32", None)
    assert (kernel.is_kernel, kernel.debug_node) == (True, "!1")
    assert kernel.parameters == ["ptr addrspace(1) %out", "{ i8, i8 } %pair"]
    assert kernel.blocks == {"entry": ["%a = call i32 @helper(i32 1)", "ret void"]}


def test_metadata():
    metadata = parse_module(MODULE).metadata
    assert metadata.fields(metadata.fields("!1")["file"]) == {"filename": 'café "a", b\\41.cu', "directory": "/x"}
    assert metadata.items("!5") == ["null", "!3"]
    assert metadata.fields("null") == {}
    assert [fields["name"] for fields in metadata.of_kind("DILocalVariable", having="arg")] == ["out"]


def test_edits_leave_the_rest_alone():
    declared = replace_functions(MODULE, lambda function: None if function.is_kernel else function.declaration)
    assert "\ndeclare noundef i32 @helper(i32 %0)\n\ndefine protected" in declared
    renamed = rename_symbols(MODULE, lambda name: name.replace("helper", "aide"))
    assert (renamed.count("@aide"), renamed.count("@helper")) == (3, 1)
    assert without_attributes(MODULE, ["noinline"]) == MODULE.replace(" noinline", "")
