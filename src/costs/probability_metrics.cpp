#include "costs/probability_metrics.h"

#include <algorithm>
#include <cmath>

#include "costs/statistics.h"

namespace cosen {
namespace {

constexpr int calibration_bins = 15;

/// Enough for a smooth line in a small chart.
constexpr std::size_t most_trade_points = 100;

/// The probabilities of one class: for its own images, in rising order, and for all others.
struct Sides {
  std::vector<float> own;
  std::vector<float> rest;
};

Sides sides_of(const Rows& probabilities, std::span<const Indices> groups, ClassId label) {
  Sides sides;
  for (ClassId truth = 0; truth < std::ssize(groups); ++truth) {
    std::vector<float>& side = truth == label ? sides.own : sides.rest;
    for (const std::size_t i : groups[truth]) side.push_back(probabilities(i, label));
  }
  std::ranges::sort(sides.own);
  return sides;
}

double share_from(const std::vector<float>& rising, float threshold) {
  return static_cast<double>(rising.end() - std::ranges::lower_bound(rising, threshold)) /
         rising.size();
}

}  // namespace

std::vector<Estimate> areas_under_curves(const Rows& probabilities,
                                         std::span<const Indices> groups) {
  std::vector<Estimate> areas;
  for (ClassId label = 0; label < std::ssize(groups); ++label) {
    const auto [own, rest] = sides_of(probabilities, groups, label);
    if (own.empty() || rest.empty()) continue;
    double wins = 0;
    for (const float other : rest) {
      const auto ties = std::ranges::equal_range(own, other);
      wins += (own.end() - ties.end()) + ties.size() / 2.0;
    }
    // The area varies no more than a proportion over as many trials as the smaller side has.
    areas.push_back(proportion(wins / own.size() / rest.size(), std::min(own.size(), rest.size())));
  }
  return areas;
}

CalibrationMetrics measure_calibration(const Rows& probabilities, std::span<const Indices> groups,
                                       std::span<const double> shares) {
  std::vector<CalibrationBin> bins(calibration_bins);
  double total = 0;
  for (ClassId truth = 0; truth < std::ssize(groups); ++truth) {
    for (const std::size_t i : groups[truth]) {
      const double weight = shares[truth] / groups[truth].size();
      ClassId likeliest = 0;
      const float confidence = probabilities.row(i).maxCoeff(&likeliest);
      CalibrationBin& bin = bins[std::clamp(static_cast<int>(confidence * calibration_bins), 0,
                                            calibration_bins - 1)];
      bin.confidence += weight * confidence;
      bin.accuracy += likeliest == truth ? weight : 0;
      bin.share += weight;
      ++bin.images;
      total += weight;
    }
  }
  CalibrationMetrics calibration;
  for (const auto& [confidence, accuracy, share, images] : bins) {
    if (share == 0) continue;
    calibration.error += std::abs(confidence - accuracy) / total;
    calibration.bins.push_back({confidence / share, accuracy / share, share / total, images});
  }
  return calibration;
}

std::vector<TradePoint> trade_points(const Rows& probabilities, std::span<const Indices> groups,
                                     ClassId label) {
  auto [own, rest] = sides_of(probabilities, groups, label);
  std::ranges::sort(rest);
  const std::size_t steps = std::min(own.size(), most_trade_points);
  std::vector<TradePoint> points{{0, 0}};
  for (std::size_t step = 1; step <= steps; ++step) {
    const float threshold = own[own.size() - step * own.size() / steps];
    points.push_back({share_from(own, threshold), share_from(rest, threshold)});
  }
  return points;
}

}  // namespace cosen
