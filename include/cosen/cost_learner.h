/// cosen's learned costs and decision rule, for a network that is trained elsewhere.
///
/// Every table is a plain array, row by row. `outputs` are a network's last layer, with a row for
/// each image and a column for each class.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cosen/goal.h"
#include "cosen/method_options.h"

namespace cosen {

struct CostLearnerOptions {
  /// The names by which the goal knows the classes. Empty: "0", "1", ...
  std::vector<std::string> classes;
  GoalOptions goal;
  /// In place of the file `goal.costs`: what each answer costs, with a row for each true class.
  std::vector<double> cost_table;
  /// How often training draws each class, in any unit. Empty: each image once an epoch.
  std::vector<double> drawn;
  /// About how long training will last. Steps reach their full size half way.
  int epochs = 20;
  /// See `MethodOptions`.
  double step = MethodOptions().step;
  double margin = MethodOptions().margin;
};

/// What held-out images say of the network.
struct Review {
  /// How well it meets the goal, for choosing among epochs. Higher is better.
  double score = 0;
  /// What the goal asks and these images cannot support, as messages for the user.
  std::vector<std::string> doubts;
};

/// One entry for each image.
struct Decisions {
  std::vector<std::int64_t> labels;
  /// Whether the decision was close enough for a person to look at the image.
  std::vector<bool> unsure;
};

/// Train under `loss`, call `update` after each epoch, and let `decide` answer. A call that throws
/// changes nothing.
class CostLearner {
 public:
  using State = std::map<std::string, std::vector<double>>;

  /// `counts` holds the number of training images in each class.
  explicit CostLearner(std::span<const int> counts, const CostLearnerOptions& options = {});
  CostLearner(CostLearner&& other) noexcept;
  CostLearner& operator=(CostLearner&& other) noexcept;
  ~CostLearner();

  const std::vector<std::string>& classes() const;

  /// The goal's costs, from a file or a table. Empty under any other goal.
  std::vector<double> cost_table() const;

  /// The logarithms of the learned costs. Row p is added to the outputs of an image of class p,
  /// ahead of cross-entropy and in training only.
  std::vector<float> log_costs() const;

  /// That cross-entropy's mean over a batch. `gradient` becomes its derivative by `outputs`.
  double loss(std::span<const float> outputs, std::span<const std::int64_t> labels,
              std::vector<float>& gradient) const;

  /// Fits the decision rule to images that the network does not train on, and moves the costs for
  /// the next epoch. `features`, the last layer's input, are needed only with a `margin`.
  Review update(std::span<const float> outputs, std::span<const std::int64_t> labels,
                std::span<const float> features = {});

  /// How many calls of `update` there have been. Before the first, probabilities are not
  /// calibrated and recall floors change no answer.
  int updates() const;

  /// For the goal's class shares, in the shape of `outputs`.
  std::vector<float> probabilities(std::span<const float> outputs) const;

  Decisions decide(std::span<const float> outputs) const;

  State state() const;

  /// Goes on, bit for bit, from the `state` of a learner with the same counts and options.
  void restore(const State& state);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cosen
