#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <vips/vips8>

#include "core/fail.h"
#include "data/array.h"
#include "data/picture.h"

namespace cosen {
namespace {

using vips::VImage;

/// Raster formats only: libvips would also render SVG and PDF, and hand anything to ImageMagick.
constexpr const char* jpeg_loader = "jpegload_source";
constexpr const char* tiff_loader = "tiffload_source";
constexpr const char* bmp_loader = "magickload_buffer";
constexpr std::array loaders{jpeg_loader,       "pngload_source",  tiff_loader,
                             "webpload_source", "heifload_source", "gifload_source",
                             "jxlload_source",  "jp2kload_source", "ppmload_source"};

/// By the value of the EXIF tag, from 1.
constexpr std::array<Orientation, 8> exif_orientations{{{false, false, false},
                                                        {false, true, false},
                                                        {false, true, true},
                                                        {false, false, true},
                                                        {true, false, false},
                                                        {true, false, true},
                                                        {true, true, true},
                                                        {true, true, false}}};

void start_vips() {
  static const bool started = [] {
    // Its warnings name no file, and what matters comes back as an error.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
    if (VIPS_INIT("cosen") != 0) return false;
    vips_cache_set_max(0);  // Each picture is read once.
    return true;
  }();
  if (!started) fail("libvips cannot start: {}", vips_error_buffer());
}

/// libvips has one error text for all threads, so it may be about another file and is not shown.
[[noreturn]] void fail_as_damaged(const std::string& name) {
  vips_error_clear();
  fail("{}: the image is cut short or damaged, or in a variant of its format that cannot be read.",
       name);
}

/// A BMP's second header starts with its own length, a 32-bit number below 256. The sides follow.
constexpr std::size_t bmp_header_at = 14;
constexpr std::size_t bmp_sides_at = 18;

bool is_bmp(std::string_view bytes) {
  return bytes.size() >= bmp_sides_at + 2 * sizeof(std::int32_t) && bytes.starts_with("BM") &&
         bytes.substr(bmp_header_at + 1, 3) == std::string_view("\0\0\0", 3);
}

/// ImageMagick refuses a vast BMP without telling its size.
void check_bmp_size(std::string_view bytes, const std::string& name) {
  constexpr char oldest_header = 12;
  const std::size_t width = bytes[bmp_header_at] == oldest_header ? 2 : 4;
  const auto side = [&](std::size_t at) {
    const auto bits = read_bits(bytes.substr(at, width), /*big_endian=*/false);
    // A negative height stands for rows from the top down.
    return std::llabs(static_cast<std::int32_t>(bits));
  };
  check_picture_size(name, side(bmp_sides_at), side(bmp_sides_at + width));
}

const char* find_loader(std::string_view bytes, const std::string& name) {
  if (is_bmp(bytes)) return bmp_loader;
  // libvips knows a TIFF only by its directory, which a file that is cut short has lost.
  if (bytes.starts_with("II*") || bytes.starts_with(std::string_view("MM\0*", 4)))
    return tiff_loader;
  const auto source = vips::VSource::new_from_memory(bytes.data(), bytes.size());
  for (const char* loader : loaders) {
    if (vips_foreign_is_a_source(loader, source.get_source()) != 0) return loader;
  }
  fail("{}: is not a JPEG, PNG, TIFF, WebP, HEIC, AVIF, GIF, BMP, PNM, JPEG 2000 or JPEG XL image.",
       name);
}

/// Reads the header. Pixels are decoded as they are asked for.
VImage load(const char* loader, std::string_view bytes, int shrink) {
  VImage image;
  vips::VOption* options = VImage::option()
                               ->set("out", &image)
                               ->set("access", VIPS_ACCESS_SEQUENTIAL)
                               ->set("fail_on", VIPS_FAIL_ON_ERROR);
  if (shrink > 1) options->set("shrink", shrink);
  if (loader == bmp_loader) {
    VipsBlob* blob = vips_blob_new(nullptr, bytes.data(), bytes.size());
    options->set("buffer", blob);
    vips_area_unref(VIPS_AREA(blob));
  } else {
    options->set("source", vips::VSource::new_from_memory(bytes.data(), bytes.size()));
  }
  VImage::call(loader, options);
  return image;
}

/// To grey or RGB, with any alpha, in 8 bits, 16 bits or floats.
VImage to_plain_values(VImage image) {
  constexpr std::array other_spaces{VIPS_INTERPRETATION_CMYK, VIPS_INTERPRETATION_LAB,
                                    VIPS_INTERPRETATION_LABQ, VIPS_INTERPRETATION_LABS,
                                    VIPS_INTERPRETATION_XYZ};
  if (std::ranges::count(other_spaces, image.interpretation()) > 0) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  const bool plain = image.format() == VIPS_FORMAT_UCHAR || image.format() == VIPS_FORMAT_USHORT;
  return plain ? image : image.cast(VIPS_FORMAT_FLOAT);
}

PixelType type_of(const VImage& image) {
  if (image.format() == VIPS_FORMAT_UCHAR) return PixelType::uint8;
  return image.format() == VIPS_FORMAT_USHORT ? PixelType::uint16 : PixelType::float32;
}

/// Decodes a strip at a time on the calling thread, since whole pictures are what run in parallel.
auto row_reader(const VImage& image, const std::string& name) {
  static constexpr int strip_height = 16;
  const std::shared_ptr<VipsRegion> strip(vips_region_new(image.get_image()), g_object_unref);
  return [image, strip, name](int y) -> const void* {
    if (y >= VIPS_RECT_BOTTOM(&strip->valid)) {
      const VipsRect rows{0, y, image.width(), std::min(strip_height, image.height() - y)};
      if (vips_region_prepare(strip.get(), &rows) != 0) fail_as_damaged(name);
    }
    return VIPS_REGION_ADDR(strip.get(), 0, y);
  };
}

}  // namespace

Picture open_with_vips(std::string_view bytes, const std::string& name,
                       const Preprocessing& wanted) {
  start_vips();
  try {
    const char* loader = find_loader(bytes, name);
    if (loader == bmp_loader) check_bmp_size(bytes, name);
    VImage image = load(loader, bytes, 1);
    check_picture_size(name, image.width(), image.height());

    Picture picture;
    picture.orientation = exif_orientations.at(vips_image_get_orientation(image.get_image()) - 1);
    picture.size = {image.width(), image.height()};
    if (picture.orientation.transposed) std::swap(picture.size.width, picture.size.height);
    if (loader == jpeg_loader) picture.shrink = jpeg_shrink(picture.size, wanted);
    if (picture.shrink > 1) image = load(loader, bytes, picture.shrink);

    image = to_plain_values(image);
    picture.shape = {image.height(), image.width(), image.bands()};
    picture.type = type_of(image);
    picture.row = row_reader(image, name);
    return picture;
  } catch (const vips::VError&) {
    fail_as_damaged(name);
  }
}

}  // namespace cosen
