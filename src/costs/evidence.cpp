#include "costs/evidence.h"

#include <algorithm>

namespace cosen {
namespace {

/// However many classes there are, fewer samples of one would say nothing about it.
constexpr std::size_t least_per_class = 4;

/// Four times what a floor of 0.999 needs at 90% confidence.
constexpr std::size_t most_per_floor = 10'000;

/// The largest cap on a class's size that leaves at most `total` samples.
std::size_t fair_cap(std::vector<int> counts, std::size_t total) {
  std::ranges::sort(counts);
  std::size_t classes_left = counts.size();
  for (const std::size_t count : counts) {
    if (count * classes_left > total) return total / classes_left;
    total -= count;
    --classes_left;
  }
  return counts.back();
}

}  // namespace

std::vector<Indices> group_by_class(std::span<const ClassId> labels, int classes) {
  std::vector<Indices> groups(classes);
  for (std::size_t i = 0; i < labels.size(); ++i) groups[labels[i]].push_back(i);
  return groups;
}

Indices spread(const Indices& indices, std::size_t most) {
  if (indices.size() <= most) return indices;
  Indices kept(most);
  for (std::size_t i = 0; i < most; ++i) kept[i] = indices[i * indices.size() / most];
  return kept;
}

Evidence thin(const Evidence& evidence, const Goal& goal, std::size_t most_outputs) {
  const int classes = goal.classes();
  if (evidence.empty()) return {.outputs = Rows(0, classes)};
  const std::size_t cap = fair_cap(count_labels(evidence.labels, classes), most_outputs / classes);
  std::vector<std::size_t> caps(classes, std::max(cap, least_per_class));
  for (const Floor& floor : goal.floors) caps[floor.label] = std::max(cap, most_per_floor);

  const std::vector<Indices> groups = group_by_class(evidence.labels, classes);
  Indices kept;
  for (ClassId label = 0; label < classes; ++label) {
    std::ranges::copy(spread(groups[label], caps[label]), std::back_inserter(kept));
  }
  return {.outputs = evidence.outputs(kept, Eigen::indexing::all),
          .labels = select(evidence.labels, kept)};
}

Matrix confusion_rates(const Evidence& evidence, int classes) {
  const std::vector<int> counts = count_labels(evidence.labels, classes);
  Matrix rates = Matrix::Zero(classes, classes);
  for (std::size_t i = 0; i < evidence.labels.size(); ++i) {
    ClassId answer = 0;
    evidence.outputs.row(i).maxCoeff(&answer);
    rates(evidence.labels[i], answer) += 1.0 / counts[evidence.labels[i]];
  }
  return rates;
}

}  // namespace cosen
