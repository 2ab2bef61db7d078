#pragma once

#include <array>

#include "data/array.h"
#include "data/pixels.h"
#include "fuzz/target.h"

namespace cosen::fuzz {

/// Reads an array as images or, failing that, as labels.
inline void use(const Array& array) {
  const bool holds_images = accepts([&] {
    const std::vector<ImageSource> images = images_in(array);
    require(!images.empty(), "an array of images holds at least one");
    std::array<std::uint8_t, 2 * 2 * 3> pixels{};
    decode_image(images.back(), {{2, 2, 3}}, pixels);
  });
  if (!holds_images) require(labels_in(array).size() == array.shape.at(0), "each row is a label");
}

}  // namespace cosen::fuzz
