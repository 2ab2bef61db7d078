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

/// 36 matrices, stored as [group of columns][row][plane][column in the group]. The transforms,
/// which wait for memory, then walk it in order; the products have time to jump about.
struct Planes {
  static constexpr int most_rows = 64;
  /// Fixed strides put a tile's 36 addresses into the instructions. The spare rows take the overrun
  /// of a product's last block, and odd numbers of lines spread rows and groups over all cache
  /// sets.
  static constexpr std::ptrdiff_t plane_stride = group_size;
  static constexpr std::ptrdiff_t row_stride = (plane_count + 1) * plane_stride;
  static constexpr std::ptrdiff_t group_stride = (most_rows + 3) * row_stride;

  float* data = nullptr;
  int rows = 0;
  int groups = 0;

  /// From the first column to another.
  static constexpr std::ptrdiff_t offset_of(int column) {
    return column / group_size * group_stride + column % group_size;
  }
  float* cell(int row, int column) const { return data + offset_of(column) + row * row_stride; }
  /// The same room, a plane earlier. Each row has a spare plane for that.
  Planes shifted() const { return {data - plane_stride, rows, groups}; }
  Planes some_groups(int first, int count) const {
    return {data + first * group_stride, rows, count};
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
  void (*transform_filters)(const float* taps, const Filters& filters, const Planes& planes);
  void (*add_to_filters)(const Planes& planes, const Filters& filters, float* taps);
  /// In each plane, `product = a b`, or `product += a b`. `product` may be `a.shifted()`.
  void (*multiply)(const Planes& a, const Planes& b, bool add, const Planes& product, Lookahead&);
  /// In each plane, `product = a' b`.
  void (*multiply_transposed)(const Planes& a, const Planes& b, const Planes& product, Lookahead&);
};

/// The steps for the widest vectors that this CPU has.
const WinogradSteps& winograd_steps();

}  // namespace cosen::cpu
