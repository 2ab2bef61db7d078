#include "costs/feature_map.h"

#include <algorithm>

#include "core/random.h"
#include "costs/separability.h"

namespace cosen {
namespace {

constexpr std::size_t map_neighbours = 12;
constexpr int map_steps = 250;
/// For the first steps neighbours pull this much harder, which lets clusters form.
constexpr int early_steps = 80;
constexpr float early_pull = 8;
constexpr float momentum = 0.7F;

using Points = Eigen::Array<float, Eigen::Dynamic, 2>;

/// The push that each point gets from all the others.
Points repulsion(const Points& points) {
  Points push(points.rows(), 2);
  Eigen::ArrayXf closeness;
  float total = 0;
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    const auto dx = points(i, 0) - points.col(0);
    const auto dy = points(i, 1) - points.col(1);
    closeness = (1 + dx.square() + dy.square()).inverse();
    total += closeness.sum() - 1;
    push.row(i) << (closeness.square() * dx).sum(), (closeness.square() * dy).sum();
  }
  return push / total;
}

/// The pull that each point gets from its neighbours, and from those whose neighbour it is.
Points attraction(const Points& points, const std::vector<Indices>& nearest) {
  Points pull = Points::Zero(points.rows(), 2);
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    for (const std::size_t j : nearest[i]) {
      const Eigen::Array<float, 1, 2> apart = points.row(j) - points.row(i);
      const Eigen::Array<float, 1, 2> force = apart / (1 + apart.square().sum());
      pull.row(i) += force;
      pull.row(j) -= force;
    }
  }
  return pull / static_cast<float>(2 * points.rows() * nearest.front().size());
}

}  // namespace

Rows feature_map(const Rows& features) {
  Random random = random_stream(0, "feature map");
  std::normal_distribution<float> near_origin(0, 0.01F);
  Points points = Points::NullaryExpr(features.rows(), 2, [&] { return near_origin(random); });
  if (features.rows() < 2) return points;

  const std::vector<Indices> nearest = nearest_neighbours(features, map_neighbours);
  Points velocity = Points::Zero(points.rows(), 2);
  for (int step = 0; step < map_steps; ++step) {
    const float pull = step < early_steps ? early_pull : 1;
    const float rate = static_cast<float>(points.rows()) / pull;
    velocity =
        momentum * velocity + rate * (pull * attraction(points, nearest) + repulsion(points));
    points += velocity;
  }
  return points;
}

}  // namespace cosen
