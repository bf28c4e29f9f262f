"""What may give another value each time that it is used: the libraries' generators and streams, and candidates."""

from collections.abc import Iterator

from hipport.rules.analysis.types import type_parameters, typedefs
from hipport.rules.analysis.variables import head_of
from hipport.rules.unit import Unit
from hipport.syntax.lexer import pattern_for

SHARED_STATE = {
    **dict.fromkeys((b"rand", b"random"), b"rand"),
    **dict.fromkeys((b"drand48", b"lrand48", b"mrand48"), b"drand48"),
    **dict.fromkeys((b"getchar", b"scanf"), b"stdin"),
    b"strtok": b"strtok",
}
"""The functions that advance a state of the C library, and its name."""
STATE_ARGUMENT = {
    **dict.fromkeys(b"rand_r erand48 nrand48 jrand48 fgetc getc fscanf getline va_arg generate_canonical".split(), 0),
    **dict.fromkeys(b"curand curand_uniform curand_uniform_double curand_normal curand_normal_double".split(), 0),
    **dict.fromkeys(b"gsl_rng_get gsl_rng_uniform gsl_rng_uniform_int gsl_ran_gaussian gsl_ran_flat".split(), 0),
    b"fgets": 2,
    b"strtok_r": 2,
    b"fread": 3,
}
"""Those that advance one of their arguments, and which."""
PARSERS = frozenset(b"strtof strtod strtold strtol strtoll strtoul strtoull".split())
"""These advance their first argument if the second is its address."""
CHANGING_METHODS = frozenset(b"push push_back push_front emplace_back pop pop_back pop_front fetch_add".split())
STREAM_METHODS = frozenset(b"get read getline ignore".split())
STREAMS = frozenset(b"istream ifstream fstream istringstream stringstream".split())
ENGINES = frozenset(
    b"mt19937 mt19937_64 default_random_engine minstd_rand minstd_rand0 ranlux24 ranlux48 ranlux24_base ranlux48_base "
    b"knuth_b taus88 mersenne_twister_engine linear_congruential_engine".split()
)
DISTRIBUTIONS = frozenset(
    name + b"_distribution"
    for name in b"uniform_real uniform_int normal lognormal bernoulli binomial poisson exponential gamma geometric "
    b"discrete cauchy weibull student_t chi_squared".split()
)
_NUMBERS = frozenset(b"float double int long unsigned uint32_t uint64_t".split())
_DECLARED = rb"\s*(?:<[^;{}]{0,200}?>)?[\s&*>]*(\w+)"
"""After a type, which may be the last argument of a container or a smart pointer."""
_NEXT_DECLARED = rb"(?:\s*[({\[](?:[^(){};]|[({][^(){};]{0,80}[)}]){0,200}?[)}\]])?\s*,\s*(\w+)(?=\s*[({\[,;])"


def sounds_like_generator(name: bytes) -> bool:
    """For what cannot be read, such as a function that another source defines."""
    pattern = rb"(?i)(?<!ope)(?<![bg])rand|rnd|rng|uniform$|gauss(?:ian)?$|^(?:gen|generator|engine|next)$"
    return pattern_for(pattern).search(name) is not None


def candidates(unit: Unit) -> set[bytes]:
    """The names of one source that may be a generator or lead to one, as cheaply as they can be listed."""
    return {*_functions(unit), *_objects(unit), *unit.analysis(pointers_to_sources)}


def pointers_to_sources(unit: Unit) -> set[bytes]:
    """Pointers to functions that make a number out of nothing."""
    pattern = rb"\(\*\s*(\w+)\)\s*\((?:void)?\)"
    return {match[1] for match in unit.code.find(pattern) if unit.code.before(match.start()).text in _NUMBERS}


def _functions(unit: Unit) -> Iterator[bytes]:
    for function in unit.scopes.functions:
        if b"void" in function.qualifiers or function.name.text.startswith(b"operator"):
            continue
        is_known = function.is_defined or sounds_like_generator(function.name.text)
        if is_known and (b"__device__" not in function.qualifiers or b"__host__" in function.qualifiers):
            yield function.name.text


def _objects(unit: Unit) -> Iterator[bytes]:
    """Engines, distributions, function objects and lambdas."""
    code = unit.code
    types = {*ENGINES, *DISTRIBUTIONS, b"function", *unit.visible.among(_function_classes, code.words)}
    aliases = unit.visible.among(_generator_aliases, code.words)
    for token in code.occurrences(*types, *aliases):
        declarator = code.match(_DECLARED, token.end)
        while declarator:
            yield declarator[1]
            declarator = code.match(_NEXT_DECLARED, declarator.end())
    for token in code.occurrences(b"auto"):
        if name := code.match(rb"\s*&+\s*(\w+)|\s*(\w+)\s*=\s*(?:\[|[\w:<>]+\s*[({][^;]{0,200}[)}];)", token.end):
            yield name[1] or name[2]
    if parameters := type_parameters(unit):
        declared = (code.match(rb"\s*&*\s*(\w+)\s*[,);]", token.end) for token in code.occurrences(*parameters))
        names = {name[1] for name in declared if name}
        yield from (use.text for use in code.occurrences(*names) if code.text[use.end : use.end + 1] == b"(")


def _function_classes(unit: Unit) -> set[bytes]:
    functions = unit.scopes.by_name.get(b"operator()", ()) if b"operator" in unit.code.words else ()
    return {function.container.name for function in functions if function.container}


def _generator_aliases(unit: Unit) -> set[bytes]:
    kinds = unit.code.words & (ENGINES | DISTRIBUTIONS)
    aliases = typedefs(unit).items() if kinds else ()
    return {name for name, texts in aliases if any(head_of(text) in kinds for text in texts)}
