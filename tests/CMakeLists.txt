find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
add_custom_target(cpp_tests)

# cosen_room_tests(FOLDER [library...]): one program from tests/FOLDER, which tests src/FOLDER.
function(cosen_room_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Tests spend their time in the library, and compile twice as fast unoptimised.
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE cosen_${folder} GTest::gmock_main rapidcheck ${ARGN})
  add_dependencies(cpp_tests ${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
endfunction()

cosen_room_tests(core)

cosen_room_tests(data PkgConfig::vips PkgConfig::zip ZLIB::ZLIB)

cosen_room_tests(costs)

cosen_room_tests(nn)

cosen_room_tests(engine PkgConfig::highway)

cosen_room_tests(model PkgConfig::xxhash)

cosen_room_tests(train)

cosen_room_tests(report nlohmann_json::nlohmann_json)

cosen_room_tests(api nlohmann_json::nlohmann_json PkgConfig::vips PkgConfig::zip ZLIB::ZLIB)
target_compile_definitions(api_tests PRIVATE COSEN_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

# Only for the linter: install/ builds the example against an installed copy.
add_executable(example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/classify.cpp)
target_link_libraries(example PRIVATE cosen::cosen)

add_subdirectory(reference)
add_subdirectory(fuzz)
