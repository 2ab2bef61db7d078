#include "costs/floors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "costs/statistics.h"

namespace cosen {
namespace {

/// A threshold that no image reaches.
constexpr double out_of_reach = 1e30;

/// Floors that compete for images outbid each other by this much in log odds. After the last round
/// they have gone far enough down to claim any image, so they cannot hold together.
constexpr double least_bid = 0.02;
constexpr int most_rounds = 1000;

/// Entry (i, f) is the log odds of sample i for the class of floor f.
Matrix log_odds(std::span<const Floor> floors, const Rows& outputs) {
  Matrix odds(outputs.rows(), floors.size());
  Eigen::ArrayXd others;
  for (Eigen::Index i = 0; i < odds.rows(); ++i) {
    for (std::size_t f = 0; f < floors.size(); ++f) {
      others = outputs.row(i).transpose().cast<double>();
      const double own = std::exchange(others[floors[f].label], -out_of_reach);
      const double top = others.maxCoeff();
      odds(i, f) = own - top - std::log((others - top).exp().sum());
    }
  }
  return odds;
}

/// The highest threshold at which floor `f` wins all but `misses` of its `samples`, given the other
/// floors' thresholds.
double highest_threshold(const Matrix& odds, const Indices& samples, int misses, Eigen::Index f,
                         Vector thresholds) {
  if (samples.empty()) return out_of_reach;
  thresholds[f] = out_of_reach;
  std::vector<double> limits;
  limits.reserve(samples.size());
  for (const std::size_t i : samples) {
    const double rival = (odds.row(i) - thresholds.transpose()).maxCoeff();
    limits.push_back(odds(i, f) - std::max(rival, 0.0));
  }
  std::ranges::nth_element(limits, limits.begin() + misses);
  return limits[misses];
}

}  // namespace

int images_needed(double recall, double confidence) {
  constexpr double most = std::numeric_limits<int>::max();
  return static_cast<int>(std::min(std::ceil(std::log1p(-confidence) / std::log(recall)), most));
}

int misses_allowed(int images, double recall, double confidence) {
  if (images < images_needed(recall, confidence)) return -1;
  // A threshold just too high for the floor would leave more than `misses` images below it, with
  // the stated confidence.
  int misses = 0;
  while (binomial_at_most(misses + 1, images, 1 - recall) <= 1 - confidence) ++misses;
  return misses;
}

std::vector<std::string> unsupported_floors(const Goal& goal, std::span<const int> held_out_counts,
                                            std::span<const std::string> class_names) {
  std::vector<std::string> messages;
  for (const Floor& floor : goal.floors) {
    const int needed = images_needed(floor.recall, goal.confidence);
    const int images = held_out_counts[floor.label];
    if (images >= needed) continue;
    std::string message = fmt::format(
        "Recall of {:g}% for \"{}\" cannot be promised with {:g}% confidence: that takes {} "
        "held-out images of the class, and there are {}.",
        100 * floor.recall, class_names[floor.label], 100 * goal.confidence, needed, images);
    if (images > 0) {
      message += fmt::format(" They support a floor of {:g}%.",
                             std::floor(100 * std::pow(1 - goal.confidence, 1.0 / images)));
    }
    messages.push_back(std::move(message));
  }
  return messages;
}

Vector fit_thresholds(const Goal& goal, const Evidence& evidence) {
  const auto floors = static_cast<Eigen::Index>(goal.floors.size());
  const Matrix odds = log_odds(goal.floors, evidence.outputs);
  const std::vector<Indices> groups = group_by_class(evidence.labels, goal.classes());
  std::vector<int> misses;
  for (const Floor& floor : goal.floors) {
    const auto images = static_cast<int>(groups[floor.label].size());
    misses.push_back(std::max(misses_allowed(images, floor.recall, goal.confidence), 0));
  }
  const auto highest = [&](Eigen::Index f, const Vector& others) {
    return highest_threshold(odds, groups[goal.floors[f].label], misses[f], f, others);
  };

  Vector alone(floors);
  for (Eigen::Index f = 0; f < floors; ++f) {
    alone[f] = highest(f, Vector::Constant(floors, out_of_reach));
  }
  Vector together = alone;
  for (int round = 0; round < most_rounds; ++round) {
    const Vector before = together;
    for (Eigen::Index f = 0; f < floors; ++f) {
      const double needed = highest(f, together);
      if (needed < together[f]) together[f] = needed - least_bid;
    }
    if (together == before) return together;
  }
  return alone;
}

std::vector<std::optional<ClassId>> claims(std::span<const Floor> floors, const Vector& thresholds,
                                           const Rows& outputs) {
  std::vector<std::optional<ClassId>> claimed(outputs.rows());
  if (floors.empty()) return claimed;
  const Matrix odds = log_odds(floors, outputs);
  for (Eigen::Index i = 0; i < odds.rows(); ++i) {
    Eigen::Index f = 0;
    if ((odds.row(i) - thresholds.transpose()).maxCoeff(&f) >= 0) claimed[i] = floors[f].label;
  }
  return claimed;
}

}  // namespace cosen
