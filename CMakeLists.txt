cmake_minimum_required(VERSION 4.4)
project(cosen VERSION 0.1.0 LANGUAGES CXX)

option(COSEN_BUILD_TESTS "Build the tests and the benchmarks' programs" ${PROJECT_IS_TOP_LEVEL})
option(COSEN_MPI "Let mpirun spread training over several machines" ON)
option(COSEN_BUILD_PYTHON "Build the Python package, for a Python that has nanobind" OFF)
option(COSEN_SANITIZE "Build with sanitizers, and build the fuzzers. Needs Clang" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "cosen needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. See docs/install.md.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Most of a file's time goes into the libraries' headers, so several are compiled as one. Two files of
# a folder therefore cannot give one name to different private things.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one")
if(CMAKE_UNITY_BUILD)
  # Both would be about the joining alone. The linter sees each file by itself.
  add_compile_options(-Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/rooms.cmake)
if(COSEN_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

add_subdirectory(src)
add_subdirectory(cli)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(COSEN_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(COSEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
