#include "costs/smooth_goal.h"

#include <cmath>

#include "costs/minimise.h"
#include "costs/shares.h"

namespace cosen {
namespace {

using Array = Eigen::ArrayXd;

/// An answer that leads by one unit of log odds gets 98% of the image.
constexpr double sharpness = 4;

/// Classes within about this much recall of the worst share the attention.
constexpr double worst_class_softness = 0.03;

/// The mean recall's part in the worst-class goal, so that a trifle for the worst class is not
/// bought with a great loss to the others.
constexpr double mean_recall_part = 0.2;

/// Keeps the G-mean's logarithm, and its slope, finite at a recall of zero.
constexpr double least_recall = 0.02;

/// In fitting, a class's labelled images count for as much as the model's own probabilities over
/// all images once there are this many of them.
constexpr double images_worth_the_model = 10;

/// The penalty on a squared offset for a class with one image's worth of evidence. The best offsets
/// for G-mean and F1 lie close to theory; those for the worst class can lie far from it.
constexpr double offset_penalty = 2;
constexpr double worst_class_offset_penalty = 0.25;

/// An objective's value, and its slope by each class's recall and by its share of the answers.
struct Slopes {
  double value = 0;
  Array by_recall;
  Array by_answers;
};

/// `weights` sum to 1 over the classes that count.
Slopes objective_at(Objective objective, const Array& recall, const Array& answers,
                    const Array& weights, const Array& shares) {
  const Array none = Array::Zero(recall.size());
  switch (objective) {
    case Objective::worst_class: {
      const Array attention = weights * (-recall / worst_class_softness).exp();
      const double worst = -worst_class_softness * std::log(attention.sum());
      return {std::lerp(worst, (weights * recall).sum(), mean_recall_part),
              (1 - mean_recall_part) / attention.sum() * attention + mean_recall_part * weights,
              none};
    }
    case Objective::g_mean:
      return {(weights * (recall + least_recall).log()).sum(), weights / (recall + least_recall),
              none};
    case Objective::f1: {
      const Array both = (shares + answers).max(std::numeric_limits<float>::min());
      const Array by_recall = 2 * weights * shares / both;
      return {(by_recall * recall).sum(), by_recall, -by_recall * recall / both};
    }
    case Objective::accuracy:
      return {(shares * recall).sum(), shares, none};
    default:
      return {(weights * recall).sum(), weights, none};
  }
}

/// Entry (i, c) is sample i's part in class c. Each column sums to 1, or to 0 without samples.
Rows membership_by_label(std::span<const ClassId> labels, int classes) {
  const std::vector<int> counts = count_labels(labels, classes);
  Rows membership = Rows::Zero(labels.size(), classes);
  for (std::size_t i = 0; i < labels.size(); ++i)
    membership(i, labels[i]) = 1.0F / counts[labels[i]];
  return membership;
}

/// The same, blended with what the probabilities say of every sample. That estimate of a class's
/// recall is as biased as the calibration, but far steadier than one from five labels.
Rows blended_membership(const Rows& logits, std::span<const ClassId> labels, const Goal& goal) {
  Rows membership = membership_by_label(labels, goal.classes());
  const std::vector<int> counts = count_labels(labels, goal.classes());
  const Rows believed = softmax(affine(logits, 1, finite_log(shares_of(counts))));
  const Eigen::RowVectorXf totals = believed.colwise().sum();
  for (ClassId label = 0; label < goal.classes(); ++label) {
    if (counts[label] == 0) continue;
    const auto trust = static_cast<float>(counts[label] / (counts[label] + images_worth_the_model));
    membership.col(label) =
        trust * membership.col(label) + (1 - trust) / totals[label] * believed.col(label);
  }
  return membership;
}

class SmoothGoal {
 public:
  SmoothGoal(const Goal& goal, Rows membership)
      : objective_(goal.objective), membership_(std::move(membership)) {
    const Array present = membership_.colwise().sum().transpose().cast<double>();
    weights_ = present / present.sum();
    shares_ = present * goal.shares().array();
    sample_shares_ = membership_ * shares_.matrix().cast<float>();
  }

  /// The value for `scores + offsets`. `gradient` becomes its derivative by `offsets`.
  double value(const Rows& scores, const Vector& offsets, Vector& gradient) const {
    const Rows answers = softmax(affine(scores, sharpness, sharpness * offsets));
    Eigen::RowVectorXf recall = Eigen::RowVectorXf::Zero(offsets.size());
    Eigen::RowVectorXf answered = recall;
    for (Eigen::Index i = 0; i < answers.rows(); ++i) {
      recall += answers.row(i).cwiseProduct(membership_.row(i));
      answered += sample_shares_[i] * answers.row(i);
    }
    const Slopes slopes = objective_at(objective_, recall.transpose().cast<double>(),
                                       answered.transpose().cast<double>(), weights_, shares_);

    const Eigen::RowVectorXf by_recall = slopes.by_recall.transpose().cast<float>();
    const Eigen::RowVectorXf by_answers = slopes.by_answers.transpose().cast<float>();
    Eigen::RowVectorXf by_offsets = Eigen::RowVectorXf::Zero(offsets.size());
    Eigen::RowVectorXf gain;
    for (Eigen::Index i = 0; i < answers.rows(); ++i) {
      gain = (by_recall.cwiseProduct(membership_.row(i)) + sample_shares_[i] * by_answers)
                 .cwiseProduct(answers.row(i));
      by_offsets += gain - gain.sum() * answers.row(i);
    }
    gradient = sharpness * by_offsets.transpose().cast<double>();
    return slopes.value;
  }

 private:
  Objective objective_;
  Rows membership_;
  Array weights_;
  Array shares_;
  Eigen::VectorXf sample_shares_;
};

double smooth_cost(const Goal& goal, const Rows& scores, std::span<const ClassId> labels) {
  const Rows answers = softmax(static_cast<float>(sharpness) * scores);
  const std::vector<int> counts = count_labels(labels, goal.classes());
  const Vector shares = goal.shares();
  double cost = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const ClassId label = labels[i];
    cost +=
        shares[label] / counts[label] * goal.costs.row(label).dot(answers.row(i).cast<double>());
  }
  return cost;
}

}  // namespace

double smooth_score(const Goal& goal, const Rows& scores, std::span<const ClassId> labels) {
  if (labels.empty()) return 0;
  if (goal.objective == Objective::cost) return -smooth_cost(goal, scores, labels);
  Vector unused;
  return SmoothGoal(goal, membership_by_label(labels, goal.classes()))
      .value(scores, Vector::Zero(goal.classes()), unused);
}

bool needs_fitting(Objective objective) {
  return objective == Objective::worst_class || objective == Objective::g_mean ||
         objective == Objective::f1;
}

Vector fit_offsets(const Goal& goal, const Rows& logits, std::span<const ClassId> labels) {
  Vector start = importance(goal);
  if (!needs_fitting(goal.objective) || labels.empty()) return start;

  const SmoothGoal smooth(goal, blended_membership(logits, labels, goal));
  const std::vector<int> counts = count_labels(labels, goal.classes());
  const double penalty =
      goal.objective == Objective::worst_class ? worst_class_offset_penalty : offset_penalty;
  Vector penalties(goal.classes());
  for (ClassId label = 0; label < goal.classes(); ++label) {
    // The goal cannot see a class without samples, and would push it down to help the others.
    constexpr double pinned = 10;
    penalties[label] =
        counts[label] == 0 ? pinned : penalty / (counts[label] + images_worth_the_model);
  }
  // A sum over classes, not a mean, keeps the slope by one offset the same for any number of them.
  const auto to_minimise = [&](const Vector& change, Vector& gradient) {
    const double value = smooth.value(logits, start + change, gradient);
    const Vector pull = penalties.cwiseProduct(change);
    gradient = 2 * pull - goal.classes() * gradient;
    return pull.dot(change) - goal.classes() * value;
  };
  return start + minimise(to_minimise, goal.classes());
}

}  // namespace cosen
