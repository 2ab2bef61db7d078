#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>

#include "core/types.h"

namespace cosen {

enum class PixelType { uint8, uint16, int16, int32, float32, float64 };

/// Pixels that are already in memory, as from an IDX or NumPy file. One to four channels.
struct RawImage {
  /// Keeps the whole array alive.
  std::shared_ptr<const void> pixels;
  Shape shape;
  PixelType type = PixelType::uint8;
};

/// Where one image is to be had.
struct ImageSource {
  /// What the user calls it: a path, or "images.npy#17".
  std::string name;
  std::variant<std::filesystem::path, RawImage> content;
};

}  // namespace cosen
