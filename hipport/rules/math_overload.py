"""A math call that would reach another overload than it does with CUDA.

The call stays as it is, and the file gets the header that holds CUDA's choice.

| Call | With CUDA | With HIP alone |
|---|---|---|
| `pow(float, int)` on the device | Computed in double | Computed in float |
| `std::lround`, `std::lrint` and their relatives on the device | Saturate | Undefined out of range |
| `sqrt(float)` and its kin in host code | Computed in float, since nvcc includes `math.h` | Computed in double |
| The same in a C++ file with `cuComplex.h`, or a library built on it | Computed in float | Computed in double |
| `abs(double)` in a C++ file that includes `cuda.h` | A double, since that includes `stdlib.h` | An int |

```cuda
#include <cmath>
#include <cuComplex.h>
float length(float square) { return sqrt(square); }
```

becomes

```cpp
#include "hipport_compat/base.h"
#include <math.h>
#line 1
#include <cmath>
#include <hip/hip_complex.h>
float length(float square) { return sqrt(square); }
```

No header can take an overload away. In a C++ file without `stdlib.h` or `math.h`, `abs` of a float gives an int, and
ROCm 6's runtime header makes it a float. That is a warning. So is a project's global template `pow(T, int)`, which
loses to HIP's functions of that name.
"""

from collections.abc import Iterator

from hipport.rules.analysis.branches import unseen
from hipport.rules.analysis.declarations import macro_names
from hipport.rules.analysis.local_types import REALS, type_of
from hipport.rules.analysis.platforms import includes_hip
from hipport.rules.analysis.references import compiled_for_device
from hipport.rules.rule import Rule
from hipport.rules.unit import Unit
from hipport.syntax.code import Token
from hipport.text import suffixes
from hipport.text.findings import Finding

_MATH, _STDLIB, _POWER, _STANDARD = "<math.h>", "<stdlib.h>", "power.h", "standard_math.h"
_REASONS = {
    _MATH: "CUDA includes math.h, with its overloads for float, and HIP does not",
    _STDLIB: "CUDA includes stdlib.h, with its overloads of abs, and HIP does not",
    _POWER: "nvcc computes pow of a float and an int in double, and HIP in float",
    _STANDARD: "HIP's device version of this function gives other results than CUDA's",
}
OVERLOADED = frozenset(
    b"sqrt cbrt pow hypot exp exp2 expm1 log log2 log10 log1p logb sin cos tan asin acos atan atan2 sinh cosh tanh "
    b"asinh acosh atanh erf erfc lgamma tgamma floor ceil round trunc rint nearbyint fabs fmod remainder remquo fmin "
    b"fmax fdim fma copysign ldexp scalbn scalbln frexp modf nextafter nexttoward abs".split()
)
_OVERRIDDEN = frozenset(
    b"lrint lrintf llrint llrintf lround lroundf llround llroundf ilogb ilogbf tgamma tgammaf remquo remquof".split()
)
_BEFORE_EXPRESSIONS = (b"return", b"else", b"do", b"sizeof", b"and", b"or", b"not")
_WITH_MATH = ("cuComplex.h", "cublas", "cufft", "cusparse", "cusolver", "cudalibxt.h")
_WITH_STDLIB = ("cuda.h", "cudaGL.h")


def check(unit: Unit) -> Iterator[Finding]:
    on_device = unit.analysis(compiled_for_device)
    supplied = {_MATH, _POWER, _STANDARD} if on_device else unit.visible.union(_brought_by_cuda)
    if supplied and not unit.is_c:
        wanted = unit.analysis(_wanted)
        if len(unit.project_includes):
            wanted = dict.fromkeys(unit.visible.included.union(_wanted_by_plain), _first_include(unit)) | wanted
        for need in sorted(supplied & wanted.keys()) if wanted and not includes_hip(unit) else ():
            # A C++ file may share a header, and nvcc gives that file no math.h. base.h waits for hipcc.
            header = "base.h" if need == _MATH and on_device and not unit.is_cuda_file else need
            yield unit.ported(wanted[need], _REASONS[need], needs=[header])
    elif b"abs" in unit.code.words and not unit.is_c:
        yield from _widened_abs(unit)
    if on_device and b"pow" in unit.code.words:
        yield from _displaced_templates(unit)


def _first_include(unit: Unit) -> int:
    return next(iter(unit.project_includes)).start


def _cuda_includes(unit: Unit) -> list[str]:
    paths = (item.path for item in unit.code.includes if item not in unit.project_includes and not item.is_probe)
    return [path for path in paths if unit.database.header(path)]


def _brought_by_cuda(unit: Unit) -> set[str]:
    """The standard headers that CUDA's give to a host compiler."""
    paths = unit.analysis(_cuda_includes)
    return {_MATH for path in paths if path.startswith(_WITH_MATH)} | {
        _STDLIB for path in paths if path in _WITH_STDLIB
    }


def _wanted(unit: Unit) -> dict[str, int]:
    """The headers that would change the meaning of some call, each with the first such call."""
    code = unit.code
    if code.words.isdisjoint(OVERLOADED) and code.words.isdisjoint(_OVERRIDDEN):
        return {}
    on_device = unit.analysis(compiled_for_device)
    calls = {
        _MATH: (
            name for name in _uses(unit, OVERLOADED - {b"abs"} if on_device else OVERLOADED) if _on_host(unit, name)
        ),
        _STDLIB: (name for name in _uses(unit, frozenset([b"abs"])) if not on_device and _on_host(unit, name)),
        _POWER: (name for name in _uses(unit, frozenset([b"pow"])) if _may_be_float_to_int(unit, name)),
        _STANDARD: (name for name in _uses(unit, _OVERRIDDEN) if _may_be_on_device(unit, name)),
    }
    return {need: name.start for need, names in calls.items() if (name := next(names, None))}


def _wanted_by_plain(unit: Unit) -> set[str]:
    """What a header wants, unless it shows by itself that the GPU compiler reads it."""
    wanted = unit.analysis(_wanted)
    return set() if not wanted or unit.analysis(compiled_for_device) else set(wanted)


def _uses(unit: Unit, names: frozenset[bytes]) -> Iterator[Token]:
    """Calls of the global function or std's, and macros that end in its name."""
    code = unit.code
    for word in sorted(names & code.words):
        for name in code.occurrences(word):
            following = code.after(name.end).text
            if (following == b"(" or not following) and _qualifier(unit, name) in (b"", b"std"):
                yield name


def _qualifier(unit: Unit, name: Token) -> bytes:
    """The namespace, class or member access in front of a name, or the type if this is a declaration."""
    before = unit.code.before(name.start)
    if before.text == b"::":
        before = unit.code.before(before.start)
    elif before.text == b">":
        return b""
    is_owner = before.text in (b".", b"->", b">") or (before.is_name and before.text not in _BEFORE_EXPRESSIONS)
    return before.text if is_owner else b""


def _on_host(unit: Unit, name: Token) -> bool:
    """Whether host code may make this call, without `std::`."""
    if _qualifier(unit, name):
        return False
    function = unit.scopes.function_at(name.start)
    return not function or b"__host__" in function.qualifiers or not unit.scopes.runs_on_device(function)


def _may_be_on_device(unit: Unit, name: Token) -> bool:
    function = unit.scopes.function_at(name.start)
    if not function or unit.code.directive_at(name.start) or unit.scopes.runs_on_device(function):
        return True
    if function.may_hide_qualifiers or unit.visible.among(macro_names, function.qualifiers):
        return True
    return unit.analysis_of(_may_hold_device_code, (function.start, function.body[1]))


def _may_hold_device_code(unit: Unit, span: tuple[int, int]) -> bool:
    """A lambda may be marked by a macro, and a kernel can call a constexpr function."""
    return any(unit.code.find(rb"\b(?:__device__|constexpr)\b|\]\s*[A-Za-z_]|_LAMBDA\b", span))


def _may_be_float_to_int(unit: Unit, name: Token) -> bool:
    if not _may_be_on_device(unit, name) or unit.visible.any(_declares_power):
        return False
    call = unit.code.call_at(name)
    if call is None or len(call.arguments) != 2:
        return call is None or b"__VA_ARGS__" in unit.code.words_in(call.opening, call.closing)
    base, exponent = (type_of(unit, argument) for argument in call.arguments)
    return base not in (b"double", b"int") and exponent not in REALS


def _declares_power(unit: Unit) -> bool:
    """Whether the project has its own pow(float, int), which the helper would displace."""
    own = unit.scopes.by_name.get(b"pow", ()) if b"pow" in unit.code.words else ()
    return any(
        unit.scopes.parameter_types(item) == (b"float", b",", b"int", b",") and not item.is_member for item in own
    )


def _displaced_templates(unit: Unit) -> Iterator[Finding]:
    for own in unit.scopes.by_name.get(b"pow", ()):
        head = unit.code.match(rb"template\s*<\s*(?:class|typename)\s+(\w+)\s*>", own.start)
        types = [part for part in unit.scopes.parameter_types(own) if part not in (b",", b"&")]
        if head and types == [head[1], b"int"] and own.container is None and _may_be_on_device(unit, own.name):
            yield unit.warning(own.name.start, "for a float or a double, HIP's pow wins against this one; rename it")


def _widened_abs(unit: Unit) -> Iterator[Finding]:
    if not suffixes.is_host_source(unit.source.path) or not unit.visible.any(_gets_runtime_header):
        return
    if unit.visible.any(_may_overload_abs):
        return
    for name in _uses(unit, frozenset([b"abs"])):
        call = unit.code.call_at(name)
        if call and _on_host(unit, name) and name.start not in unit.analysis(unseen):
            terms = unit.code.find(rb"[\w.]+(?:\[[^\[\]]*\])*\(?", (call.opening + 1, call.closing))
            types = [type_of(unit, term.span()) for term in terms]
            if all(types) and not set(types).isdisjoint(REALS):
                message = "abs cuts this value to an int, but not with ROCm 6's headers; write std::abs, or cast to int"
                yield unit.warning(name.start, message)


def _gets_runtime_header(unit: Unit) -> bool:
    rows = map(unit.database.header, unit.analysis(_cuda_includes))
    return any(row and row.hip == "hip/hip_runtime.h" for row in rows)


def _may_overload_abs(unit: Unit) -> bool:
    """Through a using, a declaration, or a header that is neither the project's, CUDA's nor of C++'s library."""
    others = (item.path for item in unit.code.includes if item not in unit.project_includes)
    if any("." in path and path != "stdio.h" and not unit.database.header(path) for path in others):
        return True
    own = b"abs" in unit.code.words and b"abs" in unit.scopes.by_name
    return own or any(unit.code.find(rb"\busing\s+(?:namespace\s+std|std\s*::\s*abs)\b|#\s*define\s+abs\b"))


RULE = Rule("math-overload", check, __doc__)
