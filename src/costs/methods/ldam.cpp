/// `ldam`: the true class must win by a margin that grows with its size to the power -1/4. Late in
/// training, images are also weighted by the inverse of their class's share.
#include "costs/methods/table.h"
#include "costs/shares.h"

namespace cosen {
namespace {

/// The rarest class's margin, in logits. The published 15 suits a last layer of cosines times 30;
/// an ordinary last layer would spend its training growing to that size.
constexpr double largest_margin = 3;

/// Features are learned best without weights, so they wait until this progress.
constexpr double weighted_from = 0.75;

class Ldam : public Method {
 public:
  explicit Ldam(const MethodSetup& setup) : Method(setup), weights_(Vector::Ones(classes())) {
    const Vector margins = (-log_training_shares(counts()) / 4).array().exp();
    set_log_costs((-largest_margin / margins.maxCoeff() * margins).asDiagonal());
    keep("weights", &weights_);
  }

  void update_costs(const Evidence& /*evidence*/, double progress) override {
    if (progress >= weighted_from) weights_ = balancing_weights(counts());
  }

 protected:
  SampleLoss sample_loss(const Row& outputs, ClassId label) const override {
    return Method::sample_loss(outputs, label).times(weights_[label]);
  }

  Vector shift() const override { return Method::shift() - centred(finite_log(weights_)); }

 private:
  Vector weights_;
};

}  // namespace

std::unique_ptr<Method> make_ldam(const MethodSetup& setup) {
  return std::make_unique<Ldam>(setup);
}

}  // namespace cosen
