"""Errors are read out of a build's output, whichever tool printed them."""

import pytest

from hipport.syntax.compiler_output import Message, read_errors

CLANG = """\
make[1]: Entering directory '/work/sub dir'
In file included from main.cu:3:
In file included from ./outer.h:7:
\x1b[1m./inner.h:12:5: \x1b[31merror: \x1b[0mno matching function for call to 'f'
   12 |     f(1);
      |     ^
./inner.h:2:6: note: candidate function not viable
./inner.h:20:1: warning: unused
./inner.h:19:1: note: belongs to the warning
./inner.h:30:2: fatal error: 'x.h' file not found
2 errors generated when compiling for gfx942.
make[1]: *** [Makefile:4: main.o] Error 1
make[1]: Leaving directory '/work/sub dir'
"""


def test_an_error_has_its_notes_includes_and_folder():
    first, second = read_errors(CLANG.splitlines())
    assert first.error == Message("no matching function for call to 'f'", "./inner.h", 12, 5)
    assert [note.line for note in first.notes] == [2]
    assert [(item.path, item.line) for item in second.includers] == [("./outer.h", 7), ("main.cu", 3)]
    assert second.folder == "/work/sub dir"


def test_gcc_names_the_use_before_the_error():
    output = """\
In file included from b.h:2,
                 from a.cpp:1:
c.h: In instantiation of 'void f() [with T = int]':
a.cpp:9:10:   required from here
c.h:4:3: error: 'g' was not declared in this scope
"""
    (error,) = read_errors(output.splitlines())
    assert [(item.path, item.line) for item in (*error.notes, *error.includers)] == [
        ("a.cpp", 9),
        ("b.h", 2),
        ("a.cpp", 1),
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "ld.lld: error: undefined symbol: f(int)\nclang++: error: linker command failed with exit code 1",
            Message("undefined symbol: f(int)"),
        ),
        (
            "a.cpp:(.text+0x5): undefined reference to `f()'\ncollect2: error: ld returned 1 exit status",
            Message("undefined reference to `f()'"),
        ),
        (
            "CMake Error at sub/CMakeLists.txt:4 (message):\n  No such\n  thing\n\n-- Configuring incomplete",
            Message("No such thing", "sub/CMakeLists.txt", 4),
        ),
        ("Makefile:2: *** needs a GPU.  Stop.", Message("needs a GPU.", "Makefile", 2)),
        (
            "sh: 1: gen: not found\nmake: *** [Makefile:7: table.h] Error 127",
            Message("making table.h failed: sh: 1: gen: not found", "Makefile", 7),
        ),
    ],
)
def test_other_tools(output, expected):
    assert [item.error for item in read_errors(output.splitlines())] == [expected]
