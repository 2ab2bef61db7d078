#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "core/random.h"
#include "data/pixels.h"

namespace cosen {

template <typename Value>
ImageSource array_source(std::vector<Value> values, Shape shape, PixelType type) {
  const auto owner = std::make_shared<std::vector<Value>>(std::move(values));
  return {"array", RawImage{{owner, owner->data()}, shape, type}};
}

/// An 8-bit picture for a test to draw on.
struct Canvas {
  Canvas(Shape canvas_shape, int level) : shape(canvas_shape), values(shape.size(), level) {}

  /// Paints a rectangle, in one channel or in all.
  Canvas& fill(Region region, int level, int channel = -1) {
    for (int y = region.top; y < region.top + region.height; ++y) {
      for (int x = region.left; x < region.left + region.width; ++x) {
        for (int c = 0; c < shape.channels; ++c) {
          if (channel < 0 || c == channel) at(x, y, c) = level;
        }
      }
    }
    return *this;
  }

  /// Changes every value by up to `most` levels.
  Canvas& add_noise(int most, Random& random) {
    for (std::uint8_t& value : values) {
      value = std::clamp(value + static_cast<int>(random() % (2 * most + 1)) - most, 0, 255);
    }
    return *this;
  }

  /// Adds a few ripples of any direction, size and colour, as a stand-in for a photo.
  Canvas& add_ripples(Random& random) {
    std::uniform_real_distribution<float> any(-1, 1);
    for (const float frequency : {0.1f, 0.2f, 0.4f, 0.8f}) {
      const float across = frequency * any(random);
      const float down = frequency * any(random);
      const float phase = 3.14f * any(random);
      for (int c = 0; c < shape.channels; ++c) {
        const float height = 22 + 6 * any(random);
        for (int i = 0; i < shape.height * shape.width; ++i) {
          const int x = i % shape.width;
          const int y = i / shape.width;
          at(x, y, c) += std::lround(height * std::sin(across * x + down * y + phase));
        }
      }
    }
    return *this;
  }

  std::uint8_t& at(int x, int y, int c = 0) {
    return values[(y * shape.width + x) * shape.channels + c];
  }
  ImageSource source() const { return array_source(values, shape, PixelType::uint8); }

  Shape shape;
  std::vector<std::uint8_t> values;
};

}  // namespace cosen
