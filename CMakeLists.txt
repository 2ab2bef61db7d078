cmake_minimum_required(VERSION 3.22)
project(cosen VERSION 0.1.0 LANGUAGES CXX)

option(COSEN_BUILD_TESTS "Build the tests and the benchmarks' programs" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/rooms.cmake)

add_subdirectory(src)
add_subdirectory(cli)
if(COSEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
