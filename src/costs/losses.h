/// Losses of one sample under a row of the cost matrix. With equal costs, each is the textbook
/// loss.
#pragma once

#include <string_view>

#include "core/matrix.h"
#include "core/types.h"

namespace cosen {

/// One sample's number for each class.
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;

struct SampleLoss {
  double value = 0;
  /// The derivative by the outputs.
  Row gradient;

  SampleLoss times(double weight) const {
    return {value * weight, gradient * static_cast<float>(weight)};
  }
};

/// `log_costs` is the logarithm of the true class's row of the cost matrix.
using LossFunction = SampleLoss (*)(const Row& outputs, ClassId label, const Row& log_costs);

/// Of softmax(outputs + log_costs).
SampleLoss cross_entropy(const Row& outputs, ClassId label, const Row& log_costs);

/// Half the squared distance of sigmoid(outputs) from the one-hot target. Costs weight its terms.
SampleLoss squared_error(const Row& outputs, ClassId label, const Row& log_costs);

/// Wants the true class's output above 1 and every other below -1. Costs weight its terms.
SampleLoss hinge(const Row& outputs, ClassId label, const Row& log_costs);

/// What `--loss` names.
LossFunction loss_named(std::string_view name);

}  // namespace cosen
