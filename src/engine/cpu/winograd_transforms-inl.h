/// The matrices of Winograd's F(4x4, 3x3), applied to a vector of channels at a time.
///
/// A 4x4 tile of output is `A' [(G w G') * (B' x B)] A`, for a 3x3 filter w and a 6x6 tile x. The
/// interpolation points are 0, a, -a, b, -b and infinity. With a = 2/3 and b = 3/2, rounding errors
/// are a quarter of those of the usual 1 and 2.

// Highway includes this file once for each target.
#if defined(COSEN_WINOGRAD_TRANSFORMS) == defined(HWY_TARGET_TOGGLE)
#ifdef COSEN_WINOGRAD_TRANSFORMS
#undef COSEN_WINOGRAD_TRANSFORMS
#else
#define COSEN_WINOGRAD_TRANSFORMS
#endif

#include <hwy/highway.h>

#include <array>

#include "engine/cpu/buffer.h"

HWY_BEFORE_NAMESPACE();
namespace cosen::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, line_floats>;
using Vec = hn::Vec<Tag>;
template <int Size>
using Line = std::array<Vec, Size>;
inline constexpr int lanes = hn::MaxLanes(Tag());

inline constexpr float point_a = 2.0F / 3;
inline constexpr float point_b = 3.0F / 2;
inline constexpr float a2 = point_a * point_a;
inline constexpr float b2 = point_b * point_b;
/// One over the product of a point's distances to the other finite points.
inline constexpr float weight_a = 1 / (2 * a2 * (a2 - b2));
inline constexpr float weight_b = 1 / (2 * b2 * (b2 - a2));

HWY_INLINE Vec times(float factor, Vec x) { return Mul(Set(Tag(), factor), x); }
HWY_INLINE Vec plus(Vec y, float factor, Vec x) { return MulAdd(Set(Tag(), factor), x, y); }
HWY_INLINE Vec minus(Vec y, float factor, Vec x) { return NegMulAdd(Set(Tag(), factor), x, y); }

/// B': six pixels to the six points.
struct FromInput {
  static constexpr int from = 6;
  static constexpr int to = 6;
  static HWY_INLINE Line<to> apply(const Line<from>& x) {
    const Vec even_a = minus(x[4], b2, x[2]);
    const Vec odd_a = minus(x[3], b2, x[1]);
    const Vec even_b = minus(x[4], a2, x[2]);
    const Vec odd_b = minus(x[3], a2, x[1]);
    return {minus(Add(x[0], x[4]), a2 + b2, x[2]), plus(even_a, point_a, odd_a),
            minus(even_a, point_a, odd_a),         plus(even_b, point_b, odd_b),
            minus(even_b, point_b, odd_b),         minus(Add(x[1], x[5]), a2 + b2, x[3])};
  }
};

/// G: three taps to the six points.
struct FromFilter {
  static constexpr int from = 3;
  static constexpr int to = 6;
  static HWY_INLINE Line<to> apply(const Line<from>& w) {
    const Vec even_a = times(weight_a, plus(w[0], a2, w[2]));
    const Vec even_b = times(weight_b, plus(w[0], b2, w[2]));
    return {w[0],
            plus(even_a, weight_a * point_a, w[1]),
            minus(even_a, weight_a * point_a, w[1]),
            plus(even_b, weight_b * point_b, w[1]),
            minus(even_b, weight_b * point_b, w[1]),
            w[2]};
  }
};

/// A': the six points to four pixels.
struct ToOutput {
  static constexpr int from = 6;
  static constexpr int to = 4;
  static HWY_INLINE Line<to> apply(const Line<from>& m) {
    const Vec even_a = Add(m[1], m[2]);
    const Vec odd_a = Sub(m[1], m[2]);
    const Vec even_b = Add(m[3], m[4]);
    const Vec odd_b = Sub(m[3], m[4]);
    return {Add(Add(m[0], even_a), even_b), plus(times(point_a, odd_a), point_b, odd_b),
            plus(times(a2, even_a), b2, even_b),
            plus(plus(m[5], a2 * point_a, odd_a), b2 * point_b, odd_b)};
  }
};

/// A: four pixels to the six points. The weights' gradient needs this and the next.
struct FromOutput {
  static constexpr int from = 4;
  static constexpr int to = 6;
  static HWY_INLINE Line<to> apply(const Line<from>& y) {
    const Vec even_a = plus(y[0], a2, y[2]);
    const Vec odd_a = plus(y[1], a2, y[3]);
    const Vec even_b = plus(y[0], b2, y[2]);
    const Vec odd_b = plus(y[1], b2, y[3]);
    return {y[0],
            plus(even_a, point_a, odd_a),
            minus(even_a, point_a, odd_a),
            plus(even_b, point_b, odd_b),
            minus(even_b, point_b, odd_b),
            y[3]};
  }
};

/// G': the six points to three taps.
struct ToFilter {
  static constexpr int from = 6;
  static constexpr int to = 3;
  static HWY_INLINE Line<to> apply(const Line<from>& m) {
    const Vec even_a = Add(m[1], m[2]);
    const Vec even_b = Add(m[3], m[4]);
    return {plus(plus(m[0], weight_a, even_a), weight_b, even_b),
            plus(times(weight_a * point_a, Sub(m[1], m[2])), weight_b * point_b, Sub(m[3], m[4])),
            plus(plus(m[5], weight_a * a2, even_a), weight_b * b2, even_b)};
  }
};

/// Applies a transform down the columns of a tile, then along its rows. The tile comes from
/// `load(row, column)` and the result goes to `store(row, column, value)`.
template <typename Transform, typename Load, typename Store>
HWY_INLINE void transform_tile(const Load& load, const Store& store) {
  std::array<Line<Transform::from>, Transform::to> half;
#pragma GCC unroll 6
  for (int x = 0; x < Transform::from; ++x) {
    Line<Transform::from> column;
#pragma GCC unroll 6
    for (int y = 0; y < Transform::from; ++y) column[y] = load(y, x);
    const Line<Transform::to> result = Transform::apply(column);
#pragma GCC unroll 6
    for (int y = 0; y < Transform::to; ++y) half[y][x] = result[y];
  }
#pragma GCC unroll 6
  for (int y = 0; y < Transform::to; ++y) {
    const Line<Transform::to> result = Transform::apply(half[y]);
#pragma GCC unroll 6
    for (int x = 0; x < Transform::to; ++x) store(y, x, result[x]);
  }
}

}  // namespace cosen::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
