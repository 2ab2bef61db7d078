#include "costs/metrics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.h"
#include "costs/probability_metrics.h"
#include "costs/statistics.h"

namespace cosen {
namespace {

constexpr std::size_t most_trade_curves = 4;

/// The mean of per-class figures in which one mistake counts against two classes. That can double
/// the variance that independent figures would have.
Estimate mean_of_linked(std::span<const Estimate> parts) {
  const auto [value, low, high] = weighted_mean(parts);
  return {value, std::max(value - std::numbers::sqrt2 * (value - low), 0.0),
          std::min(value + std::numbers::sqrt2 * (high - value), 1.0)};
}

/// A confusion matrix over the model's classes, and the figures that follow from it.
class Tally {
 public:
  Tally(Matrix counts, const Goal& goal)
      : counts_(std::move(counts)),
        images_(counts_.rowwise().sum()),
        answers_(counts_.colwise().sum()),
        goal_(&goal) {
    // A trace of a share keeps the means defined where only classes of share zero have images.
    shares_ = goal.shares().cwiseMax(std::numeric_limits<double>::epsilon());
    for (ClassId label = 0; label < goal.classes(); ++label) {
      if (images_[label] == 0) continue;
      measured_.push_back(label);
      measured_shares_.push_back(shares_[label]);
    }
  }

  const std::vector<ClassId>& measured() const { return measured_; }
  std::span<const double> shares() const {
    return {shares_.data(), shares_.data() + shares_.size()};
  }

  Estimate recall(ClassId label, int comparisons = 1) const {
    return proportion(counts_(label, label) / images_[label], images_[label], comparisons);
  }

  std::optional<Estimate> precision(ClassId label) const {
    if (answers_[label] == 0) return std::nullopt;
    return proportion(counts_(label, label) / answers_[label], answers_[label]);
  }

  double false_alarms(ClassId label) const {
    return (answers_[label] - counts_(label, label)) / (images_.sum() - images_[label]);
  }

  Estimate accuracy() const { return proportion(counts_.trace() / images_.sum(), images_.sum()); }

  Estimate balanced_accuracy() const { return weighted_mean(recalls()); }

  /// The lower end needs only the truly worst class's own interval to hold; the upper needs all.
  Estimate worst_recall() const {
    Estimate worst{1, 1, 1};
    for (const ClassId label : measured_) {
      const Estimate own = recall(label);
      worst = {std::min(worst.value, own.value), std::min(worst.low, own.low),
               std::min(worst.high, recall(label, static_cast<int>(measured_.size())).high)};
    }
    return worst;
  }

  Estimate g_mean() const {
    const std::vector<Estimate> logs = each([&](ClassId label) {
      const auto [value, low, high] = recall(label);
      return value > 0 ? Estimate{std::log(value), std::log(low), std::log(high)}
                       : Estimate{std::log(high), std::log(high), std::log(high)};
    });
    const auto [value, low, high] = weighted_mean(logs);
    if (worst_recall().value == 0) return {0, 0, std::exp(high)};
    return {std::exp(value), std::exp(low), std::exp(high)};
  }

  /// A class that was never the answer counts as 0, and could be anything.
  Estimate macro_precision() const {
    return mean_of_linked(
        each([&](ClassId label) { return precision(label).value_or(Estimate{0, 0, 1}); }));
  }

  /// With an image of class c weighing `weights[c]`.
  Estimate macro_f1(const Vector& weights) const {
    return mean_of_linked(each([&](ClassId label) {
      // F1 is 2J / (1 + J), where J is the share of hits among the images that involve the class.
      Vector involved = counts_.col(label);
      involved[label] = images_[label];
      const double total = involved.dot(weights);
      const double effective_images = total * total / involved.dot(weights.cwiseAbs2());
      const Estimate hits =
          proportion(counts_(label, label) * weights[label] / total, effective_images);
      const auto f1 = [](double share) { return 2 * share / (1 + share); };
      return Estimate{f1(hits.value), f1(hits.low), f1(hits.high)};
    }));
  }

  Estimate expected_cost() const {
    const std::vector<Estimate> costs = each([&](ClassId label) {
      // A bounded cost varies no more than one that is all or nothing.
      const double most = goal_->costs.row(label).maxCoeff();
      if (most == 0) return Estimate{};
      const double mean = counts_.row(label).dot(goal_->costs.row(label)) / images_[label];
      const Estimate part = proportion(mean / most, images_[label]);
      return Estimate{most * part.value, most * part.low, most * part.high};
    });
    return weighted_mean(costs, measured_shares_);
  }

  Headline headline() const {
    const std::string at_shares = fmt::format(" at {} shares", describe_shares(*goal_));
    switch (goal_->objective) {
      case Objective::worst_class:
        return {"worst-class recall", worst_recall()};
      case Objective::g_mean:
        return {"G-mean", g_mean()};
      case Objective::f1:
        return {"macro F1" + at_shares, macro_f1(shares_.cwiseQuotient(images_.cwiseMax(1)))};
      case Objective::accuracy:
        return {"accuracy" + at_shares, weighted_mean(recalls(), measured_shares_)};
      case Objective::cost:
        return {"expected cost", expected_cost(), true};
      default:
        return {"balanced accuracy", balanced_accuracy()};
    }
  }

 private:
  template <typename Figure>
  std::vector<Estimate> each(const Figure& figure) const {
    std::vector<Estimate> figures(measured_.size());
    std::ranges::transform(measured_, figures.begin(), figure);
    return figures;
  }

  std::vector<Estimate> recalls() const {
    return each([&](ClassId label) { return recall(label); });
  }

  Matrix counts_;
  Vector images_;
  Vector answers_;
  const Goal* goal_;
  Vector shares_;
  std::vector<ClassId> measured_;
  std::vector<double> measured_shares_;
};

/// Those with a floor, then the costliest to miss, then the rarest.
std::vector<ClassId> classes_to_trade(std::vector<ClassId> measured, const Goal& goal) {
  if (measured.size() < 2) return {};
  const auto rank = [&](ClassId label) {
    const bool floored = std::ranges::count(goal.floors, label, &Floor::label) > 0;
    const double cost = goal.objective == Objective::cost ? goal.costs.row(label).sum() : 0;
    return std::tuple(!floored, -cost, goal.counts[label], label);
  };
  std::ranges::sort(measured, {}, rank);
  measured.resize(std::min(measured.size() - 1, most_trade_curves));
  return measured;
}

Tally tally_answers(std::span<const Indices> groups, std::span<const Answer> answers,
                    const Goal& goal) {
  Matrix counts = Matrix::Zero(goal.classes(), goal.classes());
  for (ClassId truth = 0; truth < goal.classes(); ++truth) {
    for (const std::size_t i : groups[truth]) ++counts(truth, answers[i].label);
  }
  return {std::move(counts), goal};
}

ReviewMetrics measure_review(std::span<const Indices> groups, std::span<const Answer> answers,
                             const Goal& goal) {
  ReviewMetrics review;
  std::vector<Answer> reviewed(answers.begin(), answers.end());
  for (ClassId truth = 0; truth < goal.classes(); ++truth) {
    for (const std::size_t i : groups[truth]) {
      const int mistakes = answers[i].label == truth ? 0 : 1;
      review.mistakes += mistakes;
      if (!answers[i].unsure) continue;
      ++review.unsure;
      review.unsure_mistakes += mistakes;
      reviewed[i].label = truth;
    }
  }
  review.headline_after = tally_answers(groups, reviewed, goal).headline().estimate;
  return review;
}

}  // namespace

Metrics measure(std::span<const std::string> class_names, std::span<const ClassId> labels,
                const Rows& probabilities, std::span<const Answer> answers, const Goal& goal) {
  const auto names = static_cast<int>(class_names.size());
  const std::vector<Indices> all_groups = group_by_class(labels, names);
  const auto groups = std::span(all_groups).first(goal.classes());
  const Tally tally = tally_answers(groups, answers, goal);
  if (tally.measured().empty()) {
    fail("There is nothing to measure: no image is of a class that the model knows.");
  }

  Metrics metrics{.headline = tally.headline(),
                  .balanced_accuracy = tally.balanced_accuracy(),
                  .accuracy = tally.accuracy(),
                  .worst_recall = tally.worst_recall(),
                  .macro_precision = tally.macro_precision(),
                  .macro_f1 = tally.macro_f1(Vector::Ones(goal.classes())),
                  .g_mean = tally.g_mean(),
                  .calibration = measure_calibration(probabilities, groups, tally.shares()),
                  .review = measure_review(groups, answers, goal)};
  metrics.calibration.shares = describe_shares(goal);
  if (const auto areas = areas_under_curves(probabilities, groups); !areas.empty()) {
    metrics.auc = mean_of_linked(areas);
  }
  if (goal.objective == Objective::cost) metrics.expected_cost = tally.expected_cost();

  metrics.confusion.assign(names, std::vector<int>(names));
  for (std::size_t i = 0; i < labels.size(); ++i) ++metrics.confusion[labels[i]][answers[i].label];
  for (ClassId label = 0; label < names; ++label) {
    metrics.classes.push_back(
        {class_names[label], static_cast<int>(all_groups[label].size()), label < goal.classes()});
  }
  for (const ClassId label : tally.measured()) {
    metrics.images += metrics.classes[label].images;
    metrics.classes[label].recall = tally.recall(label);
    metrics.classes[label].precision = tally.precision(label);
  }
  for (const auto& [label, recall] : goal.floors) {
    metrics.floors.push_back(
        {class_names[label], recall, goal.confidence, metrics.classes[label].recall});
  }
  for (const ClassId label : classes_to_trade(tally.measured(), goal)) {
    metrics.trades.push_back({class_names[label],
                              trade_points(probabilities, groups, label),
                              {tally.recall(label).value, tally.false_alarms(label)}});
  }
  return metrics;
}

}  // namespace cosen
