/// `weighted`: each image's loss is weighted by the inverse of its class's share.
///
/// The weights are scaled over the training set. Scaled within each batch, they would cancel
/// whenever a batch holds one class.
#include "costs/methods/table.h"
#include "costs/shares.h"

namespace cosen {
namespace {

class Weighted : public Method {
 public:
  explicit Weighted(const MethodSetup& setup)
      : Method(setup), weights_(balancing_weights(counts())) {
    // The losses heed only ratios within a row, so this shows the weights and changes nothing.
    set_log_costs(finite_log(weights_).replicate(1, classes()));
  }

 protected:
  SampleLoss sample_loss(const Row& outputs, ClassId label) const override {
    return Method::sample_loss(outputs, label).times(weights_[label]);
  }

  Vector shift() const override { return Vector::Zero(classes()); }

 private:
  Vector weights_;
};

}  // namespace

std::unique_ptr<Method> make_weighted(const MethodSetup& setup) {
  return std::make_unique<Weighted>(setup);
}

}  // namespace cosen
