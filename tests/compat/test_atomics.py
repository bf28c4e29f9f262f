"""The instructions that the helpers' atomics become, read from the compiler's assembly."""

import re
import subprocess
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support import write_files

from hipport.compat.headers import FOLDER, INCLUDE_DIR
from hipport.database.hipcc_options import DEFAULT_OPTIONS
from hipport.database.targets import target
from hipport.porter.sources import port_source
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.text.source import Source
from hipport.toolchain.hipcc import hipcc_command

TARGETS = ["gfx90a", "gfx942", "gfx1100"]
HEAD = """
#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cuda/atomic>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
"""
SCOPES = {"block": ("_block", "cta"), "device": ("", "gpu"), "system": ("_system", "sys")}
TYPES = {"f32": ("float", "f"), "f64": ("double", "d"), "s32": ("int", "r"), "u64": ("unsigned long long", "l")}
CASES = [("Add", "f32"), ("Add", "f64"), ("Add", "s32"), ("Max", "s32"), ("Min", "u64"), ("Or", "s32"), ("Xor", "u64")]


def kernels():
    """(way, operation, type, scope), with the C++ type and a statement. The way "hip" is the plain function."""
    for (operation, type_), (scope, (suffix, ptx_scope)) in product(CASES, SCOPES.items()):
        name, letter = TYPES[type_]
        ptx_type = f"b{type_[1:]}" if operation in ("Or", "Xor") else type_
        reference = f"cuda::atomic_ref<{name}, cuda::thread_scope_{scope}>(*p)"
        ways = {
            "block" if scope == "block" else "hip": f"v = atomic{operation}{suffix}(p, v)",
            "ref": f"v = {reference}.fetch_{operation.lower()}(v, cuda::std::memory_order_relaxed)",
            "ptx": f'asm volatile("atom.{ptx_scope}.{operation.lower()}.{ptx_type} %0, [%1], %0;" '
            f': "+{letter}"(v) : "l"(p))',
        }
        if (operation, type_) == ("Add", "f32"):
            ways["vector"] = f"v = atomicAdd{suffix}((float4 *)p, make_float4(v, v, v, v)).x"
            ways["group"] = f"cg::reduce_update_async(cg::coalesced_threads(), {reference}, v, cg::plus<float>())"
        yield from (((way, operation, type_, scope), name, statement) for way, statement in ways.items())
    for scope, (suffix, _) in SCOPES.items():
        yield ("counter" if suffix else "hip", "Inc", "u32", scope), "unsigned", f"v = atomicInc{suffix}(p, v)"
    for name in ("__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"):
        yield ("narrow", "Add", name.replace("_", ""), "device"), name, "v = atomicAdd(p, v)"
    yield ("shared", "Max", "s32", "device"), "int", "__shared__ int s[64]; v = atomicMax(s + (v & 63), v)"
    poll = "v = cuda::atomic_ref<int, cuda::thread_scope_device>(*p).fetch_add(0)"
    yield ("poll", "Or", "s32", "device"), "int", poll


def compiled(rocm, gpu, text, *options):
    arguments = [*DEFAULT_OPTIONS, *options, f"--offload-arch={gpu}", f"-I{INCLUDE_DIR}", "--cuda-device-only"]
    with TemporaryDirectory() as folder:
        source = write_files(Path(folder), {"atomics.hip": text}) / "atomics.hip"
        done = subprocess.run(hipcc_command(rocm, [*arguments, source, "-o", "-"]), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def ported_instructions(rocm, gpu, text, host_atomics, *options):
    """For each function, its atomic instructions."""
    port = port_source(Source("atomics.cu", text.encode()), Context(Settings(host_atomics=host_atomics), None, "<"))
    assembly = compiled(rocm, gpu, port.data, *options, "-S", "-Wall", "-Werror")
    assert f"amdhsa--{gpu}" in assembly
    bodies = re.findall(r"(?ms)^(\w+):.*?\n(.*?)^\.Lfunc_end", assembly)
    return {name: set(re.findall(r"\b(?:(?:global|flat)_atomic_|ds_(?=max))(\w+)", body)) for name, body in bodies}


@cache
def instructions(rocm, gpu, host_atomics, *options):
    """For each kernel, its atomic instructions."""
    text = HEAD + "".join(
        f'extern "C" __global__ void {"_".join(key)}({name} *p, {name} *values) {{\n'
        f"  p += 4 * threadIdx.x; {name} v = values[threadIdx.x]; {statement}; values[threadIdx.x] = v;\n}}\n"
        for key, name, statement in kernels()
    )
    found = ported_instructions(rocm, gpu, text, host_atomics, *options)
    return {key: found["_".join(key)] for key, _, _ in kernels()}


def uncarried(names):
    return {name for name in names if not re.fullmatch(r"(add|swap|cmpswap)(_x2|_[ub]\d+)?", name)}


def has_loop(names):
    return any(name.startswith("cmpswap") for name in names)


@pytest.mark.parametrize("gpu", TARGETS)
def test_no_helper_is_weaker_than_hips_own(gpu, rocm):
    found = instructions(rocm, gpu, "never")
    assert all(found.values())
    for (way, operation, type_, scope), names in found.items():
        if own := found.get(("hip", operation, type_, "system" if scope == "system" else "device")):
            assert uncarried(own) or not uncarried(names), (way, operation, type_, scope)


@pytest.mark.parametrize("gpu", TARGETS)
def test_helpers_trust_no_memory_with_floats_or_at_system_scope(gpu, rocm):
    """This holds where HIP's own do not, as with ROCm 6's headers and a later clang."""
    for (way, operation, type_, scope), names in instructions(rocm, gpu, "never").items():
        is_float = type_[0] not in "su"
        if way != "hip" and (scope == "system" or (is_float and target(gpu).loses_host_atomics)):
            assert not uncarried(names), (way, operation, type_, scope)


@pytest.mark.parametrize("gpu", TARGETS)
def test_with_host_memory_only_what_would_be_lost_becomes_a_loop(gpu, rocm):
    plain, found = instructions(rocm, gpu, "never"), instructions(rocm, gpu, "always", "-munsafe-fp-atomics")
    for key, names in found.items():
        way, operation, type_, scope = key
        if way == "shared" or (operation, type_) == ("Add", "s32"):
            assert names == plain[key], key
            assert not has_loop(names), key
        elif scope == "system" or target(gpu).loses_host_atomics:
            assert has_loop(names), key
            assert not uncarried(names), key
        else:
            assert names == plain[key], key


@pytest.mark.parametrize("gpu", TARGETS)
def test_without_host_memory_integer_atomics_stay_instructions(gpu, rocm):
    for (way, operation, type_, scope), names in instructions(rocm, gpu, "never").items():
        assert not has_loop(names) or scope == "system" or type_[0] not in "su", (way, operation, type_, scope)


@cache
def hips_overloads(rocm):
    """(name, type, number of operands), from the headers. The rule warns of unsafeAtomicAdd of 16-bit floats."""
    text = compiled(rocm, "gfx90a", "#include <hip/hip_runtime.h>\n", "-E")
    heads = re.findall(r"\b((?:a|safeA|unsafeA)tomic[A-Z]\w*)\s*\(([\w\s]+)\*\s*\w+(,[\w\s,]+)\)\s*\{", text)
    return sorted({(name, " ".join(type_.split()), rest.count(",")) for name, type_, rest in heads})


@pytest.mark.parametrize(("gpu", "options"), [("gfx90a", ["-munsafe-fp-atomics"]), ("gfx1100", [])])
def test_with_host_memory_no_overload_of_hips_is_lost(gpu, options, rocm):
    overloads = hips_overloads(rocm)
    assert {("atomicOr", "unsigned long", 1), ("atomicMax", "double", 1), ("atomicCAS", "int", 2)} <= set(overloads)
    text = "".join(
        f'extern "C" __global__ void {name}_{type_.replace(" ", "_")}({type_} *p, {type_} *v) {{\n'
        f"  {name}(p + threadIdx.x{', v[threadIdx.x]' * operands});\n}}\n"
        for name, type_, operands in overloads
    )
    found = ported_instructions(rocm, gpu, text, "always", *options, "-Wno-deprecated-declarations")
    assert len(found) == len(overloads)
    assert not {kernel: names for kernel, names in found.items() if uncarried(names) or not names}
    for name in {name for name, _, _ in overloads if not re.search("Exch|CAS", name)}:
        alone = Source("alone.cu", f"__global__ void f(int *p) {{ {name}(p, 1); }}".encode())
        assert b"host_atomics.h" in port_source(alone, Context(Settings(host_atomics="always"), None, "<")).data, name


def test_a_projects_own_overloads_and_templates_still_serve(rocm):
    text = """
__device__ float atomicMax(float *p, float v) { return atomicExch(p, v); }
__device__ double atomicSub_system(double *p, double v) { return atomicExch(p, v); }
__device__ size_t atomicMin(size_t *p, size_t v) { return atomicExch(p, v); }
template <class T> __device__ T atomicOr(T *p, T v) { return atomicExch((unsigned long long *)p, v); }
extern "C" __global__ void own(float *f, double *d, size_t *z, long *l) {
  atomicMax(f, 1.f), atomicSub_system(d, 1.), atomicMin(z, size_t(1)), atomicOr(l, 1l);
}
"""
    assert ported_instructions(rocm, "gfx1100", text, "always")["own"] == {"swap_b32", "swap_b64"}


def test_the_helpers_update_memory_through_one_header():
    """cg_tiles.h counts arrivals in shared memory."""
    builtins = r"__(hip_|scoped_)?atomic_fetch_|__builtin_amdgcn_\w*atomic|unsafeAtomic\w+\("
    users = {path.name for path in (INCLUDE_DIR / FOLDER).glob("*.h") if re.search(builtins, path.read_text())}
    assert users == {"atomic_operations.h", "cg_tiles.h"}
