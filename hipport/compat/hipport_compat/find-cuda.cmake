# The variables and commands of CMake's old FindCUDA module, on top of the HIP language.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21...3.25)

# In place of find_package(CUDA). A macro, since a function cannot enable a language.
macro(hipport_find_cuda)
  hipport_find_rocm(${ARGN})
  set(CUDA_FOUND ${CUDAToolkit_FOUND})
  if(CUDA_FOUND)
    enable_language(HIP)
    set(CUDA_VERSION ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
    set(CUDA_VERSION_STRING ${CUDA_VERSION})
    set(CUDA_VERSION_MAJOR ${CUDAToolkit_VERSION_MAJOR})
    set(CUDA_VERSION_MINOR ${CUDAToolkit_VERSION_MINOR})
    set(CUDA_HAS_FP16 TRUE)
    set(CUDA_TOOLKIT_ROOT_DIR "${ROCM_PATH}")
    set(CUDA_TOOLKIT_TARGET_DIR "${ROCM_PATH}")
    set(CUDA_TOOLKIT_INCLUDE "${ROCM_PATH}/include")
    set(CUDA_INCLUDE_DIRS "${ROCM_PATH}/include")
    set(CUDA_NVCC_EXECUTABLE "${ROCM_PATH}/bin/hipcc")
    set(CUDA_LIBRARIES "${CUDA_cudart_LIBRARY}")
  endif()
endmacro()

function(cuda_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  add_executable(${target} ${given_UNPARSED_ARGUMENTS})
  _hipport_adopt(${target} ${given_OPTIONS})
endfunction()

function(cuda_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" OPTIONS)
  add_library(${target} ${given_UNPARSED_ARGUMENTS})
  _hipport_adopt(${target} ${given_OPTIONS})
endfunction()

# The sources stand in for their objects, and are compiled in the target that lists them.
function(cuda_compile result)
  cmake_parse_arguments(PARSE_ARGV 1 given "STATIC;SHARED;MODULE" "" OPTIONS)
  _hipport_nvcc_flags(options ${given_OPTIONS})
  separate_arguments(options UNIX_COMMAND "${options}")
  set_property(SOURCE ${given_UNPARSED_ARGUMENTS} APPEND PROPERTY COMPILE_OPTIONS ${options})
  set(${result} ${given_UNPARSED_ARGUMENTS} PARENT_SCOPE)
endfunction()

function(cuda_include_directories)
  foreach(folder IN LISTS ARGN)
    get_filename_component(folder "${folder}" ABSOLUTE)
    include_directories("$<$<COMPILE_LANGUAGE:HIP>:${folder}>")
  endforeach()
endfunction()

function(cuda_add_cublas_to_target target)
  target_link_libraries(${target} ${CUDA_LINK_LIBRARIES_KEYWORD} ROCm::hipblas)
endfunction()

function(cuda_add_cufft_to_target target)
  target_link_libraries(${target} ${CUDA_LINK_LIBRARIES_KEYWORD} ROCm::hipfft)
endfunction()

# ROCm's library for the first of CUDA's names that has one. A name that is ported already is searched for.
function(cuda_find_library_local_first result names)
  foreach(name IN LISTS names)
    if(CUDA_${name}_LIBRARY)
      set(${result} "${CUDA_${name}_LIBRARY}" CACHE FILEPATH "")
    endif()
  endforeach()
  find_library(${result} NAMES ${names} PATHS "${ROCM_PATH}/lib" NO_DEFAULT_PATH)
endfunction()

function(cuda_find_library_local_first_with_path_ext result names)
  cuda_find_library_local_first(${result} "${names}")
endfunction()

function(find_library_local_first result names)
  cuda_find_library_local_first(${result} "${names}")
endfunction()

function(find_cuda_helper_libs name)
  cuda_find_library_local_first(CUDA_${name}_LIBRARY ${name})
endfunction()

function(cuda_find_host_program)
  find_program(${ARGN})
endfunction()

# The GPUs are named in CMAKE_HIP_ARCHITECTURES.
function(cuda_select_nvcc_arch_flags result)
  set(${result} "" PARENT_SCOPE)
  set(${result}_readable "${CMAKE_HIP_ARCHITECTURES}" PARENT_SCOPE)
endfunction()

# As for other questions about the NVIDIA architecture, the answer is the one whose branches the port takes.
function(cuda_detect_installed_gpus result)
  string(REGEX REPLACE "^([0-9]+)([0-9]).*" "\\1.\\2" capability "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  set(${result} "${capability}" PARENT_SCOPE)
endfunction()

# Nothing is left behind for it to remove.
function(cuda_build_clean_target)
endfunction()

function(_hipport_adopt target)
  _hipport_nvcc_flags(options ${ARGN})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:${options}>")
  target_link_libraries(${target} ${CUDA_LINK_LIBRARIES_KEYWORD} ROCm::amdhip64)
  if(CUDA_SEPARABLE_COMPILATION)
    set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION ON)
  endif()
endfunction()

# CUDA_NVCC_FLAGS, whose options are hipcc's by now, and those of the host's that change what a source means.
function(_hipport_nvcc_flags result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  set(host "")
  if(CUDA_PROPAGATE_HOST_FLAGS OR NOT DEFINED CUDA_PROPAGATE_HOST_FLAGS)
    string(REGEX MATCHALL " (-[DUI](\\\\.|\"[^\"]*\"|[^ ])+|-fPIC|-fopenmp|-pthread|-march=[^ ]+)" host
           " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${configuration}}")
  endif()
  string(JOIN " " options ${CUDA_NVCC_FLAGS} ${CUDA_NVCC_FLAGS_${configuration}} ${ARGN})
  # One item may hold several options, so the text is split as a shell would. That must not cut the paths in it.
  foreach(folder "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}" "${ROCM_PATH}")
    string(REGEX REPLACE "[ ']" "\\\\\\0" escaped "${folder}")
    string(REPLACE "${folder}" "${escaped}" options "${options}")
  endforeach()
  string(JOIN " " options ${host} "${options}")
  set(${result} "${options}" PARENT_SCOPE)
endfunction()
