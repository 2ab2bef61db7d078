/// `cosen-paper`, the rule of Khan et al. (arXiv 1508.03422), and its fixed-cost variants.
#include "costs/methods/table.h"
#include "costs/separability.h"
#include "costs/shares.h"

namespace cosen {
namespace {

constexpr int epochs_per_separability = 10;

/// The fixed variants measure once, as soon as the network is worth measuring.
constexpr double measure_from = 0.25;

/// Costs lie in (0, 1]: a zero would take a class out of the loss for good.
constexpr double least_cost = 1e-6;

/// A user's cost of zero counts as this part of the mean cost.
constexpr double least_relative_cost = 0.01;

/// The paper's H: the larger share of each pair of classes.
Matrix larger_shares(std::span<const int> counts) {
  const Matrix by_row = shares_of(counts).replicate(1, counts.size());
  return by_row.cwiseMax(by_row.transpose());
}

Matrix bell(const Matrix& values, const Gaussian& curve) {
  return (-((values.array() - curve.mean) / curve.deviation).square() / 2).exp();
}

/// The logarithm of the user's cost of each mistake, at the goal's shares, around a mean of zero.
Matrix log_user_costs(const Goal& goal) {
  const int classes = goal.classes();
  if (goal.objective != Objective::cost) return Matrix::Zero(classes, classes);
  const Matrix costs = costs_per_training_image(goal);
  Matrix logs = (costs / costs.mean()).array().max(least_relative_cost).log();
  logs.array() -= (logs.sum() - logs.trace()) / (classes * (classes - 1.0));
  logs.diagonal().setZero();
  return logs;
}

/// What the rule and its variants share: the three factors, and the user's costs joined to them.
class PaperCosts : public Method {
 public:
  explicit PaperCosts(const MethodSetup& setup) : Method(setup) {
    put_in_force(Matrix::Ones(classes(), classes()));
  }

 protected:
  Matrix separability_factor(const Evidence& evidence) const {
    return bell(separability(evidence.features, evidence.labels, classes()),
                options().separability);
  }

  Matrix confusion_factor(const Evidence& evidence) const {
    return bell(confusion_rates(evidence, classes()), options().confusion);
  }

  void put_in_force(const Matrix& costs) {
    set_log_costs(costs.array().max(least_cost).log().matrix() + log_user_costs(goal()));
  }
};

class Paper : public PaperCosts {
 public:
  explicit Paper(const MethodSetup& setup) : PaperCosts(setup) {
    keep("learned", &learned_);
    keep("separability", &separability_);
    keep("step", &step_);
    keep("last_error", &last_error_);
    keep("updates", &updates_);
  }

  bool wants_features() const override { return updates_ % epochs_per_separability == 0; }

  void update_costs(const Evidence& evidence, double /*progress*/) override {
    if (evidence.empty()) return;
    if (wants_features()) separability_ = separability_factor(evidence);
    ++updates_;

    const Vector held_out_shares = shares_of(count_labels(evidence.labels, classes()));
    const double error = 1 - confusion_rates(evidence, classes()).diagonal().dot(held_out_shares);
    // Less than one image in a billion is rounding, not a rise.
    if (error > last_error_ + 1e-9) step_ *= options().decay;
    last_error_ = error;

    const Matrix target = larger_shares(counts())
                              .cwiseProduct(separability_)
                              .cwiseProduct(confusion_factor(evidence));
    learned_ += step_ * (target - learned_);
    put_in_force(learned_);
  }

 protected:
  bool learns() const override { return true; }

 private:
  Matrix learned_ = Matrix::Ones(classes(), classes());
  Matrix separability_ = Matrix::Ones(classes(), classes());
  double step_ = options().step;
  double last_error_ = 1;
  int updates_ = 0;
};

enum class Factor { shares, separability, confusion };

class Fixed : public PaperCosts {
 public:
  Fixed(const MethodSetup& setup, Factor factor)
      : PaperCosts(setup), factor_(factor), fixed_(factor == Factor::shares) {
    if (fixed_) put_in_force(larger_shares(counts()));
    keep("fixed", &fixed_);
  }

  bool wants_features() const override { return !fixed_ && factor_ == Factor::separability; }

  void update_costs(const Evidence& evidence, double progress) override {
    if (fixed_ || evidence.empty() || progress < measure_from) return;
    put_in_force(wants_features() ? separability_factor(evidence) : confusion_factor(evidence));
    fixed_ = true;
  }

 protected:
  bool learns() const override { return factor_ != Factor::shares; }

 private:
  Factor factor_;
  bool fixed_;
};

}  // namespace

std::unique_ptr<Method> make_paper(const MethodSetup& setup) {
  return std::make_unique<Paper>(setup);
}

std::unique_ptr<Method> make_fixed_shares(const MethodSetup& setup) {
  return std::make_unique<Fixed>(setup, Factor::shares);
}

std::unique_ptr<Method> make_fixed_separability(const MethodSetup& setup) {
  return std::make_unique<Fixed>(setup, Factor::separability);
}

std::unique_ptr<Method> make_fixed_confusion(const MethodSetup& setup) {
  return std::make_unique<Fixed>(setup, Factor::confusion);
}

}  // namespace cosen
