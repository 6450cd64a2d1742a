# Parsing these headers is over a third of the time of a build. GCC shares a
# parse only between files that have the same flags, so there is one for each
# directory that sets its own. Clang's builds go without, which keeps includes
# honest.

# Parses them, and those given, for the targets that follow in this directory.
function(graphinfo_precompile name)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  cmake_parse_arguments(arg "" "" "HEADERS;LINKS" ${ARGN})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE absl::statusor ${arg_LINKS})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <cmath> <functional> <numeric> <optional> <span>
    <vector> <absl/status/statusor.h> <absl/strings/str_cat.h> ${arg_HEADERS})
  set(GRAPHINFO_PRECOMPILED ${name} PARENT_SCOPE)
endfunction()

function(graphinfo_use_precompiled target)
  if(GRAPHINFO_PRECOMPILED)
    target_precompile_headers(${target} REUSE_FROM ${GRAPHINFO_PRECOMPILED})
  endif()
endfunction()
