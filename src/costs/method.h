/// A way to train on imbalanced classes, as the epoch loop sees it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "core/random.h"
#include "core/types.h"
#include "cosen/method_options.h"
#include "costs/decider.h"
#include "costs/evidence.h"
#include "costs/goal.h"

namespace cosen {

class Method {
 public:
  virtual ~Method() = default;

  /// Called before each epoch, with evidence that is empty before the first.
  /// `progress` is the share of the schedule that is done.
  virtual void update_costs(const Evidence& evidence, double progress) = 0;

  /// The samples of one epoch, as positions in `labels`, in the order to train on them.
  virtual Indices draw_epoch(std::span<const ClassId> labels, Random& random) const = 0;

  /// The mean loss of a batch. `gradient` becomes that mean's derivative by `outputs`.
  virtual double loss(const Rows& outputs, std::span<const ClassId> labels, Rows& gradient) const = 0;

  /// The matrix now in force between the last layer and the loss.
  virtual Matrix costs() const = 0;

  /// How the trained network's outputs become probabilities and answers.
  virtual Decider conclude(const Evidence& evidence) const = 0;
};

/// What `--method` accepts.
std::vector<std::string> method_names();

/// `counts` holds the number of training images in each class.
std::unique_ptr<Method> make_method(const MethodOptions& options, std::span<const int> counts,
                                    const Goal& goal);

}  // namespace cosen
