# With COSEN_SANITIZE, everything runs under Clang's address and undefined-behaviour sanitizers,
# with the assertions of Eigen and of the standard library, and the fuzzers are built too.
add_compile_options(
  -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt
  -Wno-pass-failed)  # The checks keep loops from being vectorised.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

# Whole folders at a time: this build is seldom made again after a small change.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
