"""What a port for both vendors does to sources: little, and nothing that nvcc can see."""

import re
import shutil
import subprocess

import pytest
from support import FIXTURES, write_files

from hipport import api
from hipport.compat.headers import CUDA_FOLDER
from hipport.rules.registry import all_rules

BOTH = api.Settings(targets=("gfx942",), both=True)
RULES = [rule.name for rule in all_rules()]
SHIFT = "__global__ void mask(unsigned *out, int n) {\n  *out = (1u << n) - 1;\n}\n"


def ported(folder, files=None, settings=BOTH):
    """Port in place, and give the sources that have changed."""
    port = api.port(write_files(folder, files or {}), settings=settings)
    write_files(folder, port.files)
    return {name: data.decode() for name, data in port.files.items() if not name.startswith("hipport_compat/")}


def header(folder, name):
    return (folder / "hipport_compat" / name).read_text()


def rule_fixtures(folder, save=lambda data: data):
    files = (FIXTURES / "rules").glob("*.cu*")
    return write_files(folder, {file.name: save(file.read_bytes()) for file in files})


def output_of(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_renames_and_includes_need_no_edit(tmp_path):
    source = """#include <cublas_v2.h>
        __global__ void __launch_bounds__(256, 2) sum(float *p) {
        #if __CUDA_ARCH__ >= 700
          *p += __shfl_down_sync(~0u, *p, warpSize / 2);
        #endif
        }
        cudaError_t copy(float *to, float *from) { return cudaMemcpy(to, from, 4, cudaMemcpyDeviceToHost); }"""
    assert ported(tmp_path, {"a.cu": source}) == {}
    assert "using cudaError_t = hipError_t;" in header(tmp_path, "cuda/cuda_runtime_api.h")
    assert "constexpr int warpSize" in header(tmp_path, "cuda/cuda_runtime_api.h")
    assert "hipblas/hipblas.h" in header(tmp_path, "cuda/cublas_v2.h")
    assert re.findall(r"#define (cuda\w+)", header(tmp_path, "both/macros.h")) == ["cudaMemcpy"]


def test_a_guard_keeps_nvidias_text(tmp_path):
    assert ported(tmp_path, {"a.cu": SHIFT})["a.cu"].splitlines()[1:6] == [
        "#ifdef __HIP_PLATFORM_AMD__  // hipport: wide-shift",
        "  *out = (1u << hipport::clamped(n)) - 1;",
        "#else",
        "  *out = (1u << n) - 1;",
        "#endif",
    ]


def test_an_edit_that_suits_nvcc_has_no_guard(tmp_path):
    source = "__global__ void clear(float4 *p) { register float x = 1; *p = float4{2.0f}; p->y = x; }\n"
    expected = "__global__ void clear(float4 *p) { float x = 1; *p = float4{2.0f, 0, 0, 0}; p->y = x; }\n"
    assert ported(tmp_path, {"a.cu": source}) == {"a.cu": expected}


def test_a_guard_holds_a_whole_macro_and_a_whole_call_of_one(tmp_path):
    source = """#define RUN(...) __VA_ARGS__
        #define MASK(n) \\
          asm("mov.u32 %0, %%laneid;" : "=r"(n))
        __global__ void mask(unsigned *out, int n) {
          RUN(
            *out = (1u << n) - 1;
          )
        }\n"""
    guards = re.findall(r"(?s)hipport: [\w-]+\n(.*?)#else", ported(tmp_path, {"a.cu": source})["a.cu"])
    assert [(text.split()[0], text.count("\n")) for text in guards] == [("#define", 2), ("RUN(", 3)]


def test_a_condition_chooses_by_itself(tmp_path):
    source = "#if __has_include(<nccl.h>)  // optional\n#include <nccl.h>\n#endif\n"
    choice = "#if defined(__HIP_PLATFORM_AMD__) ? __has_include(<rccl/rccl.h>) : __has_include(<nccl.h>)"
    assert ported(tmp_path, {"a.cu": source})["a.cu"].startswith(f"{choice}  // optional  // hipport: cuda-include\n")
    assert ported(tmp_path) == {}


def test_a_guard_follows_nvidias_text_and_goes_when_it_is_not_needed(tmp_path):
    text = ported(tmp_path, {"a.cu": SHIFT})["a.cu"]
    edited = text.replace("(1u << n) - 1;", "(1u << n) - 2;")
    assert ported(tmp_path, {"a.cu": edited})["a.cu"] == text.replace("- 1;", "- 2;")
    assert ported(tmp_path, {"a.cu": text.replace("(1u << n) - 1;", "n;")})["a.cu"] == SHIFT.replace(
        "(1u << n) - 1", "n"
    )


@pytest.mark.parametrize("comment", ["", "// hipport: keep this"])
def test_a_guard_without_its_mark_is_the_maintainers(comment, tmp_path):
    text = ported(tmp_path, {"a.cu": SHIFT})["a.cu"].replace("// hipport: wide-shift", comment)
    assert ported(tmp_path, {"a.cu": text.replace("(1u << hipport::clamped(n)) - 1", "n < 32 ? ~0u : 0")}) == {}


def test_a_new_name_adds_just_that(tmp_path):
    ported(tmp_path, {"a.cu": "void release(void *p) { cudaFree(p); }\n"})
    before = header(tmp_path, "both/macros.h").splitlines()
    write_files(tmp_path, {"b.cu": "void clear(void *p) { cudaMemset(p, 0, 4); }\n"})
    (name, data), *others = api.port(tmp_path).files.items()
    assert (name, others) == ("hipport_compat/both/macros.h", [])
    assert [line for line in data.decode().splitlines() if line not in before] == ["#define cudaMemset hipMemset"]


def test_a_name_that_native_hip_uses_keeps_its_meaning_there(tmp_path):
    files = {
        "native.h": "#include <hip/hip_runtime.h>\n__device__ int lanes() { return warpSize; }\n",
        "a.cu": "__global__ void width(int *out) { *out = warpSize; cudaDeviceSynchronize(); }\n",
    }
    assert "*out = hipport::warp_size;" in ported(tmp_path, files)["a.cu"]
    assert "warpSize" not in header(tmp_path, "cuda/cuda_runtime_api.h")


def test_a_header_of_the_projects_is_not_hidden(tmp_path):
    files = {"include/cuda.h": "int own();\n", "a.cu": "#include <cuda.h>\n", "b.cu": "CUresult result;\n"}
    ported(tmp_path, files)
    assert not (tmp_path / CUDA_FOLDER / "cuda.h").exists()


def test_a_host_file_that_asks_for_nvcc_gets_the_headers(tmp_path):
    text = ported(tmp_path, {"a.cpp": "#if __CUDACC_VER_MAJOR__ >= 12\nint recent;\n#endif\n"})["a.cpp"]
    assert text.splitlines()[1] == "#include <cuda_runtime_api.h>"
    assert ported(tmp_path) == {}


@pytest.mark.parametrize(
    ("other", "settings"),
    [
        ({"amd/b.hip": "__device__ int lanes() { return warpSize; }\n"}, BOTH),
        ({"vendor/wave.h": "__device__ int lanes() { return warpSize; }\n"}, BOTH._replace(exclude=("vendor",))),
    ],
)
def test_a_file_that_is_not_ported_keeps_hips_meaning(other, settings, tmp_path):
    source = '#include "vendor/wave.h"\n__global__ void width(int *out) { *out = warpSize; }\n'
    assert list(ported(tmp_path, {"a.cu": source, **other}, settings)) == ["a.cu"]
    assert "warpSize" not in header(tmp_path, "cuda/cuda_runtime_api.h")


@pytest.mark.parametrize(
    "other",
    [
        {"loader.c": "enum { CUDA_SUCCESS };\n"},
        {"either.cuh": "#if defined(__CUDACC__) || defined(__HIPCC__)\n__device__ int f();\n#endif\n"},
    ],
)
def test_a_name_that_no_macro_can_harm_forbids_none(other, tmp_path):
    source = "#include <cuda.h>\n#ifdef __CUDACC__\nbool starts() { return cuInit(0) == CUDA_SUCCESS; }\n#endif\n"
    assert ported(tmp_path, {"a.cu": source, **other}) == {}


@pytest.mark.parametrize(
    ("body", "is_edited"), [("f##Async(p, 0, 4)", True), ("dlsym(p, #f)", True), ("f(p, 0, 4) && puts(#f)", False)]
)
def test_a_name_whose_spelling_counts_is_edited(body, is_edited, tmp_path):
    source = f"#define USE(f) {body}\nvoid clear(void *p) {{\n  USE(cudaMemset);\n}}\n"
    assert ("USE(hipMemset)" in ported(tmp_path, {"a.cu": source}).get("a.cu", "")) == is_edited


def test_what_a_formatter_does_stays(tmp_path):
    text = ported(tmp_path, {"a.cu": f"#if __has_include(<nccl.h>)\n#endif\n{SHIFT}"})["a.cu"]
    wrapped = text.replace("<< hipport", "<<\n    hipport").replace(" ? ", " \\\n  ? ").replace(" : ", " \\\n  : ")
    assert ported(tmp_path, {"a.cu": wrapped}) == {}


HOST_FILES = {
    "stream.h": "typedef struct CUstream_st *cudaStream_t;\nvoid launch(cudaStream_t stream);\n",
    "forward.cpp": '#include "stream.h"\nvoid (*address)(struct ihipStream_t *) = launch;\n',
    "root.cpp": "#include <cmath>\n#include <cuda_runtime.h>\nstatic_assert(sizeof sqrt(2.f) == 8);\n",
    "event.cpp": "#include <cuda_runtime.h>\nCUevent_st *event;\n",
    "own_half.cpp": "#include <cuda_runtime.h>\ntypedef unsigned short half;\n",
    "halves.cuh": "__device__ inline __half twice(__half x) { return __hadd(x, x); }\n",
    "kernel.cu": "__global__ void k(float *p) { *p = isnan(*p); }\n",
    "size.cpp": "#include <cuComplex.h>\nfloat size(cuComplex z) { return cuCabsf(z); }\n",
}


@pytest.mark.parametrize("name", [name for name in HOST_FILES if name.endswith(".cpp")])
def test_a_host_file_reads_as_it_does_under_cuda(name, rocm, tmp_path):
    ported(tmp_path, HOST_FILES)
    options = ["-D__HIP_PLATFORM_AMD__", f"-I{CUDA_FOLDER}", "-isystem", rocm.include, "-Werror", "-Wold-style-cast"]
    assert output_of(["g++", "-fsyntax-only", *options, name], tmp_path) == ""


def test_nvidias_headers_win_if_its_build_finds_the_ports(nvcc, tmp_path):
    ported(tmp_path, {"a.cpp": "#include <cuda_runtime.h>\nint code = cudaFree(0);\n"})
    text = output_of(["g++", "-E", "-P", f"-I{CUDA_FOLDER}", f"-I{nvcc.include}", "a.cpp"], tmp_path)
    assert "int code = cudaFree(0);" in text


@pytest.mark.parametrize("name", RULES)
def test_a_second_port_changes_nothing(name, tmp_path):
    api.port(FIXTURES / "rules" / f"{name}.cu", tmp_path, settings=BOTH)
    assert api.port(tmp_path).files == {}


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(lambda data: data.replace(b"// expect", b"// \xe9\xd6\xd0 expect"), id="legacy-encoding"),
    ],
)
def test_the_way_files_are_saved_changes_nothing_else(save, tmp_path):
    clean = api.port(rule_fixtures(tmp_path / "clean"), settings=BOTH).files
    saved = api.port(rule_fixtures(tmp_path / "saved", save), settings=BOTH).files
    assert saved == {name: data if name.startswith("hipport_compat/") else save(data) for name, data in clean.items()}
    assert api.port(write_files(tmp_path / "saved", saved)).files == {}


def test_nvidias_compilers_read_what_they_read_before(nvcc, tmp_path):
    """But for the edits that suit them too."""
    folder = rule_fixtures(tmp_path)
    names = [
        name for name, data in api.port(folder, settings=BOTH).files.items() if b"#else" in data and "/" not in name
    ]

    def tokens(name):
        text = re.sub(r"(?m)^\s*#\s*include.*", "", (folder / name).read_text())
        command = ["g++", "-E", "-P", "-w", "-D__CUDACC__", "-D__CUDA_ARCH__=800", "-xc++", "-"]
        return subprocess.run(command, input=text, capture_output=True, text=True).stdout.split()

    before = {name: tokens(name) for name in names}
    write_files(folder, api.port(folder, settings=BOTH).files)
    assert len(names) > 15
    assert [name for name in names if tokens(name) != before[name]] == ["brace-initialiser.cu"]


def test_the_ptx_is_the_same_though_a_kernel_asserts(nvcc, tmp_path):
    source = "#include <cassert>\n#define CHECK(x) assert(x)\n" + SHIFT.replace("}", "  CHECK(n > 0);\n}")
    command = [nvcc.path, "-ptx", "a.cu", "-o", "/dev/stdout"]
    before = output_of(command, write_files(tmp_path, {"a.cu": source}))
    assert "#else" in ported(tmp_path)["a.cu"]
    assert output_of(command, tmp_path) == before
    assert ported(tmp_path) == {}


@pytest.mark.parametrize("name", ["cuda-name", "cuda-include", "macro-collision", "own-hip", "vector-operator"])
def test_hipcc_makes_the_same_code_as_from_a_plain_port(name, rocm, tmp_path):
    def code(folder, *options):
        command = [rocm.hipcc, "--offload-arch=gfx942", "--cuda-device-only", "-S", "-w", "-cuid=1", "-o", "-"]
        return re.findall(r"(?m)^\t[a-z]+_.*", output_of([*command, *options, f"{name}.cu"], folder))

    api.port(FIXTURES / "rules" / f"{name}.cu", tmp_path / "plain", settings=BOTH._replace(both=False))
    api.port(FIXTURES / "rules" / f"{name}.cu", tmp_path / "both", settings=BOTH)
    assert code(tmp_path / "both", f"-I{CUDA_FOLDER}", "-include", "cuda_runtime.h") == code(tmp_path / "plain")


@pytest.mark.parametrize("name", ["missing-typename", "device-throw", "gnu-extension"])
def test_a_repair_stays_until_its_lines_change(name, rocm, tmp_path):
    source = shutil.copy(FIXTURES / "repairs" / f"{name}.cu", tmp_path)
    port = api.port(source, settings=BOTH, compile=True)
    assert port.compiled.succeeded
    assert ported(write_files(tmp_path, port.files)) == {}
    text = port.files.get(f"{name}.cu", b"").decode()
    if repaired := text.count("hipport: repaired"):
        write_files(tmp_path, {f"{name}.cu": text.replace("#else\n", "#else\n;\n", 1)})
        assert "--in-place --compile`" in next(
            item.message for item in api.check(tmp_path) if item.rule == "stale-port"
        )
        again = api.port(tmp_path)
        assert again.files[f"{name}.cu"].count(b"hipport: repaired") == repaired - 1
        assert [item.severity for item in again.findings if item.rule == "stale-port"] == ["warning"]
