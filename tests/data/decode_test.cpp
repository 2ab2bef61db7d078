#include <zlib.h>

#include <limits>

#include "core/files.h"
#include "data/canvas_files.h"
#include "support/scratch.h"

namespace cosen {
namespace {

using testing::Each;
using testing::ElementsAre;
using vips::VImage;
using Bytes = std::vector<std::uint8_t>;

Bytes decode(const ImageSource& source, const Preprocessing& preprocessing) {
  Bytes pixels(preprocessing.shape.size());
  decode_image(source, preprocessing, pixels);
  return pixels;
}

double mean_error(const Bytes& a, const Bytes& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

Canvas photo(Shape shape = {48, 64, 3}) {
  Random random(1);
  return Canvas(shape, 128).add_ripples(random);
}

class Decode : public testing::Test {
 protected:
  ImageSource file(const std::string& name, std::string_view content) {
    return {name, scratch.write(name, content)};
  }
  std::string bytes_of(const VImage& image, const std::string& name,
                       const std::string& options = "") {
    save(image, scratch / name, options);
    return std::string(MappedFile(scratch / name).bytes());
  }

  Scratch scratch;
};

TEST(ParseCrop, ReadsFourNumbers) {
  EXPECT_EQ(parse_crop("10,0, 640, 480"), (Region{10, 0, 640, 480}));
}

TEST(ParseCrop, NothingIsNoCrop) { EXPECT_EQ(parse_crop(""), std::nullopt); }

TEST(ParseCrop, RefusesAnythingElse) {
  for (const char* text : {" ", "1,2,3", "1,2,3,4,5", "1,2,0,4", "-1,2,3,4", "1,2,3,4x", "1,,3,4",
                           "0.1,0.1,0.5,0.5", "1,2,3,99999999999"}) {
    EXPECT_THAT([&] { parse_crop(text); }, fails_with("--crop", "LEFT,TOP,WIDTH,HEIGHT")) << text;
  }
}

TEST(Resize, ShrinksWithATriangleAsWideAsTwoNewPixels) {
  // The weights are 3, 3, 1 and 1, 3, 3 sevenths.
  const auto row = array_source<std::uint8_t>({0, 70, 140, 210}, {1, 4, 1}, PixelType::uint8);
  EXPECT_THAT(decode(row, {{1, 2, 1}}), ElementsAre(50, 160));
}

TEST(Resize, EnlargesLinearly) {
  const auto column = array_source<std::uint8_t>({0, 100}, {2, 1, 1}, PixelType::uint8);
  EXPECT_THAT(decode(column, {{4, 1, 1}}), ElementsAre(0, 25, 75, 100));
}

TEST(Resize, KeepsBothEndsOfALongPicture) {
  Canvas strip({10, 400, 1}, 0);
  strip.fill({0, 0, 4, 10}, 255).fill({396, 0, 4, 10}, 255);
  const Bytes pixels = decode(strip.source(), {{1, 20, 1}});
  EXPECT_GT(pixels.front(), 30);
  EXPECT_GT(pixels.back(), 30);
}

TEST_F(Decode, LosslessFormatsGiveTheExactPixels) {
  const Canvas canvas = photo();
  for (const auto& [name, options] : {std::pair("a.png", ""),
                                      {"b.png", "[interlace]"},
                                      {"a.tif", ""},
                                      {"b.tif", "[tile,compression=lzw]"},
                                      {"a.webp", "[lossless]"},
                                      {"a.ppm", ""}}) {
    EXPECT_EQ(decode(save(to_vips(canvas), scratch / name, options), {canvas.shape}), canvas.values)
        << name;
  }
}

TEST_F(Decode, LossyFormatsComeClose) {
  const Canvas canvas = photo();
  for (const auto& [name, options] : {std::pair("plain.jpg", "[Q=95,strip]"),
                                      {"exif.JPG", "[Q=95,interlace]"},
                                      {"palette.png", "[palette]"},
                                      {"a.gif", ""},
                                      {"a.heic", "[Q=90]"}}) {
    const ImageSource source = save(to_vips(canvas), scratch / name, options);
    EXPECT_LT(mean_error(decode(source, {canvas.shape}), canvas.values), 4) << name;
  }
}

TEST_F(Decode, ContentDecidesTheFormatNotTheName) {
  const Canvas canvas = photo();
  const ImageSource source = file("odd[1].jpg", bytes_of(to_vips(canvas), "a.png"));
  EXPECT_EQ(decode(source, {canvas.shape}), canvas.values);
}

TEST_F(Decode, BmpIsReadFromEitherEndAndWithTheOldestHeader) {
  using namespace std::string_literals;
  const std::string pixel = "\x1E\x14\x0A\0"s;
  const auto with_height = [&](const std::string& height) {
    return "BM\x3A\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\1\0\0\0"s + height + "\1\0\x18\0\0\0\0\0\4"s +
           std::string(19, '\0') + pixel;
  };
  const std::string oldest = "BM\x1E\0\0\0\0\0\0\0\x1A\0\0\0\x0C\0\0\0\1\0\1\0\1\0\x18\0"s + pixel;
  for (const std::string& bytes :
       {with_height("\1\0\0\0"s), with_height("\xFF\xFF\xFF\xFF"), oldest}) {
    EXPECT_THAT(decode(file("a.bmp", bytes), {{1, 1, 3}}), ElementsAre(10, 20, 30));
  }
}

TEST_F(Decode, CmykKeepsItsColours) {
  const VImage cyan = to_vips(Canvas({8, 8, 4}, 0).fill({0, 0, 8, 8}, 255, 0))
                          .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_CMYK));
  EXPECT_THAT(decode(save(cyan, scratch / "a.jpg"), {{1, 1, 3}}),
              ElementsAre(testing::Lt(60), testing::Gt(140), testing::Gt(200)));
}

TEST_F(Decode, AllEightOrientationsGiveTheSamePixelsAndCrop) {
  const Canvas canvas = photo();
  const VImage upright = to_vips(canvas);
  const std::vector<VImage> stored{upright,
                                   upright.fliphor(),
                                   upright.rot180(),
                                   upright.flipver(),
                                   upright.rot90().fliphor(),
                                   upright.rot270(),
                                   upright.rot90().flipver(),
                                   upright.rot90()};
  const Preprocessing cropped{{10, 16, 3}, Region{4, 6, 32, 20}};
  for (int tag = 1; tag <= 8; ++tag) {
    VImage tagged = stored[tag - 1].copy();
    tagged.set("orientation", tag);
    const ImageSource source = save(tagged, scratch / (std::to_string(tag) + ".jpg"), "[Q=98]");
    Bytes pixels(canvas.shape.size());
    EXPECT_EQ(decode_image(source, {canvas.shape}, pixels), (PictureSize{64, 48}));
    EXPECT_LT(mean_error(pixels, canvas.values), 2) << tag;
    EXPECT_LT(mean_error(decode(source, cropped), decode(canvas.source(), cropped)), 2) << tag;
  }
}

TEST_F(Decode, CropShowsOnlyItsRegion) {
  const Canvas canvas = Canvas({40, 60, 1}, 0).fill({10, 5, 20, 30}, 200);
  EXPECT_THAT(decode(canvas.source(), {{4, 4, 1}, Region{10, 5, 20, 30}}), Each(200));
}

TEST_F(Decode, CropBeyondThePictureIsRefused) {
  EXPECT_THAT([] { decode(photo().source(), {{4, 4, 3}, Region{60, 0, 5, 5}}); },
              fails_with("array", "64 x 48", "60,0,5,5"));
}

TEST_F(Decode, JpegShrunkWhileDecodingMatchesTheFullPicture) {
  const VImage large = to_vips(photo()).resize(9.3);
  const ImageSource full = save(large, scratch / "full.png");
  for (const auto& [name, options] : {std::pair("a.jpg", "[Q=95]"), {"b.jpg", "[Q=95,strip]"}}) {
    const ImageSource jpeg = save(large, scratch / name, options);
    for (const auto& wanted :
         {Preprocessing{{32, 32, 3}}, {{32, 32, 3}, Region{99, 50, 300, 200}}}) {
      EXPECT_LT(mean_error(decode(jpeg, wanted), decode(full, wanted)), 1.5) << name;
    }
  }
}

TEST_F(Decode, GreyAndColourConvertBothWays) {
  EXPECT_THAT(decode(Canvas({2, 2, 1}, 90).source(), {{1, 1, 3}}), ElementsAre(90, 90, 90));
  const Canvas red = Canvas({2, 2, 3}, 0).fill({0, 0, 2, 2}, 200, 0);
  EXPECT_THAT(decode(red.source(), {{1, 1, 1}}), ElementsAre(60));
}

TEST_F(Decode, DrawingThatIsOnlyInAlphaSurvives) {
  for (const int level : {0, 128, 255}) {
    const Canvas canvas =
        Canvas({1, 2, 4}, level).fill({0, 0, 1, 1}, 255, 3).fill({1, 0, 1, 1}, 0, 3);
    const ImageSource source = save(to_vips(canvas), scratch / (std::to_string(level) + ".png"));
    EXPECT_THAT(decode(source, {{1, 2, 3}}), ElementsAre(level, level, level, 80, 128, 176));
  }
}

TEST_F(Decode, AlphaThatHidesAWholePictureIsIgnored) {
  Canvas canvas({1, 2, 2}, 0);
  EXPECT_THAT(decode(canvas.source(), {{1, 2, 1}}), Each(119));
  canvas.at(1, 0) = 200;
  EXPECT_THAT(decode(canvas.source(), {{1, 2, 1}}), ElementsAre(0, 200));
}

TEST_F(Decode, DeepPicturesGoThroughTheWindow) {
  const Preprocessing wanted{{1, 4, 1}, std::nullopt, IntensityWindow{1000, 1510}};
  const VImage ramp =
      VImage::new_matrixv(4, 1, 0.0, 1000.0, 1200.0, 60000.0)
          .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_GREY16));
  EXPECT_THAT(decode(save(ramp.cast(VIPS_FORMAT_USHORT), scratch / "a.png"), wanted),
              ElementsAre(0, 0, 100, 255));
  EXPECT_THAT(decode(save(ramp.cast(VIPS_FORMAT_FLOAT), scratch / "a.tif"), wanted),
              ElementsAre(0, 0, 100, 255));
  const auto array =
      array_source<std::int16_t>({-5, 1000, 1200, 2000}, {1, 4, 1}, PixelType::int16);
  EXPECT_THAT(decode(array, wanted), ElementsAre(0, 0, 100, 255));
}

TEST_F(Decode, WithoutAWindowEachTypeHasItsUsualRange) {
  const Shape shape{1, 2, 1};
  EXPECT_THAT(decode(array_source<float>({0.2f, 1}, shape, PixelType::float32), {shape}),
              ElementsAre(51, 255));
  EXPECT_THAT(decode(array_source<double>({51, 200}, shape, PixelType::float64), {shape}),
              ElementsAre(51, 200));
  EXPECT_THAT(decode(array_source<std::uint16_t>({257, 65535}, shape, PixelType::uint16), {shape}),
              ElementsAre(1, 255));
}

TEST_F(Decode, NotANumberDoesNotSpread) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(decode(array_source<float>({nan, 0.4f}, {1, 2, 1}, PixelType::float32), {{1, 1, 1}}),
              ElementsAre(51));
}

TEST_F(Decode, HalfAFileIsRefused) {
  Random random(1);
  const VImage image = to_vips(Canvas({128, 128, 3}, 128).add_noise(100, random));
  for (const auto& [name, options] : {std::pair("a.jpg", ""),
                                      {"b.jpg", "[strip]"},
                                      {"c.jpg", "[interlace]"},
                                      {"a.png", ""},
                                      {"a.tif", ""},
                                      {"a.webp", ""},
                                      {"a.gif", ""},
                                      {"a.ppm", ""}}) {
    const std::string whole = bytes_of(image, name, options);
    const ImageSource half = file(name, whole.substr(0, whole.size() / 2));
    EXPECT_THAT([&] { decode(half, {{8, 8, 3}}); }, fails_with(name, "cut short")) << name;
  }
}

TEST_F(Decode, WhatIsNoRasterImageIsRefused) {
  const auto decoding = [&](std::string_view content) {
    return [source = file("a.jpg", content)] { decode(source, {{8, 8, 3}}); };
  };
  EXPECT_THAT(decoding(""), fails_with("a.jpg", "empty"));
  EXPECT_THAT(decoding("BMW parts, to be photographed on Monday"), fails_with("is not a JPEG"));
  EXPECT_THAT(decoding(R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)"),
              fails_with("is not a JPEG"));
}

TEST_F(Decode, HugeHeaderIsRefusedByItsSize) {
  std::string png = bytes_of(to_vips(photo()), "a.png");
  const auto put = [&](std::size_t at, std::uint32_t number) {
    for (int i = 0; i < 4; ++i) png[at + i] = static_cast<char>(number >> (24 - 8 * i));
  };
  put(16, 100'000);
  put(20, 100'000);
  put(29, crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17));
  EXPECT_THAT([&] { decode(file("huge.png", png), {{8, 8, 3}}); },
              fails_with("huge.png", "100000 x 100000", "250 megapixels"));
}

TEST_F(Decode, HugeHeaderIsRefusedInOtherFormatsToo) {
  using namespace std::string_literals;
  std::string jpeg = bytes_of(to_vips(photo()), "a.jpg", "[interlace]");
  jpeg.replace(jpeg.rfind("\xFF\xC2") + 5, 4, "\xEA\x60\xEA\x60");
  const std::string bmp =
      "BM\x3A\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\xA0\x86\1\0\xA0\x86\1\0\1\0\x18\0"s +
      std::string(28, '\0');
  for (const std::string& bytes : {jpeg, bmp, "P6 100000 100000 255\n0"s}) {
    EXPECT_THAT([&] { decode(file("huge", bytes), {{8, 8, 3}}); },
                fails_with("huge", "250 megapixels"))
        << bytes.substr(0, 2);
  }
}

TEST_F(Decode, ThumbnailIsASmallJpegOfTheImage) {
  const Canvas canvas = Canvas({128, 256, 3}, 40).fill({0, 0, 256, 128}, 200, 0);
  const ImageSource source = file("a.jpg", encode_thumbnail(canvas.values.data(), canvas.shape));
  Bytes pixel(3);
  EXPECT_EQ(decode_image(source, {{1, 1, 3}}, pixel), (PictureSize{128, 64}));
  EXPECT_LT(mean_error(pixel, {200, 40, 40}), 2);
}

}  // namespace
}  // namespace cosen
