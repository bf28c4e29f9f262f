"""The table of targets says what the real compiler says."""

import re
import subprocess

import pytest

from hipport.database.targets import is_processor_name, nvidia_target, processor_name, target
from hipport.errors import HipportError

TOO_MUCH_SHARED_MEMORY = """
@tile = addrspace(3) global [999999 x i8] undef
define amdgpu_kernel void @kernel() {
  store volatile i8 1, ptr addrspace(3) @tile
  ret void
}
"""


def printed(*command, stdin=""):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def clang(rocm):
    return rocm.llvm_tool("clang")


@pytest.fixture(scope="module")
def targets(clang):
    listing = printed(clang, "--target=amdgcn-amd-amdhsa", "-print-supported-cpus")
    names = re.findall(r"\bgfx(?:9|1\d)[\w-]+", listing)
    assert {"gfx90a", "gfx942", "gfx1100"} <= set(names)
    return [target(name) for name in names]


def test_width_images_and_tf32(clang, targets):
    probe = """
        #ifdef __HIP_NO_IMAGE_SUPPORT
        __attribute__((device)) int no_images;
        #endif
        __attribute__((global)) void kernel() {}
    """
    options = ("-xhip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "-emit-llvm", "-S")
    for each in targets:
        module = printed(clang, *options, f"--offload-arch={each.name}", "-o-", "-", stdin=probe)
        assert f"+wavefrontsize{each.wavefront}" in module, each
        assert each.has_textures == ("no_images" not in module), each
        assert each.has_tf32 or "+xf32-insts" not in module, each


def test_shared_memory(rocm, clang, targets):
    # Before release 22, LLVM knows gfx1250 by name but gives it the limit of gfx1200.
    is_early = int(printed(clang, "-dumpversion").partition(".")[0]) < 22
    for each in targets:
        command = (rocm.llvm_tool("llc"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={each.name}", "-filetype=null")
        if not (is_early and each.name == "gfx1250"):
            assert f"exceeds limit ({each.shared_memory})" in printed(*command, stdin=TOO_MUCH_SHARED_MEMORY), each


@pytest.mark.parametrize(
    ("name", "version", "processor", "is_generic"),
    [
        ("gfx90a:sramecc+:xnack-", (9, 0), "gfx90a", False),
        ("gfx1151", (11, 5), "gfx1151", False),
        ("gfx9-4-generic:xnack+", (9, 4), "gfx9-4-generic", True),
        ("gfx11-generic", (11, 0), "gfx11-generic", True),
    ],
)
def test_the_parts_of_a_name(name, version, processor, is_generic):
    found = target(name)
    assert (found.name, found.processor, found.is_generic) == (name, processor, is_generic)
    assert (found.major, found.minor) == version


def test_gpus_that_the_compiler_may_not_know_yet():
    assert target("gfx1250")[:4] == ("gfx1250", 32, 327_680, False)
    assert target("gfx1300")[:4] == ("gfx1300", 32, 65_536, True)


def test_an_old_gpu_has_a_name_and_no_facts():
    assert is_processor_name(processor_name(8, 0, 3))
    with pytest.raises(HipportError, match="gfx803"):
        target("gfx803")


def test_nvidia_by_compute_capability():
    assert [nvidia_target(each).shared_memory // 1024 for each in (75, 80, 86, 90)] == [64, 163, 99, 227]
    assert (nvidia_target(103).major, nvidia_target(103).minor) == (10, 3)
