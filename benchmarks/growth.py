"""Measure how CPU time and peak memory grow when the input grows tenfold, in each direction.

    python benchmarks/growth.py [NAME...] [--scale FACTOR] [--runs N] [--command TEXT]

NAME chooses the directions whose names hold it. The figures are of whole commands with their workers. The net ratio
first takes off what the same command needs for an input of size one, so that start-up hides nothing; that also
magnifies noise, so on a busy machine use --runs. The exit status is 1 if a net ratio is above 12.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LIMIT = 12
HEAD = "__global__ void k(float *p, int *q) {\nint lane = threadIdx.x % 32, v0 = threadIdx.x; float x = 0;\n"
Files = dict[str, str]


class Direction(NamedTuple):
    name: str
    size: int
    files: Callable[[int], Files]
    commands: tuple[str, ...] = ("check --notes",)
    """They run in the folder of the files. With several, each gets a row."""


def numbered(template: str, index: int) -> str:
    """A copy of a text in which `@` is the copy's number and `~` the next one's."""
    return template.replace("@", str(index)).replace("~", str(index + 1))


def each(template: str, count: int) -> str:
    return "".join(numbered(template, index) for index in range(count))


def one(name: str, head: str, *parts: str) -> Callable[[int], Files]:
    """One file. After the head, repeated and fixed parts take turns."""
    return lambda n: {name: head + "".join(part if odd % 2 else each(part, n) for odd, part in enumerate(parts))}


def source(*parts: str) -> Callable[[int], Files]:
    return one("a.cu", *parts)


def kernel(repeated: str, first: str = "", last: str = "") -> Callable[[int], Files]:
    return source(HEAD + first, repeated, last + "\n__syncthreads(); }\n")


def host(repeated: str, first: str = "") -> Callable[[int], Files]:
    return source(first + "\nvoid run(float *p) {\n", repeated, "}\n")


def many(files: Files, *fixed: Callable[[int], Files]) -> Callable[[int], Files]:
    """Numbered copies of some files, beside others."""

    def made(n: int) -> Files:
        copies = {numbered(name, i): numbered(text, i) for name, text in files.items() for i in range(n)}
        return copies | {name: text for other in fixed for name, text in other(n).items()}

    return made


def ring(n: int) -> Files:
    return many({"h@.cuh": '#include "h~.cuh"\n' + HEADER}, MAIN)(n) | {f"h{n}.cuh": '#include "h0.cuh"\n'}


def plain_chain(n: int) -> Files:
    header = '#include "h~.h"\ninline float f@(float x) { return max(x, 1.f); }\n'
    return many({"h@.h": header})(n) | {f"h{n}.h": "#define BOTH __host__ __device__\n"}


OWN_BRANCH = (
    "void f@() { cudaGraphExecUpdateResultInfo why;\n#ifdef __HIP_PLATFORM_AMD__\nhipGraphExecUpdate(0, 0, 0, &why);\n"
    "#else\ncudaGraphExecUpdate(0, 0, &why);\n#endif\n}\n"
)
SWITCHED = {
    "d@/k.cu": '#ifdef HAS_@\n#include "k.h"\n#endif\n',
    "d@/k.h": "int i = cudaOccupancyMaxActiveClusters();\n",
}
SWITCH = "if(O@)\nadd_library(k@ d@/k.cu)\nadd_definitions(-DHAS_@)\nendif()\n"
KERNEL = (
    "__global__ void k@(float *p) { __shared__ float s[64]; s[threadIdx.x] = p[0]; __syncthreads(); "
    "p[threadIdx.x] = __shfl_xor_sync(-1, s[1], 1); } "
    "void h@(float *p) { k@<<<1, 32>>>(p); cudaDeviceSynchronize(); cudaOccupancyMaxActiveClusters(); } "
)
HEADER = """#include <cuda_runtime.h>
#include <other@.h>
#define size@ 64
#define WIDTH 32
namespace cg = cooperative_groups;
namespace n@ { typedef float2 pair@; }
namespace a@ = n@;
using namespace n@;
__constant__ float table@[2] = {1, 2};
struct S@ { int count = 0; __device__ int get(); };
int S@::get() { __syncthreads(); return max(count, 1); }
__global__ void k@(float *p) { __shared__ float s[size@ * WIDTH]; if (threadIdx.x >= 32) return; S@().get();
  p[0] += __shfl_xor_sync(-1, s[1], 1); }
inline void h@(cudaDeviceProp d) { float *p; cudaMalloc(&p, d.major); k@<<<1, 32>>>(p); }
"""
CALLS = "void f@() { cudaFree(0); }\n"
MAIN = source('#include "h0.cuh"\n__global__ void top() {}\n')
ASM = 'asm("add.s32 %0, %1, @;" /* add */ : "=r"(v0) : "r"(lane));\n'
RULE = "FLAGS@ = -lineinfo $(COMMON)\nt@: t@.cu\n\t$(NVCC) $(FLAGS@) $(CFLAGS) -I$(CUDA_HOME)/include -o t@ -lcublas\n"
TARGET = "add_library(t@ STATIC t@.cu)\ntarget_link_libraries(t@ cublas CUDA::cudart)\n"
PROJECT = "project(p CUDA)\n"
PORT = "port . -o ../out"
FORMATS = tuple(f"check --notes --format {form}" for form in ("text", "json", "sarif", "github", "html"))
EVERY_WAY = (*FORMATS, "check --write-baseline", "check", PORT, "port . --diff", "a.cu")
WHOLE_AND_ONE = ("check --notes", PORT, "check a.cu", "a.cu")
VARIABLES = "int w@ = 0;\n"
BRANCHES = source(HEAD, VARIABLES, "if (x) {}\n", "else if (lane == @) w@ = 1;\n", "}")
CASE = "case @: w@ = 1; break;\n"
LOOP_END = "x--; } if (w0) __syncthreads(); }"
OUT = "__syncthreads(); out: return;"
FLAG = "volatile int *f = q;\n"
LEAF = "__device__ int f0(int v) { __syncthreads(); return v; }\n"
CALLER = "__global__ void k(int *q) { q[0] = f1(q[1]); }\n"
USE_OF_MACRO = "__global__ void k@(int x) { M@ }\n"
USE_OF_LONG_MACRO = "__global__ void k@(int x) { M0 }\n"
USE_OF_NAME = "__global__ void k@(int *q) { q[0] <<= c@; }\n"
USE_OF_TYPE = "__global__ void k@(t@ *q, float x) { t@ v = x; q[0] = v; }\n"
FILLED_STRUCT = ("@, ", "};\n", "q[@] = s.m@;\n", "}")
HELPER = "__device__ void helper(float *p, int v) {\n"
USE_OF_HELPER = "__global__ void k@(float *p) { helper(p, threadIdx.x); }\n"
USE_OF_OVERLOAD = "__global__ void k@(S@ *s) { f(s); }\n"
USE_OF_LEAF = "__device__ int g@(int v) { return f0(v); }\n__global__ void k@(int *q) { *q = g@(1); }\n"

DIRECTIONS = [
    Direction("long line", 1000, source("", KERNEL), EVERY_WAY),
    Direction("long line, not ASCII", 1000, source("", "/* größe 尺寸 */ " + KERNEL), EVERY_WAY),
    Direction("long line of ignore comments", 10000, source("", "/* hipport: ignore */ void f@() { cudaFree(0); } ")),
    Direction(
        "kernels and launches", 1000, source("", KERNEL + "\n"), ("check --notes", PORT, "port . --diff", "a.cu")
    ),
    Direction("#elif chain", 8000, source("#if A\n", "#elif B == @\n" + CALLS, "#endif\n")),
    Direction(
        "#elif chain on the architecture", 8000, kernel("#elif __CUDA_ARCH__ == @\np[@] = 1;\n", "#if 0\n", "#endif")
    ),
    Direction("#if blocks in a kernel", 6000, kernel("#if __CUDA_ARCH__ < 700\np[@] = 1;\n#endif\n")),
    Direction(
        "#if blocks in a device function",
        10000,
        source("DEVICE void f() {\n", "#if __CUDA_ARCH__\ng(threadIdx.x);\n#endif\n", "}"),
    ),
    Direction(
        "#if blocks that are switched",
        2000,
        kernel("#if __CUDA_ARCH__ >= 800\ncudaOccupancyMaxActiveClusters();\n#else\np[@] = 1;\n#endif\n"),
    ),
    Direction("__has_include blocks", 10000, source("", "#if __has_include(<cudnn.h>)\nint a@;\n#endif\n")),
    Direction("else-if chain of returns", 4000, kernel("else if (lane == @) { p[@] = 1; return; }\n", "if (x) {}\n")),
    Direction(
        "else-if chain of shuffles", 4000, kernel("else if (lane == @) x = __shfl_sync(-1, x, 1);\n", "if (x) {}\n")
    ),
    Direction("chain of bare ifs", 30000, kernel("if (lane != @)\n", "__syncwarp();", "__syncwarp();")),
    Direction(
        "switch cases", 3000, kernel("case @: if (v0 >= 32) return; __syncwarp(); break;\n", "switch (lane) {", "}")
    ),
    Direction("early returns", 3000, kernel("int v~ = v@ + 1; if (v~ > 31) { p[@] = 1; return; } __syncthreads();\n")),
    Direction(
        "split shuffles",
        2000,
        kernel("int v~ = v@ + 1; unsigned m@ = -1; if (v~ % 2) __syncwarp(m@); else __syncwarp(m@);\n"),
    ),
    Direction("shared variables", 6000, kernel("const int n = @; int m@ = 2; __shared__ float s@[n * m@];\n")),
    Direction("spin waits", 5000, kernel("volatile int *f@ = q; if (v0 == 0) { while (*f@) {} } atomicExch(f@, 1);\n")),
    Direction("block counters", 4000, kernel("int n@ = gridDim.x; int t@ = atomicAdd(q, 1); if (t@ == n@) x++;\n")),
    Direction("whole indexes", 3000, kernel("uint3 i@ = threadIdx; float4 f@{1};\n")),
    Direction(
        "CUB storage",
        10000,
        source(
            "__global__ void k() { using R = cub::BlockReduce<int, 32>; R::TempStorage t;\n",
            "R(s@).Sum(1);\n",
            "",
            "R(s@).Sum(2);\n",
            "}",
        ),
    ),
    Direction("chain of assignments", 50000, kernel("v@ = ", "if (v0 >= 32) return;", "0;")),
    Direction(
        "parameters", 50000, source("__global__ void k(", "const float *p@, ", "int n) { __shared__ int s[N]; }")
    ),
    Direction("members", 8000, source("struct S {\n", "float4 m@;\n", "__device__ S() : ", "m@{1}, ", "z(0) {} };")),
    Direction(
        "methods of one name", 6000, source("", "struct S@ { __device__ int f(); }; int S@::f() { return 0; }\n")
    ),
    Direction(
        "launches in a function",
        2000,
        host(
            "float *p@; cudaMalloc(&p@, 4); uint3 g@; k<@><<<g@, 1>>>(p@); cudaGetLastError();\n",
            "template <int N> __global__ void k(float *p) { __shared__ int s[N]; p[0] += 1; }",
        ),
    ),
    Direction(
        "host checks in a function",
        1500,
        host(
            "int b@ = d.multiProcessorCount; assert(b@ < 9); e@ = "
            "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n); "
            "if (e@) cudaMemcpyToSymbol(t, p, 4);\n",
            "__constant__ int t[1] = {1};",
        ),
    ),
    Direction(
        "macros",
        2000,
        source(
            "", "#define m@(x) cuda##x\n#define N@ (@ * 2)\n", "", "void f@() { m@(Free)(0); k<<<1, 1, N@>>>(); }\n"
        ),
    ),
    Direction("flow: statements", 3000, kernel("x = x * p[v0 + @] + 1; p[@] = x;\n")),
    Direction("flow: nested ifs", 90, source(HEAD, "if (lane != @) { x += q[@]; __syncthreads();\n", "", "}", "}")),
    Direction("flow: nested loops", 90, source(HEAD, "for (int i@ = 0; i@ < v0; i@++) { x += i@;\n", "", "}", "}")),
    Direction("flow: terms of a sum", 1000, kernel(" + q[@]", "int n = v0", "; if (n) return; q[0] = 1 << n;")),
    Direction("flow: terms of a test", 2000, kernel(" && lane != @", "if (lane", ") { p[0] = 1; return; }")),
    Direction("flow: chain of choices", 3000, kernel("lane == @ ? @ : ", "q[0] = 1 << (", "0);")),
    Direction("flow: chain of members", 3000, kernel(".f(@)", "x = g()", ";")),
    Direction("flow: else-if chain of variables", 1000, BRANCHES),
    Direction("flow: cases of variables", 1000, source(HEAD, VARIABLES, "switch (lane) {", CASE, "} }")),
    Direction("flow: cases that fall through", 1000, kernel("case @: x += p[@];\n", "switch (lane) {", "}")),
    Direction("flow: variables in a loop", 1000, source(HEAD, VARIABLES, "for (;x;) {", "w@ = w~ + 1;\n", LOOP_END)),
    Direction("flow: loops", 1000, kernel("for (int i = lane; i < @; i++) { v0 += q[i] << i; __syncthreads(); }\n")),
    Direction("flow: breaks", 1000, kernel("x += p[@]; if (x > lane) break;\n", "while (v0--) {", "}")),
    Direction("flow: breaks of variables", 1000, source(HEAD, VARIABLES, "for (;;) {", "if (w@++) break;\n", "} }")),
    Direction("flow: labels", 1000, kernel("int w@ = 0; l@: if (q[w@++]) goto l@; if (x) goto l0;\n")),
    Direction("flow: lambdas", 1000, kernel("auto f@ = [&] { return x + @; }; for (;x;) x = f@();\n")),
    Direction("flow: shifts", 1000, kernel("if (lane < @) v0 += 1 << (v0 & q[@]);\n")),
    Direction("flow: conversions", 1000, kernel("if (lane < @) { x += p[@]; q[@] = (size_t)x; }\n")),
    Direction("flow: barriers", 1000, kernel("if (v0 < @ + 1) __syncthreads(); else { x++; __syncthreads(); }\n")),
    Direction("flow: returns", 1000, kernel("p[@] = p[0]; if (v0 / 32 == @) return;\n")),
    Direction("flow: jumps past a barrier", 1000, kernel("if (v0 == @) { p[@] = 1; goto out; } p[0]++;\n", "", OUT)),
    Direction(
        "flow: locks", 500, kernel("if (lane < 2) { while (atomicCAS(q, 0, 1)) {} p[@]++; atomicExch(q, 0); }\n")
    ),
    Direction("flow: waits for one flag", 500, kernel("*f = @; __syncthreads(); while (*f != v0) {}\n", FLAG)),
    Direction("flow: waits along a pointer", 500, kernel("f++; while (*f) {} *f = @; q[@] = *f;\n", FLAG)),
    Direction("flow: polls in a loop", 500, kernel("v0 += atomicExch(q + v0, @); if (v0) break;\n", "for (;;) {", "}")),
    Direction("flow: shuffles", 1000, kernel("if (lane < @ % 32) v0 += __shfl_xor_sync(-1, v0, 1);\n")),
    Direction("flow: call chain", 300, source(LEAF, "__device__ int f~(int v) { return f@(v) + 1; }\n", CALLER)),
    Direction("flow: calls that double", 30, source(LEAF, "__device__ int f~(int v) { return f@(f@(v)); }\n", CALLER)),
    Direction("flow: macros that double", 30, source("#define M0 x++;\n", "#define M~ M@ M@\n" + USE_OF_MACRO)),
    Direction("flow: chain of macros", 300, source("#define M0 x++;\n", "#define M~ M@\n" + USE_OF_MACRO)),
    Direction("flow: uses of a long macro", 6000, source("#define M0", " x += @;", "\n", USE_OF_LONG_MACRO)),
    Direction("flow: chain of constants", 500, source("const int c0 = 1;\n", "const int c~ = c@ + 1;\n" + USE_OF_NAME)),
    Direction("flow: chain of types", 500, source("typedef int t0;\n", "typedef t@ t~;\n" + USE_OF_TYPE)),
    Direction("flow: types that double", 100, source("typedef int t0;\n", "typedef P<t@, t@> t~;\n" + USE_OF_TYPE)),
    Direction("flow: members", 1000, source("struct S {", "int m@;\n", "};" + HEAD + "S s;", "s.m@ = g(s);\n", "}")),
    Direction(
        "flow: struct in braces", 1000, source("struct S {", "int m@;\n", "};" + HEAD + "S s = {", *FILLED_STRUCT)
    ),
    Direction("flow: table", 10000, kernel("@, ", "const int t[] = {", "}; q[0] = 1 << t[lane];")),
    Direction("flow: kernels of one helper", 1000, source(HELPER, "p[@] += p[v + @];\n", "}\n", USE_OF_HELPER)),
    Direction("flow: overloads", 300, source("", "struct S@; __device__ void f(S@ *s) {}\n" + USE_OF_OVERLOAD)),
    Direction("flow: callers of one function", 1000, source(LEAF, USE_OF_LEAF)),
    Direction("flow: launches of constants", 1000, host("int n@ = @; k<<<n@, 32>>>(p);\n")),
    Direction("asm statements", 1500, kernel("#define M@(x) x\n" + ASM)),
    Direction(
        "asm statements from macros",
        500,
        source("", '#define A@(op) asm(op " %0, %0, 1;" : "+r"(v))\n__device__ void f@(int v) { A@("add.s32"); }\n'),
    ),
    Direction("instructions in one asm", 6000, kernel('"add.s32 %0, %0, @;" // add\n', "asm(", ': "+r"(v0));')),
    Direction(
        "namespaces and usings",
        6000,
        source(
            "namespace a0 = cooperative_groups;\n",
            "namespace n@ {} using namespace n@; namespace a~ = a@; a~::thread_block b@;\n",
        ),
    ),
    Direction("include chain, plain", 1000, many({"h@.cuh": '#include "h~.cuh"\nint f@();\n'}, MAIN), WHOLE_AND_ONE),
    Direction("include chain, CUDA", 300, many({"h@.cuh": '#include "h~.cuh"\n' + HEADER}, MAIN), WHOLE_AND_ONE),
    Direction("include chain under #if", 300, many({"h@.cuh": '#if A\n#include "h~.cuh"\n#endif\n' + HEADER}, MAIN)),
    Direction(
        "include chain through folders",
        500,
        many({"d@/h.cuh": '#include "../d~/h.cuh"\n' + CALLS}, source('#include "d0/h.cuh"\n')),
        WHOLE_AND_ONE,
    ),
    Direction(
        "include chain, a source each",
        200,
        many({"h@.cuh": '#include "h~.cuh"\n' + HEADER, "s@.cu": '#include "h@.cuh"\n' + KERNEL}),
    ),
    Direction(
        "include diamonds",
        200,
        many({f"{side}@.cuh": '#include "h~.cuh"\n#include "g~.cuh"\n' + HEADER for side in "hg"}, MAIN),
    ),
    Direction("include cycle", 300, ring),
    Direction("wide includes", 300, many({"h@.cuh": HEADER}, source("", '#include "h@.cuh"\n', KERNEL)), WHOLE_AND_ONE),
    Direction(
        "sources of one wide header",
        200,
        many({"h@.cuh": HEADER, "s@.cu": '#include "all.h"\n' + KERNEL}, one("all.h", "", '#include "h@.cuh"\n')),
    ),
    Direction(
        "sources of one big header",
        300,
        many({"s@.cu": '#include "big.h"\n' + KERNEL}, one("big.h", "", HEADER + "// padding\n" * 100)),
    ),
    Direction(
        "headers of one name",
        500,
        many(
            {
                "d@/inc/common.h": "#define N @\n" + CALLS,
                "d@/src/a.cu": '#include "common.h"\n#include <d@/inc/common.h>\n'
                "__global__ void k() { __shared__ int s[N]; }",
            }
        ),
    ),
    Direction(
        "Make: long line",
        3000,
        one("Makefile", "a:\n\tnvcc", " -lineinfo $(V@) -I/usr/local/cuda/include -lcublas", "\n"),
    ),
    Direction("Make: long call", 3000, one("Makefile", "NVCCFLAGS = $(if $(A),", " -lineinfo -lcublas -DA@", ")\n")),
    Direction("Make: rules", 1000, one("Makefile", "", RULE)),
    Direction(
        "Make: chain of variables",
        1000,
        one("Makefile", "V0 = -O2\n", "V~ = $(V@) -lineinfo\nt@:\n\tnvcc -Xcompiler $(V~)\n\tgcc -I$(V~)\n"),
    ),
    Direction(
        "Make: else chain",
        2000,
        one("Makefile", "ifdef A\n", "else ifeq ($(B),@)\nCC = nvcc -lineinfo\nT = t@\nt@:\n\t$(T)\n", "endif\n"),
    ),
    Direction("Make: include chain", 500, many({"m@.mk": "include m~.mk\nCFLAGS += -DA@\n" + RULE})),
    Direction("Make: variables through includes", 1000, many({"m@.mk": "include m~.mk\nV@ = $(V~) -lcublas\n"})),
    Direction(
        "Make: wide includes", 500, many({"m@.mk": "CFLAGS += $(X@)\n" + RULE}, one("Makefile", "", "include m@.mk\n"))
    ),
    Direction(
        "Make: one big include", 500, many({"d@/Makefile": "include ../big.mk\n" + RULE}, one("big.mk", "", RULE))
    ),
    Direction(
        "Make: includes of one name",
        500,
        many({"d@/Makefile": "include $(TOP)/common.mk\n" + RULE, "d@/common.mk": "COMMON = -G\n"}),
    ),
    Direction(
        "CMake: long line",
        2000,
        one("CMakeLists.txt", PROJECT + "set(CUDA_NVCC_FLAGS", " -lineinfo ${V@} CUDA::cublas", ")\n"),
    ),
    Direction(
        "CMake: long string", 3000, one("CMakeLists.txt", PROJECT + 'set(CUDA_NVCC_FLAGS "', "--restrict;-DA@;", '")\n')
    ),
    Direction(
        "CMake: commented list",
        3000,
        one("CMakeLists.txt", PROJECT + "set(CUDA_NVCC_FLAGS\n", "--restrict -DA@ # why\n", ")\n"),
    ),
    Direction(
        "CMake: chain of variables",
        2000,
        one("CMakeLists.txt", PROJECT, "set(V@ ${V~} -lineinfo)\n", "set(CUDA_NVCC_FLAGS ${V0})\n"),
    ),
    Direction(
        "CMake: elseif chain",
        1000,
        one(
            "CMakeLists.txt",
            PROJECT + "if(A)\n",
            "elseif(B@)\n" + TARGET + "install(TARGETS t@)\n"
            "set_property(TARGET t@ PROPERTY CUDA_SEPARABLE_COMPILATION ON)\n",
            "endif()\n",
        ),
    ),
    Direction("CMake: files", 500, many({"d@/CMakeLists.txt": TARGET + "include(../d~/CMakeLists.txt)\n"})),
    Direction(
        "setup.py: tests of the version", 1000, one("setup.py", "def f():\n", " if not torch.version.cuda: return\n")
    ),
    Direction("own HIP: branches", 500, source("", OWN_BRANCH), ("check --notes", "check --own-hip ignore")),
    Direction(
        "own HIP: aliases", 2000, source("", "#ifdef USE_HIP_@\n#define cudaEventCreate hipEventCreate\n#endif\n")
    ),
    Direction("plain headers in a chain", 300, plain_chain),
    Direction("blockers behind switches", 200, many(SWITCHED, one("CMakeLists.txt", PROJECT, SWITCH))),
    Direction(
        "blockers in macros", 1000, source("", "#define M@ cudaOccupancyMaxActiveClusters(M~)\n", "int i = M0;\n")
    ),
    Direction("setup.py: long line", 3000, one("setup.py", "nvcc = [", "'--restrict', '-lcublas', 'é@', ", "]\n")),
    Direction("setup.py: chain of variables", 2000, one("setup.py", "", "v~ = v@ + ['-lineinfo']\nnvcc = v~\n")),
    Direction("setup.py: dictionary", 3000, one("setup.py", "d = {", "'nvcc@': ['-G'], 'k@': 'v', ", "}\n")),
    Direction("setup.py: appends", 3000, one("setup.py", "", "nvcc.append('--restrict')\nnvcc.append('-DA@')\n")),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


# A child's peak memory starts from its parent's, so a fresh, small process starts the command and reports on it.
_METER = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
    sys.exit(done.stderr[-500:].decode(errors="replace"))
"""


def measure(command: str, folder: Path) -> Cost:
    arguments = [sys.executable, "-S", "-c", _METER, sys.executable, "-m", "hipport", *command.split()]
    environment = {**os.environ, "HIPPORT_ARCH": "gfx942"}
    done = subprocess.run(arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)
    return Cost(*map(float, done.stdout.split()))


def write(files: Files, folder: Path) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def costs(direction: Direction, size: int, runs: int) -> list[Cost]:
    """The least of some runs, for each command. They share a folder, so one may read the baseline of another."""
    rounds = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as scratch:
            write(direction.files(size), Path(scratch, "in"))
            rounds.append([measure(command, Path(scratch, "in")) for command in direction.commands])
    return [Cost(*map(min, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]


def compared(start: float, small: float, large: float) -> tuple[str, bool]:
    """The columns for one kind of cost, and whether it is within the limit."""
    net = (large - start) / max(small - start, 0.01)
    return f"{small:7.2f} {large:7.2f} {large / small:5.1f} {net:5.1f}", net <= LIMIT


def report(direction: Direction, size: int, runs: int) -> bool:
    """Print a direction's rows, and say whether all are within the limit."""
    verdicts: list[bool] = []
    measured = [costs(direction, count, runs) for count in (1, size, 10 * size)]
    for command, *own in zip(direction.commands, *measured, strict=True):
        columns, within = zip(*(compared(*kind) for kind in zip(*own, strict=True)), strict=True)
        verdicts += within
        print(f"{direction.name:33} {command:30} {size:6}", *columns, "" if all(within) else "over", flush=True)
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size")
    parser.add_argument("--runs", type=int, default=1, help="take the least of this many")
    parser.add_argument("--command", action="append", help="hipport's arguments, in place of each direction's own")
    options = parser.parse_args()
    chosen = [item for item in DIRECTIONS if any(name in item.name for name in options.names or [""])]
    chosen = [item._replace(commands=tuple(options.command or item.commands)) for item in chosen]
    headings = (f"{unit:>7} {'at 10n':>7} ratio   net" for unit in ("s", "MB"))
    print(f"{'direction':33} {'command':30} {'n':>6}", *headings)
    within = [report(item, max(int(item.size * options.scale), 2), options.runs) for item in chosen]
    sys.exit(not all(within))


if __name__ == "__main__":
    main()
