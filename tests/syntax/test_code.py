import pytest

from hipport.errors import HipportError
from hipport.syntax.code import Code
from hipport.syntax.conditions import UNDEFINED, outcomes
from hipport.syntax.expressions import evaluate
from hipport.syntax.scopes import Scopes
from hipport.text.source import Source


def read(text):
    return Code(Source("test.cu", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "// hidden\nseen",
        "// continued \\\nhidden\nseen",
        "// continued \\\r\nhidden\r\nseen",
        "// old Mac\rseen",
        "/* hidden\n // */ seen",
        '"hidden \\" hidden" seen',
        '"\\\\" seen',
        'R"x(hidden )" \n hidden)x" seen',
        'u8R"(hidden")" seen',
        'ERROR"(" seen ")"',
        "'\"' seen",
        "1'000'000 + seen + 0xFF'FF",
        "case'\"': seen",
        "#error don't use hidden\nseen",
        "#if 0\nit's prose\n#endif\nseen",
        "#include <hidden//x.h>\nseen",
        "seen /* never closed hidden",
        "éhidden $hidden seen",
    ],
)
def test_only_code_has_words(text):
    code = read(text)
    assert b"seen" in code.words
    assert b"hidden" not in code.words
    assert len(code.text) == len(text.encode())


def test_a_directive_runs_through_continuations_and_comments():
    code = read("#define A(x) /* one\ntwo */ \\\n  body\nafter")
    (macro,) = code.macros
    assert (macro.name, macro.parameters, code.shown(macro.body, macro.end)) == (b"A", b"(x)", "body")


def test_neighbouring_tokens_skip_directives_and_stop_at_a_macros_edge():
    code = read("a->\n#define B c\nd")
    assert code.before(code.occurrences(b"d")[0].start).text == b"->"
    (c,) = code.occurrences(b"c")
    assert (code.before(c.start).text, code.after(c.end).text) == (b"", b"")


def test_arguments_split_at_their_own_commas():
    code = read("f(g<int, 2>(a, b), {1, 2}, x < y, z[i, j])")
    (call,) = code.calls(b"f")
    assert [code.shown(*span) for span in call.arguments] == ["g<int, 2>(a, b)", "{1, 2}", "x < y", "z[i, j]"]


def test_functions_are_found_in_every_scope():
    code = read("""
        namespace outer { extern "C" {
        template <class T = int, int N = (2 > 1)> __global__ void __launch_bounds__(64) kernel(T *p) { if (p) {} }
        } }
        struct Box : Base<int> {
          Box(int n) : size{n}, other(1) { prepare(); }
          int operator()(int i) const;
        };
        int table[] = {make(1), 2};
        #ifdef WIDE
        void twin(long a) {
        #else
        void twin(int a) {
        #endif
        }
        void last() {}
    """)
    found = [
        (item.name.text, item.is_defined, item.container and item.container.name) for item in Scopes(code).functions
    ]
    assert found[:3] == [(b"kernel", True, b"outer"), (b"Box", True, b"Box"), (b"operator()", False, b"Box")]
    assert {name for name, *_ in found[3:]} == {b"twin", b"last"}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3 << 1", 14),
        ("0x10u / 010 - 1", 1),
        ("known ? -1 : unknown", -1),
        ("unknown && 0", 0),
        ("unknown || known", 1),
        ("unknown + 1", None),
        ("1 / 0", None),
        ("1.5", None),
        ("(1", None),
        ("(" * 2000, None),
    ],
)
def test_expressions(expression, value):
    assert evaluate(expression.encode(), {b"known": 7}.get) == value


def test_branches_follow_the_known_macros():
    code = read("#if LEVEL > 2\n#else\n#endif\n#if GONE\n#elif OTHER\n#elifdef GONE\n#endif\n")
    assert list(outcomes(code, {b"LEVEL": 3, b"GONE": UNDEFINED}).values()) == [True, False, False, None, False]


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(HipportError, match=r"test\.cu:1: nested deeper than the limit"):
        assert read("(" * 5000).pairs
