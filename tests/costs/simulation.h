/// Gaussian classes and a linear model: training small enough to repeat many times in a test.
#pragma once

#include <string>
#include <vector>

#include "costs/method.h"
#include "costs/metrics.h"

namespace cosen {

/// "c0", "c1", ...
std::vector<std::string> class_names(std::size_t classes);

Goal goal_for(const std::vector<int>& counts, const GoalOptions& options = {});

/// Class c is a unit Gaussian at `distances[c]` along axis c, so a short distance makes a class
/// hard. The outputs are the ideal ones: log probabilities for equal shares, plus a constant.
Evidence draw_classes(const std::vector<int>& counts, const std::vector<double>& distances,
                      std::uint64_t seed);

/// Trains a linear model on the features, as the epoch loop would, and measures it on `test`.
Metrics train_linear(const MethodOptions& options, const Goal& goal, const Evidence& training,
                     Evidence held_out, const Evidence& test);

Metrics measure_decider(const Decider& decider, const Evidence& test);

}  // namespace cosen
