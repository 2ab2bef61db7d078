/// The studies behind docs/results.md. Each prints a Markdown table, and may change the
/// goal and the parts of the tasks that it is given.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "costs/statistics.h"
#include "train/fit.h"

namespace cosen::bench {

/// One figure from each seed.
using Runs = std::vector<double>;

/// "82.1 ± 0.4": a mean in percent and half of its 95% interval.
inline std::string in_points(const Mean& mean, bool with_sign = false) {
  const Estimate& estimate = mean.estimate;
  return fmt::format("{}{:.2f} ± {:.2f}", with_sign && estimate.value >= 0 ? "+" : "",
                     100 * estimate.value, 100 * (estimate.high - estimate.value));
}

/// One row of the table of methods.
struct Contender {
  std::string name;
  MethodOptions method;
  GoalOptions goal;
};

/// `tasks` has the task for each seed. Returns the first row's balanced accuracies less the
/// second's.
Runs compare_methods(std::span<Task> tasks, const std::vector<Contender>& rows);

/// Expected cost under randomised proportional costs.
void compare_costs(std::span<Task> tasks);

/// How often a recall floor holds on test images, and what it costs. Needs frozen features.
void study_floor(Task& task, const std::string& floored_class);

/// How much better held-out images look than test images. Needs frozen features.
void study_flattery(Task& task);

}  // namespace cosen::bench
