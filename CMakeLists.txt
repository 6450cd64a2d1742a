cmake_minimum_required(VERSION 4.4)
project(graphinfo VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "graphinfo needs GCC 16, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. `./dev build` can fetch it.")
endif()

option(GRAPHINFO_TESTS "Build the tests and benchmarks" ON)
option(GRAPHINFO_FUZZ "Build for fuzzing, with Clang" OFF)
set(GRAPHINFO_SANITIZE "" CACHE STRING "What -fsanitize takes, such as thread")
option(GRAPHINFO_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GRAPHINFO_WERROR})
# Without contraction a distance has the same bits in every kernel.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
add_compile_options(-pthread)  # Everywhere, as precompiled headers need.
add_compile_options(-Wno-cpp)  # Debian's Abseil includes <ciso646>.
add_link_options(LINKER:--as-needed)  # Loading libraries is most of a small command.
if(GRAPHINFO_FUZZ)
  add_compile_options(-g -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=address,undefined,fuzzer-no-link)
  add_link_options(-fsanitize=address,undefined,fuzzer)
endif()
if(GRAPHINFO_SANITIZE)
  add_compile_options(-g1 -fsanitize=${GRAPHINFO_SANITIZE} -fno-sanitize-recover=undefined)
  add_link_options(-fsanitize=${GRAPHINFO_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/folder.cmake)
include(cmake/precompiled.cmake)

graphinfo_precompile(service_headers LINKS protobuf::libprotobuf
  HEADERS <chrono> <filesystem> <map> <mutex> <thread>
          <absl/container/flat_hash_map.h> <absl/strings/str_format.h>
          <google/protobuf/map_field_inl.h> <google/protobuf/message.h>)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(tools)
add_subdirectory(tests/fuzz)
include(cmake/install.cmake)

if(GRAPHINFO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
