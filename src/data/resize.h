#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/types.h"

namespace cosen {

/// A stretch of one axis, in pixels. Pixel i covers i to i + 1.
struct Extent {
  double start = 0;
  double length = 0;
};

/// Fills in the values of one row. It is called once for each row, from the top.
using RowSource = std::function<void(int y, std::span<float> values)>;

/// Stretches the part of an image within `columns` and `rows` to `height` by `width` pixels.
///
/// The filter is a triangle, widened when shrinking so that every pixel counts: what Pillow calls
/// BILINEAR, and PyTorch bilinear with `antialias=True`. It holds only a few rows at a time.
std::vector<float> resize(const RowSource& source, Shape shape, Extent columns, Extent rows,
                          int height, int width);

/// Stretches a whole image that is in memory.
std::vector<float> resize(const std::uint8_t* image, Shape shape, int height, int width);
std::vector<float> resize(const float* image, Shape shape, int height, int width);

/// The brightness of a colour, with the weights that JPEG uses.
inline float luma(float red, float green, float blue) {
  return 0.299f * red + 0.587f * green + 0.114f * blue;
}

/// The brightness of each pixel of a grey or RGB image.
template <typename Value>
std::vector<float> brightness(const Value* image, Shape shape) {
  if (shape.channels == 1) return {image, image + shape.size()};
  std::vector<float> values(shape.pixels());
  for (float& value : values) {
    value = luma(image[0], image[1], image[2]);
    image += 3;
  }
  return values;
}

}  // namespace cosen
