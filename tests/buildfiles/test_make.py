import pytest

from hipport.buildfiles.dispatch import is_build_file
from hipport.errors import HipportError
from hipport.settings import Settings

FAST = "-fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt"
USE = "a:\n\t$(NVCC) $(FLAGS) a.cu\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("NVCC = nvcc", "NVCC = $(HIPCC_COMMAND)"),
        ("CC := /usr/local/cuda-11.8/bin/nvcc -ccbin g++  # GPU", "CC := $(HIPCC_COMMAND)  # GPU"),
        ('NVCC ?= "$(TOOLS)/nvcc"', "NVCC ?= $(HIPCC_COMMAND)"),
        ("NVCC = ccache nvcc -G", "NVCC = ccache $(HIPCC_COMMAND) -g -Xarch_device -O0"),
        ("NVCC := $(shell command -v nvcc 2> /dev/null)", "NVCC := $(HIPCC_COMMAND)"),
        ("a:\n\t@cd src && nvcc -arch=sm_80 a.cu; ls -t", "a:\n\t@cd src && $(HIPCC_COMMAND) a.cu; ls -t"),
        ("a: ; -nvcc -x cu a.cpp", "a: ; -$(HIPCC_COMMAND) -x hip a.cpp"),
        ("a:\n\t$(Q)nvcc -c $<", "a:\n\t$(Q)$(HIPCC_COMMAND) -c $<"),
        ("C = nvcc\na:\n\t$(Q)$(C) -dc $<", "C = $(HIPCC_COMMAND)\na:\n\t$(Q)$(C) -fgpu-rdc -c $<"),
        ('C = nvcc\na:\n\t"$(BIN)/$(C)" $<', "C = $(HIPCC_COMMAND)\na:\n\t$(C) $<"),
        ("define R\n$1: $2\n\tnvcc -t4 $$<\nendef", "define R\n$1: $2\n\t$(HIPCC_COMMAND) $$<\nendef"),
        ("ifneq ($(shell which nvcc),)\nendif", "ifneq ($(shell which $(HIPCC)),)\nendif"),
        ("CC = nvcc\nifeq ($(CC),nvcc)\nendif", "CC = $(HIPCC_COMMAND)\nifeq ($(CC),$(HIPCC_COMMAND))\nendif"),
        ("CC = nvcc\nA = $(findstring nvcc,$(CC))", "CC = $(HIPCC_COMMAND)\nA = $(findstring hipcc,$(CC))"),
        ("C = nvcc\nD = $(dir $(C))", "C = $(HIPCC_COMMAND)\nD = $(dir $(HIPCC))"),
        ("a:\n\tnvcc -dlink $^ -o $@", "a:\n\t$(HIPCC_COMMAND) $(HIP_DEVICE_LINK) $^ -o $@"),
    ],
)
def test_compiler(port, written, expected):
    assert port("Makefile", written + "\n").body == expected + "\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("FLAGS = -t=0 --use_fast_math -O3", f"FLAGS = {FAST} -O3"),
        ("FLAGS = -O2 \\\n  -gencode arch=compute_70,code=sm_70 \\\n  -g", "FLAGS = -O2 \\\n  -g"),
        ("FLAGS += -arch $(ARCH)", "FLAGS +="),
        (
            "$(foreach s,$(S),$(eval FLAGS += -gencode arch=compute_$(s),code=sm_$(s)))",
            "$(foreach s,$(S),$(eval FLAGS +=))",
        ),
        ("FLAGS = $(if $(DEBUG),-G,-t 2 -O3)", "FLAGS = $(if $(DEBUG),-g -Xarch_device -O0,-O3)"),
        ("FLAGS = $(addprefix -gencode ,$(CODES)) -g", "FLAGS = -g"),
        ("FLAGS = $(addprefix -Xcompiler ,$(HOST))", "FLAGS = $(HOST)"),
        ("FLAGS = $(HOST:%=-Xcompiler %)", "FLAGS = $(HOST:%=%)"),
        ('FLAGS = --compiler-options "$(HOST) -fPIC"', "FLAGS = $(HOST) -fPIC"),
        ("H = -Wall,-pipe\nFLAGS = -Xcompiler $(H)", "H = -Wall,-pipe\nFLAGS = $(call hip_split,$(H))"),
        ("FLAGS = -rdc=$(RDC)", "FLAGS = $(if $(filter true,$(RDC)),-fgpu-rdc)"),
        ("FLAGS = -Xlinker '-rpath,$$ORIGIN'", "FLAGS = -Xlinker -rpath -Xlinker '$$ORIGIN'"),
        ("BASE = -std=c++11 -O0\nFLAGS = $(BASE)", "BASE = -std=c++17 -O0\nFLAGS = $(BASE)"),
        ("a.o: FLAGS += -m 64", "a.o: FLAGS += -m64"),
    ],
)
def test_options(port, written, expected):
    assert port("Makefile", f"{written}\n{USE}").body == f"{expected}\n{USE}"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("LIBS = -lcuda -lcudart -lcurand", "LIBS = $(HIP_LDFLAGS) -lamdhip64 -lhiprand"),
        ("LIBS = -lm -lnvidia-ml -lnccl", "LIBS = -lm -lrccl"),
        ("N = m cublas\nLIBS = $(addprefix -l,$(N))", "N = m hipblas\nLIBS = $(addprefix -l,$(N))"),
        ("N = cufft\nLIBS = $(N:%=-l%)", "N = hipfft\nLIBS = $(N:%=-l%)"),
        ("LIBS = /usr/local/cuda/lib64/libcublas_static.a", "LIBS = -lhipblas"),
        ("F = $(shell find /usr -name libcuda.so)", "F = $(shell find /usr -name libamdhip64.so)"),
        ("F = $(wildcard /opt/cuda/lib64/libcufft.so.1)", "F = $(wildcard $(ROCM_PATH)/lib/libhipfft.so)"),
        ("L = -Wl,-rpath,/usr/local/cuda/lib64", "L = -Wl,-rpath,$(ROCM_PATH)/lib"),
        ("I = -I /usr/local/cuda/include", "I = -I $(ROCM_PATH)/include $(HIP_CPPFLAGS)"),
        ("T ?= /opt/cuda\nL = -L$(T)/lib64/stubs", "T := $(ROCM_PATH)\nL = -L$(T)/lib"),
        ("S = $(shell __nvcc_device_query)", "S = $(shell echo 80)"),
        (
            "S != nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -1",
            "S != echo 8.0 2>/dev/null | head -1",
        ),
        ("V = $(shell nvcc --version | grep release)", "V = $(shell $(call hip_cuda_version,12.4) | grep release)"),
        ("H = $(shell dpkg -l | grep -q libnccl2)", "H = $(shell dpkg -l | grep -q librccl)"),
    ],
)
def test_libraries_paths_and_probes(port, written, expected):
    assert port("Makefile", written + "\n").body == expected + "\n"


@pytest.mark.parametrize(
    "written",
    [
        "CFLAGS = -arch x86_64 -G 0 -std=c++11 -O0\na:\n\t$(CC) $(CFLAGS) a.c\n\tls -t -lib\n",
        "# NVCC = nvcc -lcublas\na:\n\t# nvcc a.cu\n\t@echo nvcc --use_fast_math -lcublas\n",
        "$(info nvcc -lcublas is in /usr/local/cuda)\n",
        "CUDA_DIR = src/cuda\nI = -I$(CUDA_DIR)/include -I$(HOME)/usr/local/cuda -lcudaish\n",
        "KIND = nvcc\nifeq ($(KIND),nvcc)\ninclude $(KIND).mk\nendif\n",
        "nvcc: nvcc.c\n\tcc nvcc.c -o $@\n",
    ],
)
def test_what_is_not_nvccs_stays(port, written):
    result = port("Makefile", written)
    assert (result.text, result.findings) == (written, [])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("a:\n\tcuobjdump -sass a\n", (2, "warning", "build-probe")),
        ("G := $(shell which nvidia-smi)\n", (1, "warning", "build-probe")),
        ("L = $(shell pkg-config --libs cudart-12.4)\n", (1, "warning", "build-probe")),
        ("a:\n\tclang++ --cuda-gpu-arch=sm_80 a.cu\n", (2, "warning", "build-unported")),
        ("a:\n\t$(MAKE) -C sub CC=nvcc\n", (2, "warning", "build-unported")),
        ("a:\n\tnvcc -optix-ir a.cu\n", (2, "error", "build-option")),
        ("a:\n\tnvcc -optf flags a.cu\n", (2, "warning", "build-option")),
        ("I = -I/usr/local/cuda/samples/common/inc\n", (1, "warning", "build-path")),
        ("L = -lcudnn\n", (1, "warning", "build-library")),
    ],
)
def test_what_cannot_be_ported_is_reported(port, written, expected):
    assert port("Makefile", written).caveats == [expected]


def test_the_preamble_follows_the_licence_and_carries_the_settings(port):
    settings = Settings(targets=("gfx90a", "gfx1100"))
    result = port("a/b/Makefile", "# Licence\n\nL = -L$(CUDA_HOME)/lib64\n", settings=settings)
    assert result.text.splitlines() == [
        "# Licence",
        "",
        "GPU_TARGETS ?= gfx90a gfx1100",
        "include $(dir $(or $(wildcard $(lastword $(MAKEFILE_LIST))),"
        "$(subst $() ,[[:blank:]],$(strip $(MAKEFILE_LIST)))))../../hipport_compat/rocm.mk",
        "CUDA_HOME := $(ROCM_PATH)",
        "",
        "L = -L$(CUDA_HOME)/lib",
    ]


def test_variables_are_followed_across_includes(port):
    rules = {"mk/rules.mk": "GPUCC = nvcc\n%.o: %.cu\n\t$(GPUCC) $(OPTIONS) -c $<\n"}
    app = "OPTIONS = -t 2 -g\ninclude $(TOP)/mk/rules.mk\n"
    assert port("app/Makefile", app, rules).text == app.replace("-t 2 ", "")
    user = {"Makefile": "include flags.mk\na:\n\tnvcc $(OPTIONS) a.cu\n"}
    assert port("flags.mk", "OPTIONS = -t 2 -g\n", user).text == "OPTIONS = -g\n"


def test_a_file_as_it_was_saved_gives_the_clean_files_result(port):
    clean = "NVCC = nvcc -O2 \\\n  -arch=sm_80 \\\n  -g\n# X\na:\n\t$(NVCC) a.cu -lcublas"

    def saved(data):
        return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").replace(b"# X", b"# \xe9\x85\xa0")

    assert port("Makefile", saved(clean.encode())).data == saved(port("Makefile", clean).data)


def test_deep_nesting_is_refused(port):
    with pytest.raises(HipportError, match="Makefile: references are nested deeper"):
        port("Makefile", "A = " + "$(strip " * 500 + "nvcc" + ")" * 500)


def test_names_of_build_files():
    yes = "GNUmakefile makefile Makefile.inc Makefile_gpu a/make.config b.mk CMakeLists.txt c.cmake setup.py build.sh"
    no = "make.c Makefile.md makefiles.txt b/CMakeFiles/a.dir/build.make notes.txt"
    assert [name for name in f"{yes} {no}".split() if is_build_file(name)] == yes.split()


def test_a_script_that_calls_nvcc_is_reported_and_kept(port):
    script = "#!/bin/sh\n# nvcc is needed\necho using nvcc\n$CUDA/bin/nvcc a.cu\ncat nvcc.log\n"
    result = port("build.sh", script)
    assert (result.text, result.caveats) == (script, [(4, "warning", "build-unported")])
