# For templates of files that are installed, such as a package's Config.cmake.in, and so cannot include the files here.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21...3.25)

# Sets HIPPORT_FUNCTIONS to the definitions of hipport_use_rocm and the other commands that find ROCm. A template gets
# them where it names that variable. A project that has its own, because it was ported too, keeps those.
function(hipport_prepare_templates)
  set(text "")
  foreach(name rocm find-cuda)
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake" script)
    string(REGEX MATCH "\n(function|macro)\\(([a-z_]+).*" definitions "${script}")
    string(APPEND text "if(NOT COMMAND ${CMAKE_MATCH_2})${definitions}endif()\n")
  endforeach()
  set(HIPPORT_FUNCTIONS "cmake_policy(PUSH)\ncmake_policy(VERSION 3.21...3.25)\n${text}cmake_policy(POP)" PARENT_SCOPE)
endfunction()
