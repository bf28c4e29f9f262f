"""Probes of the standard headers that a header of CUDA's brings in, and on which programs come to rely."""

from tools.probe.probes import Probe

USES = {
    "algorithm": "std::sort((int *)0, (int *)0)",
    "array": "std::array<int, 1>()",
    "assert.h": "assert(1)",
    "atomic": "std::atomic<int>()",
    "cerrno": "errno",
    "cfloat": "FLT_MAX",
    "chrono": "std::chrono::steady_clock::now()",
    "climits": "INT_MAX",
    "cmath": "std::isnan(1.0f)",
    "complex": "std::complex<float>()",
    "cstdarg": "sizeof(va_list)",
    "cstddef": "std::ptrdiff_t()",
    "cstdint": "std::uint32_t()",
    "cstdio": 'std::printf("")',
    "cstdlib": "std::malloc(1)",
    "cstring": 'std::strlen("")',
    "ctype.h": "isdigit(1)",
    "functional": "std::function<void()>()",
    "iostream": "std::cout",
    "iterator": "std::istream_iterator<int>()",
    "limits": "std::numeric_limits<int>::max()",
    "map": "std::map<int, int>()",
    "math.h": "M_PI",
    "memory": "std::make_shared<int>()",
    "mutex": "std::mutex()",
    "new": "std::nothrow",
    "numeric": "std::accumulate((int *)0, (int *)0, 0)",
    "optional": "std::optional<int>()",
    "sstream": "std::ostringstream()",
    "stdexcept": 'std::runtime_error("")',
    "stdint.h": "uint32_t()",
    "stdio.h": "fflush(stdout)",
    "stdlib.h": "exit(1)",
    "string": "std::to_string(1)",
    "string.h": 'strlen("")',
    "time.h": "time(0)",
    "thread": "std::this_thread::yield()",
    "tuple": "std::make_tuple(1)",
    "type_traits": "std::is_same<int, int>()",
    "unordered_map": "std::unordered_map<int, int>()",
    "utility": "std::make_pair(1, 1)",
    "vector": "std::vector<int>()",
}
"""For each header, an expression that needs it."""


def standard_probes() -> list[Probe]:
    return [Probe(f"<{header}>", "header", f"void @() {{ (void){use}; }}") for header, use in USES.items()]
