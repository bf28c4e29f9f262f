"""The floating-point helpers where the sweep does not reach: host code, generated instructions and atomics."""

import ctypes
import re
import subprocess
from fractions import Fraction
from functools import cache

import ml_dtypes
import numpy as np
import pytest
from support import FIXTURES, hipport, write_files

from hipport.compat.headers import INCLUDE_DIR
from hipport.toolchain.hipcc import hipcc_command

SOURCES = FIXTURES / "numerics"
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
FP8 = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # numpy's, about NaN and overflow


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_same(actual, expected):
    """Bit for bit, but for the bits of a NaN."""
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]))


@pytest.fixture(scope="module")
def on_host(rocm, tmp_path_factory):
    """Maps an array through a function of host_conversions.cpp, built by g++ as C++11."""
    path = tmp_path_factory.mktemp("host") / "conversions.so"
    folders = ["-I", INCLUDE_DIR, "-isystem", rocm.include]
    run(
        "g++",
        "-std=c++11",
        "-O1",
        *WARNINGS,
        *folders,
        "-shared",
        "-fPIC",
        SOURCES / "host_conversions.cpp",
        "-o",
        path,
    )
    library = ctypes.CDLL(str(path))

    def call(name, values, dtype):
        values, results = np.ascontiguousarray(values), np.empty(len(values), dtype)
        library[name](values.ctypes, results.ctypes, ctypes.c_long(len(values)))
        return results

    return call


@pytest.fixture(scope="module")
def floats():
    """Every bfloat16, each tie between two of them, and the floats on both sides of those."""
    tails = np.array([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)
    return (np.arange(1 << 16, dtype=np.uint32)[:, None] << 16 | tails).ravel().view(np.float32)


@pytest.mark.parametrize("name", FP8)
def test_fp8_has_the_standard_encoding(on_host, floats, name):
    dtype, codes = FP8[name], np.arange(256, dtype=np.uint8)
    largest = float(ml_dtypes.finfo(dtype).max)
    assert_same(on_host(f"to_{name}", floats, dtype), floats.astype(dtype))
    assert_same(on_host(f"saturate_{name}", floats, dtype), floats.clip(-largest, largest).astype(dtype))
    assert_same(on_host(f"from_{name}", codes, np.float32), codes.view(dtype))


def test_bfloat16_rounds_to_nearest_even_under_a_host_compiler(on_host, floats):
    assert_same(on_host("to_bfloat16", floats, ml_dtypes.bfloat16), floats.astype(ml_dtypes.bfloat16))


def test_double_is_rounded_to_half_once(on_host):
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16).astype(np.float64)
    ties = (halves[:-1] + halves[1:]) / 2
    values = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    assert_same(on_host("double_to_half", values, np.float16), values.astype(np.float16))


def test_extremes_order_zeros_and_pass_over_nan(on_host):
    pairs = np.array([[0.0, -0.0], [-0.0, 0.0], [np.nan, 2], [2, np.nan], [1, -3], [np.nan, np.nan]], np.float16)
    assert_same(on_host("larger", pairs, np.float16), np.array([0, 0, 2, 2, 1, np.nan]))
    assert_same(on_host("smaller", pairs, np.float16), np.array([-0.0, -0.0, 2, 2, -3, np.nan]))


def test_a_tiny_addend_breaks_the_tie_of_a_bfloat16_product(on_host):
    a, b, step = Fraction(17, 16), Fraction(25, 16), Fraction(1, 128)
    assert a * b % step == step / 2
    operands = np.array([[a, b, 2.0**-60], [a, b, -(2.0**-60)]], np.float64).astype(ml_dtypes.bfloat16)
    assert on_host("fused", operands, ml_dtypes.bfloat16).tolist() == [a * b + step / 2, a * b - step / 2]


@pytest.mark.slow
def test_directed_arithmetic_agrees_with_the_hosts_rounding_modes(tmp_path):
    program = tmp_path / "check"
    run("g++", "-O1", "-frounding-math", "-I", INCLUDE_DIR, SOURCES / "directed_against_host.cpp", "-o", program)
    assert run(program) == "checked\n"


def test_objects_from_hipcc_and_a_host_compiler_share_bfloat16(rocm, tmp_path):
    declaration = "#include <cuda_bf16.h>\nfloat total(nv_bfloat16 a, nv_bfloat162 b)"
    files = {
        "total.cu": declaration + " { return a + b.x + b.y; }\n",
        "main.cpp": declaration + ";\nint main() { return total(1.5f, {2.0f, 8.0f}) != 11.5f; }\n",
    }
    ported = tmp_path / "ported"
    assert hipport("port", write_files(tmp_path / "project", files), "-o", ported).returncode == 0
    host_pass = ["--offload-arch=gfx942", "--cuda-host-only", "-x", "hip", "-c"]
    run(*hipcc_command(rocm, [*host_pass, str(ported / "total.cu"), "-o", str(tmp_path / "total.o")]))
    run("g++", "-isystem", rocm.include, ported / "main.cpp", tmp_path / "total.o", "-o", tmp_path / "main")
    run(tmp_path / "main")


@cache
def vector_instructions(rocm, target):
    """Of each function in instructions.hip, built with the option that relaxes division and roots."""
    options = [f"--offload-arch={target}", "--cuda-device-only", "-O3", "-fno-hip-fp32-correctly-rounded-divide-sqrt"]
    source = ["-I", str(INCLUDE_DIR), "-S", str(SOURCES / "instructions.hip"), "-o", "-"]
    _, *pieces = re.split(r"^(\w+):", run(*hipcc_command(rocm, options + source)), flags=re.MULTILINE)
    return {name: re.findall(r"\bv_\w+", body) for name, body in zip(pieces[::2], pieces[1::2], strict=True)}


def uses(instructions, part):
    return any(part in instruction for instruction in instructions)


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_generated_code(rocm, target):
    code = vector_instructions(rocm, target)
    assert uses(code["fused_float"], "fma")
    assert not uses(code["unfused_float"] + code["unfused_double"] + code["unfused_half"], "fma")
    assert uses(code["divide"], "div_fixup")
    assert uses(code["root"], "fma"), "the hardware's approximation must be corrected"
    assert not uses(code["divide"] + code["root"], "f64")
    assert code["packed_fma"] == ["v_pk_fma_f16"]
    assert uses(code["packed_max"], "v_pk_max_f16")
    assert uses(code["packed_add"], "v_pk_add_f16")
    assert len(code["ported_bfloat16"]) <= len(code["native_bfloat16"])


@pytest.mark.parametrize(("target", "is_standard"), [("gfx942", False), ("gfx950", True), ("gfx1200", True)])
def test_fp8_instructions_are_used_only_where_they_have_the_standard_encoding(rocm, target, is_standard):
    assert uses(vector_instructions(rocm, target)["through_fp8"], "fp8") == is_standard


def test_atomic_additions_lose_nothing_and_spare_their_neighbours(rocm):
    done = hipport("run", SOURCES / "atomics.cu", "--on", "cpu:gfx942")
    assert done.stdout == f"64 64 64 0 64 -128 {sum(range(64))}\n" * 2, done.stderr


def test_a_projects_own_overloads_and_both_sides_keep_their_results(rocm):
    done = hipport("run", SOURCES / "idioms.cu", "--on", "cpu:gfx1100")
    results = "4100 4100 1 2.5 448 3 2 3.5 1 -1"
    assert done.stdout == f"host {results}\ndevice {results}\n", done.stderr
