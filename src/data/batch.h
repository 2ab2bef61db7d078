#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/types.h"

namespace cosen {

/// A change of colours, in the order of its members, on values that stay between 0 and 1.
struct Recolouring {
  /// Multiplies each channel's distance from the pixel's mean.
  float saturation = 1;
  /// Multiplies each value's distance from the image's mean.
  float contrast = 1;
  std::array<float, 3> offset{0, 0, 0};
  /// A value above this becomes 1 less itself.
  float invert_above = 1;

  bool operator==(const Recolouring&) const = default;
};

/// How one image is altered on its way into the network. The default changes nothing.
struct Augmentation {
  /// The network's pixel (x, y) shows the image at (m0 x + m1 y + m2, m3 x + m4 y + m5), where
  /// both run from -1 at one edge to 1 at the other. Beyond an edge, the edge's pixels repeat.
  std::array<float, 6> map{1, 0, 0, 0, 1, 0};
  /// Multiplies each channel.
  std::array<float, 3> gain{1, 1, 1};
  std::optional<Recolouring> recolouring;

  bool operator==(const Augmentation&) const = default;
};

/// How each image of a batch is overlaid with the next one, and the last with the first.
struct Mix {
  /// The overlaid part, in shares of the network's input.
  float left = 0;
  float top = 0;
  float right = 1;
  float bottom = 1;
  float opacity = 0;

  /// How much of the result is the next image, and so belongs to its class.
  float share() const { return opacity * (right - left) * (bottom - top); }
};

/// The 8-bit images of one step. It points at pixels that someone else owns.
struct ImageBatch {
  Shape shape;
  std::vector<const std::uint8_t*> images;
  /// One for each image, or none.
  std::vector<Augmentation> augmentations;
  Mix mix;
};

}  // namespace cosen
