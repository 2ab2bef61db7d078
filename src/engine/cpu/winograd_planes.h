/// The steps of a Winograd convolution, each compiled for every vector width.
///
/// Tiles and filters are transformed into 36 planes, in which convolving is 36 matrix products.
#pragma once

#include <cstddef>

#include "core/types.h"
#include "engine/cpu/chunk.h"

namespace cosen::cpu {

inline constexpr int tile_side = 4;
inline constexpr int plane_count = 36;
/// Channels are handled in groups that fill a cache line.
inline constexpr int group_size = line_floats;

/// 36 matrices, stored as [plane][group of columns][row][column in the group].
struct Planes {
  /// Products run over whole blocks of rows, which may reach this far past the last.
  static constexpr int spare_rows = 7;

  float* data = nullptr;
  int rows = 0;
  int groups = 0;
  std::size_t group_stride = static_cast<std::size_t>(rows + spare_rows) * group_size;
  /// An odd number of cache lines, so that the planes spread over all cache sets.
  std::size_t plane_stride = (groups * group_stride) | group_size;

  std::size_t size() const { return plane_count * plane_stride; }
  /// Where a column's first row lies in the first plane.
  float* column(int index) const {
    return data + index / group_size * group_stride + index % group_size;
  }
  Planes some_groups(int first, int count) const {
    return {data + first * group_stride, rows, count, group_stride, plane_stride};
  }
};

/// Where planes lie in a batch of feature maps: the tile of their first row, counting on from image
/// to image, and the channel of their first column.
struct Tiles {
  Shape shape;
  int first_tile = 0;
  int first_channel = 0;
};

/// Where planes lie in filters stored as [output group][input group][tap][input][output]. Rows are
/// input channels, and columns output channels.
struct Filters {
  float* data = nullptr;
  int input_groups = 0;
  int first_input = 0;
  int first_output = 0;
  /// Whether to take the taps in reverse, as the backward pass does.
  bool flipped = false;
};

struct WinogradSteps {
  /// Overlapping 6x6 tiles to planes.
  void (*transform_input)(const float* maps, const Tiles& tiles, const Planes& planes);
  /// Planes to 4x4 tiles, and the transpose of that.
  void (*restore_output)(const Planes& planes, const Tiles& tiles, float* maps);
  void (*transform_output)(const float* maps, const Tiles& tiles, const Planes& planes);
  /// 3x3 filters to planes, and the transpose of that, which adds to the filters.
  void (*transform_filters)(const Filters& filters, const Planes& planes);
  void (*add_to_filters)(const Planes& planes, const Filters& filters);
  /// In each plane, `product = a b`, or `product += a b`.
  void (*multiply)(const Planes& a, const Planes& b, bool add, const Planes& product, Lookahead&);
  /// In each plane, `product = a' b`.
  void (*multiply_transposed)(const Planes& a, const Planes& b, const Planes& product, Lookahead&);
};

/// The steps for the widest vectors that this CPU has.
const WinogradSteps& winograd_steps();

}  // namespace cosen::cpu
