/// `sosr` (Chung, Lin and Yang, arXiv 1511.09337): smooth one-sided regression on the costs.
///
/// Each output is minus the estimated cost of that answer, so that here too the largest wins. The
/// estimate is pushed below the true cost for the right answer, and above it for the others.
///
/// That push is no stronger for a larger cost, so at any scale of the costs a class that is more
/// likely than not would win, whatever it costs to be wrong. Images are therefore weighted by
/// class.
#include "costs/methods/autoencoder.h"
#include "costs/methods/table.h"
#include "costs/shares.h"

namespace cosen {
namespace {

/// The mean cost of a mistake under the paper's randomised proportional costs. Scaling any matrix
/// to it makes the result independent of the user's unit.
constexpr double mean_cost = 5;

constexpr int hidden_layers = 2;
constexpr int hidden_width = 128;

/// A cost of zero counts as this part of the mean cost, which bounds the weights.
constexpr double least_relative_target = 1e-3;

/// Weights whose ratios come closest to cost(p, q) / cost(q, p), the ratio at which the likelier of
/// two classes is also the cheaper answer. The mean training image weighs 1.
Vector class_weights(const Goal& goal) {
  const Matrix costs = costs_per_training_image(goal);
  const Matrix logs = (costs / costs.mean()).array().max(least_relative_target).log();
  const Vector weights = (logs - logs.transpose()).rowwise().mean().array().exp();
  return weights / weights.dot(shares_of(goal.counts));
}

Rows regression_targets(const Goal& goal) {
  const Matrix costs = costs_per_training_image(goal);
  const double mean = shares_of(goal.counts).dot(costs.rowwise().sum()) / (goal.classes() - 1);
  return (mean_cost / std::max(mean, std::numeric_limits<double>::epsilon()) * costs).cast<float>();
}

class Sosr : public Method {
 public:
  explicit Sosr(const MethodSetup& setup)
      : Method(setup), weights_(class_weights(goal())), targets_(regression_targets(goal())) {}

  bool works_on_features() const override { return true; }

  std::vector<HiddenLayer> pretrain_hidden_layers(const Rows& features,
                                                  std::span<const ClassId> labels,
                                                  Random& random) const override {
    return pretrain_autoencoders(features, labels, *this, {classes(), hidden_layers, hidden_width},
                                 random);
  }

 protected:
  SampleLoss sample_loss(const Row& outputs, ClassId label) const override {
    Row side = Row::Constant(classes(), -1);
    side[label] = 1;
    const Row excess = side * (-outputs - targets_.row(label).array());
    const Row softplus = excess.max(0) + (-excess.abs()).exp().log1p();
    return SampleLoss{softplus.sum(), -side * excess.logistic()}.times(weights_[label]);
  }

  Vector shift() const override { return Method::shift() - centred(finite_log(weights_)); }

 private:
  Vector weights_;
  Rows targets_;
};

}  // namespace

std::unique_ptr<Method> make_sosr(const MethodSetup& setup) {
  return std::make_unique<Sosr>(setup);
}

}  // namespace cosen
