#include "costs/separability.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "costs/evidence.h"

namespace cosen {
namespace {

/// Distances among this many samples of 512 features take a tenth of a second.
constexpr std::size_t most_samples = 1000;
constexpr std::size_t least_compared_per_class = 3;

/// Where a sample of q coincides with one of p, the ratio would be infinite.
constexpr double largest_ratio = 10;

double distance_ratio(double squared_own, double squared_other) {
  if (squared_own == squared_other) return 1;
  return std::min(std::sqrt(squared_own / squared_other), largest_ratio);
}

}  // namespace

Rows squared_distances(const Rows& points) {
  // Centring keeps the subtraction below from cancelling all digits.
  const Rows around = points.rowwise() - points.colwise().mean().eval();
  Rows distances = around * around.transpose();
  const Eigen::RowVectorXf lengths = distances.diagonal();
  for (Eigen::Index i = 0; i < distances.rows(); ++i) {
    distances.row(i) = (lengths.array() + lengths[i] - 2 * distances.row(i).array()).max(0);
  }
  return distances;
}

Matrix separability(const Rows& features, std::span<const ClassId> labels, int classes) {
  Matrix result = Matrix::Ones(classes, classes);
  if (labels.empty()) return result;

  // Class c has the samples from starts[c] up to starts[c + 1].
  Indices samples;
  std::vector<Eigen::Index> starts{0};
  for (const Indices& group : group_by_class(labels, classes)) {
    std::ranges::copy(spread(group, std::max(most_samples / classes, least_compared_per_class)),
                      std::back_inserter(samples));
    starts.push_back(std::ssize(samples));
  }
  Rows distances = squared_distances(features(samples, Eigen::indexing::all));
  distances.diagonal().setConstant(std::numeric_limits<float>::infinity());
  const auto size = [&](ClassId label) { return starts[label + 1] - starts[label]; };
  const auto nearest = [&](Eigen::Index sample, ClassId label) {
    return distances.row(sample).segment(starts[label], size(label)).minCoeff();
  };

  for (ClassId p = 0; p < classes; ++p) {
    for (ClassId q = 0; q < classes; ++q) {
      if (size(p) < 2 || size(q) == 0) continue;
      double sum = 0;
      for (Eigen::Index i = starts[p]; i < starts[p + 1]; ++i) {
        sum += distance_ratio(nearest(i, p), nearest(i, q));
      }
      result(p, q) = sum / size(p);
    }
  }
  return result;
}

std::vector<Indices> nearest_neighbours(const Rows& points, std::size_t neighbours) {
  Rows distances = squared_distances(points);
  distances.diagonal().setConstant(std::numeric_limits<float>::infinity());
  const std::size_t count = std::clamp<std::size_t>(points.rows() - 1, 1, neighbours);
  Indices order(points.rows());
  std::ranges::iota(order, 0);
  std::vector<Indices> nearest(points.rows(), Indices(count));
  for (Eigen::Index i = 0; i < points.rows(); ++i) {
    std::ranges::partial_sort_copy(order, nearest[i], [&](std::size_t a, std::size_t b) {
      return distances(i, a) < distances(i, b);
    });
  }
  return nearest;
}

}  // namespace cosen
