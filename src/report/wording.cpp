#include "report/wording.h"

#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <cmath>

namespace cosen {
namespace {

bool has_interval(const Estimate& estimate) {
  return std::isfinite(estimate.low) && std::isfinite(estimate.high);
}

/// Three significant digits, or all the whole ones.
std::string amount(double value) {
  return std::abs(value) < 100 ? fmt::format("{:#.3g}", value) : fmt::format("{:.0f}", value);
}

}  // namespace

std::string percent(double share) {
  if (!std::isfinite(share)) return "–";
  const double margin = std::min(share, 1 - share);
  const bool would_round_to_an_end = margin > 0 && margin < 0.0005;
  return fmt::format("{:.{}f}%", 100 * share, would_round_to_an_end ? 2 : 1);
}

std::string figure(double value, bool is_cost) {
  return is_cost && std::isfinite(value) ? amount(value) : percent(value);
}

std::string interval(const Estimate& estimate, bool is_cost) {
  if (!has_interval(estimate)) return {};
  return fmt::format("{} to {}", figure(estimate.low, is_cost), figure(estimate.high, is_cost));
}

std::string difference(const Estimate& estimate, bool is_cost) {
  const auto change = [is_cost](double value) {
    if (!is_cost) return fmt::format("{:+.1f}", 100 * value);
    return (value < 0 ? "-" : "+") + amount(std::abs(value));
  };
  if (!has_interval(estimate)) return change(estimate.value);
  return fmt::format("{} ({} to {})", change(estimate.value), change(estimate.low),
                     change(estimate.high));
}

std::string duration(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string capitalised(std::string text) {
  if (!text.empty()) text.front() = g_ascii_toupper(text.front());
  return text;
}

std::string measured_on(Source source, int images) {
  const std::string count = counted(images, "image");
  switch (source) {
    case Source::test_set:
      return fmt::format("Measured on a test set of {}.", count);
    case Source::cross_validation:
      return fmt::format(
          "Measured by nested cross-validation on {}, each judged by a model fitted without it.",
          count);
    case Source::untouched_slice:
      return fmt::format("Measured on an untouched slice of {}, set aside before training.", count);
    case Source::none:
      break;
  }
  return "Nothing was measured: there are too few images to spare any from training.";
}

std::string why_not_measured(const ClassMetrics& metrics) {
  return metrics.in_model ? "no image to measure it on" : "the model lacks this class";
}

bool is_met(const FloorMetrics& floor) {
  return floor.achieved && floor.achieved->value >= floor.asked;
}

std::string floor_outcome(const FloorMetrics& floor) {
  if (!floor.achieved) return fmt::format("the floor of {} was not measured", percent(floor.asked));
  return fmt::format("recall {} ({}) {} the floor of {}", percent(floor.achieved->value),
                     interval(*floor.achieved), is_met(floor) ? "meets" : "misses",
                     percent(floor.asked));
}

std::string review_outcome(const Metrics& metrics) {
  const ReviewMetrics& review = metrics.review;
  if (review.unsure == 0) return {};
  return fmt::format("Checking the {} marked as unsure would catch {} of {} and bring {} to {}.",
                     counted(review.unsure, "image"), grouped(review.unsure_mistakes),
                     counted(review.mistakes, "mistake"), metrics.headline.name,
                     figure(review.headline_after.value, metrics.headline.is_cost));
}

std::string verdict(const Standing& standing, const Measure& measure) {
  if (!standing.difference) return "reference";
  if (standing.within_noise)
    return standing.values.size() > 1 ? "within noise" : "needs more seeds";
  return (standing.difference->value < 0) == measure.is_cost ? "better" : "worse";
}

std::vector<Headline> overall_figures(const Metrics& metrics) {
  std::vector<Headline> figures = {
      {"balanced accuracy", metrics.balanced_accuracy},
      {"worst-class recall", metrics.worst_recall},
      {"accuracy", metrics.accuracy},
      {"macro precision", metrics.macro_precision},
      {"macro F1", metrics.macro_f1},
      {"G-mean", metrics.g_mean},
  };
  if (metrics.auc) figures.push_back({"AUC", *metrics.auc});
  if (metrics.expected_cost) figures.push_back({"expected cost", *metrics.expected_cost, true});
  return figures;
}

}  // namespace cosen
