#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "data/pixels.h"

namespace cosen {

/// How to find an upright picture's pixel in the stored one: swap x and y if `transposed`, then
/// count x from the right if `mirrored`, and y from the bottom if `flipped`.
struct Orientation {
  bool transposed = false;
  bool mirrored = false;
  bool flipped = false;
  bool operator==(const Orientation&) const = default;
};

/// The stored position of pixel (x, y) of an upright picture. `stored` is the stored shape.
inline std::size_t stored_pixel(Orientation orientation, Shape stored, int x, int y) {
  if (orientation.transposed) std::swap(x, y);
  if (orientation.mirrored) x = stored.width - 1 - x;
  if (orientation.flipped) y = stored.height - 1 - y;
  return static_cast<std::size_t>(y) * stored.width + x;
}

/// An opened picture of any format, to be read once from top to bottom. It is never whole in memory
/// unless its format demands that.
struct Picture {
  /// Upright, and at full scale.
  PictureSize size;
  Orientation orientation;
  /// The decoder has already made the picture this many times smaller.
  int shrink = 1;
  /// Of the rows as they are stored. The channels are grey or RGB, and then perhaps alpha.
  Shape shape;
  PixelType type = PixelType::uint8;
  /// The values of row `y`, valid until the next call. Fails if the file is cut short or damaged.
  std::function<const void*(int y)> row;

  bool has_alpha() const { return shape.channels % 2 == 0; }
  int colours() const { return shape.channels < 3 ? 1 : 3; }
  bool is_float() const { return type == PixelType::float32 || type == PixelType::float64; }
  /// The alpha of a pixel that hides what is behind it.
  float opaque() const;
  /// Row `y` as finite numbers. What is not a number becomes 0.
  void read_row(int y, std::span<float> values) const;
};

/// Opens a picture with at least the detail that `wanted` needs. Fails with "<name>: <cause>", also
/// if the picture does not hold the crop.
Picture open_picture(const ImageSource& source, const Preprocessing& wanted);

/// Fails with "<name>: <cause>" if a picture of this size is past the limits.
void check_picture_size(const std::string& name, std::size_t width, std::size_t height);

/// How many times smaller a JPEG of this size may be decoded: 1, 2, 4 or 8.
int jpeg_shrink(PictureSize size, const Preprocessing& wanted);

/// Decodes a small 8-bit JPEG or PNG with no orientation or transparency, and gives nothing for any
/// other file. For these, libvips takes several times as long to set up as to decode.
std::optional<Picture> open_plain(std::string_view bytes, const Preprocessing& wanted);

/// Opens a file of any supported format. `bytes` must outlive the picture.
Picture open_with_vips(std::string_view bytes, const std::string& name,
                       const Preprocessing& wanted);

/// A picture whose rows lie one after another in memory.
Picture picture_in_memory(const RawImage& image);

/// The size of one value.
std::size_t bytes_per_value(PixelType type);

}  // namespace cosen
