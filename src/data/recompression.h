#pragma once

#include <cstdint>

#include "core/types.h"

namespace cosen {

/// Whether two images differ in the way that lossy compression makes a picture differ from itself.
///
/// That error is small, averages out over a few pixels, and is about as large in one detailed part
/// of the picture as in the next. A real difference, such as a scratch, a stain or a stroke that
/// lies elsewhere, keeps its sign or stands out in one place.
bool differ_only_by_compression(const std::uint8_t* first, const std::uint8_t* second, Shape shape);

}  // namespace cosen
