#include "report/class_rows.h"

#include <string>
#include <tuple>
#include <utility>

namespace cosen {
namespace {

Indices positions_where(std::span<const ClassRow> rows, const auto& condition) {
  Indices positions;
  for (std::size_t c = 0; c < rows.size(); ++c) {
    if (condition(rows[c])) positions.push_back(c);
  }
  return positions;
}

}  // namespace

std::vector<ClassRow> class_rows(const Results& results) {
  std::vector<ClassRow> rows;
  if (results.source == Source::none) {
    for (const std::string& name : results.classes) rows.push_back({{.name = name}});
  } else {
    for (const ClassMetrics& metrics : results.metrics.classes) rows.push_back({metrics});
  }
  if (results.training_images.empty()) return rows;
  for (std::size_t c = 0; c < rows.size(); ++c) {
    rows[c].training_images = c < results.training_images.size() ? results.training_images[c] : 0;
  }
  return rows;
}

Indices weakest_first(std::span<const ClassRow> rows) {
  Indices order = positions_where(rows, [](const ClassRow& row) { return row.recall.has_value(); });
  std::ranges::sort(order, {}, [&](std::size_t c) { return std::pair(rows[c].recall->value, c); });
  return order;
}

Indices commonest_first(std::span<const ClassRow> rows) {
  Indices order = positions_where(rows, [](const ClassRow&) { return true; });
  std::ranges::sort(
      order, {}, [&](std::size_t c) { return std::pair(-rows[c].training_images.value_or(0), c); });
  return order;
}

Indices not_measured(std::span<const ClassRow> rows) {
  return positions_where(rows, [](const ClassRow& row) { return !row.recall; });
}

std::vector<ConfusedPair> most_confused(const Results& results) {
  if (results.source == Source::none) return {};
  const Metrics& metrics = results.metrics;
  std::vector<ConfusedPair> pairs;
  for (std::size_t p = 0; p < results.classes.size(); ++p) {
    for (std::size_t q = 0; q < results.classes.size(); ++q) {
      if (p != q && metrics.confusion[p][q] > 0) pairs.push_back({p, q});
    }
  }
  // As if each class had a few more images, all right: one mistake in one image proves little.
  constexpr double extra_images = 5;
  std::ranges::sort(pairs, {}, [&](ConfusedPair pair) {
    const double images = metrics.classes[pair.truth].images + extra_images;
    return std::tuple(-metrics.confusion[pair.truth][pair.answer] / images, pair.truth,
                      pair.answer);
  });
  return first(pairs, Exhibits::most_pairs);
}

}  // namespace cosen
