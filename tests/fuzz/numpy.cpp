#include "core/files.h"
#include "data/array_bytes.h"
#include "data/array_files.h"
#include "data/npy.h"
#include "fuzz/arrays.h"

namespace cosen::fuzz {

std::vector<std::string> seeds(const Scratch& scratch) {
  const std::string images = npy("|u1", "(2, 2, 2)", "abcdefgh");
  const std::string labels = npy("<i2", "(2,)", "abcd");
  const auto archive =
      write_npz(scratch / "seed.npz",
                {{"x_train", images}, {"y_train", labels}, {"x_test", images}, {"y_test", labels}});
  return {images,
          labels,
          std::string(MappedFile(archive).bytes()),
          npy("|u1", "(1, 5, 3)", "abcdefghijklmno"),
          npy("<u2", "(1, 2, 1, 5)", "abcdefghijklmnopqrst"),
          npy(">f4", "(1, 1, 1, 2)", "abcdefgh", "True"),
          npy("<f8", "(1, 1, 1)", "abcdefgh"),
          npy("|b1", "(2, 2)", {0, 1, 1, 0}),
          npy("|S3", "(2, 1)", "catdog"),
          npy("<U1", "(1,)", {'a', 0, 0, 0})};
}

void read(const std::string& input, const Scratch& scratch) {
  if (input.starts_with("PK")) {
    require(!list_array_file(scratch.write("data.npz", input)).samples.empty(),
            "a listing has images");
    return;
  }
  // An archive's checksums stop nearly every change to its arrays, so these are packed anew.
  const auto packed = write_npz(scratch / "packed.npz", {{"x", input}});
  const bool unpacks = accepts([&] { use(read_npz(packed, "x")); });
  const auto read_plain = [&] { use(read_npy(scratch.write("x.npy", input))); };
  if (unpacks) {
    require(accepts(read_plain), "what is read from an archive is read as a file");
  } else {
    read_plain();
  }
}

}  // namespace cosen::fuzz
