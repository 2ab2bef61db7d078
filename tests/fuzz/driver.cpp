// libFuzzer's two entry points. A first argument that is a folder is the corpus, and gets the
// seeds.

#include <fmt/format.h>

#include "core/files.h"
#include "fuzz/target.h"

namespace {

const cosen::Scratch scratch;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::filesystem::path corpus = *count > 1 ? (*arguments)[1] : "";
  int number = 0;
  for (const std::string& seed : cosen::fuzz::seeds(scratch)) {
    cosen::fuzz::read(seed, scratch);  // A seed that is refused would lead nowhere.
    if (is_directory(corpus))
      cosen::write_atomically(corpus / fmt::format("seed-{}", number++), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  cosen::fuzz::accepts([&] { cosen::fuzz::read({data, data + size}, scratch); });
  return 0;
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
