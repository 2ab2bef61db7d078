#include "engine/cpu/vector_math.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/optimiser.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/vector_math.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): includes this file per target
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosen::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Calls `body(tag, index)` for whole vectors up to `count`, then for the single floats left over.
template <typename Body>
HWY_INLINE void for_vectors(std::size_t count, const Body& body) {
  const hn::ScalableTag<float> whole;
  std::size_t index = 0;
  for (; index + hn::Lanes(whole) <= count; index += hn::Lanes(whole)) body(whole, index);
  for (; index < count; ++index) body(hn::CappedTag<float, 1>(), index);
}

void add_scaled(const float* values, float factor, std::size_t count, float* sum) {
  for_vectors(count, [=](auto d, std::size_t i) HWY_ATTR {
    StoreU(MulAdd(Set(d, factor), LoadU(d, values + i), LoadU(d, sum + i)), d, sum + i);
  });
}

void mask_gradient(const float* output, std::size_t count, float* gradient) {
  for_vectors(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto active = Gt(LoadU(d, output + i), Zero(d));
    StoreU(IfThenElseZero(active, LoadU(d, gradient + i)), d, gradient + i);
  });
}

/// Calls `body(tag, channel, begin, end)` for each vector of channels in each strip of pixels. The
/// vector's offsets run from `begin` to `end` in steps of the channel count.
template <typename Body>
HWY_INLINE void for_strips(Extent extent, std::size_t strip, const Body& body) {
  for (std::size_t first = 0; first < extent.pixels; first += strip) {
    const std::size_t end = std::min(first + strip, extent.pixels) * extent.channels;
    for_vectors(extent.channels, [&](auto d, std::size_t c)
                                     HWY_ATTR { body(d, c, first * extent.channels + c, end); });
  }
}

HWY_FLATTEN void map_channels(ChannelMap map, const float* input, const float* other, Extent extent,
                              float* output) {
  // Long enough to pay for loading the factors, and short enough to read memory nearly in order.
  constexpr std::size_t strip = 16;
  for_strips(extent, strip,
             [=](auto d, std::size_t c, std::size_t begin, std::size_t end) HWY_ATTR {
               const auto scale = LoadU(d, map.scale + c);
               const auto shift = LoadU(d, map.shift + c);
               const auto other_scale = other ? LoadU(d, map.other_scale + c) : Zero(d);
               const auto least = Set(d, map.relu ? 0 : -std::numeric_limits<float>::infinity());
               for (std::size_t i = begin; i < end; i += extent.channels) {
                 auto y = MulAdd(scale, LoadU(d, input + i), shift);
                 if (other) y = MulAdd(other_scale, LoadU(d, other + i), y);
                 // Unlike a maximum, this lets NaN through, so that divergence shows in the loss.
                 StoreU(IfThenZeroElse(Lt(y, least), y), d, output + i);
               }
             });
}

template <typename Tag>
HWY_INLINE void add_lanes(Tag d, hn::Vec<Tag> vector, double* totals) {
  std::array<float, hn::MaxLanes(Tag())> lanes{};
  StoreU(vector, d, lanes.data());
  for (std::size_t lane = 0; lane < Lanes(d); ++lane) totals[lane] += lanes[lane];
}

HWY_FLATTEN void sum_channels(Centred a, Centred b, Extent extent, double* sums, double* products) {
  // Floats add up a strip of pixels, and doubles add up the strips.
  constexpr std::size_t strip = 256;
  for_strips(extent, strip,
             [=](auto d, std::size_t c, std::size_t begin, std::size_t end) HWY_ATTR {
               const auto a_centre = LoadU(d, a.centre + c);
               const auto b_centre = LoadU(d, b.centre + c);
               auto sum = Zero(d);
               auto product = Zero(d);
               // Two products take turns, so that neither waits for its last addition.
               auto other_product = Zero(d);
#pragma GCC unroll 2
               for (std::size_t i = begin; i < end; i += extent.channels) {
                 const auto value = Sub(LoadU(d, a.values + i), a_centre);
                 sum = Add(sum, value);
                 product = MulAdd(value, Sub(LoadU(d, b.values + i), b_centre), product);
                 std::swap(product, other_product);
               }
               add_lanes(d, sum, sums + c);
               add_lanes(d, Add(product, other_product), products + c);
             });
}

/// The input pixels under one output pixel.
struct Window {
  int top, bottom, left, right;
  Shape map;
  /// The offset of a channel in the image's first pixel.
  std::size_t origin = 0;

  /// Calls `visit` with the offset of each.
  template <typename Visit>
  HWY_INLINE void for_pixels(const Visit& visit) const {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) visit(origin + (y * map.width + x) * map.channels);
    }
  }

  /// The maximum or, where `flip` has its sign bit set, the minimum.
  template <typename Tag>
  HWY_INLINE auto extreme(Tag d, const float* input, hn::Vec<Tag> flip) const {
    auto largest = Set(d, std::numeric_limits<float>::lowest());
    for_pixels([&](std::size_t at)
                   HWY_ATTR { largest = Max(largest, Xor(LoadU(d, input + at), flip)); });
    return Xor(largest, flip);
  }
};

/// Calls `body(tag, window, its extreme, output offset)` for each vector of one image's output.
template <typename Body>
HWY_INLINE void for_windows(Pooling pooling, int image, const float* input, const Body& body) {
  const MaxPool pool = pooling.windows;
  const Shape in = pooling.in;
  std::size_t at = image * pooling.out.size();
  for (int y = 0; y < pooling.out.height; ++y) {
    for (int x = 0; x < pooling.out.width; ++x, at += in.channels) {
      const int top = y * pool.stride - pool.padding;
      const int left = x * pool.stride - pool.padding;
      Window window{std::max(top, 0), std::min(top + pool.kernel, in.height), std::max(left, 0),
                    std::min(left + pool.kernel, in.width), in};
      for_vectors(in.channels, [&](auto d, std::size_t c) HWY_ATTR {
        window.origin = image * in.size() + c;
        const auto flip = pooling.signs ? And(LoadU(d, pooling.signs + c), SignBit(d)) : Zero(d);
        body(d, window, window.extreme(d, input, flip), at + c);
      });
    }
  }
}

HWY_FLATTEN void max_pool(Pooling pooling, int images, const float* input, float* output) {
  for (int image = 0; image < images; ++image) {
    for_windows(pooling, image, input,
                [=](auto d, Window /*window*/, auto extreme, std::size_t at)
                    HWY_ATTR { StoreU(extreme, d, output + at); });
  }
}

HWY_FLATTEN void max_pool_backward(Pooling pooling, int images, const float* input,
                                   const float* output_gradient, float* input_gradient) {
  const auto pass_on = [=](auto d, Window window, auto extreme, std::size_t at) HWY_ATTR {
    auto unclaimed = LoadU(d, output_gradient + at);
    window.for_pixels([&](std::size_t pixel) HWY_ATTR {
      const auto claims = Eq(LoadU(d, input + pixel), extreme);
      float* target = input_gradient + pixel;
      StoreU(Add(LoadU(d, target), IfThenElseZero(claims, unclaimed)), d, target);
      unclaimed = IfThenZeroElse(claims, unclaimed);
    });
  };
  for (int image = 0; image < images; ++image) {
    std::fill_n(input_gradient + image * pooling.in.size(), pooling.in.size(), 0);
    for_windows(pooling, image, input, pass_on);
  }
}

/// Nine sums and their six operands fit the registers of AVX2.
constexpr std::size_t tile_side = 3;
using TileRows = std::array<const float*, tile_side>;
using TileSums = std::array<float, tile_side * tile_side>;

/// Adds the products of the floats from `begin` to `end`, which must be whole vectors.
template <typename Tag>
HWY_INLINE void add_tile(Tag d, const TileRows& rows, const TileRows& weights, std::size_t begin,
                         std::size_t end, TileSums& totals) {
  std::array<hn::Vec<Tag>, tile_side * tile_side> sums;
  sums.fill(Zero(d));
  for (std::size_t i = begin; i < end; i += Lanes(d)) {
#pragma GCC unroll 9
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      sums[cell] = MulAdd(LoadU(d, rows[cell / tile_side] + i),
                          LoadU(d, weights[cell % tile_side] + i), sums[cell]);
    }
  }
#pragma GCC unroll 9
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    totals[cell] += GetLane(SumOfLanes(d, sums[cell]));
  }
}

HWY_FLATTEN void dot_products(DotProducts job, std::size_t begin, std::size_t end) {
  const hn::ScalableTag<float> whole;
  const std::size_t in_vectors = job.depth - job.depth % Lanes(whole);
  for (std::size_t left = begin; left < end; left += tile_side) {
    for (std::size_t top = 0; top < job.row_count; top += tile_side) {
      // A tile that overhangs repeats the last row or column.
      const auto row = [&](std::size_t i) { return std::min(top + i, job.row_count - 1); };
      const auto column = [&](std::size_t i) { return std::min(left + i, end - 1); };
      TileRows rows{};
      TileRows weights{};
      for (std::size_t i = 0; i < tile_side; ++i) {
        rows[i] = job.rows + row(i) * job.depth;
        weights[i] = job.weights + column(i) * job.depth;
      }
      TileSums totals{};
      add_tile(whole, rows, weights, 0, in_vectors, totals);
      add_tile(hn::CappedTag<float, 1>(), rows, weights, in_vectors, job.depth, totals);
      for (std::size_t cell = 0; cell < totals.size(); ++cell) {
        job.output[row(cell / tile_side) * job.column_count + column(cell % tile_side)] =
            totals[cell];
      }
    }
  }
}

void sgd_step(const float* gradient, std::size_t count, float rate, float decay, float* weights,
              float* velocity) {
  for_vectors(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto momentum = Set(d, Optimiser::momentum);
    const auto weight = LoadU(d, weights + i);
    const auto g = MulAdd(Set(d, decay), weight, LoadU(d, gradient + i));
    const auto v = MulAdd(momentum, LoadU(d, velocity + i), g);
    StoreU(v, d, velocity + i);
    StoreU(NegMulAdd(Set(d, rate), MulAdd(momentum, v, g), weight), d, weights + i);
  });
}

void adamw_step(const float* gradient, std::size_t count, float rate, float decay,
                std::int64_t step, float* weights, float* first_moment, float* second_moment) {
  const auto unbias = [&](double beta) {
    return static_cast<float>(1 / (1 - std::pow(beta, step)));
  };
  const float step_size = rate * unbias(Optimiser::momentum);
  const float second_unbias = unbias(Optimiser::second_beta);
  for_vectors(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto follow = [&](float* mean, float beta, auto value) HWY_ATTR {
      const auto moved = MulAdd(Set(d, beta), Sub(LoadU(d, mean + i), value), value);
      StoreU(moved, d, mean + i);
      return moved;
    };
    const auto g = LoadU(d, gradient + i);
    const auto first = follow(first_moment, Optimiser::momentum, g);
    const auto second = follow(second_moment, Optimiser::second_beta, Mul(g, g));
    const auto spread = Add(Sqrt(Mul(second, Set(d, second_unbias))), Set(d, Optimiser::epsilon));
    const auto decayed = Mul(LoadU(d, weights + i), Set(d, 1 - rate * decay));
    StoreU(NegMulAdd(Set(d, step_size), Div(first, spread), decayed), d, weights + i);
  });
}

}  // namespace
}  // namespace cosen::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosen::cpu {

HWY_EXPORT(add_scaled);
void add_scaled(const float* values, float factor, std::size_t count, float* sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(values, factor, count, sum);
}

HWY_EXPORT(mask_gradient);
void mask_gradient(const float* output, std::size_t count, float* gradient) {
  HWY_DYNAMIC_DISPATCH(mask_gradient)(output, count, gradient);
}

HWY_EXPORT(map_channels);
void map_channels(const ChannelMap& map, const float* input, const float* other, Extent extent,
                  float* output) {
  HWY_DYNAMIC_DISPATCH(map_channels)(map, input, other, extent, output);
}

HWY_EXPORT(sum_channels);
void sum_channels(Centred a, Centred b, Extent extent, double* sums, double* products) {
  HWY_DYNAMIC_DISPATCH(sum_channels)(a, b, extent, sums, products);
}

HWY_EXPORT(max_pool);
void max_pool(const Pooling& pooling, int images, const float* input, float* output) {
  HWY_DYNAMIC_DISPATCH(max_pool)(pooling, images, input, output);
}

HWY_EXPORT(max_pool_backward);
void max_pool_backward(const Pooling& pooling, int images, const float* input,
                       const float* output_gradient, float* input_gradient) {
  HWY_DYNAMIC_DISPATCH(max_pool_backward)(pooling, images, input, output_gradient, input_gradient);
}

HWY_EXPORT(dot_products);
void dot_products(const DotProducts& job, std::size_t begin, std::size_t end) {
  HWY_DYNAMIC_DISPATCH(dot_products)(job, begin, end);
}

HWY_EXPORT(sgd_step);
void sgd_step(const float* gradient, std::size_t count, float rate, float decay, float* weights,
              float* velocity) {
  HWY_DYNAMIC_DISPATCH(sgd_step)(gradient, count, rate, decay, weights, velocity);
}

HWY_EXPORT(adamw_step);
void adamw_step(const float* gradient, std::size_t count, float rate, float decay,
                std::int64_t step, float* weights, float* first_moment, float* second_moment) {
  HWY_DYNAMIC_DISPATCH(adamw_step)
  (gradient, count, rate, decay, step, weights, first_moment, second_moment);
}

}  // namespace cosen::cpu
#endif
