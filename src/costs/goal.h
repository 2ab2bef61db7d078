/// What the user wants from the classifier, resolved against its classes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.h"
#include "core/types.h"
#include "cosen/goal.h"

namespace cosen {

enum class Objective { balanced, worst_class, f1, g_mean, accuracy, cost };

/// The name that `--objective` takes, or "cost".
std::string_view objective_name(Objective objective);
Objective objective_named(std::string_view name, std::string_view context);

/// The least recall that a class must have.
struct Floor {
  ClassId label = 0;
  double recall = 0;
  bool operator==(const Floor&) const = default;
};

struct Goal {
  Objective objective = Objective::balanced;
  /// What each answer costs for each true class. Empty unless the objective is `cost`.
  Matrix costs;
  std::vector<Floor> floors;
  /// How sure it must be that each floor holds on new images.
  double confidence = 0.9;
  /// The share of images to mark as unsure.
  double unsure = 0.1;
  /// The number of training images in each class.
  std::vector<int> counts;
  /// The class shares that the user stated. Empty if the objective's default applies.
  Vector stated_shares;

  int classes() const { return static_cast<int>(counts.size()); }
  /// The class shares where the model will be used. They sum to 1.
  Vector shares() const;
};

/// `counts` holds the number of training images in each class.
Goal make_goal(const GoalOptions& options, std::span<const std::string> class_names,
               std::span<const int> counts);

/// `goal` with whatever `options` states put in place of its own. Floors are replaced as a whole,
/// along with their confidence; a floor of 0 is no floor.
Goal override_goal(Goal goal, const GoalOptions& options, std::span<const std::string> class_names);

/// A phrase such as "the highest balanced accuracy, with recall of at least 95% for melanoma
/// (90% confidence)".
std::string describe(const Goal& goal, std::span<const std::string> class_names);

/// The goal's class shares in a word: "equal", "training" or "stated".
std::string_view describe_shares(const Goal& goal);

/// The logarithm of how much each class counts towards the goal, before any image is seen. Added to
/// log probabilities for equal shares, it gives scores whose largest suits the goal.
Vector importance(const Goal& goal);

/// What each answer adds to the cost of a training image, such that the mean over the training set
/// is the goal's at its own shares. Without a cost matrix, every mistake costs the same.
Matrix costs_per_training_image(const Goal& goal);

/// `costs` less each row's least, which no answer can avoid, and scaled so that the largest is 1.
Matrix regret(const Matrix& costs);

}  // namespace cosen
