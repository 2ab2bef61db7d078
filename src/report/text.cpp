#include "cosen/text.h"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "cosen/printable.h"
#include "report/class_rows.h"
#include "report/text_table.h"
#include "report/wording.h"

namespace cosen {
namespace {

/// A list of classes should fit on one screen with the lines around it.
constexpr std::size_t most_classes = 24;
constexpr std::size_t most_not_measured = 5;
/// More columns of recall than this would wrap.
constexpr std::size_t most_methods_side_by_side = 6;

std::string figure_line(const Headline& headline) {
  const std::string range = interval(headline.estimate, headline.is_cost);
  return fmt::format("{} {}{}\n", capitalised(headline.name),
                     figure(headline.estimate.value, headline.is_cost),
                     range.empty() ? "" : fmt::format(" (95% interval {})", range));
}

std::string class_table(const std::vector<ClassRow>& rows) {
  const bool all_fit = rows.size() <= most_classes;
  std::vector<ClassRow> shown = rows;
  if (!all_fit) {
    shown = select(rows, first(not_measured(rows), most_not_measured));
    const auto weakest = select(rows, first(weakest_first(rows), most_classes - shown.size()));
    shown.insert(shown.begin(), weakest.begin(), weakest.end());
  }
  TextTable table("<");
  table.add({"class", "recall", "95% interval", "precision", "measured on",
             rows.front().training_images ? "trained on" : ""});
  for (const ClassRow& row : shown) {
    table.add({row.name, row.recall ? percent(row.recall->value) : "–",
               row.recall ? interval(*row.recall) : "not measured",
               row.precision ? percent(row.precision->value) : "–", grouped(row.images),
               row.training_images ? grouped(*row.training_images) : ""});
  }
  if (all_fit) return table.text();
  const std::size_t unmeasured = not_measured(rows).size();
  return fmt::format("{}These are the weakest of {}{}. metrics.json has them all.\n", table.text(),
                     counted(rows.size(), "class"),
                     unmeasured == 0 ? "" : fmt::format(" ({} not measured)", grouped(unmeasured)));
}

std::string other_figures(const Metrics& metrics) {
  TextTable table("<");
  const std::vector<Headline> figures = overall_figures(metrics);
  for (const Headline& other : std::span(figures).subspan(1)) {
    table.add({other.name, figure(other.estimate.value, other.is_cost),
               interval(other.estimate, other.is_cost)});
  }
  table.add({"calibration error", percent(metrics.calibration.error)});
  return table.text();
}

std::string notes(std::span<const std::string> findings) {
  std::string text = findings.empty() ? "" : "\n";
  for (const std::string& finding : findings) text += fmt::format("Note: {}\n", printable(finding));
  return text;
}

struct RecallColumn {
  std::string title;
  std::vector<double> recall;
};

TextTable recall_table(std::span<const std::string> classes, std::span<const int> training_images,
                       std::span<const RecallColumn> columns) {
  TextTable table("<");
  std::vector<std::string> head = {"recall", training_images.empty() ? "" : "trained on"};
  for (const RecallColumn& column : columns) head.push_back(column.title);
  table.add(head);
  for (std::size_t c = 0; c < classes.size(); ++c) {
    std::vector<std::string> cells = {
        classes[c], c < training_images.size() ? grouped(training_images[c]) : ""};
    for (const RecallColumn& column : columns) {
      cells.push_back(percent(c < column.recall.size() ? column.recall[c] : NAN));
    }
    table.add(cells);
  }
  return table;
}

std::string measure_table(const Comparison& comparison, std::size_t m) {
  const Measure& measure = comparison.measures[m];
  TextTable table("<>>><");
  table.add({measure.name, "mean", comparison.seeds.size() > 1 ? "95% interval" : "",
             "against " + comparison.methods[comparison.reference].name});
  for (const ComparedMethod& method : comparison.methods) {
    const Standing& standing = method.standings[m];
    table.add({method.name, figure(standing.mean.value, measure.is_cost),
               interval(standing.mean, measure.is_cost),
               standing.difference ? difference(*standing.difference, measure.is_cost) : "",
               verdict(standing, measure)});
  }
  return table.text();
}

}  // namespace

std::string to_text(const Results& results) {
  const Metrics& metrics = results.metrics;
  const std::string source = measured_on(results.source, metrics.images) + '\n';
  if (results.source == Source::none) return source + notes(results.findings);

  const Headline balanced = overall_figures(metrics).front();
  std::string text = figure_line(balanced);
  if (metrics.headline.name != balanced.name) text += figure_line(metrics.headline);
  for (const FloorMetrics& floor : metrics.floors) {
    text += fmt::format("{}: {}\n", printable(floor.name), floor_outcome(floor));
  }
  text +=
      fmt::format("{}\n{}\n{}", source, class_table(class_rows(results)), other_figures(metrics));
  if (metrics.review.unsure > 0) text += fmt::format("\n{}\n", review_outcome(metrics));
  return text + notes(results.findings);
}

std::string to_text(const Comparison& comparison) {
  std::string text = measured_on(comparison.source, comparison.images) + '\n';
  if (comparison.source == Source::none) return text + notes(comparison.findings);

  text += fmt::format("Each method ran with {}.\n", counted(comparison.seeds.size(), "seed"));
  text += notes(comparison.findings);
  for (std::size_t m = 0; m < comparison.measures.size(); ++m) {
    text += '\n' + measure_table(comparison, m);
  }
  if (comparison.classes.size() > most_classes) return text;
  if (comparison.methods.size() > most_methods_side_by_side) return text;
  std::vector<RecallColumn> columns;
  columns.reserve(comparison.methods.size());
  for (const ComparedMethod& method : comparison.methods) {
    columns.push_back({method.name, method.recall});
  }
  return text + '\n' + recall_table(comparison.classes, comparison.training_images, columns).text();
}

}  // namespace cosen
