/// `mfe` and `msfe` (Wang et al., IJCNN 2016): the sum over classes of each class's mean squared
/// error, or of its square.
///
/// Each class's term is weighted by how many of its images the batch holds against how many were
/// due, so that classes count alike over an epoch even where most batches lack the rare ones. The
/// sum is scaled to that of two classes, the published case.
#include <cmath>

#include "costs/methods/table.h"
#include "costs/shares.h"

namespace cosen {
namespace {

class FalseError : public Method {
 public:
  FalseError(const MethodSetup& setup, int power)
      : Method(setup), power_(power), weights_(2 * balancing_weights(counts())) {}

  double loss(const Rows& outputs, std::span<const ClassId> labels, Rows& gradient) const override {
    gradient.resizeLike(outputs);
    const Row equal_costs = Row::Zero(classes());
    const std::vector<int> present = count_labels(labels, classes());
    Vector errors = Vector::Zero(classes());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const SampleLoss sample = squared_error(outputs.row(i), labels[i], equal_costs);
      errors[labels[i]] += sample.value / present[labels[i]];
      gradient.row(i) = sample.gradient;
    }
    double value = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const double weight = weights_[labels[i]] / labels.size();
      const double error = errors[labels[i]];
      value += weight * std::pow(error, power_);
      gradient.row(i) *= static_cast<float>(weight * power_ * std::pow(error, power_ - 1));
    }
    return value;
  }

 protected:
  Vector shift() const override { return Vector::Zero(classes()); }

 private:
  int power_;
  Vector weights_;
};

}  // namespace

std::unique_ptr<Method> make_mfe(const MethodSetup& setup) {
  return std::make_unique<FalseError>(setup, 1);
}

std::unique_ptr<Method> make_msfe(const MethodSetup& setup) {
  return std::make_unique<FalseError>(setup, 2);
}

}  // namespace cosen
