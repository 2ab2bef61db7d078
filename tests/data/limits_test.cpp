// The numbers are those that docs/data.md states. No file holds the data that it announces, so a
// refusal that names a limit has come before the reading.

#include <fmt/format.h>

#include "data/array_bytes.h"
#include "data/canvas_files.h"
#include "data/dataset.h"
#include "data/listed.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::SizeIs;

class Limits : public Listed {
 protected:
  static auto listing(const fs::path& path) {
    return [path] { list_inputs(std::vector<Input>{path}); };
  }

  static auto decoding(const fs::path& path) {
    return [path] {
      std::array<std::uint8_t, 1> pixel{};
      decode_image(list_inputs(std::vector<Input>{path}).at(0), {{1, 1, 1}}, pixel);
    };
  }
};

TEST_F(Limits, APictureHas250MegapixelsAtMost) {
  EXPECT_THAT(decoding(scratch.write("a.pgm", "P5 20000 12501 255\n0")),
              fails_with("a.pgm", "20000 x 12501", "250 megapixels"));
  EXPECT_THAT(listing(scratch.write("a.idx", idx({1, 12'501, 20'000}, ""))),
              fails_with("a.idx", "250 megapixels"));
  EXPECT_THAT(listing(scratch.write("a.idx", idx({1, 12'500, 20'000}, ""))),
              fails_with("cut short"));
}

TEST_F(Limits, ASideHas65535PixelsAtMostInEveryFormat) {
  for (const int width : {65'535, 65'536}) {
    const Canvas canvas({1, width, 1}, 7);
    const std::string array = npy("|u1", fmt::format("(1, 1, {})", width), std::string(width, 7));
    for (const char* name : {"a.png", "a.tif"}) save(to_vips(canvas), scratch / name);
    scratch.write("a.npy", array);
    write_npz(scratch / "a.npz", {{"x", array}});
    for (const char* name : {"a.png", "a.tif", "a.npy", "a.npz"}) {
      const fs::path file = scratch / name;
      if (width == 65'535) {
        EXPECT_NO_THROW(decoding(file)()) << file;
      } else {
        EXPECT_THAT(decoding(file), fails_with(file.string(), "65,535 pixels a side"));
      }
    }
  }
}

TEST_F(Limits, AnArrayHasTenMillionRowsAnd16GigabytesAtMost) {
  const auto archive = [&](const std::string& shape) {
    return listing(write_npz(scratch / "a.npz", {{"x", npy("|u1", shape, "")}}));
  };
  EXPECT_THAT(archive("(10000000, 1, 1)"), fails_with("cut short"));
  EXPECT_THAT(archive("(10000001, 1, 1)"), fails_with("a.npz:x", "limit is 10,000,000"));
  EXPECT_THAT(archive("(16384, 1024, 1024)"), fails_with("cut short"));
  EXPECT_THAT(archive("(16385, 1024, 1024)"), fails_with("16 GB", ".npy"));
  EXPECT_THAT(listing(scratch.write("a.idx", idx({10'000'001}, ""))),
              fails_with("limit is 10,000,000"));
}

TEST_F(Limits, ArraysInMemoryAreJudgedByTheirShapeToo) {
  const auto listing_shape = [](const std::vector<std::size_t>& shape) {
    return [shape] {
      const double only_value = 0;
      list_data(Samples{.inputs = {ArrayView{&only_value, shape}}, .labels = {"cat"}}, {}, {});
    };
  };
  EXPECT_THAT(listing_shape({1, 12'501, 20'000}), fails_with("250 megapixels"));
  EXPECT_THAT(listing_shape({10'000'001, 2, 2}), fails_with("limit is 10,000,000"));
  EXPECT_THAT(listing_shape({10'000'001, 2}), fails_with("limit is 10,000,000"));
  EXPECT_THAT(listing_shape({1, 1'000'001}), fails_with("1 to 1,000,000"));
}

TEST_F(Limits, AListHasTenMillionLinesAnd256MegabytesAtMost) {
  constexpr std::size_t most_lines = 10'000'000;
  const fs::path file = scratch.write("list.csv", std::string(most_lines + 1, '\n'));
  EXPECT_THAT([&] { list("list.csv"); }, fails_with("list.csv", "limit is 10,000,000"));
  fs::resize_file(file, (256 << 20) + 1);
  EXPECT_THAT([&] { list("list.csv"); }, fails_with("list.csv", "256 MB"));
}

TEST_F(Limits, DataHasTenThousandClassesAtMost) {
  Listing data;
  for (int label = 0; label < 10'000; ++label) {
    data.samples.push_back({{"absent.png", scratch / "absent.png"}, fmt::format("id{}", label)});
  }
  EXPECT_THAT([&] { survey_listing(data, {}); }, fails_with("absent.png"));
  data.empty_classes = {"one more"};
  const auto refusal = fails_with("10,001 classes", "limit is 10,000", "\"id0\"");
  EXPECT_THAT([&] { survey_listing(data, {}); }, refusal);
  EXPECT_THAT(([&] { load_dataset(data, {{1, 1, 1}}, {}); }), refusal);
}

TEST_F(Limits, FoldersLie64DeepAtMost) {
  std::string deepest = "cat/";
  for (int depth = 1; depth < 64; ++depth) deepest += "d/";
  touch({deepest + "a.jpg"});
  EXPECT_THAT(list().samples, SizeIs(1));
  scratch.write("list.csv", "path,label\n/elsewhere/" + deepest + "a.jpg,cat\n");
  EXPECT_THAT(lines("list.csv"), testing::ElementsAre(deepest + "a.jpg cat train"));
  touch({deepest + "d/a.jpg"});
  EXPECT_THAT([&] { list(); }, fails_with("cat", "more than 64 deep"));
}

}  // namespace
}  // namespace cosen
