#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <csetjmp>
#include <memory>
#include <span>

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

bool mentions(std::string_view bytes, std::string_view marker) { return bytes.contains(marker); }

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

/// Reads a PNG's stored values, which libpng's simplified interface would change by the file's
/// gamma.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : rest_(bytes) { png_set_read_fn(png_, &rest_, take); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// Nothing unless the picture is 8-bit grey or RGB, in one pass.
  std::optional<Shape> read_shape() {
    if (!attempt([&] { png_read_info(png_, info_); })) return std::nullopt;
    const int colours = png_get_color_type(png_, info_);
    if ((colours != PNG_COLOR_TYPE_GRAY && colours != PNG_COLOR_TYPE_RGB) ||
        png_get_bit_depth(png_, info_) != 8 ||
        png_get_interlace_type(png_, info_) != PNG_INTERLACE_NONE) {
      return std::nullopt;
    }
    return Shape{static_cast<int>(png_get_image_height(png_, info_)),
                 static_cast<int>(png_get_image_width(png_, info_)), png_get_channels(png_, info_)};
  }

  bool read_rows(std::span<std::uint8_t> values) {
    return attempt([&] {
      for (std::size_t at = 0; at < values.size(); at += png_get_rowbytes(png_, info_)) {
        png_read_row(png_, &values[at], nullptr);
      }
    });
  }

 private:
  /// libpng reports an error by jumping out of `calls`, which must own nothing.
  bool attempt(const auto& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;  // NOLINT(modernize-avoid-setjmp-longjmp)
    calls();
    return true;
  }

  static void take(png_structp png, png_bytep target, std::size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) png_longjmp(png, 1);
    std::copy_n(rest.begin(), count, target);
    rest.remove_prefix(count);
  }

  std::string_view rest_;
  // Both handlers are silent: libvips gets the file next, and says what is wrong with it.
  png_structp png_ = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp png, const char*) { png_longjmp(png, 1); },
      [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

std::optional<Picture> open_png(std::string_view bytes) {
  PngReader reader(bytes);
  const std::optional<Shape> shape = reader.read_shape();
  if (!shape || shape->pixels() > most_pixels || mentions(bytes, "tRNS") ||
      mentions(bytes, "eXIf")) {
    return std::nullopt;
  }
  const Buffer buffer(*shape);
  if (!reader.read_rows(*buffer.values)) return std::nullopt;
  return buffer.picture();
}

}  // namespace

std::optional<Picture> open_plain(std::string_view bytes, const Preprocessing& wanted) {
  if (bytes.starts_with("\xFF\xD8")) return open_jpeg(bytes, wanted);
  if (bytes.starts_with("\x89PNG")) return open_png(bytes);
  return std::nullopt;
}

}  // namespace cosen
