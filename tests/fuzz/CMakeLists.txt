# Any build knows how to compile the fuzzers, for the linter. Only a sanitized one links them.
add_library(fuzz_driver OBJECT EXCLUDE_FROM_ALL driver.cpp)
target_include_directories(fuzz_driver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(fuzz_driver PUBLIC -O0)
target_link_libraries(fuzz_driver PUBLIC cosen_core GTest::gmock)
add_custom_target(fuzzers)

# cosen_fuzzer(NAME library...): the program fuzz_NAME, and a short run of it as a test.
function(cosen_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_driver ${ARGN})
  if(NOT COSEN_SANITIZE)
    set_target_properties(fuzz_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
  set(corpus ${PROJECT_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${corpus} -seed=1 -runs=2000)
endfunction()

cosen_fuzzer(model_file cosen_model PkgConfig::xxhash)
cosen_fuzzer(idx cosen_data PkgConfig::zip ZLIB::ZLIB)
cosen_fuzzer(numpy cosen_data PkgConfig::zip ZLIB::ZLIB)
cosen_fuzzer(label_list cosen_data)
cosen_fuzzer(cost_file cosen_costs)

# The code whose branches guide libFuzzer. In the loops over pixels and outputs, its counters would
# slow the tests.
if(COSEN_SANITIZE)
  foreach(room core nn model)
    target_compile_options(cosen_${room} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  set(parsers costs/cost_file.cpp
    data/array.cpp data/array_files.cpp data/idx.cpp data/label_list.cpp data/locate.cpp data/npy.cpp)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  set_source_files_properties(${parsers} DIRECTORY ${PROJECT_SOURCE_DIR}/src
    PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
