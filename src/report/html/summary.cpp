/// The first screen, and the table of classes.
#include <algorithm>
#include <array>
#include <iterator>
#include <string_view>
#include <utility>

#include "report/html/chart.h"
#include "report/html/sections.h"
#include "report/wording.h"

namespace cosen {
namespace {

constexpr std::size_t most_weakest = 3;
constexpr std::size_t most_named_as_not_measured = 5;
/// With fewer classes the table shows as much as a chart would.
constexpr std::size_t fewest_classes_to_chart = 15;

/// A figure's name may go on, as in "accuracy at training shares".
std::string meaning_of(std::string_view name) {
  constexpr auto meanings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"balanced accuracy",
       "The share of each class that is found, averaged so that a rare class counts as much as a "
       "common one."},
      {"worst-class recall", "The share that is found of the class that fares worst."},
      {"accuracy", "The share of all answers that are right. Common classes dominate it."},
      {"macro precision", "How often an answer is right, averaged over the classes."},
      {"macro F1", "Recall and precision in one figure, averaged over the classes."},
      {"G-mean", "Like balanced accuracy, but one neglected class pulls it down further."},
      {"AUC", "How well the probabilities rank a class above the rest. Guessing gives 50%."},
      {"expected cost",
       "What mistakes cost for each image, in the unit of your cost file. Lower is better."},
  });
  for (const auto& [start, meaning] : meanings) {
    if (name.starts_with(start)) return std::string(meaning);
  }
  return {};
}

View figure_view(const Headline& figure) {
  View view = estimate_view(figure.estimate, figure.is_cost);
  view.insert({{"name", capitalised(figure.name)}, {"meaning", meaning_of(figure.name)}});
  return view;
}

View floor_view(const FloorMetrics& floor) {
  return {{"name", floor.name}, {"met", is_met(floor)}, {"outcome", floor_outcome(floor)}};
}

View class_view(const ClassRow& row) {
  return {{"name", row.name},
          {"trained", row.training_images ? grouped(*row.training_images) : "–"},
          {"images", grouped(row.images)},
          {"measured_on", counted(row.images, "image")},
          {"recall", row.recall ? estimate_view(*row.recall) : Value(false)},
          {"precision", row.precision ? estimate_view(*row.precision) : Value(false)},
          {"why_not", row.recall ? "" : why_not_measured(row)}};
}

Value not_measured_view(const std::vector<ClassRow>& classes) {
  const Indices missing = not_measured(classes);
  if (missing.empty()) return false;
  const Indices named = first(missing, most_named_as_not_measured);
  const std::size_t rest = missing.size() - named.size();
  return View{{"names", each(named, [&](std::size_t c) { return classes[c].name; })},
              {"rest", rest > 0 ? Value(grouped(rest)) : false}};
}

Value recall_by_size(const std::vector<ClassRow>& classes) {
  if (classes.size() < fewest_classes_to_chart) return false;
  Series dots = {.style = Series::Style::dots};
  for (const ClassRow& row : classes) {
    if (!row.recall || !row.training_images) continue;
    dots.points.push_back({static_cast<double>(*row.training_images), row.recall->value});
  }
  return chart_view({"Training images", Axis::Scale::logarithmic}, {"Recall", Axis::Scale::share},
                    {dots});
}

}  // namespace

Value summary_section(const Results& results, const std::vector<ClassRow>& classes) {
  const Metrics& metrics = results.metrics;
  View view = {{"goal", results.goal},
               {"source", measured_on(results.source, metrics.images)},
               {"findings", findings_view(results.findings)}};
  if (results.source == Source::none) return view;

  const Headline balanced = overall_figures(metrics).front();
  const auto weakest = select(classes, first(weakest_first(classes), most_weakest));
  view.insert(
      {{"headline", figure_view(metrics.headline)},
       {"balanced", metrics.headline.name == balanced.name ? Value(false) : figure_view(balanced)},
       {"floors", each(metrics.floors, floor_view)},
       {"weakest", each(weakest, class_view)},
       {"not_measured", not_measured_view(classes)}});
  return view;
}

Value classes_section(const Results& results, const std::vector<ClassRow>& classes) {
  Indices order = weakest_first(classes);
  std::ranges::copy(not_measured(classes), std::back_inserter(order));
  View view =
      folded_rows(order.size(), [&](std::size_t i) { return class_view(classes[order[i]]); });
  const bool measured = results.source != Source::none;
  view.insert(
      {{"by_size", recall_by_size(classes)},
       {"measured", measured},
       {"figures", measured ? each(overall_figures(results.metrics), figure_view) : List()}});
  return view;
}

}  // namespace cosen
