/// `cosen`: costs learned for the user's goal.
///
///     log cost(p, q) = log drawn share(q) - correction(q) - emphasis(q) + margin * mixing(p, q)
///
/// The first term alone is logit adjustment. The correction undoes whatever bias held-out images
/// still show; the emphasis leans towards the classes that the goal needs.
#include <algorithm>
#include <cmath>

#include "costs/methods/resample.h"
#include "costs/methods/table.h"
#include "costs/separability.h"
#include "costs/shares.h"
#include "costs/smooth_goal.h"

namespace cosen {
namespace {

/// A young network's biases come and go, so steps reach their full size only at this progress.
constexpr double full_step_from = 0.5;

/// What the step is multiplied by after an epoch in which the goal got worse, and its least part.
constexpr double damping_factor = 0.8;
constexpr double least_damping = 0.25;

/// A short run ends before rare classes are learned, so their images are repeated: until the rarest
/// are seen this often in all, since more would only be memorised, or each class's share has
/// flattened to its square root.
constexpr double views_of_rarest = 30;
constexpr double least_power = 0.5;
/// Distorted images bear repeating however long the run.
constexpr double most_power_with_distortion = 0.6;

/// The power of the class sizes that an epoch is drawn by, in a run of `epochs` epochs.
double sampling_power(std::span<const int> counts, double epochs) {
  const Eigen::ArrayXd shares = log_training_shares(counts).array().exp();
  const auto views = [&](double power) {
    return epochs * std::pow(shares.minCoeff(), power - 1) / shares.pow(power).sum();
  };
  constexpr int steps = 10;
  for (int step = 0; step < steps; ++step) {
    const double power = std::lerp(least_power, 1.0, static_cast<double>(step) / steps);
    if (views(power) <= views_of_rarest) return power;
  }
  return 1;
}

/// The recall that an unaided class tends to reach. A floor above it earns the class emphasis.
constexpr double unaided_recall = 0.8;

/// From the floors' heights alone: steering by the images that will set their thresholds would
/// weaken the promise.
Vector floor_emphasis(const Goal& goal) {
  Vector emphasis = Vector::Zero(goal.classes());
  for (const auto& [label, recall] : goal.floors) {
    emphasis[label] = std::max(std::log((1 - unaided_recall) / (1 - recall)), 0.0);
  }
  return emphasis;
}

class Learner : public Method {
 public:
  explicit Learner(const MethodSetup& setup)
      : Method(setup),
        correction_(Vector::Zero(classes())),
        emphasis_(importance(goal()) + floor_emphasis(goal())),
        mixing_(Matrix::Zero(classes(), classes())) {
    keep("correction", &correction_);
    keep("emphasis", &emphasis_);
    keep("mixing", &mixing_);
    keep("power", &power_);
    keep("epochs_done", &epochs_done_);
    keep("damping", &damping_);
    keep("last_score", &last_score_);
  }

  bool wants_features() const override { return options().margin > 0; }

  void update_costs(const Evidence& evidence, double progress) override {
    if (!evidence.empty()) learn(evidence, progress);
    if (sampler() != Sampler::caller) {
      power_ = sampling_power(counts(), progress > 0 ? epochs_done_ / progress : 1);
    }
    if (sampler() == Sampler::method_with_distortion) {
      power_ = std::min(power_, most_power_with_distortion);
    }
    ++epochs_done_;
    const Vector by_answer = power_ * log_training_shares(counts()) - correction_ - emphasis_;
    set_log_costs((options().margin * mixing_).rowwise() + by_answer.transpose());
  }

  Indices draw_epoch(std::span<const ClassId> labels, Random& random) const override {
    return draw_flattened(group_by_class(labels, classes()), labels.size(), power_, random);
  }

 protected:
  bool learns() const override { return true; }
  Vector shift() const override { return -emphasis_; }

 private:
  void learn(const Evidence& evidence, double progress) {
    // The fit starts from the network as it would be without the correction. Its priors then
    // shrink the whole correction, where shrinking each step alone would let noise add up.
    const Vector uncorrected = -(correction_ + emphasis_);
    const Evidence sample = thin(evidence, goal(), outputs_per_epoch);
    const Decider best = make_decider(goal(), Rule::fitted, uncorrected, sample);

    const double reached = smooth_score(goal(), best.scores(sample.outputs), sample.labels);
    if (reached < last_score_) damping_ = std::max(damping_ * damping_factor, least_damping);
    last_score_ = reached;

    const double step = options().step * damping_ * std::min(progress / full_step_from, 1.0);
    correction_ += step * (best.bias - uncorrected - correction_);
    emphasis_ += step * (best.offsets + floor_emphasis(goal()) - emphasis_);
    if (wants_features()) mixing_ += step * (mixing(evidence) - mixing_);
  }

  /// From 0 to 1: how far two classes both overlap in feature space and are confused.
  Matrix mixing(const Evidence& evidence) const {
    Matrix both = separability(evidence.features, evidence.labels, classes())
                      .cwiseMin(1)
                      .cwiseProduct(confusion_rates(evidence, classes()));
    both.diagonal().setZero();
    return both;
  }

  Vector correction_;
  Vector emphasis_;
  Matrix mixing_;
  double power_ = 1;
  int epochs_done_ = 0;
  double damping_ = 1;
  double last_score_ = std::numeric_limits<double>::lowest();
};

}  // namespace

std::unique_ptr<Method> make_learner(const MethodSetup& setup) {
  return std::make_unique<Learner>(setup);
}

}  // namespace cosen
