/// The two pages, and the parts that they share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "cosen/html.h"
#include "report/html/sections.h"
#include "report/wording.h"

namespace cosen {
namespace {

constexpr std::size_t most_unfolded_rows = 20;
/// A row takes up to a kilobyte, and a page is to stay under 5 MB.
constexpr std::size_t most_rows = 1000;

/// Every method's figure for one measure, on a track that just holds all the intervals.
View measure_view(const Comparison& comparison, std::size_t m) {
  const Measure& measure = comparison.measures[m];
  double left = HUGE_VAL;
  double right = -HUGE_VAL;
  for (const ComparedMethod& method : comparison.methods) {
    const Estimate& mean = method.standings[m].mean;
    left = std::fmin(left, std::fmin(mean.low, mean.value));
    right = std::fmax(right, std::fmax(mean.high, mean.value));
  }
  const auto row = [&](const ComparedMethod& method) {
    const Standing& standing = method.standings[m];
    return View{{"name", method.name},
                {"mean", estimate_view(standing.mean, measure.is_cost, left, right)},
                {"difference",
                 standing.difference ? difference(*standing.difference, measure.is_cost) : ""},
                {"verdict", verdict(standing, measure)}};
  };
  return {{"title", capitalised(measure.name)},
          {"is_cost", measure.is_cost},
          {"left", figure(left, measure.is_cost)},
          {"right", figure(right, measure.is_cost)},
          {"rows", each(comparison.methods, row)}};
}

/// The method with the best mean on the goal's own measure.
View leader_view(const Comparison& comparison) {
  const Measure& measure = comparison.measures.front();
  const auto leader = std::ranges::max_element(comparison.methods, {}, [&](const auto& method) {
    return method.standings.front().mean.value * (measure.is_cost ? -1 : 1);
  });
  std::vector<std::string> level;
  for (const ComparedMethod& method : comparison.methods) {
    const Standing& standing = method.standings.front();
    if (standing.difference && standing.within_noise) level.push_back(method.name);
  }
  View view = estimate_view(leader->standings.front().mean, measure.is_cost);
  view.insert({{"name", leader->name},
               {"measure", measure.name},
               {"level", unless_empty(fmt::format("{}", fmt::join(level, ", ")))}});
  return view;
}

View recall_row(const Comparison& comparison, std::size_t c) {
  const auto recall = [c](const ComparedMethod& method) {
    return c < method.recall.size() ? method.recall[c] : NAN;
  };
  double best = 0;
  for (const ComparedMethod& method : comparison.methods) best = std::fmax(best, recall(method));
  const auto cell = [&](const ComparedMethod& method) {
    return View{{"text", percent(recall(method))}, {"best", best > 0 && recall(method) == best}};
  };
  const std::vector<int>& trained = comparison.training_images;
  return {{"name", comparison.classes[c]},
          {"trained", c < trained.size() ? grouped(trained[c]) : "–"},
          {"cells", each(comparison.methods, cell)}};
}

}  // namespace

Value findings_view(const std::vector<std::string>& findings) {
  return findings.empty() ? Value(false) : View{{"sentences", each(findings, std::identity())}};
}

View repeat_view(const Provenance& provenance) {
  const auto setting = [](const auto& pair) {
    return View{{"name", pair.first}, {"value", pair.second}};
  };
  return {{"command", unless_empty(provenance.command)},
          {"settings", each(provenance.settings, setting)},
          {"version", provenance.version}};
}

View folded_rows(std::size_t count, const std::function<View(std::size_t)>& row) {
  List shown;
  List folded;
  for (std::size_t i = 0; i < std::min(count, most_rows); ++i) {
    (i < most_unfolded_rows ? shown : folded).emplace_back(row(i));
  }
  const View fold = {{"count", counted(folded.size(), "more class")}, {"rows", folded}};
  return {
      {"rows", shown},
      {"fold", folded.empty() ? Value(false) : fold},
      {"left_out", count > most_rows ? Value(counted(count - most_rows, "more class")) : false}};
}

std::string to_html(const Results& results) {
  const std::vector<ClassRow> classes = class_rows(results);
  return render("results.html", {{"summary", summary_section(results, classes)},
                                 {"classes", classes_section(results, classes)},
                                 {"confusions", confusions_section(results, classes)},
                                 {"trade", trade_section(results)},
                                 {"gallery", gallery_section(results)},
                                 {"calibration", calibration_section(results)},
                                 {"costs", costs_section(results, classes)},
                                 {"training", training_section(results)},
                                 {"repeat", repeat_view(results.provenance)}});
}

std::string to_html(const Comparison& comparison) {
  const bool measured = comparison.source != Source::none && !comparison.measures.empty();
  List measures;
  for (std::size_t m = 0; measured && m < comparison.measures.size(); ++m) {
    measures.emplace_back(measure_view(comparison, m));
  }
  const auto method_view = [](const ComparedMethod& method) {
    return View{{"name", method.name}, {"time", duration(method.seconds)}};
  };
  const auto row = [&](std::size_t c) { return recall_row(comparison, c); };
  return render("comparison.html", {{"goal", comparison.goal},
                                    {"source", measured_on(comparison.source, comparison.images)},
                                    {"seeds", counted(comparison.seeds.size(), "seed")},
                                    {"reference", comparison.methods.at(comparison.reference).name},
                                    {"leader", measured ? leader_view(comparison) : Value(false)},
                                    {"findings", findings_view(comparison.findings)},
                                    {"measures", measures},
                                    {"methods", each(comparison.methods, method_view)},
                                    {"recall", folded_rows(comparison.classes.size(), row)},
                                    {"repeat", repeat_view(comparison.provenance)}});
}

}  // namespace cosen
