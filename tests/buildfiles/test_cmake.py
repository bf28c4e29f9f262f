import pytest

from hipport.settings import Settings


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("project(CUDA LANGUAGES CXX CUDA)", "project(CUDA LANGUAGES CXX HIP)"),
        ('ENABLE_LANGUAGE("CUDA")', 'ENABLE_LANGUAGE("HIP")'),
        ("set(L CXX CUDA)\nproject(p ${L})", "set(L CXX HIP)\nproject(p ${L})"),
        (
            "check_language(CUDA)\nif(CMAKE_CUDA_COMPILER)\nendif()",
            "check_language(HIP)\nif(CMAKE_HIP_COMPILER)\nendif()",
        ),
        ("set(CMAKE_CUDA_COMPILER /usr/local/cuda/bin/nvcc)", "set(CMAKE_CUDA_COMPILER ${ROCM_PATH}/bin/hipcc)"),
        ("find_package(CUDAToolkit 12 REQUIRED COMPONENTS cublas)", "hipport_find_rocm(REQUIRED)"),
        ("find_package(CUDA QUIET)", "hipport_find_cuda()"),
        ("set_property(SOURCE a.cpp PROPERTY LANGUAGE CUDA)", "set_property(SOURCE a.cpp PROPERTY LANGUAGE HIP)"),
        ("set_target_properties(t PROPERTIES CUDA_STANDARD 20)", "set_target_properties(t PROPERTIES HIP_STANDARD 20)"),
        ("target_compile_features(t PUBLIC cuda_std_17)", "target_compile_features(t PUBLIC hip_std_17)"),
        ("f($<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-DA>)", "f($<$<COMPILE_LANG_AND_ID:HIP,Clang>:-DA>)"),
        ("include_directories($ENV{CUDA_HOME}/include)", "include_directories(${ROCM_PATH}/include)"),
        ("link_directories(${CUDA_TOOLKIT_ROOT_DIR}/lib64)", "link_directories(${CUDA_TOOLKIT_ROOT_DIR}/lib)"),
    ],
)
def test_language_packages_and_paths(port, written, expected):
    assert port("CMakeLists.txt", written + "\n").body == expected + "\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -arch sm_80 -G")', 'set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} -g")'),
        ('string(APPEND CMAKE_CUDA_FLAGS " -Xptxas -v -O2")', 'string(APPEND CMAKE_HIP_FLAGS " -O2")'),
        (r'set(CMAKE_CUDA_FLAGS "-Xcompiler \"-fPIC -Wall\"")', 'set(CMAKE_HIP_FLAGS "-fPIC -Wall")'),
        ("set(CMAKE_CUDA_FLAGS -Xcompiler=-fPIC,-Wall)", 'set(CMAKE_HIP_FLAGS "-fPIC -Wall")'),
        ("set(CMAKE_CUDA_FLAGS_DEBUG -src-in-ptx)", 'set(CMAKE_HIP_FLAGS_DEBUG "")'),
        ('set(CUDA_NVCC_FLAGS "-O3;-gencode;arch=compute_70,code=sm_70")', 'set(CUDA_NVCC_FLAGS "-O3")'),
        ('list(APPEND F "-gencode" "arch=compute_${a},code=sm_${a}" -g)', "list(APPEND F -g)"),
        ('list(APPEND NVCC_FLAGS -Xptxas "-v -O3" -g)', "list(APPEND NVCC_FLAGS -g)"),
        ('list(APPEND NVCC_FLAGS "-Xcompiler=-Wall,-pipe")', 'list(APPEND NVCC_FLAGS "-Wall;-pipe")'),
        ("list(APPEND NVCC_FLAGS -g # why\n  -t 2)", "list(APPEND NVCC_FLAGS -g # why\n  )"),
        (
            "add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-G -fmad=false> $<$<COMPILE_LANGUAGE:C>:-G>)",
            "add_compile_options($<$<COMPILE_LANGUAGE:HIP>:-g -ffp-contract=off> $<$<COMPILE_LANGUAGE:C>:-G>)",
        ),
        (
            'add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-Xlinker a,b -lineinfo>")',
            'add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Wl,a -Wl,b -gline-tables-only>")',
        ),
        (
            "set(F -G)\nadd_compile_options($<$<COMPILE_LANGUAGE:CUDA>:${F}>)",
            "set(F -g)\nadd_compile_options($<$<COMPILE_LANGUAGE:HIP>:${F}>)",
        ),
        (
            "set_source_files_properties(a.cu PROPERTIES COMPILE_OPTIONS -maxrregcount=32)",
            'set_source_files_properties(a.cu PROPERTIES COMPILE_OPTIONS "")',
        ),
        (
            "add_custom_command(COMMAND nvcc -arch=sm_80 -cubin a.cu COMMAND ls -t 2)",
            "add_custom_command(COMMAND ${HIPCC_COMMAND} --cuda-device-only -c a.cu COMMAND ls -t 2)",
        ),
    ],
)
def test_options(port, written, expected):
    assert port("CMakeLists.txt", written + "\n").body == expected + "\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("target_link_libraries(t CUDA::cufft_static CUDA::nvml m)", "target_link_libraries(t ROCm::hipfft m)"),
        ("target_link_libraries(cuda cublas -lcurand)", "target_link_libraries(cuda hipblas -lhiprand)"),
        ("set(L cudart)\nlink_libraries(${L})", "set(L amdhip64)\nlink_libraries(${L})"),
        ("find_library(B NAMES cublas PATH_SUFFIXES cuda)", "find_library(B NAMES hipblas PATH_SUFFIXES cuda)"),
        ("find_library(D cudnn HINTS /opt)", "set(D IGNORE)"),
        (
            "if(TARGET CUDA::nvml OR TARGET CUDA::cublas)\nendif()",
            "if(TARGET CUDA::nvml OR TARGET ROCm::hipblas)\nendif()",
        ),
    ],
)
def test_libraries(port, written, expected):
    assert port("CMakeLists.txt", written + "\n").body == expected + "\n"


@pytest.mark.parametrize(
    "written",
    [
        '# project(p CUDA)\nmessage("nvcc --use_fast_math, CUDA::cublas")\noption(CUDA "Use CUDA" ON)\n',
        'set(BACKEND CUDA)\nif(BACKEND STREQUAL "CUDA")\nendif()\nset(CMAKE_CXX_FLAGS "-G 0 -std=c++11")\n',
        "add_library(cuda a.cpp)\ntarget_link_libraries(t cuda)\n",
        "if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 11)\nendif()\n",
    ],
)
def test_what_needs_no_port_stays(port, written):
    result = port("CMakeLists.txt", written)
    assert (result.text, result.findings) == (written, [])


@pytest.mark.parametrize(
    ("written", "severity", "rule"),
    [
        ("target_link_libraries(t CUDA::${name})", "error", "build-unported"),
        ("cuda_compile_ptx(out a.cu)", "error", "build-unported"),
        ("set_property(TARGET t PROPERTY CUDA_PTX_COMPILATION ON)", "error", "build-unported"),
        ("list(GET CUDA_INCLUDE_DIRS 0 I)\nfile(COPY ${I}/cuda.h DESTINATION .)", "error", "build-path"),
        ("try_run(a b SOURCE_FROM_FILE a.cu probe.cu)", "warning", "build-probe"),
        ("set(CUDA_NVCC_FLAGS -rdc=${RDC})", "error", "build-option"),
        ("find_package(CUDNN REQUIRED)", "error", "build-library"),
        ("execute_process(COMMAND nvidia-smi -L)", "warning", "build-probe"),
        ("execute_process(COMMAND nvcc --version)", "warning", "build-probe"),
        ("enable_language(CUDA", "warning", "build-unported"),
        (
            "add_library(k STATIC a.cu)\ninstall(TARGETS k)\n"
            "set_target_properties(k PROPERTIES CUDA_SEPARABLE_COMPILATION 1)",
            "warning",
            "build-option",
        ),
    ],
)
def test_what_cannot_be_ported_is_reported_at_its_line(port, written, severity, rule):
    assert port("CMakeLists.txt", f"\n{written}\n").caveats == [(2 + written.count("\n"), severity, rule)]


def test_the_preamble_stands_outside_conditions_and_carries_the_settings(port):
    written = "project(p CXX)\n\n# GPU\nif(GPU)\n  enable_language(CUDA)\nendif()\n"
    settings = Settings(targets=("gfx90a",), cuda_version=(11, 8), compute_capability=(7, 5))
    assert port("a/CMakeLists.txt", written, settings=settings).text.splitlines()[2:5] == [
        'include("${CMAKE_CURRENT_LIST_DIR}/../hipport_compat/rocm.cmake")',
        "hipport_use_rocm(TARGETS gfx90a CUDA_VERSION 11.8 CAPABILITY 75)",
        "# GPU",
    ]


def test_a_file_as_it_was_saved_gives_the_clean_files_result(port):
    clean = 'project(p CUDA) # X\nlink_libraries(\n  CUDA::nvml\n  CUDA::cublas)\nset(CMAKE_CUDA_FLAGS "-G")'

    def saved(data):
        return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").replace(b"# X", b"# \xe9\x85\xa0")

    assert port("CMakeLists.txt", saved(clean.encode())).data == saved(port("CMakeLists.txt", clean).data)
