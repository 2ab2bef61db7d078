#pragma once

#include <string>

namespace cosen {

/// The bell curve exp(-(x - mean)² / (2 deviation²)).
struct Gaussian {
  double mean = 1;
  double deviation = 1;
};

/// How training treats the imbalance. See docs/methods.md.
struct MethodOptions {
  /// "cosen" learns costs for the goal. The others are the published rule and its rivals.
  std::string method = "cosen";
  /// "ce", "mse" or "hinge". A method that is itself a loss takes only the default.
  std::string loss = "ce";
  /// How outputs become answers: "argmax", "bayes", "fitted" to held-out images for the goal, or
  /// "auto" for the method's own way.
  std::string rule = "auto";
  /// How far the costs move towards their target before each epoch, from 0 to 1.
  double step = 0.5;
  /// cosen: the weight of an extra margin between classes that mix and are confused.
  double margin = 0;
  /// cosen-paper: what the step is multiplied by after an epoch in which held-out error rose.
  double decay = 0.01;
  /// cosen-paper: turns class separability into a factor of the costs.
  Gaussian separability;
  /// cosen-paper: turns the confusion matrix into a factor of the costs.
  Gaussian confusion;
};

}  // namespace cosen
