"""Which standard header declares a name. A row is a header, and patterns for its names."""

import re

# Global names, which `std` has too. The C header is named, since only that one promises the global overloads.
_C = r"""
assert: assert
ctype: is(alnum|alpha|digit|lower|print|punct|space|upper|xdigit) to(lower|upper)
errno: errno E(INVAL|NOMEM|RANGE|DOM|NOENT|EXIST|INTR)
float: (FLT|L?DBL)_(MAX|MIN|TRUE_MIN|EPSILON|DIG|MANT_DIG|(MAX|MIN)(_10)?_EXP) FLT_RADIX
inttypes: (PRI|SCN)[diuxXo](\d+|PTR|MAX)
limits: (U?(CHAR|SHRT|INT|LONG|LLONG)|SCHAR)_(MAX|MIN) CHAR_BIT
math: abs (a?(sin|cos|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp(2|m1)?|fabs|floor|fma|fmax|fmin|fmod|frexp|hypot)[fl]?
    (ldexp|[lt]gamma|log(2|10|1p)?|modf|nearbyint|nextafter|pow|remainder|l{0,2}(rint|round)|sqrt|trunc)[fl]?
    is(finite|inf|nan|normal) signbit INFINITY NAN HUGE_VALF? M_(PI(_[24])?|E|LN(2|10)|LOG(2|10)E|SQRT(2|1_2)|[12]_PI)
stdarg: va_(list|start|end|arg|copy)
stddef: size_t ptrdiff_t offsetof NULL max_align_t
stdint: u?int((_fast|_least)?\d+|ptr|max)_t (U?INT(\d+|PTR)|SIZE|PTRDIFF)_(MAX|MIN|C)
stdio: v?(f|s|sn)?(printf|scanf) f?(puts|gets|putc|getc) (put|get)char f(open|close|read|write|flush|seek|tell|eof)
    FILE EOF SEEK_(SET|CUR|END) std(in|out|err) perror rewind
stdlib: l{0,2}abs (m|c|re|aligned_)alloc free exit abort atexit s?rand RAND_MAX EXIT_(SUCCESS|FAILURE) getenv system
    ato(i|f|ll?) strto(u?ll?|f|d) qsort bsearch
string: mem(cpy|set|move|cmp|chr) str(n?(cpy|cat|cmp)|len|r?chr|str|tok|dup|error)
time: time time_t clock clock_t CLOCKS_PER_SEC timespec clock_gettime localtime strftime difftime
"""
_CXX = r"""
algorithm: min max minmax clamp (min|max|minmax)_element (stable_|partial_)?sort nth_element is_sorted
    copy(_if|_n|_backward)? (fill|generate)(_n)? (find|count|remove|replace)(_if)? (all|any|none)_of for_each
    transform reverse rotate unique equal mismatch (lower|upper)_bound binary_search shuffle partition merge
    (make|push|pop)_heap
array: array
atomic: atomic(_\w+)? memory_order\w*
bitset: bitset
chrono: chrono
complex: complex
condition_variable: condition_variable
deque: deque
exception: exception(_ptr)? terminate (current|rethrow)_exception
fstream: (basic_)?[io]?fstream
functional: function bind c?ref reference_wrapper hash invoke plus minus multiplies (less|greater)(_equal)? equal_to
future: future promise async
initializer_list: initializer_list
iomanip: set(w|precision|fill)
iostream: cout cerr clog cin endl flush (basic_)?[io]stream ios fixed scientific
iterator: (back_|front_)?inserter distance advance next prev begin end \w*iterator(_traits|_tag)?
limits: numeric_limits
list: list
map: (multi)?map
memory: (unique|shared|weak)_ptr make_(unique|shared) allocator(_traits)? addressof
mutex: (recursive_)?mutex lock_guard (unique|scoped)_lock once_flag call_once
new: bad_alloc nothrow launder align_val_t
numeric: accumulate iota inner_product partial_sum (transform_)?reduce (in|ex)clusive_scan gcd lcm
optional: (make_)?optional nullopt
queue: (priority_)?queue
random: mt19937(_64)? random_device default_random_engine \w+_distribution
set: (multi)?set
sstream: (basic_)?[io]?stringstream
stack: stack
stdexcept: (runtime|logic|domain|length|range|overflow|underflow)_error invalid_argument out_of_range
string: (basic_|to_)?string sto(i|f|d|u?ll?) getline
string_view: string_view
system_error: system_error error_(code|category)
thread: (this_)?thread
tuple: (make_|forward_as_)?tuple tuple_(size|element|cat)(_[tv])? tie apply ignore
type_traits: (is|remove|add)_\w+ (enable_if|conditional|decay|common_type|underlying_type|make_(un)?signed|void)(_t)?
    (true|false)_type (integral|bool)_constant
unordered_map: unordered_(multi)?map
unordered_set: unordered_(multi)?set
utility: (make_)?pair move forward swap exchange declval (make_)?(index|integer)_sequence
variant: variant visit monostate holds_alternative
vector: vector
"""


def standard_headers(name: str, *, in_std: bool) -> list[str]:
    """All of them, where a name's overloads are spread over several."""

    def declaring(table: str) -> list[str]:
        rows = re.findall(r"(?m)^(\w+): (.*(?:\n +.*)*)", table)
        return [header for header, names in rows if re.fullmatch("|".join(names.split()), name)]

    if not in_std:
        return [f"<{header}.h>" for header in declaring(_C)]
    return [f"<c{header}>" for header in declaring(_C)] or [f"<{header}>" for header in declaring(_CXX)[:1]]
