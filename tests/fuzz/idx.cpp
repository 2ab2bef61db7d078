#include "data/idx.h"

#include "core/files.h"
#include "data/array_bytes.h"
#include "fuzz/arrays.h"

namespace cosen::fuzz {

std::vector<std::string> seeds(const Scratch& scratch) {
  const std::string images = idx({2, 2, 2}, "abcdefgh");
  return {images,
          std::string(MappedFile(write_gzipped(scratch / "seed.gz", images)).bytes()),
          idx({3}, "\1\2\3"),
          idx({1, 2}, {0, 1}),
          idx({1, 1, 2, 3}, "abcdef", 0x09),
          idx({1, 1, 2}, "abcd", 0x0B),
          idx({2}, "abcdefgh", 0x0C),
          idx({1, 2, 1}, "abcdefgh", 0x0D),
          idx({1, 1, 1}, "abcdefgh", 0x0E)};
}

void read(const std::string& input, const Scratch& scratch) {
  use(read_idx(scratch.write("images.idx", input)));
}

}  // namespace cosen::fuzz
