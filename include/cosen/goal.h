#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace cosen {

/// What the user wants from the classifier.
struct GoalOptions {
  /// "balanced", "worst-class", "f1", "g-mean" or "accuracy". Empty: balanced in training, and the
  /// model's own goal afterwards.
  std::string objective;
  /// A table of what each mistake costs. The goal is then the lowest expected cost.
  std::filesystem::path costs;
  /// The least recall that each named class must have, under any objective.
  std::map<std::string, double> min_recall;
  /// How sure it must be that each floor holds on new images.
  double confidence = 0.9;
  /// The class shares where the model will be used: "equal", "training", or "cat=0.9,dog=0.1".
  /// Empty: training shares for costs, accuracy and F1, and equal shares otherwise.
  std::string shares;
  /// The share of images to mark as unsure, for a person to look at. Empty: a tenth in training,
  /// and the model's own share afterwards.
  std::optional<double> unsure;
};

}  // namespace cosen
