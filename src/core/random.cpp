#include "core/random.h"

#include <vector>

namespace cosen {

Random random_stream(std::uint64_t seed, std::string_view purpose, std::uint64_t index) {
  // A seed sequence reads 32 bits of each word.
  std::vector<std::uint64_t> words{seed, seed >> 32U, index, index >> 32U};
  for (const char letter : purpose) words.push_back(static_cast<unsigned char>(letter));
  std::seed_seq sequence(words.begin(), words.end());
  return Random(sequence);
}

}  // namespace cosen
