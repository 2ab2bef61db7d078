# With COSEN_SANITIZE, everything runs under Clang's address and undefined-behaviour sanitizers,
# with the assertions of Eigen and of the standard library, and the fuzzers are built too.
add_compile_options(
  -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt
  -Wno-pass-failed)  # The checks keep loops from being vectorised.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

# Nearly every file spends a second on these headers.
add_library(precompiled_headers INTERFACE)
target_precompile_headers(precompiled_headers INTERFACE
  <Eigen/Core> <fmt/format.h> <fmt/ranges.h> <algorithm> <filesystem> <functional> <map> <random> <set>
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:<gmock/gmock.h$<ANGLE-R>>")
link_libraries(precompiled_headers)
