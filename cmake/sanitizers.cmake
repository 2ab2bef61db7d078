# With COSEN_SANITIZE, everything runs under Clang's address and undefined-behaviour sanitizers,
# with the assertions of Eigen and of the standard library, and the fuzzers are built too.
add_compile_options(
  -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt
  -Wno-pass-failed)  # The checks keep loops from being vectorised.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

# Most of a file's time goes into the libraries' templates, so each folder is compiled as one file.
# Two files of a folder therefore cannot give one name to different private things.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options(-Wno-shadow)
