#include <spng.h>
#include <turbojpeg.h>

#include <memory>

#include "data/picture.h"

namespace cosen {
namespace {

/// These are decoded whole. Beyond this size, libvips's time per file no longer shows.
constexpr std::size_t most_pixels = 1 << 21;

struct Buffer {
  explicit Buffer(Shape image_shape)
      : shape(image_shape), values(std::make_shared<std::vector<std::uint8_t>>(shape.size())) {}

  Picture picture() const { return picture_in_memory({{values, values->data()}, shape}); }

  Shape shape;
  std::shared_ptr<std::vector<std::uint8_t>> values;
};

bool mentions(std::string_view bytes, std::string_view marker) {
  return bytes.find(marker) != std::string_view::npos;
}

std::optional<Picture> open_jpeg(std::string_view bytes, const Preprocessing& wanted) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  Shape full;
  int subsampling = 0;
  int colours = 0;
  if (tjDecompressHeader3(decoder.get(), data, bytes.size(), &full.width, &full.height,
                          &subsampling, &colours) != 0 ||
      (colours != TJCS_GRAY && colours != TJCS_YCbCr) || full.pixels() == 0 ||
      full.pixels() > most_pixels || mentions(bytes, "Exif")) {
    return std::nullopt;
  }
  const PictureSize size{full.width, full.height};
  const int shrink = jpeg_shrink(size, wanted);
  const tjscalingfactor scale{1, shrink};
  const bool grey = colours == TJCS_GRAY;
  const Buffer buffer({TJSCALED(size.height, scale), TJSCALED(size.width, scale), grey ? 1 : 3});
  if (tjDecompress2(decoder.get(), data, bytes.size(), buffer.values->data(), buffer.shape.width, 0,
                    buffer.shape.height, grey ? TJPF_GRAY : TJPF_RGB, TJFLAG_STOPONWARNING) != 0) {
    return std::nullopt;
  }
  Picture picture = buffer.picture();
  picture.size = size;
  picture.shrink = shrink;
  return picture;
}

std::optional<Picture> open_png(std::string_view bytes) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> decoder(spng_ctx_new(0), spng_ctx_free);
  spng_ihdr header{};
  if (spng_set_png_buffer(decoder.get(), bytes.data(), bytes.size()) != 0 ||
      spng_get_ihdr(decoder.get(), &header) != 0) {
    return std::nullopt;
  }
  const bool grey = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE;
  const Shape shape{static_cast<int>(header.height), static_cast<int>(header.width), grey ? 1 : 3};
  if (header.bit_depth != 8 || (!grey && header.color_type != SPNG_COLOR_TYPE_TRUECOLOR) ||
      shape.pixels() > most_pixels || mentions(bytes, "tRNS") || mentions(bytes, "eXIf")) {
    return std::nullopt;
  }
  const Buffer buffer(shape);
  if (spng_decode_image(decoder.get(), buffer.values->data(), shape.size(), SPNG_FMT_PNG, 0) != 0) {
    return std::nullopt;
  }
  return buffer.picture();
}

}  // namespace

std::optional<Picture> open_plain(std::string_view bytes, const Preprocessing& wanted) {
  if (bytes.starts_with("\xFF\xD8")) return open_jpeg(bytes, wanted);
  if (bytes.starts_with("\x89PNG")) return open_png(bytes);
  return std::nullopt;
}

}  // namespace cosen
