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


def test_the_programs_of_a_collection_are_kept_apart():
    files = {
        "a/main.cu": ALLOCATION + MAIN,
        "a/kernel.cu": KERNEL,
        "a/other.cu": KERNEL + MAIN,
        "b/main.cu": '#include "kernel.cuh"\n' + MAIN,
        "b/kernel.cuh": KERNEL,
        "b/kernel.cu": KERNEL,
        "common/kernel.cu": KERNEL,
    }
    assert repaired(files) == {"a/kernel.cu", "common/kernel.cu"}


def test_a_program_reaches_the_sources_beside_a_header_that_it_includes():
    files = {"src/main.cu": MAIN, "src/api.h": "", "src/kernel.cu": KERNEL}
    assert repaired(files | {"tests/main.cu": '#include "api.h"\n' + ALLOCATION + MAIN}) == {"src/kernel.cu"}


def test_a_source_whose_main_is_optional_may_be_linked_with_another():
    files = {"kernel.cu": f"{KERNEL}#ifdef DEMO\n{MAIN}#endif\n", "main.cu": ALLOCATION + MAIN}
    assert repaired(files) == {"kernel.cu"}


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
