#include "data/distortion.h"

#include <cmath>

#include "core/matrix.h"

namespace cosen {
namespace {

/// The shares of the images that get each distortion. Inverting gains most: it leaves a class only
/// its shapes, where a few images would otherwise be known by their colours.
constexpr float warped_images = 0.4f;
constexpr float recoloured_images = 0.6f;
constexpr float inverted_images = 0.15f;

/// In radians.
constexpr float largest_tilt = 0.5f;
constexpr float largest_shear = 0.25f;
/// Logarithms of factors. Zooming in goes further than out, which only repeats the edge.
constexpr float largest_zoom_in = 0.27f;
constexpr float largest_zoom_out = 0.09f;
constexpr float largest_stretch = 0.15f;
constexpr float largest_contrast = 0.7f;
/// Shares of the range from black to white.
constexpr float largest_lightening = 0.225f;
constexpr float largest_tinting = 0.075f;

/// The shares of the batches that are mixed in each way, and the most that another image takes up.
constexpr float blended_batches = 0.25f;
constexpr float patched_batches = 0.35f;
constexpr float largest_mixed_share = 0.5f;

float draw_between(float low, float high, Random& random) {
  return std::uniform_real_distribution(low, high)(random);
}

float draw_within(float most, Random& random) { return draw_between(-most, most, random); }

bool happens(float chance, Random& random) { return draw_between(0, 1, random) < chance; }

/// Small angles are the likeliest.
float draw_angle(float most, Random& random) {
  return draw_within(most * draw_between(0, 1, random), random);
}

void warp(std::array<float, 6>& map, Shape shape, Random& random) {
  const float tilt = draw_angle(largest_tilt, random);
  const float lean = tilt + draw_angle(largest_shear, random);
  const float zoom = draw_between(-largest_zoom_in, largest_zoom_out, random);
  const float stretch = draw_within(largest_stretch, random);
  // The map's unit is half a side, so angles hold only once the sides' ratio is allowed for.
  const float ratio = static_cast<float>(shape.width) / static_cast<float>(shape.height);
  const Eigen::Matrix2f turn{{std::cos(tilt), -std::sin(lean) / ratio},
                             {std::sin(tilt) * ratio, std::cos(lean)}};
  const Eigen::Vector2f scales{std::exp(zoom + stretch), std::exp(zoom - stretch)};
  auto linear = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>::Map(map.data()).leftCols<2>();
  linear = turn * scales.asDiagonal() * linear;
}

Recolouring draw_recolouring(Random& random) {
  Recolouring change{.saturation = draw_between(0, 2, random),
                     .contrast = std::exp(draw_within(largest_contrast, random))};
  const float lightening = draw_within(largest_lightening, random);
  for (float& offset : change.offset) offset = lightening + draw_within(largest_tinting, random);
  return change;
}

}  // namespace

void distort(Augmentation& augmentation, Shape shape, Random& random) {
  if (happens(warped_images, random)) warp(augmentation.map, shape, random);
  if (happens(recoloured_images, random)) augmentation.recolouring = draw_recolouring(random);
  if (!happens(inverted_images, random)) return;
  Recolouring change = augmentation.recolouring.value_or(Recolouring{});
  // Half are negatives, and the others have only their highlights inverted.
  change.invert_above = happens(0.5f, random) ? -1 : draw_between(0.5f, 1, random);
  augmentation.recolouring = change;
}

Mix draw_mix(Random& random) {
  const float kind = draw_between(0, 1, random);
  const float share = draw_between(0, largest_mixed_share, random);
  if (kind < blended_batches) return {.opacity = share};
  if (kind >= blended_batches + patched_batches) return {};
  const float side = std::sqrt(share);
  const float left = draw_between(0, 1 - side, random);
  const float top = draw_between(0, 1 - side, random);
  return {left, top, left + side, top + side, 1};
}

}  // namespace cosen
