/// The sections about pairs of classes: confusions, costs and separability.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "report/html/chart.h"
#include "report/html/heat_map.h"
#include "report/html/sections.h"
#include "report/wording.h"

namespace cosen {
namespace {

constexpr std::size_t most_snapshots = 6;
constexpr std::size_t snapshot_side = 40;
constexpr std::size_t most_cost_lines = 5;

/// The classes of the most confused pairs, for a table that cannot hold them all.
Indices excerpt_of(const Results& results) {
  Indices excerpt;
  for (const ConfusedPair& pair : most_confused(results)) {
    for (const std::size_t c : {pair.truth, pair.answer}) {
      if (std::ranges::count(excerpt, c) == 0) excerpt.push_back(c);
    }
  }
  return excerpt;
}

/// Costs and separability cover the model's classes only.
Indices model_order(const Results& results, std::span<const ClassRow> classes) {
  return commonest_first(classes.first(results.classes.size()));
}

/// At most `most` evenly spaced `values`, from the first to the last.
template <typename T>
std::vector<T> spread_over(const std::vector<T>& values, std::size_t most) {
  if (values.size() <= most) return values;
  std::vector<T> chosen;
  chosen.reserve(most);
  for (std::size_t i = 0; i < most; ++i)
    chosen.push_back(values[i * (values.size() - 1) / (most - 1)]);
  return chosen;
}

/// Two digits at most, to fit a cell.
std::string brief(double value) {
  if (!std::isfinite(value)) return "–";
  if (value > 0 && value < 0.001) return "<.001";
  if (value >= 10) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, value > 0 && value < 0.1 ? 3 : 2);
}

/// Shades follow the logarithm, because costs act as ratios, from `least` to `greatest`.
HeatMap cost_map(std::span<const float> costs, std::size_t classes, double least, double greatest) {
  const double span = std::log(greatest / least);
  return {"True class", "Class whose score is scaled",
          [=](std::size_t p, std::size_t q) {
            // The least cost keeps a faint shade, so that it is not taken for a missing one.
            return span > 0 ? 0.05 + 0.95 * std::log(costs[p * classes + q] / least) / span : 1.0;
          },
          [=](std::size_t p, std::size_t q) { return brief(costs[p * classes + q]); }};
}

Value learned_costs(const Results& results, const std::vector<ClassRow>& classes) {
  if (!results.training) return false;
  const std::vector<Epoch>& epochs = results.training->epochs;
  Indices with_costs;
  double least = HUGE_VAL;
  double greatest = 0;
  for (std::size_t e = 0; e < epochs.size(); ++e) {
    if (!epochs[e].costs.empty()) with_costs.push_back(e);
    for (const double cost : epochs[e].costs) {
      if (cost > 0) least = std::min(least, cost);
      greatest = std::max(greatest, cost);
    }
  }
  if (with_costs.empty()) return false;
  const std::vector<float>& last = epochs[with_costs.back()].costs;
  const bool moved =
      std::ranges::any_of(with_costs, [&](std::size_t e) { return epochs[e].costs != last; });
  if (!moved && least == greatest) return View{{"all_equal", true}};

  const Indices order = model_order(results, classes);
  const auto map_of = [&](std::size_t e) {
    return cost_map(epochs[e].costs, order.size(), least, greatest);
  };
  View view = {
      {"matrix", matrix_view(map_of(with_costs.back()), classes, order, excerpt_of(results))}};
  if (!moved) return view;

  const auto snapshot = [&](std::size_t e) {
    return View{{"epoch", grouped(e + 1)}, {"shades", overview(map_of(e), order, snapshot_side)}};
  };
  std::vector<Series> lines;
  for (const std::size_t c : spread_over(order, most_cost_lines)) {
    Series& line = lines.emplace_back(Series{.name = classes[c].name});
    for (const std::size_t e : with_costs) {
      line.points.push_back({e + 1.0, epochs[e].costs[c * order.size() + c]});
    }
  }
  view.emplace(
      "movement",
      View{{"snapshots", each(spread_over(with_costs, most_snapshots), snapshot)},
           {"chart", chart_view({"Epoch", Axis::Scale::count},
                                {"Cost on the diagonal", Axis::Scale::logarithmic}, lines)}});
  return view;
}

Value separability(const Results& results, const std::vector<ClassRow>& classes) {
  const std::vector<float>& values = results.exhibits.separability;
  if (values.empty()) return false;
  const auto value = [&](std::size_t p, std::size_t q) -> double {
    return p == q ? NAN : values[p * results.classes.size() + q];
  };
  // Distances among many features differ little, and squaring spreads the shades out.
  const HeatMap map = {"Images of", "Likeness to",
                       [&](std::size_t p, std::size_t q) { return std::pow(value(p, q), 2); },
                       [&](std::size_t p, std::size_t q) { return brief(value(p, q)); }};
  return matrix_view(map, classes, model_order(results, classes), excerpt_of(results));
}

/// Of many classes, only those of the most confused pairs get a colour.
Value feature_map(const Results& results, const std::vector<ClassRow>& classes) {
  const Indices coloured = results.classes.size() <= most_series
                               ? model_order(results, classes)
                               : first(excerpt_of(results), most_series);
  std::vector<Series> series = {{"All other classes", Series::Style::backdrop}};
  std::map<std::size_t, std::size_t> series_of;
  for (const std::size_t c : coloured) {
    series_of[c] = series.size();
    series.push_back({classes[c].name, Series::Style::dots});
  }
  for (const MapPoint& point :
       spread_over(results.exhibits.feature_map, Exhibits::most_map_points)) {
    series[series_of[point.truth]].points.push_back({point.x, point.y});
  }
  const Axis unmarked = {.scale = Axis::Scale::unmarked};
  return chart_view(unmarked, unmarked, series);
}

}  // namespace

Value confusions_section(const Results& results, const std::vector<ClassRow>& classes) {
  if (results.source == Source::none) return false;
  const auto& counts = results.metrics.confusion;
  const auto share = [&](std::size_t p, std::size_t q) {
    return static_cast<double>(counts[p][q]) / std::max(classes[p].images, 1);
  };
  // The root keeps a confusion of a few percent visible beside the diagonal.
  const HeatMap map = {
      "True class", "The model's answer",
      [&](std::size_t p, std::size_t q) { return std::sqrt(share(p, q)); },
      [&](std::size_t p, std::size_t q) { return counts[p][q] > 0 ? grouped(counts[p][q]) : ""; }};
  const auto pair_view = [&](const ConfusedPair& pair) {
    std::vector<Example> examples;
    std::ranges::copy_if(results.exhibits.confusions, std::back_inserter(examples),
                         [&](const Example& example) {
                           return std::cmp_equal(example.truth, pair.truth) &&
                                  std::cmp_equal(example.answer, pair.answer);
                         });
    return View{
        {"truth", classes[pair.truth].name},
        {"answer", classes[pair.answer].name},
        {"count", grouped(counts[pair.truth][pair.answer])},
        {"images", counted(classes[pair.truth].images, "image")},
        {"share", percent(share(pair.truth, pair.answer))},
        {"examples", examples_view(examples, results.classes, Exhibits::most_examples_per_pair)}};
  };
  return View{{"matrix", matrix_view(map, classes, commonest_first(classes), excerpt_of(results))},
              {"pairs", each(most_confused(results), pair_view)}};
}

Value costs_section(const Results& results, const std::vector<ClassRow>& classes) {
  const View view = {{"learned", learned_costs(results, classes)},
                     {"separability", separability(results, classes)},
                     {"feature_map", feature_map(results, classes)}};
  const bool empty =
      std::ranges::all_of(view, [](const auto& part) { return part.second.is_false(); });
  return empty ? Value(false) : view;
}

}  // namespace cosen
