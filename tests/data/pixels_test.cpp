#include <chrono>

#include "core/files.h"
#include "data/canvas.h"
#include "support/scratch.h"

namespace cosen {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr Shape square{40, 40, 1};

struct Surveyed {
  void add(int count, const ImageSource& source) {
    const ClassId label = labels.empty() ? 0 : labels.back() + 1;
    sources.insert(sources.end(), count, source);
    labels.insert(labels.end(), count, label);
  }
  Survey survey(std::optional<Region> crop = {}) const {
    return survey_images(sources, labels, crop);
  }
  /// The first value of a picture, as training would see it.
  int first_level(std::size_t index) const {
    std::vector<std::uint8_t> pixels(square.size());
    decode_image(sources[index], {square, {}, survey().window}, pixels);
    return pixels[0];
  }

  std::vector<ImageSource> sources;
  std::vector<ClassId> labels;
};

/// A ramp over 200 values from `low`, but for the first pixel.
ImageSource deep_picture(int low, int first) {
  std::vector<std::uint16_t> values(square.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = low + i % 201;
  values[0] = first;
  return array_source(values, square, PixelType::uint16);
}

TEST(Survey, GivesTheTypicalSizeOrTheCrop) {
  Surveyed data;
  data.add(9, Canvas({30, 50, 3}, 7).source());
  data.add(2, Canvas({90, 90, 1}, 7).source());
  const Survey survey = data.survey();
  EXPECT_EQ(survey.width, 50);
  EXPECT_EQ(survey.height, 30);
  EXPECT_TRUE(survey.grey);
  EXPECT_FALSE(survey.window);
  EXPECT_EQ(data.survey(Region{1, 1, 12, 20}).width, 12);
}

TEST(Survey, OneColouredSpotInARareClassKeepsColour) {
  Surveyed data;
  data.add(5000, Canvas({9, 9, 3}, 100).source());
  data.add(1, Canvas({9, 9, 3}, 100).fill({8, 8, 1, 1}, 110, 0).source());
  EXPECT_FALSE(data.survey().grey);
}

TEST(Survey, TransparencyKeepsColour) {
  Surveyed data;
  data.add(3, Canvas({9, 9, 2}, 128).source());
  EXPECT_FALSE(data.survey().grey);
}

TEST(Survey, WindowSpansNarrowData) {
  Surveyed data;
  data.add(5, deep_picture(30000, 30000));
  data.add(5, deep_picture(30100, 30100));
  EXPECT_EQ(data.survey().window, (IntensityWindow{30000, 30300}));
}

TEST(Survey, RareBrightFlawStandsOutWithoutFlatteningTheRest) {
  Surveyed data;
  data.add(2000, deep_picture(1000, 1200));
  data.add(2, deep_picture(1000, 60000));
  EXPECT_NEAR(data.first_level(0), 128, 3);
  EXPECT_EQ(data.first_level(2000), 255);
}

TEST(Survey, EightBitSixteenBitAndFloatVersionsAgree) {
  Surveyed data;
  data.add(3, Canvas(square, 51).fill({0, 20, 40, 20}, 204).source());
  std::vector<std::uint16_t> whole(square.size(), 204 * 257);
  std::fill_n(whole.begin(), 800, 51 * 257);
  data.add(3, array_source(whole, square, PixelType::uint16));
  data.add(3, array_source(std::vector(square.size(), 0.2f), square, PixelType::float32));
  for (const int index : {0, 3, 6}) EXPECT_EQ(data.first_level(index), 51) << index;
}

TEST(Survey, FailsOnlyIfNothingIsReadable) {
  Surveyed data;
  data.add(2, {"gone.png", fs::path("/no/such/gone.png")});
  EXPECT_THAT([&] { data.survey(); }, fails_with("None of the 2", "gone.png"));
  data.add(1, Canvas(square, 0).source());
  EXPECT_EQ(data.survey().width, 40);
}

class Cache : public testing::Test {
 protected:
  /// A file of one grey pixel.
  ImageSource dot(const std::string& name, char level) {
    return {name, scratch.write(name, std::string("P5 1 1 255\n") + level)};
  }
  static std::vector<fs::path> packs() {
    return {fs::directory_iterator(cache_folder() / "images"), {}};
  }

  Scratch scratch;
  Preprocessing wanted{{2, 2, 1}};
};

TEST_F(Cache, LoadsEachImageWithItsSizeOrItsProblem) {
  const std::vector<ImageSource> sources{
      dot("a.pgm", 'a'), {"notes.jpg", scratch.write("notes.jpg", "text")}, dot("b.pgm", 'b')};
  for (int load = 0; load < 2; ++load) {
    const Images images = load_images(sources, wanted);
    ASSERT_EQ(images.size(), 3);
    EXPECT_EQ(images[0][3], 'a');
    EXPECT_EQ(images.original_size(0), (PictureSize{1, 1}));
    EXPECT_EQ(images.problem(0), "");
    EXPECT_THAT(images.problem(1), HasSubstr("notes.jpg: is not a JPEG"));
    EXPECT_EQ(images.select(Indices{2})[0][0], 'b');
    EXPECT_EQ(packs().size(), 1);
  }
}

TEST_F(Cache, SecondLoadDecodesNothing) {
  const std::vector sources{dot("a.pgm", 'a'), Canvas({2, 2, 1}, 9).source(),
                            Canvas({2, 2, 1}, 9).source()};
  int reports = 0;
  const Monitor monitor{.progress = [&](std::string_view, double) { ++reports; }};
  load_images(sources, wanted, monitor);
  EXPECT_GT(std::exchange(reports, 0), 0);
  EXPECT_EQ(load_images(sources, wanted, monitor)[2][0], 9);
  EXPECT_EQ(reports, 0);
}

TEST_F(Cache, ChangedFileIsDecodedAgainAndNoOther) {
  std::vector sources{dot("a.pgm", 'a'), dot("b.pgm", 'b')};
  load_images(sources, wanted);
  const fs::path first_pack = packs()[0];
  const auto written = fs::last_write_time(scratch / "b.pgm");
  dot("b.pgm", 'c');
  fs::last_write_time(scratch / "b.pgm", written - std::chrono::seconds(5));

  const Images images = load_images(sources, wanted);
  EXPECT_EQ(images[0][0], 'a');
  EXPECT_EQ(images[1][0], 'c');
  const fs::path second_pack = packs()[packs()[0] == first_pack ? 1 : 0];
  EXPECT_EQ(2 * fs::file_size(second_pack), fs::file_size(first_pack));
}

TEST_F(Cache, OtherPreprocessingIsNotMistakenForIt) {
  const std::vector sources{Canvas({4, 4, 1}, 10).fill({2, 2, 2, 2}, 90).source()};
  wanted.crop = Region{0, 0, 2, 2};
  EXPECT_EQ(load_images(sources, wanted)[0][0], 10);
  wanted.crop = Region{2, 2, 2, 2};
  EXPECT_EQ(load_images(sources, wanted)[0][0], 90);
}

TEST_F(Cache, SpoiltPackIsNotBelieved) {
  const std::vector sources{dot("a.pgm", 'a')};
  load_images(sources, wanted);
  std::string content{MappedFile(packs().front()).bytes()};
  content.back() = 'x';
  write_atomically(packs()[0], content);
  EXPECT_EQ(load_images(sources, wanted)[0][3], 'a');
  for (const fs::path& pack : packs()) fs::resize_file(pack, 10);
  EXPECT_EQ(load_images(sources, wanted)[0][3], 'a');
}

TEST_F(Cache, IsPrivateToTheUser) {
  load_images(std::vector{dot("a.pgm", 'a')}, wanted);
  EXPECT_EQ(fs::status(packs()[0]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, UnusedPackIsRemovedWhileItsImagesStayValid) {
  const Images old = load_images(std::vector{dot("a.pgm", 'a')}, wanted);
  const fs::path pack = packs()[0];
  fs::last_write_time(pack, fs::last_write_time(pack) - std::chrono::days(15));
  load_images(std::vector{dot("b.pgm", 'b')}, wanted);
  EXPECT_FALSE(fs::exists(pack));
  EXPECT_EQ(old[0][0], 'a');
}

TEST_F(Cache, InterruptedLoadLeavesNothing) {
  const Monitor stop{.progress = [](std::string_view, double) { throw Error("stopped"); }};
  EXPECT_THAT([&] { load_images(std::vector{dot("a.pgm", 'a')}, wanted, stop); },
              fails_with("stopped"));
  EXPECT_THAT(packs(), testing::IsEmpty());
}

TEST_F(Cache, LoadWithinAnotherLoadDisturbsNeither) {
  const std::vector sources{dot("a.pgm", 'a')};
  Images inner;
  const Monitor meanwhile{
      .progress = [&](std::string_view, double) { inner = load_images(sources, wanted); }};
  EXPECT_EQ(load_images(sources, wanted, meanwhile)[0][0], 'a');
  EXPECT_EQ(inner[0][0], 'a');
}

TEST_F(Cache, UnwritableCacheWarnsAndUsesMemory) {
  scratch.write(".cache", "a file where the folder should be");
  std::string warning;
  const Monitor monitor{.warn = [&](std::string_view text) { warning = text; }};
  EXPECT_EQ(load_images(std::vector{dot("a.pgm", 'a')}, wanted, monitor)[0][0], 'a');
  EXPECT_THAT(warning, HasSubstr("COSEN_CACHE"));
}

TEST_F(Cache, DataBeyondBothCacheAndMemoryIsRefused) {
  scratch.write(".cache", "a file where the folder should be");
  const std::vector sources(10'000, dot("a.pgm", 'a'));
  EXPECT_THAT([&] { load_images(sources, {{20'000, 20'000, 3}}); },
              fails_with("cannot hold", "COSEN_CACHE"));
}

}  // namespace
}  // namespace cosen
