#pragma once

#include <optional>

#include "core/types.h"

namespace cosen {

/// A rectangle of the upright picture, in pixels.
struct Region {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
  bool operator==(const Region&) const = default;
};

/// The values of a 16-bit or float image that become 0 and 255.
struct IntensityWindow {
  double low = 0;
  double high = 0;
  bool operator==(const IntensityWindow&) const = default;
};

/// How a picture becomes 8-bit pixels. A model keeps it, so that new pictures are treated alike.
struct Preprocessing {
  /// The whole picture (or `crop`) is stretched to this size. One channel or three.
  Shape shape;
  std::optional<Region> crop;
  std::optional<IntensityWindow> window;
  /// Set, and nothing else is, where feature vectors of this length take the place of pictures.
  int vector_length = 0;
  bool operator==(const Preprocessing&) const = default;
};

}  // namespace cosen
