// Position is the class if moved images look more like another class's mean than like their own,
// or if two classes show a small thing in places that do not overlap.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "data/invariance.h"
#include "data/quantile.h"

namespace cosen {
namespace {

constexpr int side = 32;
using Thumbnail = Eigen::VectorXf;
using Thumbnails = std::vector<Thumbnail>;

/// A class is compared with this many others, the nearest.
constexpr std::size_t rival_count = 9;

/// A network can take a class's mean losing this much recall, which it does for any thin shape.
constexpr double bearable_loss = 0.3;

Thumbnail thumbnail_of(const Glimpse& image) {
  return Thumbnail::Map(image.in_grey().resized(side).values.data(), side * side);
}

Thumbnail moved(const Thumbnail& image, int right, int down) {
  Thumbnail result(image.size());
  for (int y = 0; y < side; ++y) {
    const int row = std::clamp(y - down, 0, side - 1) * side;
    for (int x = 0; x < side; ++x) {
      result[y * side + x] = image[row + std::clamp(x - right, 0, side - 1)];
    }
  }
  return result;
}

/// The share of a class's images that, when moved by `step` pixels, are still nearer to the mean of
/// the class's other images than to any rival.
double recall(const Thumbnails& images, const Thumbnail& mean, const Thumbnails& rivals, int step) {
  constexpr std::array<std::array<int, 2>, 4> directions{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const auto count = static_cast<float>(images.size());
  double hits = 0;
  for (const Thumbnail& image : images) {
    const Thumbnail own = (count * mean - image) / (count - 1);
    for (const auto [right, down] : directions) {
      const Thumbnail seen = moved(image, right * step, down * step);
      const float distance = (seen - own).squaredNorm();
      const auto is_nearer = [&](const Thumbnail& rival) {
        return (seen - rival).squaredNorm() <= distance;
      };
      if (std::ranges::none_of(rivals, is_nearer)) ++hits;
    }
  }
  return hits / (count * directions.size());
}

/// The column and row of the one small thing that an image shows against its background. Nothing
/// if what it shows is spread out, as in a photo.
std::optional<Eigen::Array2d> place_of_thing(const Thumbnail& image) {
  constexpr double largest_radius = side / 6.0;
  const float background = median(std::vector(image.begin(), image.end()));
  Eigen::Array2d sum = Eigen::Array2d::Zero();
  double squares = 0;
  double total = 0;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      // The fourth power lets a small thing outweigh a wide field of noise.
      const double contrast = image[y * side + x] - background;
      const double weight = contrast * contrast * contrast * contrast;
      sum += weight * Eigen::Array2d(x, y);
      squares += weight * (x * x + y * y);
      total += weight;
    }
  }
  if (total == 0) return std::nullopt;
  Eigen::Array2d centre = sum / total;
  if (squares / total - centre.square().sum() > largest_radius * largest_radius)
    return std::nullopt;
  return centre;
}

/// Whether, along some axis, nearly all things of one class lie before nearly all of another.
bool classes_lie_apart(std::span<const Thumbnails> classes) {
  constexpr std::size_t fewest_things = 8;
  constexpr double outliers = 0.1;
  Eigen::Array2d earliest_end(side, side);
  Eigen::Array2d latest_start(0, 0);
  for (const auto& places : measure_all(classes, place_of_thing)) {
    for (const int axis : {0, 1}) {
      std::vector<double> positions;
      for (const auto& place : places) {
        if (place) positions.push_back((*place)[axis]);
      }
      if (positions.size() < std::max(fewest_things, 3 * places.size() / 4)) continue;
      earliest_end[axis] = std::min(earliest_end[axis], quantile(positions, 1 - outliers));
      latest_start[axis] = std::max(latest_start[axis], quantile(positions, outliers));
    }
  }
  return (earliest_end < latest_start).any();
}

}  // namespace

std::vector<bool> position_is_free(std::span<const Glimpses> classes,
                                   std::span<const float> shifts) {
  const std::vector<Thumbnails> thumbnails = measure_all(classes, thumbnail_of);
  std::vector<bool> is_free(shifts.size(), !classes_lie_apart(thumbnails));

  Thumbnails means;
  for (const Glimpses& images : classes) means.push_back(thumbnail_of(mean_of(images)));
  const std::vector<Indices> nearest = nearest_classes(classes, rival_count);
  std::vector<std::vector<double>> losses(shifts.size(), std::vector<double>(classes.size()));
  parallel_for(classes.size(), [&](std::size_t c) {
    if (thumbnails[c].size() < 2) return;
    const Thumbnails rivals = select(means, nearest[c]);
    const double chance = 1 / std::sqrt(thumbnails[c].size());
    const double unmoved = recall(thumbnails[c], means[c], rivals, 0);
    for (std::size_t s = 0; s < shifts.size(); ++s) {
      const auto step = static_cast<int>(std::lround(shifts[s] * side));
      losses[s][c] = unmoved - recall(thumbnails[c], means[c], rivals, step) - chance;
    }
  });
  for (std::size_t s = 0; s < shifts.size(); ++s) {
    if (std::ranges::max(losses[s]) > bearable_loss) is_free[s] = false;
  }
  return is_free;
}

}  // namespace cosen
