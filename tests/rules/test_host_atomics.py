"""Which sources get atomics for host memory, when the allocation is in another file."""

from pathlib import Path

import pytest
from support import hipport, write_files

from hipport.project.reach import port_alone, port_reachable
from hipport.project.tree import Tree, port_files, port_tree
from hipport.settings import Settings
from hipport.text.source import Source

KERNEL = "__global__ void raise(int *top) { atomicMax(top, 1); }\n"
ALLOCATION = "#include <cuda_runtime.h>\nvoid allocate(int **top) { cudaMallocManaged(top, 4); }\n"
MAIN = "int main() {}\n"
CALLING_OUT = [
    "int main() { extern void top(int *); top(0); }",
    "int main() { int *v; void top(int *); top(v); }",
    "int main() { std::pair<int, int> *top(Data d); auto p = top({}); }",
    "int main() { __global__ void top(); top<<<1, 1>>>(); }",
    "extern Hook hook;\nint main() { hook(); }",
    '#include "absent.h"\n' + MAIN,
    "#include <library/absent.h>\n" + MAIN,
    "void top(int *);\nvoid top(float *) {}\n" + MAIN,
    "struct A { void run(); };\nstruct B { void run() {} };\n" + MAIN,
]
WHOLE = [
    '#include <vector>\n#include "stdio.h"\n#include <thrust/sort.h>\n' + MAIN,
    "void top(int *, int n = 1);\nvoid top(int *p, int n) {}\nvoid f(void);\nvoid f() {}\n" + MAIN,
    "struct A { void run(); };\nvoid A::run() {}\n" + MAIN,
    'extern "C" __global__ void k() { extern __shared__ int s[]; }\n' + MAIN,
    "int main() { dim3 grid(2 * n); std::cout << f(grid); if (f(1)) g(); else f(2); return f(3); }",
]
RADEON = Settings(targets=("gfx1100",))


def repaired(files, **settings):
    tree = Tree(Path("/project"), sorted(files), lambda name: Source(name, files[name].encode()))
    ported = port_files(tree, Settings(**settings)).files
    return {name for name in files if b"host_atomics.h" in ported.get(name, b"")}


@pytest.mark.parametrize(
    "sign",
    [
        "__managed__ int top;",
        "void f(void **p) { cudaHostAlloc(p, 4, 0); }",
        "void f(void **p) { cudaMallocHost(p, 4); }",
        "void f(void *p) { cudaHostRegister(p, 4, 0); }",
        "void f(CUdeviceptr *p) { cuMemAllocManaged(p, 4, 1); }",
        "void f(void **p) { cuMemHostAlloc(p, 4, 0); }",
        "void f(void *p) { cudaMemPrefetchAsync(p, 4, 0); }",
        "thrust::universal_vector<int> top(1);",
    ],
)
def test_every_way_to_host_memory_counts_from_another_file(sign):
    assert repaired({"src/kernel.cu": KERNEL, "host/memory.cpp": sign}) == {"src/kernel.cu"}


def test_a_project_without_such_memory_is_left_alone():
    memory = '// cudaMallocManaged\nvoid f(void **p) { cudaMalloc(p, 4); puts("cudaMallocHost"); }'
    assert not repaired({"kernel.cu": KERNEL, "memory.cu": memory})


def test_only_a_main_and_its_own_headers_stand_apart():
    files = {
        "a/main.cu": ALLOCATION + MAIN,
        "a/kernel.cu": KERNEL,
        "a/other.cu": KERNEL + MAIN,
        "b/main.cu": '#include "kernel.cuh"\n' + MAIN,
        "b/kernel.cuh": KERNEL,
        "b/kernel.cu": KERNEL,
        "b/both.cuh": KERNEL,
        "c/main.cu": '#include "../b/both.cuh"\n' + MAIN,
        "common/kernel.cu": '#include "../b/both.cuh"\n' + KERNEL,
    }
    assert repaired(files) == {"a/kernel.cu", "b/kernel.cu", "b/both.cuh", "common/kernel.cu"}


def test_a_library_beside_a_main_may_serve_any_program():
    files = {"include/api.h": "", "src/main.cpp": MAIN, "src/kernel.cu": KERNEL}
    assert repaired(files | {"examples/demo.cu": '#include "api.h"\n' + ALLOCATION + MAIN}) == {"src/kernel.cu"}


def test_any_program_may_get_its_memory_from_a_library():
    files = {"src/main.cpp": MAIN, "src/memory.cpp": ALLOCATION, "examples/demo.cu": KERNEL + MAIN}
    assert repaired(files) == {"examples/demo.cu"}


@pytest.mark.parametrize(
    "main", [f"#ifdef DEMO\n{MAIN}#endif\n", "int main();", f"namespace tool {{ {MAIN} }}", f"#define DEMO {MAIN}"]
)
def test_a_source_that_does_not_always_define_main_may_be_linked_with_another(main):
    assert repaired({"kernel.cu": KERNEL + main, "main.cu": ALLOCATION + MAIN}) == {"kernel.cu"}


@pytest.mark.parametrize(("type_", "warns"), [("__half2", True), ("float", False)])
def test_the_overloads_that_the_header_cannot_replace_get_a_warning(type_, warns):
    text = f"{ALLOCATION}__global__ void f({type_} *p) {{ unsafeAtomicAdd(p, p[1]); }}\n{MAIN}"
    findings = port_alone(Source("a.cu", text.encode()), RADEON).findings
    assert any("16-bit floats may be lost" in finding.message for finding in findings) == warns


def test_an_atomic_in_a_header_of_macros_is_served_by_its_includer():
    user = '#include "macros.h"\n__global__ void raise(int *top) { RAISE(top, 1); }\n'
    assert repaired({"macros.h": "#define RAISE atomicMax\n", "kernel.cu": user, "a.cpp": ALLOCATION}) == {"kernel.cu"}


def test_host_code_with_atomics_of_its_own_is_left_alone():
    own = "#include <atomic>\nstd::atomic<int> n;\nint atomicMax(int *p, int v);\n"
    assert not repaired({"own.cpp": own, "memory.cpp": ALLOCATION})


def test_the_setting_overrides_what_is_found():
    assert repaired({"kernel.cu": KERNEL}, host_atomics="always") == {"kernel.cu"}
    assert not repaired({"kernel.cu": KERNEL + ALLOCATION}, host_atomics="never")


def test_a_wrong_setting_is_refused(tmp_path):
    done = hipport("check", write_files(tmp_path, {"hipport.toml": "host-atomics = true\n", "kernel.cu": KERNEL}))
    assert done.returncode == 2
    assert 'host-atomics: must be "auto", "always" or "never"' in done.stderr


def test_one_compile_repairs_the_kernels_of_its_headers(tmp_path):
    write_files(tmp_path, {"kernel.cuh": KERNEL, "main.cu": '#include "kernel.cuh"\n' + ALLOCATION + MAIN})
    source = Source.read(tmp_path / "main.cu")
    assert b"host_atomics.h" in port_reachable([source], [], Settings())[0].data
    assert b"HIPPORT_HOST_ATOMICS_H" in port_alone(source, Settings()).data


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        (ALLOCATION, RADEON, ["warning"]),
        (ALLOCATION * 2 + "void launch(int *);\n" + MAIN, RADEON, ["warning"]),
        (ALLOCATION.replace("MallocManaged", "MallocHost"), RADEON, ["note"]),
        (ALLOCATION + MAIN, RADEON, []),
        *((ALLOCATION + text, RADEON, ["warning"]) for text in CALLING_OUT),
        *((ALLOCATION + text, RADEON, []) for text in WHOLE),
        (ALLOCATION, Settings(targets=("gfx942", "gfx1201")), []),
        (ALLOCATION, RADEON._replace(host_atomics="always"), []),
        (ALLOCATION, RADEON._replace(host_atomics="never"), []),
    ],
)
def test_a_source_seen_alone_says_that_others_may_use_its_memory(text, settings, expected, tmp_path):
    def severities(port):
        return [finding.severity.value for finding in port.findings if finding.rule == "host-atomics"]

    path = write_files(tmp_path, {"memory.cu": text}) / "memory.cu"
    assert severities(port_alone(Source.read(path), settings)) == expected
    assert severities(port_tree(path, settings)) == expected
    assert severities(port_tree(tmp_path, settings)) == []
