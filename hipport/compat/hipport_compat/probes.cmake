# For try_compile and try_run, which tell a source's language by its name alone.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21...3.25)

# Sets `result` to the sources that follow, with a .hip file that includes each .cu file in its place.
function(hipport_as_hip result)
  set(sources "")
  set(start "")
  get_property(headers GLOBAL PROPERTY HIPPORT_CUDA_HEADERS)
  if(headers)
    set(start "#include <cuda_runtime.h>\n")
    # Of a project's settings, only these strings reach its probes.
    string(REPLACE " -I\"${headers}\"" "" flags "${CMAKE_HIP_FLAGS}")
    set(CMAKE_HIP_FLAGS "${flags} -I\"${headers}\"" PARENT_SCOPE)
  endif()
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.(cu|CU)$")
      get_filename_component(file "${source}" ABSOLUTE)
      string(MD5 name "${file}")
      set(source "${CMAKE_BINARY_DIR}/CMakeFiles/hipport/${name}.hip")
      file(WRITE "${source}" "${start}#include \"${file}\"\n")
    endif()
    list(APPEND sources "${source}")
  endforeach()
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()
