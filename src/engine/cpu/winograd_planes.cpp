#include "engine/cpu/winograd_planes.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/winograd_planes.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): includes this file per target
#include <hwy/highway.h>

#include "engine/cpu/winograd_transforms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cosen::cpu::HWY_NAMESPACE {
namespace {

constexpr int points = 6;

HWY_INLINE auto plane_reader(const float* cell) {
  return [=](int y, int x)
             HWY_ATTR { return Load(Tag(), cell + (y * points + x) * Planes::plane_stride); };
}

HWY_INLINE auto plane_writer(float* cell) {
  return [=](int y, int x, Vec value)
             HWY_ATTR { Store(value, Tag(), cell + (y * points + x) * Planes::plane_stride); };
}

/// A vector of channels in a square of pixels, some of which may lie outside the map.
struct Patch {
  std::ptrdiff_t corner;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t pixel_stride;
  /// A bit for each row and each column that lies inside.
  unsigned rows;
  unsigned columns;
  /// The channels left from this vector on.
  int channels;

  std::ptrdiff_t at(int y, int x) const { return corner + y * row_stride + x * pixel_stride; }
  bool holds(int y, int x) const { return ((rows >> y) & (columns >> x) & 1U) != 0; }
};

/// How much of a patch exists. Each case gets code of its own, with only the checks that it needs.
enum class Fit { whole, some_pixels, some_channels };
template <Fit Value>
using FitOf = std::integral_constant<Fit, Value>;

template <Fit Case>
HWY_INLINE Vec read_pixel(FitOf<Case> /*fit*/, const float* maps, const Patch& patch, int y,
                          int x) {
  if (Case != Fit::whole && !patch.holds(y, x)) return Zero(Tag());
  if (Case != Fit::some_channels) return LoadU(Tag(), maps + patch.at(y, x));
  std::array<float, lanes> padded{};
  std::copy_n(maps + patch.at(y, x), std::max(patch.channels, 0), padded.data());
  return LoadU(Tag(), padded.data());
}

template <Fit Case>
HWY_INLINE void write_pixel(FitOf<Case> /*fit*/, Vec value, const Patch& patch, int y, int x,
                            float* maps) {
  if (Case != Fit::whole && !patch.holds(y, x)) return;
  std::array<float, lanes> padded;
  StoreU(value, Tag(), Case == Fit::some_channels ? padded.data() : maps + patch.at(y, x));
  if (Case == Fit::some_channels) {
    std::copy_n(padded.data(), std::max(patch.channels, 0), maps + patch.at(y, x));
  }
}

/// Walks over the tiles of a batch, without a division for each.
struct TileCursor {
  int across, down;
  int x, y, image;

  TileCursor(Shape shape, int tile)
      : across(divide_up(shape.width, tile_side)),
        down(divide_up(shape.height, tile_side)),
        x(tile % across),
        y(tile / across % down),
        image(tile / across / down) {}

  void advance() {
    if (++x < across) return;
    x = 0;
    if (++y < down) return;
    y = 0;
    ++image;
  }
};

/// Calls `visit(fit, patch, cell)` for each vector of each tile, widened by `Margin` pixels.
template <int Margin, typename Visit>
HWY_INLINE void for_patches(Tiles tiles, Planes planes, const Visit& visit) {
  constexpr int side = tile_side + 2 * Margin;
  constexpr unsigned all = (1U << side) - 1;
  const auto inside = [](int start, int size) {
    return (all << std::max(-start, 0)) & (all >> std::max(start + side - size, 0));
  };
  const Shape shape = tiles.shape;
  TileCursor cursor(shape, tiles.first_tile);
  for (int row = 0; row < planes.rows; ++row, cursor.advance()) {
    const std::ptrdiff_t image = cursor.image;
    const int top = cursor.y * tile_side - Margin;
    const int left = cursor.x * tile_side - Margin;
    Patch patch{
        ((image * shape.height + top) * shape.width + left) * shape.channels + tiles.first_channel,
        shape.width * shape.channels,
        shape.channels,
        inside(top, shape.height),
        inside(left, shape.width),
        shape.channels - tiles.first_channel};
    for (int column = 0; column < planes.groups * group_size; column += lanes) {
      float* cell = planes.cell(row, column);
      // Hides that these stay the same, or GCC would work out 36 addresses and checks ahead of this
      // loop, and keep them on the stack.
      asm(""
          : "+r"(patch.row_stride), "+r"(patch.pixel_stride), "+r"(patch.rows),
            "+r"(patch.columns));
      if (patch.channels < lanes) {
        visit(FitOf<Fit::some_channels>(), patch, cell);
      } else if ((patch.rows & patch.columns) != all) {
        visit(FitOf<Fit::some_pixels>(), patch, cell);
      } else {
        visit(FitOf<Fit::whole>(), patch, cell);
      }
      patch.corner += lanes;
      patch.channels -= lanes;
    }
  }
}

template <typename Transform>
HWY_FLATTEN void transform_maps(const float* maps, const Tiles& tiles, const Planes& planes) {
  constexpr int margin = (Transform::from - tile_side) / 2;
  for_patches<margin>(tiles, planes, [=](auto fit, Patch patch, float* cell) HWY_ATTR {
    transform_tile<Transform>([&](int y, int x)
                                  HWY_ATTR { return read_pixel(fit, maps, patch, y, x); },
                              plane_writer(cell));
  });
}

HWY_FLATTEN void restore_output(const Planes& planes, const Tiles& tiles, float* maps) {
  for_patches<0>(tiles, planes, [=](auto fit, Patch patch, const float* cell) HWY_ATTR {
    transform_tile<ToOutput>(plane_reader(cell), [&](int y, int x, Vec value) HWY_ATTR {
      write_pixel(fit, value, patch, y, x, maps);
    });
  });
}

/// Calls `visit(tap, cell)` for each vector of filters, where `tap(y, x)` is one tap's offset.
template <typename Visit>
HWY_INLINE void for_filters(const float* all, Filters filters, Planes planes, const Visit& visit) {
  constexpr std::ptrdiff_t tap_size = group_size * group_size;
  constexpr int taps = 9;
  const std::ptrdiff_t tap_stride = filters.flipped ? -tap_size : tap_size;
  for (int column = 0; column < planes.groups * group_size; column += lanes) {
    for (int row = 0; row < planes.rows; ++row) {
      const int input = filters.first_input + row;
      const int output = filters.first_output + column;
      const int block = output / group_size * filters.input_groups + input / group_size;
      const std::ptrdiff_t first = (block * taps + (filters.flipped ? taps - 1 : 0)) * tap_size +
                                   input % group_size * group_size + output % group_size;
      // Large filters come from main memory, in an order that the processor does not foresee.
#pragma GCC unroll 9
      for (int tap = 0; tap < taps; ++tap) {
        __builtin_prefetch(all + first + taps * tap_size + tap * tap_stride);
      }
      visit([=](int y, int x) { return first + (y * 3 + x) * tap_stride; },
            planes.cell(row, column));
    }
  }
}

HWY_FLATTEN void transform_filters(const float* taps, const Filters& filters,
                                   const Planes& planes) {
  for_filters(taps, filters, planes, [=](auto tap, float* cell) HWY_ATTR {
    transform_tile<FromFilter>([&](int y, int x) HWY_ATTR { return Load(Tag(), taps + tap(y, x)); },
                               plane_writer(cell));
  });
}

HWY_FLATTEN void add_to_filters(const Planes& planes, const Filters& filters, float* taps) {
  for_filters(taps, filters, planes, [=](auto tap, float* cell) HWY_ATTR {
    transform_tile<ToFilter>(plane_reader(cell), [&](int y, int x, Vec value) HWY_ATTR {
      Store(Add(Load(Tag(), taps + tap(y, x)), value), Tag(), taps + tap(y, x));
    });
  });
}

/// The block of a product that takes up what larger ones leave.
constexpr int few_rows = 4;

/// The planes of a wide layer outgrow a small second-level cache.
HWY_INLINE void fetch_next_plane(const float* cell) {
  __builtin_prefetch(cell + Planes::plane_stride, 0, into_second_level_cache);
}

/// Computes `Rows` rows and `Vectors` vectors of one plane's product in registers. The depth of the
/// product runs over `a`'s groups of columns or, transposed, over its rows.
template <bool Transposed, int Rows, int Vectors>
HWY_INLINE void multiply_block(Planes a, const float* b, bool add, float* product) {
  constexpr int row_step = Transposed ? 1 : Planes::row_stride;
  constexpr int depth_step = Transposed ? Planes::row_stride : 1;
  constexpr std::ptrdiff_t next_vector = Planes::offset_of(lanes);
  const auto cell = [&](int i) {
    return product + i / Vectors * Planes::row_stride + i % Vectors * next_vector;
  };
  Line<Rows * Vectors> sums;
#pragma GCC unroll 16
  for (int i = 0; i < Rows; ++i) fetch_next_plane(cell(i * Vectors));
#pragma GCC unroll 16
  for (int i = 0; i < Rows * Vectors; ++i) sums[i] = add ? Load(Tag(), cell(i)) : Zero(Tag());
  for (int group = 0; group < (Transposed ? 1 : a.groups); ++group) {
    const float* factors = a.data + group * Planes::group_stride;
#pragma GCC unroll 16
    for (int row = 0; !Transposed && row < Rows; ++row) fetch_next_plane(factors + row * row_step);
#pragma GCC unroll 4
    for (int k = 0; k < (Transposed ? a.rows : group_size);
         ++k, factors += depth_step, b += Planes::row_stride) {
      if (Transposed && Rows == few_rows) {  // once for each group
        fetch_next_plane(factors);
        fetch_next_plane(b);
      }
#pragma GCC unroll 16
      for (int i = 0; i < Rows * Vectors; ++i) {
        const Vec row = Load(Tag(), b + i % Vectors * next_vector);
        sums[i] = MulAdd(Set(Tag(), factors[i / Vectors * row_step]), row, sums[i]);
      }
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < Rows * Vectors; ++i) Store(sums[i], Tag(), cell(i));
}

/// The products of all planes, one after another, in strips of `Vectors` vectors of columns.
template <bool Transposed, int Vectors>
HWY_NOINLINE void multiply_planes(Planes a, Planes b, bool add, Planes product, Lookahead& ahead) {
  // As many rows as the registers hold. Transposed, a block must not straddle two groups.
  constexpr int block_rows = lanes == group_size ? 16 / Vectors : 6;
  for (int plane = 0; plane < plane_count * Planes::plane_stride; plane += Planes::plane_stride) {
    for (int column = 0; column < product.groups * group_size; column += Vectors * lanes) {
      const auto block = [&]<int Rows>(int row) HWY_ATTR {
        ahead.fetch_some();
        const Planes rows_of_a{(Transposed ? a.cell(0, row) : a.cell(row, 0)) + plane, a.rows,
                               a.groups};
        multiply_block<Transposed, Rows, Vectors>(rows_of_a, b.cell(0, column) + plane, add,
                                                  product.cell(row, column) + plane);
        return Rows;
      };
      for (int row = 0; row < product.rows;) {
        const int left = Transposed ? group_size - row % group_size : product.rows - row;
        row += left >= block_rows ? block.template operator()<block_rows>(row)
                                  : block.template operator()<few_rows>(row);
      }
    }
  }
}

template <bool Transposed>
void multiply(const Planes& a, const Planes& b, bool add, const Planes& product, Lookahead& ahead) {
  const bool pairs = product.groups * group_size % (2 * lanes) == 0;
  (pairs ? multiply_planes<Transposed, 2> : multiply_planes<Transposed, 1>)(a, b, add, product,
                                                                            ahead);
}

void multiply_transposed(const Planes& a, const Planes& b, const Planes& product,
                         Lookahead& ahead) {
  multiply<true>(a, b, false, product, ahead);
}

const WinogradSteps* steps() {
  static constexpr WinogradSteps table{
      transform_maps<FromInput>, restore_output, transform_maps<FromOutput>,
      transform_filters,         add_to_filters, multiply<false>,
      multiply_transposed};
  return &table;
}

}  // namespace
}  // namespace cosen::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosen::cpu {

HWY_EXPORT(steps);
const WinogradSteps& winograd_steps() { return *HWY_DYNAMIC_DISPATCH(steps)(); }

}  // namespace cosen::cpu
#endif
