#include "data/recompression.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "data/preprocessing.h"
#include "data/resize.h"

namespace cosen {
namespace {

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The side of JPEG's blocks.
constexpr int tile_side = 8;

/// Limits on the error, in levels out of 255, that JPEG at quality 50 or more stays within.
constexpr float largest_error = 70;
constexpr float largest_patch_error = 16;
constexpr float largest_overall_error = 2.5f;
/// The side of the patches that `largest_patch_error` bounds the mean of.
constexpr int patch_side = 3;

/// An error may be this many times the typical one, and this many levels more.
constexpr float spread = 2.5f;
constexpr float rounding = 1.5f;

struct Tile {
  /// The standard deviation of whichever image is plainer here.
  float detail;
  /// The root mean square of the difference in brightness.
  float error;
  /// The largest mean difference of a channel. JPEG keeps colour too coarsely for a closer look.
  float tint;
};

Plane plane_of(const std::uint8_t* image, Shape shape) {
  return Plane::Map(brightness(image, shape).data(), shape.height, shape.width);
}

bool averages_out(const Plane& difference) {
  const auto height = std::min<Eigen::Index>(patch_side, difference.rows());
  const auto width = std::min<Eigen::Index>(patch_side, difference.cols());
  Plane sums = Plane::Zero(difference.rows() - height + 1, difference.cols() - width + 1);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) sums += difference.block(y, x, sums.rows(), sums.cols());
  }
  return sums.abs().maxCoeff() <= largest_patch_error * static_cast<float>(height * width);
}

/// The largest difference between two images in the mean of a channel within `region`.
float tint(const std::uint8_t* first, const std::uint8_t* second, Shape shape, Region region) {
  std::int64_t largest = 0;
  for (int c = 0; c < shape.channels; ++c) {
    std::int64_t sum = 0;
    for (int y = region.top; y < region.top + region.height; ++y) {
      for (int x = region.left; x < region.left + region.width; ++x) {
        const std::size_t at = (static_cast<std::size_t>(y) * shape.width + x) * shape.channels + c;
        sum += first[at] - second[at];
      }
    }
    largest = std::max(largest, std::abs(sum));
  }
  return static_cast<float>(largest) / static_cast<float>(region.width * region.height);
}

/// The median of `measure`, with each tile counting by its detail. Plain tiles have no error to
/// speak of, and say nothing about how strong the compression was.
float typical(std::vector<Tile> tiles, float Tile::* measure) {
  std::ranges::sort(tiles, {}, measure);
  float half = 0;
  for (const Tile& tile : tiles) half += tile.detail / 2;
  for (const Tile& tile : tiles) {
    half -= tile.detail;
    if (half <= 0) return tile.*measure;
  }
  return tiles.back().*measure;
}

}  // namespace

bool differ_only_by_compression(const std::uint8_t* first, const std::uint8_t* second,
                                Shape shape) {
  const Plane a = plane_of(first, shape);
  const Plane b = plane_of(second, shape);
  const Plane difference = a - b;
  if (difference.abs().maxCoeff() > largest_error || !averages_out(difference) ||
      tint(first, second, shape, {0, 0, shape.width, shape.height}) > largest_overall_error) {
    return false;
  }

  std::vector<Tile> tiles;
  for (int top = 0; top < shape.height; top += tile_side) {
    for (int left = 0; left < shape.width; left += tile_side) {
      const Region region{left, top, std::min(tile_side, shape.width - left),
                          std::min(tile_side, shape.height - top)};
      const auto within = [&](const Plane& plane) {
        return plane.block(top, left, region.height, region.width);
      };
      const auto deviation = [&](const Plane& plane) {
        return std::sqrt((within(plane) - within(plane).mean()).square().mean());
      };
      tiles.push_back({std::min(deviation(a), deviation(b)),
                       std::sqrt(within(difference).square().mean()),
                       tint(first, second, shape, region)});
    }
  }
  const float usual_error = typical(tiles, &Tile::error);
  const float usual_tint = std::max(typical(tiles, &Tile::tint), usual_error);
  return std::ranges::all_of(tiles, [&](const Tile& tile) {
    return tile.error <= spread * usual_error + rounding &&
           tile.tint <= spread * usual_tint + 2 * rounding;
  });
}

}  // namespace cosen
