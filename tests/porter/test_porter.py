import subprocess

import pytest

from hipport.porter.sources import port_source
from hipport.rules.unit import Context
from hipport.settings import Settings
from hipport.text.source import Source


def port(text, path="test.cu", **settings):
    return port_source(Source(path, text.encode()), Context(Settings(**settings), helper_prefix='"'))


def ported(text, path="test.cu", **settings):
    return port(text, path, **settings).data.decode()


def last_line(text, path="test.cu", **settings):
    return ported(text, path, **settings).splitlines()[-1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("void f() { cudaError_t cudaError; h(cudaError); }", "void f() { hipError_t cudaError; h(cudaError); }"),
        ("typedef struct CUstream_st *cudaStream_t;", "typedef struct ihipStream_t *hipStream_t;"),
        ("auto e = cudaError::cudaSuccess;", "auto e = hipError_t::hipSuccess;"),
        ("bool f() { return::cudaFree(0); }", "bool f() { return::hipFree(0); }"),
        ("#define W warpSize", "#define W hipport::warp_size"),
        ("int f(int a) { return a * warpSize; }", "int f(int a) { return a * hipport::warp_size; }"),
        (
            "__device__ void f() { { int warpSize = 4; g(warpSize); } g(warpSize); }",
            "__device__ void f() { { int warpSize = 4; g(warpSize); } g(hipport::warp_size); }",
        ),
        (
            "#ifdef NO_GPU\n#define warpSize 1\n#endif\n__device__ int lanes = warpSize;",
            "__device__ int lanes = hipport::warp_size;",
        ),
        ("#ifdef NO_GPU\nstruct cudaDeviceProp {};\n#endif\ncudaDeviceProp found;", "hipDeviceProp_t found;"),
        ("#define cudaDeviceMapHost hipDeviceMapHost", "#define cudaDeviceMapHost hipDeviceMapHost"),
        ("int v = cudaDevice\\\nSynchronize();", "();"),
    ],
)
def test_names(before, after):
    assert last_line(before) == after


@pytest.mark.parametrize(
    "text",
    [
        "struct cuComplex { float r, i; };\ncuComplex z;",
        "int cuInit(int level) { return level; }\nint started = cuInit(1);",
        "#include <algorithm>\nusing namespace std;\nint f(int a) { return max(a, 1); }",
        "int max(int a, int b);\nint f() { return max(1, 2); }",
        "#include <math.h>\n#include <string.h>\nint f(float *a) { memset(a, 0, 4); return isnan(*a); }",
        "namespace cuda { int count(); }\nint n = cuda::count() + cv::cuda::atomic;",
        "int f() { register int i = 0; return i; }",
        "// hipport: off\ncudaFree(0);\n// hipport: on\n",
        "",
    ],
)
@pytest.mark.parametrize("path", ["plain.cu", "plain.cpp", "<stdin>"])
def test_code_without_cuda_is_unchanged(text, path):
    assert ported(text, path) == text


def test_a_hip_file_is_ported_already():
    assert ported("int lanes = warpSize;", "native.hip") == "int lanes = warpSize;"


def test_code_written_for_hip_keeps_the_hardwares_warp():
    native = "#include <hip/hip_runtime.h>\n__device__ int f(int p) { return __popcll(__ballot(p)) + warpSize; }\n"
    assert ported(native, "native.cpp") == native
    half_ported = port(native.replace("__ballot(", "__ballot_sync(~0u, "), "mixed.cpp")
    assert b"hipport::warp_size" in half_ported.data
    assert "wavefront-width" in {finding.rule for finding in half_ported.findings}


def test_a_comment_for_hipport_does_not_make_hip_code_cuda():
    native = "#include <hip/hip_runtime.h>\n__device__ int f() { return warpSize; }  // hipport: ignore\n"
    assert ported(native, "native.cpp") == native


def test_a_max_macro_for_another_platform_leaves_cudas_overloads_needed():
    macro = "#define max(a, b) ((a) > (b) ? (a) : (b))\n"
    use = "__global__ void k();\nfloat f(float x) { return max(x, 0.25f); }\n"
    assert "min_max.h" in ported(f"#ifdef _WIN32\n{macro}#endif\n{use}")
    assert "min_max.h" not in ported(macro + use)


def test_host_max_alone_gets_cudas_overloads():
    assert "hipport_compat/" in ported("float f(float x) { return max(x, 0.25f); }")


def test_aliases_and_using_directives_reach_qualified_rows():
    mappings = (("lib::inner::old", "lib::fresh"),)
    assert (
        last_line("namespace l = lib::inner;\nl :: old(); x.l::old();", mappings=mappings)
        == "lib::fresh(); x.l::old();"
    )
    assert last_line("using namespace lib;\ninner::old();", mappings=mappings) == "lib::fresh();"


def test_the_users_mappings_win():
    mappings = (("cudaFree", "pool_free"), ("vendor/fast.h", "portable/fast.h"))
    assert ported("#include <vendor/fast.h>\ncudaFree(p);", mappings=mappings).endswith(
        "<portable/fast.h>\npool_free(p);"
    )


def test_the_prelude_follows_the_licence_the_guard_and_configuration_macros():
    head = "/* Licence\n */\n#ifndef A_H\n#define A_H\n#define _GNU_SOURCE\n"
    rest = "/* a comment that ends\n on the line of the code */ __device__ int f();\n#endif\n"
    assert ported(head + rest, "a.cuh") == head + "#include <hip/hip_runtime.h>\n#line 6\n" + rest


def test_a_prelude_of_one_line_takes_a_blank_line():
    assert (
        ported("// Title\n\n__global__ void f();\n") == "// Title\n#include <hip/hip_runtime.h>\n__global__ void f();\n"
    )


def test_an_existing_runtime_include_is_enough():
    assert (
        ported("#include <cuda_runtime.h>\n__global__ void f();")
        == "#include <hip/hip_runtime.h>\n__global__ void f();"
    )


def test_a_conditional_that_knows_amd_keeps_its_choice():
    text = "#if defined(__CUDACC__)\nint a = cudaSuccess;\n#elif defined(__HIPCC__)\nint a = hipSuccess;\n#endif\n"
    assert ported(text) == text


def test_ignored_findings_are_still_fixed():
    result = port("cudaFree(0); // hipport: ignore\n// hipport: ignore[cuda-name]\ncudaFree(1);\ncudaFree(2);")
    assert result.data.count(b"hipFree") == 3
    assert [finding.line for finding in result.findings if finding.rule == "cuda-name"] == [4]


def test_findings_depend_on_the_target():
    text = "__global__ void f(cudaTextureObject_t t, float *p) { *p = tex1Dfetch<float>(t, 0); }"
    assert "texture-target" in {finding.rule for finding in port(text, targets=("gfx1100", "gfx942")).findings}
    assert "texture-target" not in {finding.rule for finding in port(text, targets=("gfx1100",)).findings}


def compile_both_passes(rocm, tmp_path, text, **settings):
    data = port_source(Source("user.cu", text.encode()), Context(Settings(**settings))).data
    (tmp_path / "ported.hip").write_bytes(data)
    command = [rocm.hipcc, "--offload-arch=gfx942", "-fsyntax-only", "ported.hip"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_version_tests_take_the_stated_level(rocm, tmp_path):
    text = """
        #if !defined(__CUDACC__) || CUDART_VERSION != 11080 || __CUDACC_VER_MINOR__ != 8
        #error wrong release
        #endif
        #if defined(__CUDA_ARCH__) != defined(__HIP_DEVICE_COMPILE__) || (__CUDA_ARCH__ && __CUDA_ARCH__ != 750)
        #error wrong generation
        #endif
    """
    done = compile_both_passes(rocm, tmp_path, text, cuda_version=(11, 8), compute_capability=(7, 5))
    assert done.returncode == 0, done.stderr


def test_a_projects_overload_of_a_helper_is_called(rocm, tmp_path):
    text = """
        struct Wide { float low, high; };
        struct Proof {};
        __device__ Proof __shfl_down_sync(unsigned mask, Wide value, int step) {
          __shfl_down_sync(mask, value.low, step);
          return {};
        }
        __global__ void use(Wide wide) { Proof proof = __shfl_down_sync(~0u, wide, 1); }
    """
    done = compile_both_passes(rocm, tmp_path, text)
    assert done.returncode == 0, done.stderr


def test_a_host_compiler_gets_no_overloads_of_device_helpers():
    text = ported("#if OLD\n#define vote __ballot\n#endif\n#define ballot(x) __ballot_sync(~0u, x)\n#define __ballot 1")
    assert "#if defined(__HIPCC__) && !defined(HIPPORT_HAS_hipport_ballot)" in text


def test_macros_named_like_helpers_do_not_break_them(rocm, tmp_path):
    text = """
        #define warp_size 32
        #define shfl_xor_sync(value) __shfl_xor_sync(~0u, value, 1)
        __global__ void use(int *p) { *p = shfl_xor_sync(*p) + __shfl_xor_sync(~0u, warp_size, warpSize / 2); }
    """
    done = compile_both_passes(rocm, tmp_path, text)
    assert done.returncode == 0, done.stderr


def test_a_compiler_error_names_the_users_line(rocm, tmp_path):
    done = compile_both_passes(rocm, tmp_path, "__global__ void f(int *p) {\n  *p = warpSize;\n  mistake();\n}\n")
    assert "user.cu:3:3: error" in done.stderr


@pytest.mark.parametrize(
    ("text", "is_added"),
    [
        ("#include <thrust/reduce.h>\nfloat low = -FLT_MAX;\n", True),
        ("#include <thrust/reduce.h>\nfloat low = 0;\n", False),
        ("#include <thrust/reduce.h>\n#include <float.h>\nfloat low = -FLT_MAX;\n", False),
        ("#include <vector>\nfloat low = -FLT_MAX;\n", False),
    ],
)
def test_a_standard_header_is_added_only_where_thrust_was_relied_on(text, is_added):
    assert ("<cfloat>" in ported(text)) == is_added


def test_a_field_that_rocm_7_has_too_does_not_make_hip_pass_for_cuda():
    text = "#include <hip/hip_runtime.h>\n__device__ auto f(hipMemAllocationProp p) {\n"
    text += "  return __ballot(p.requestedHandleTypes);\n}\n"
    assert ported(text) == text
